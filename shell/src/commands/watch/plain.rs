//! The line-based output of `watch`, for logs and screen readers. It prints the tree, then one line for each change,
//! and the tree again when the input ends.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use futures::StreamExt;
use futures::executor::block_on_stream;
use offshoot_sdk::{PatchVersion, Scope, Session};

use super::input::WatchInput;
use super::view::RowKey;
use super::{MAX_BATCH_PATCHES, apply_patches};
use crate::context::{Context, Target, clock};
use crate::render::line::{Line, Tone};
use crate::render::{self, RenderOptions, request, summary, tree};

/// A heartbeat is printed only if nothing else was printed for this long.
const HEARTBEAT_AFTER: Duration = Duration::from_secs(30);

pub fn run(context: &Context, target: &Target, mut input: WatchInput) -> Result<()> {
    let options = || RenderOptions::for_stdout(&context.catalog, clock());
    let mut session = input.follower.session(&Scope::tree());
    let mut last_printed = HashMap::new();
    let mut printed_at = Instant::now();
    if !input.is_pipe() {
        print_tree(&session, target, options())?;
        // Record the rows just printed, so that they are not repeated as changes.
        changed_rows(&session, &mut last_printed, options());
    }
    let subscription = input.follower.subscribe(Scope::tree(), None).patch_version(PatchVersion::V2);
    for patches in block_on_stream(subscription.ready_chunks(MAX_BATCH_PATCHES)) {
        let heartbeat = apply_patches(&mut session, patches)?;
        let heartbeat_is_due = printed_at.elapsed() >= HEARTBEAT_AFTER;
        let mut lines = changed_rows(&session, &mut last_printed, options());
        if heartbeat_is_due && lines.is_empty() {
            lines.extend(heartbeat.map(|text| Line::of(Tone::Dim, &text)));
        }
        if !lines.is_empty() {
            print_with_time(lines)?;
            printed_at = Instant::now();
        }
    }
    input.finish()?;
    render::print([Line::new()])?;
    print_tree(&session, target, options())
}

/// Prints each line after the time of day.
pub fn print_with_time(lines: Vec<Line>) -> Result<()> {
    let time = Line::of(Tone::Dim, &jiff::Zoned::now().strftime("%H:%M:%S  ").to_string());
    Ok(render::print(lines.into_iter().map(|line| time.clone().join(line)))?)
}

pub fn print_tree(session: &Session, target: &Target, options: RenderOptions<'_>) -> Result<()> {
    let tree = tree::lines(&tree::rows(session, false), options);
    render::print(
        [summary::heading(session, options), tree, vec![summary::totals(session, options)]].join(&Line::new()),
    )?;
    render::warn(&session.diagnostics, Some(&target.name(&session.id)), options.catalog);
    Ok(())
}

/// Returns a line for each row that is new or has a new status or activity, and updates `last_printed`.
///
/// A new child is compared with the row of its launch. For example, a launch that was printed as "Creating…" gets one
/// more line when its child is "Running". A change of time, tokens or cost alone prints nothing.
fn changed_rows(
    session: &Session,
    last_printed: &mut HashMap<RowKey, (Line, Option<String>)>,
    options: RenderOptions<'_>,
) -> Vec<Line> {
    let mut lines = Vec::new();
    for row in tree::rows(session, false) {
        let (activity, launch) = match row.item {
            // When reading a pipe, the root agent exists before any input arrives. Skip it until it starts.
            tree::RowItem::Agent(agent) if agent.parent_id.is_none() && agent.started_at.is_none() => continue,
            tree::RowItem::Agent(agent) => {
                let activity = request::waiting_for(agent, options).or_else(|| agent.activity.clone());
                (activity, agent.tool_call_id.clone().map(RowKey::Launch))
            }
            tree::RowItem::Launch(_) => (None, None),
        };
        let [name, status, time, tokens, _, activity_cell, _] = tree::cells(row.item, "", options);
        let before = last_printed.insert(RowKey::of(row.item), (status.clone(), activity.clone()));
        let before = match (before, launch) {
            (None, Some(launch)) => last_printed.remove(&launch),
            (before, _) => before,
        };
        let has_changed = before.is_none_or(|(old_status, old_activity)| {
            old_status != status || (activity.is_some() && activity != old_activity)
        });
        if has_changed {
            let cells = [status, time, tokens, tree::cost_cell(row.item), activity_cell]
                .into_iter()
                .filter(|cell| cell.width() > 0);
            lines.push(cells.fold(name, |line, cell| line.with(Tone::Plain, "  ").join(cell)));
        }
    }
    lines
}
