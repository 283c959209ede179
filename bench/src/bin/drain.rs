//! Measures what one live change costs a reducer that also has the session's transcript: applying its events, and
//! draining and serializing its patches of version 2.

use std::time::Instant;

use offshoot_sdk::event::{Link, MessageInfo, TextUpdate, ToolUpdate};
use offshoot_sdk::{Event, EventKind, PatchVersion, Reducer, Source, Status, Timestamp, ToolStatus};

const CHANGES: usize = 500;

fn main() {
    let chunk = |step| vec![live(step, TextUpdate::assistant("word ").chunk(true))];
    let output = |step| {
        let mut update = ToolUpdate::new("running").output(format!("{step:999}\n"));
        update.chunk = true;
        vec![live(step, update)]
    };
    let new_file =
        |step: usize| vec![event(step, EventKind::FileModified { path: format!("src/{}.rs", step * 7919 % 100_003) })];
    let message = |step| vec![event(step, MessageInfo::new("team", "lead", "ann", format!("note {step}")))];
    let child = |step: usize| vec![Event::new(format!("child{step}"), Link::new("root"))];
    run("a chunk of text, by turns", turn, chunk);
    run("a whole turn, by turns", turn, turn);
    run("1 kB of output, by kB so far", output, output);
    run("a new file, by files", new_file, new_file);
    run("a team's message, by messages", message, message);
    run("a chunk of text, by agents", child, chunk);
}

fn event(step: usize, kind: impl Into<EventKind>) -> Event {
    Event::new("root", kind).at(Timestamp::from_millis(step as i64 * 10_000))
}

fn live(step: usize, kind: impl Into<EventKind>) -> Event {
    event(step, kind).source(Source::Acp)
}

/// A turn as both a connection and a transcript have it.
fn turn(step: usize) -> Vec<Event> {
    let call = ToolUpdate::new(format!("call{step}")).title("make").status(ToolStatus::Completed);
    let kinds: [EventKind; 5] = [
        EventKind::TurnStarted,
        TextUpdate::user("Go on.").into(),
        call.into(),
        TextUpdate::assistant("Done.").into(),
        Status::Completed.into(),
    ];
    kinds.into_iter().flat_map(|kind| [live(step, kind.clone()), event(step, kind)]).collect()
}

/// Prints the cost of `change` after a few steps of `history`, and after many.
fn run(name: &str, history: impl Fn(usize) -> Vec<Event>, change: impl Fn(usize) -> Vec<Event>) {
    let results = [10, 10_000].map(|size| {
        let mut reducer = Reducer::new().patch_version(PatchVersion::V2);
        reducer.extend((0..size).flat_map(&history));
        reducer.apply(live(size, EventKind::TurnStarted));
        reducer.drain();
        let mut bytes = 0;
        let began = Instant::now();
        for step in size..size + CHANGES {
            reducer.extend(change(step));
            bytes += serde_json::to_vec(&reducer.drain()).map_or(0, |json| json.len());
        }
        format!("{:.1} µs and {} B at {size}", began.elapsed().as_secs_f64() * 1e6 / CHANGES as f64, bytes / CHANGES)
    });
    println!("{name:<32} {}", results.join("; "));
}
