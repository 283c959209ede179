//! Owns the terminal while the live view runs.

use std::thread;
use std::time::Duration;

use anyhow::Result;
use futures::StreamExt;
use offshoot_sdk::Scope;
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, Event};
use tokio::sync::mpsc;

use super::input::Input;
use super::view::{Action, View};
use super::{BATCH, apply, draw, plain};
use crate::context::{Context, clock};
use crate::render::Page;

/// How often the screen is drawn when nothing spins, to keep its timers right.
const AT_REST: Duration = Duration::from_secs(1);
/// A flood of patches is drawn no more often than this.
const FRAME_GAP: Duration = Duration::from_millis(30);

pub fn run(context: &Context, mut input: Input) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let mut view = View::new(input.follower.clone());
    let outcome = ratatui::try_init()
        .map_err(anyhow::Error::from)
        .and_then(|mut terminal| runtime.block_on(interact(context, &mut terminal, &mut input, &mut view)));
    // A terminal that has hung up cannot be restored, and need not be.
    ratatui::try_restore().ok();
    outcome?;
    plain::print_tree(&view.session, Page::of_stdout(&context.catalog, clock()))
}

async fn interact(context: &Context, terminal: &mut DefaultTerminal, input: &mut Input, view: &mut View) -> Result<()> {
    let mut signal = std::pin::pin!(crate::signal::stop()?);
    let (mut events, mut batches) = (events(), input.follower.subscribe(Scope::tree(), None).ready_chunks(BATCH));
    let mut next_batch = tokio::time::Instant::now();
    loop {
        terminal.draw(|frame| draw::draw(frame, view, &context.catalog, clock()))?;
        let batch = async {
            tokio::time::sleep_until(next_batch).await;
            batches.next().await
        };
        tokio::select! {
            () = &mut signal => return Ok(()),
            () = tokio::time::sleep(if view.is_busy() { draw::SPIN } else { AT_REST }) => {}
            batch = batch, if !view.ended => {
                match batch {
                    Some(patches) => drop(apply(&mut view.session, patches)?),
                    None => view.ended = input.finish().map(|()| true)?,
                }
                view.refresh();
                next_batch = tokio::time::Instant::now() + FRAME_GAP;
            }
            event = events.recv() => match event.map(|event| event.as_key_press_event().and_then(Action::of)) {
                None | Some(Some(Action::Quit)) => return Ok(()),
                Some(Some(action)) => view.act(action),
                Some(None) => {}
            },
        }
    }
}

/// Keys and resizes. They come from the terminal itself, also when standard input is a pipe.
fn events() -> mpsc::Receiver<Event> {
    let (sender, events) = mpsc::channel(1);
    thread::spawn(move || while event::read().is_ok_and(|event| sender.blocking_send(event).is_ok()) {});
    events
}
