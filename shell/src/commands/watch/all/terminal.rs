//! The event loop of the interactive list of `watch --all`. An opened session is shown by the view of `watch`.

use anyhow::Result;
use futures::StreamExt;

use super::exec::LastProblem;
use super::list::SessionList;
use super::{Events, Sessions, fell_behind, plain};
use crate::commands::watch::draw;
use crate::commands::watch::terminal::{IDLE_REDRAW_INTERVAL, Leave, Screen, key_action, show_session, with_screen};
use crate::commands::watch::view::{KeyAction, WatchState};
use crate::context::{Context, clock};
use crate::render::RenderOptions;

pub fn run(context: &Context, sessions: &Sessions, events: Events, last_problem: &LastProblem) -> Result<()> {
    let mut list = SessionList::default();
    list.set_rows(sessions.at_work());
    with_screen(async |screen| show_list(context, screen, sessions, events, last_problem, &mut list).await)?;
    plain::print_list(&list.entries(), RenderOptions::for_stdout(&context.catalog, clock()))
}

async fn show_list(
    context: &Context,
    screen: &mut Screen,
    sessions: &Sessions,
    mut events: Events,
    last_problem: &LastProblem,
    list: &mut SessionList,
) -> Result<()> {
    let mut changes = sessions.monitor.changes();
    loop {
        if let Some(problem) = last_problem.take() {
            list.problem = Some(problem);
        }
        screen.terminal.draw(|frame| {
            let width = frame.area().width.into();
            let options = RenderOptions { catalog: &context.catalog, width, now: clock(), spinner: "●" };
            let lines = list.screen(frame.area().height.into(), options);
            draw::draw_lines(frame, lines);
        })?;
        tokio::select! {
            () = &mut screen.stop_signal => return Ok(()),
            () = tokio::time::sleep(IDLE_REDRAW_INTERVAL) => {}
            _ = changes.next() => list.set_rows(sessions.at_work()),
            event = events.next() => {
                list.set_rows(sessions.at_work());
                list.add_event(event.ok_or_else(fell_behind)?);
            }
            input = screen.inputs.recv() => {
                let target = match input.map(key_action) {
                    None | Some(Some(KeyAction::Quit)) => return Ok(()),
                    Some(action) => action.and_then(|action| list.handle(action)),
                };
                match target.map(|target| sessions.monitor.open(&target)) {
                    Some(Ok(follower)) => {
                        let mut view = WatchState { is_in_list: true, ..WatchState::new(follower) };
                        if show_session(context, screen, &mut view, || Ok(())).await? == Leave::Quit {
                            return Ok(());
                        }
                    }
                    Some(Err(error)) => {
                        list.problem = Some(context.catalog.format("watch.cannotOpen", &[("reason", &error)]));
                    }
                    None => {}
                }
            }
        }
    }
}
