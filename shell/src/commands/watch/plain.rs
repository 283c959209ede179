//! The tree once and then a line for each change, for a log or a screen reader.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use futures::StreamExt;
use futures::executor::block_on_stream;
use offshoot_sdk::{Scope, Session};

use super::input::Input;
use super::view::Place;
use super::{BATCH, apply};
use crate::context::{Context, clock};
use crate::render::line::{Line, Tone};
use crate::render::{self, Page, summary, tree};

/// A heartbeat is printed only after this long without a line.
const SILENCE: Duration = Duration::from_secs(30);

pub fn run(context: &Context, mut input: Input) -> Result<()> {
    let page = || Page::of_stdout(&context.catalog, clock());
    let (mut session, mut told, mut printed) = (input.follower.session(&Scope::tree()), HashMap::new(), Instant::now());
    if !input.is_pipe() {
        print_tree(&session, page())?;
        news(&session, &mut told, page());
    }
    for patches in block_on_stream(input.follower.subscribe(Scope::tree(), None).ready_chunks(BATCH)) {
        let heartbeat = apply(&mut session, patches)?.filter(|_| printed.elapsed() >= SILENCE);
        let mut lines = news(&session, &mut told, page());
        lines.extend(heartbeat.filter(|_| lines.is_empty()).map(|text| Line::of(Tone::Dim, &text)));
        if !lines.is_empty() {
            let time = Line::of(Tone::Dim, &jiff::Zoned::now().strftime("%H:%M:%S  ").to_string());
            render::print(lines.into_iter().map(|line| time.clone().join(line)))?;
            printed = Instant::now();
        }
    }
    input.finish()?;
    render::print([Line::new()])?;
    print_tree(&session, page())
}

pub fn print_tree(session: &Session, page: Page<'_>) -> Result<()> {
    let tree = tree::lines(&tree::rows(session, false), page);
    render::print([summary::heading(session, page), tree, vec![summary::totals(session, page)]].join(&Line::new()))?;
    render::warn(&session.diagnostics, page);
    Ok(())
}

/// A line for each row whose status has changed, or that has turned to something else, since it was last `told`.
fn news(session: &Session, told: &mut HashMap<Place, (Line, Option<String>)>, page: Page<'_>) -> Vec<Line> {
    let mut lines = Vec::new();
    for row in tree::rows(session, false) {
        let (activity, launch) = match row.item {
            // A pipe's root is there before any input is.
            tree::Item::Agent(agent) if agent.parent_id.is_none() && agent.started_at.is_none() => continue,
            tree::Item::Agent(agent) => (agent.activity.clone(), agent.tool_call_id.clone().map(Place::Launch)),
            tree::Item::Launch(_) => (None, None),
        };
        let [name, status, time, tokens, _, remark, _] = tree::cells(row.item, "", page);
        let before = told.insert(Place::of(row.item), (status.clone(), activity.clone()));
        let before = before.or_else(|| told.remove(&launch?));
        if before.is_none_or(|(was, did)| was != status || (activity.is_some() && activity != did)) {
            let cells = [status, time, tokens, remark].into_iter().filter(|cell| cell.width() > 0);
            lines.push(cells.fold(name, |line, cell| line.with(Tone::Plain, "  ").join(cell)));
        }
    }
    lines
}
