//! The line-based output of `watch --all`. It prints the sessions at work, and then a line whenever one starts to work,
//! needs input, is done or has failed.

use std::collections::HashMap;

use anyhow::Result;
use futures::executor::block_on_stream;
use futures::{StreamExt, stream};
use offshoot_acp_bridge::follow::AttentionEvent;
use offshoot_sdk::liveness::SessionState;

use super::lines::{self, Entry, status_line};
use super::{Events, Sessions, fell_behind};
use crate::commands::watch::plain::print_with_time;
use crate::context::{Context, clock};
use crate::render::line::{Line, Tone};
use crate::render::{self, RenderOptions};

enum Update {
    Event(Box<AttentionEvent>),
    ListChanged,
    EventsEnded,
}

pub fn run(context: &Context, sessions: &Sessions, events: Events) -> Result<()> {
    let options = || RenderOptions::for_stdout(&context.catalog, clock());
    let rows = sessions.at_work();
    let entries: Vec<_> = rows.iter().map(Entry::AtWork).collect();
    print_list(&entries, options())?;
    let mut printed: HashMap<_, _> = entries.iter().map(|entry| (entry.key(), entry.state())).collect();

    let events = events.map(|event| Update::Event(event.into())).chain(stream::iter([Update::EventsEnded]));
    let changes = sessions.monitor.changes().map(|()| Update::ListChanged);
    for update in block_on_stream(stream::select(events, changes)) {
        let mut lines = Vec::new();
        match update {
            Update::Event(event) => {
                let entry = Entry::Ended(&event);
                let requests = event.request.as_slice();
                let line = status_line(&event.session, event.state, requests, event.message.as_deref(), options());
                lines.push(line.and(Tone::Dim, Some(entry.target())));
                if event.state.is_at_work() {
                    printed.insert(entry.key(), event.state);
                } else {
                    printed.remove(&entry.key());
                }
            }
            Update::ListChanged => {
                for row in &sessions.at_work() {
                    let entry = Entry::AtWork(row);
                    let state = entry.state();
                    if state == SessionState::Working && printed.insert(entry.key(), state) != Some(state) {
                        let line = status_line(&row.summary, state, &[], None, options());
                        lines.push(line.and(Tone::Dim, Some(entry.target())));
                    }
                }
            }
            Update::EventsEnded => break,
        }
        print_with_time(lines)?;
    }
    Err(fell_behind())
}

pub fn print_list(entries: &[Entry<'_>], options: RenderOptions<'_>) -> Result<()> {
    if entries.is_empty() {
        return Ok(render::print([Line::of(Tone::Plain, options.catalog.get("watch.noneAtWork"))])?);
    }
    let (header, rows) = lines::list(entries, options);
    Ok(render::print([header].into_iter().chain(rows.into_iter().flatten()))?)
}
