//! The event loop of the interactive view of `watch`. It takes over the terminal, redraws on patches, keys and timers,
//! and restores the terminal on exit.

use std::thread;
use std::time::Duration;

use anyhow::Result;
use futures::StreamExt;
use offshoot_sdk::{PatchVersion, Scope};
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, Event};
use tokio::sync::mpsc;

use super::input::WatchInput;
use super::view::{KeyAction, WatchState};
use super::{MAX_BATCH_PATCHES, apply_patches, draw, plain};
use crate::context::{Context, Target, clock};
use crate::render::RenderOptions;

/// How often the screen is redrawn when no spinner is shown, to keep the elapsed times current.
const IDLE_REDRAW_INTERVAL: Duration = Duration::from_secs(1);
/// The minimum time between batches of patches, which limits redraws when many patches arrive.
const MIN_BATCH_INTERVAL: Duration = Duration::from_millis(30);

pub fn run(context: &Context, target: &Target, mut input: WatchInput) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let mut view = WatchState::new(input.follower.clone());
    let outcome = ratatui::try_init()
        .map_err(anyhow::Error::from)
        .and_then(|mut terminal| runtime.block_on(event_loop(context, &mut terminal, &mut input, &mut view)));
    // Ignore errors: restoring fails if the terminal has closed, and then it is not needed.
    ratatui::try_restore().ok();
    outcome?;
    plain::print_tree(&view.session, target, RenderOptions::for_stdout(&context.catalog, clock()))
}

async fn event_loop(
    context: &Context,
    terminal: &mut DefaultTerminal,
    input: &mut WatchInput,
    view: &mut WatchState,
) -> Result<()> {
    let mut signal = std::pin::pin!(crate::signal::stop()?);
    let mut events = events();
    let subscription = input.follower.subscribe(Scope::tree(), None).patch_version(PatchVersion::V2);
    let mut batches = subscription.ready_chunks(MAX_BATCH_PATCHES);
    let mut next_batch = tokio::time::Instant::now();
    loop {
        terminal.draw(|frame| draw::draw(frame, view, &context.catalog, clock()))?;
        let batch = async {
            tokio::time::sleep_until(next_batch).await;
            batches.next().await
        };
        tokio::select! {
            () = &mut signal => return Ok(()),
            () = tokio::time::sleep(if view.is_busy() { draw::SPINNER_INTERVAL } else { IDLE_REDRAW_INTERVAL }) => {}
            batch = batch, if !view.ended => {
                match batch {
                    Some(patches) => drop(apply_patches(&mut view.session, patches)?),
                    None => {
                        input.finish()?;
                        view.ended = true;
                    }
                }
                view.refresh();
                next_batch = tokio::time::Instant::now() + MIN_BATCH_INTERVAL;
            }
            event = events.recv() => match event.map(|event| event.as_key_press_event().and_then(KeyAction::of)) {
                None | Some(Some(KeyAction::Quit)) => return Ok(()),
                Some(Some(action)) => view.handle(action),
                Some(None) => {}
            },
        }
    }
}

/// Reads key presses and resizes on a thread. They come from the terminal even when standard input is a pipe.
fn events() -> mpsc::Receiver<Event> {
    let (sender, events) = mpsc::channel(1);
    thread::spawn(move || {
        while let Ok(event) = event::read() {
            if sender.blocking_send(event).is_err() {
                break;
            }
        }
    });
    events
}
