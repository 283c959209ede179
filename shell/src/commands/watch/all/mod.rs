//! `offshoot watch --all`: follows all sessions at work. It shows an interactive list on a terminal, and otherwise
//! prints lines of text, or one JSON event whenever a session needs input, is done or has failed.

mod exec;
mod lines;
mod list;
mod plain;
mod terminal;

use std::future::ready;
use std::pin::Pin;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use futures::executor::block_on_stream;
use futures::{Stream, StreamExt};
use offshoot_acp_bridge::SessionSummary;
use offshoot_acp_bridge::follow::{AttentionEvent, Monitor, SessionRow};
use offshoot_sdk::Scope;

use self::exec::CommandRunner;
pub use self::lines::status_line;
use super::Output;
use crate::context::{Context, print_json};
use crate::filter::SessionFilter;
use crate::render;

type Events = Pin<Box<dyn Stream<Item = AttentionEvent> + Send>>;

/// The sessions of the home that the filter selects.
struct Sessions {
    monitor: Monitor,
    selects: Arc<dyn Fn(&SessionSummary) -> bool + Send + Sync>,
}

impl Sessions {
    fn at_work(&self) -> Vec<SessionRow> {
        let mut rows = self.monitor.at_work().sessions;
        rows.retain(|row| (self.selects)(&row.summary));
        rows
    }

    fn events(&self) -> Events {
        let selects = self.selects.clone();
        self.monitor.attention().filter(move |event| ready(selects(&event.session))).boxed()
    }
}

impl Drop for Sessions {
    fn drop(&mut self) {
        // The thread that runs commands keeps the monitor alive until the process exits.
        self.monitor.stop_listening();
    }
}

pub fn run(context: &Context, filter: &SessionFilter, command: Option<String>, output: Output) -> Result<()> {
    let scope = if output == Output::Interactive { Scope::conversation() } else { Scope::tree() };
    let monitor = Monitor::with_scope(&filter.bridge(&context.bridge), scope).in_language(&context.catalog);
    if let Err(error) = monitor.listen() {
        // Most harnesses report a request for permission only through hooks, so the user would miss those.
        render::warn_that(&context.catalog.format("watch.noHooks", &[("reason", &error)]), &context.catalog);
    }
    let sessions = Sessions { monitor, selects: Arc::new(filter.selector()) };
    let events = sessions.events();
    // The commands have a stream of their own, so that neither they nor the output can hold up the other.
    let runner = command.map(|command| CommandRunner::new(command, &context.catalog, output == Output::Interactive));
    let last_problem = runner.map(|runner| runner.start(sessions.events())).unwrap_or_default();
    match output {
        Output::Json => {
            block_on_stream(events).try_for_each(|event| print_json(&event))?;
            Err(fell_behind())
        }
        Output::Lines => plain::run(context, &sessions, events),
        Output::Interactive => terminal::run(context, &sessions, events, &last_problem),
    }
}

/// The error for a stream of events that has ended, which it does only for a reader that has long stopped reading.
fn fell_behind() -> anyhow::Error {
    anyhow!("too many events are waiting to be read")
}
