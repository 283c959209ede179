//! The event loop of the interactive view of `watch`. It takes over the terminal, redraws on patches, keys and timers,
//! and restores the terminal on exit.

use std::pin::Pin;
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
pub const IDLE_REDRAW_INTERVAL: Duration = Duration::from_secs(1);
/// The minimum time between batches of patches, which limits redraws when many patches arrive.
const MIN_BATCH_INTERVAL: Duration = Duration::from_millis(30);

/// The terminal while a view has it, and the input that can end the view.
pub struct Screen {
    pub terminal: DefaultTerminal,
    /// Key presses and resizes.
    pub inputs: mpsc::Receiver<Event>,
    pub stop_signal: Pin<Box<dyn Future<Output = ()>>>,
}

/// How the user has left a session's view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leave {
    Quit,
    BackToList,
}

pub fn run(context: &Context, target: &Target, mut input: WatchInput) -> Result<()> {
    let mut view = WatchState::new(input.follower.clone());
    with_screen(async |screen| show_session(context, screen, &mut view, || input.finish()).await)?;
    plain::print_tree(&view.session, target, RenderOptions::for_stdout(&context.catalog, clock()))
}

/// Takes over the terminal while `show` runs.
pub fn with_screen<T>(show: impl AsyncFnOnce(&mut Screen) -> Result<T>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async {
        let stop_signal = Box::pin(crate::signal::stop()?);
        show(&mut Screen { terminal: ratatui::try_init()?, inputs: inputs(), stop_signal }).await
    });
    // Ignore errors: restoring fails if the terminal has closed, and then it is not needed.
    ratatui::try_restore().ok();
    outcome
}

/// Shows one session until the user leaves it. `on_end` is called if the session's input ends.
pub async fn show_session(
    context: &Context,
    screen: &mut Screen,
    view: &mut WatchState,
    mut on_end: impl FnMut() -> Result<()>,
) -> Result<Leave> {
    let subscription = view.follower.subscribe(Scope::tree(), None).patch_version(PatchVersion::V2);
    let mut batches = subscription.ready_chunks(MAX_BATCH_PATCHES);
    let mut next_batch = tokio::time::Instant::now();
    loop {
        screen.terminal.draw(|frame| draw::draw(frame, view, &context.catalog, clock()))?;
        let batch = async {
            tokio::time::sleep_until(next_batch).await;
            batches.next().await
        };
        tokio::select! {
            () = &mut screen.stop_signal => return Ok(Leave::Quit),
            () = tokio::time::sleep(if view.is_busy() { draw::SPINNER_INTERVAL } else { IDLE_REDRAW_INTERVAL }) => {}
            batch = batch, if !view.ended => {
                match batch {
                    Some(patches) => drop(apply_patches(&mut view.session, patches)?),
                    None => {
                        on_end()?;
                        view.ended = true;
                    }
                }
                view.refresh();
                next_batch = tokio::time::Instant::now() + MIN_BATCH_INTERVAL;
            }
            input = screen.inputs.recv() => match input.map(key_action) {
                None | Some(Some(KeyAction::Quit)) => return Ok(Leave::Quit),
                Some(Some(KeyAction::Back)) if view.is_in_list && view.pager.is_none() => return Ok(Leave::BackToList),
                Some(Some(action)) => view.handle(action),
                Some(None) => {}
            },
        }
    }
}

/// What an input does. `None` for a resize and for a key that does nothing.
pub fn key_action(input: Event) -> Option<KeyAction> {
    input.as_key_press_event().and_then(KeyAction::of)
}

/// Reads key presses and resizes on a thread. They come from the terminal even when standard input is a pipe.
fn inputs() -> mpsc::Receiver<Event> {
    let (sender, inputs) = mpsc::channel(1);
    thread::spawn(move || {
        while let Ok(event) = event::read() {
            if sender.blocking_send(event).is_err() {
                break;
            }
        }
    });
    inputs
}
