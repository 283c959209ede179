//! Tests of OpenCode. A [`Script`] lists the writes that OpenCode makes, and is played into each form of its storage.

mod cache;
mod conversation;
mod database;
mod hostile;
mod live_list;
mod live_sources;
mod script;
mod storage;
mod tokens;
mod tree;

use offshoot_acp_bridge::{Progress, Reader};
use offshoot_sdk::{Reducer, Scope, Session};
use serde_json::json;

use self::script::{ROOT, Script};
use self::storage::{Form, Storage};
use crate::support::at;

/// Plays the script into a storage. After each write, a reader that follows must have what a new one has. Returns the
/// last session, and how often the follower had to start again.
#[track_caller]
fn follow(script: &Script, form: Form) -> (Session, usize) {
    let mut storage = Storage::new(form);
    let mut live = None;
    let mut restarts = 0;
    for (step, write) in script.writes.iter().enumerate() {
        storage.apply(write);
        let start = || (Reader::new(&storage.home.bridge().find(ROOT).unwrap(), Scope::full()), Reducer::new());
        let (reader, reducer) = live.get_or_insert_with(start);
        if reader.poll(reducer).unwrap() == Progress::Stale {
            restarts += 1;
            (*reader, *reducer) = start();
            assert_eq!(reader.poll(reducer).unwrap(), Progress::CaughtUp);
        }
        reducer.set_now(at(300));
        if !script.unsettled.contains(&step) {
            let difference = first_difference(&reducer.session(), &storage.home.read(ROOT));
            assert_eq!(difference, None, "{form:?}, after write {step}: {write:?}");
        }
    }
    (storage.home.read(ROOT), restarts)
}

/// The session that the script gives. It must be the same in every form of storage, and never need a second reading.
#[track_caller]
fn check(script: &Script) -> Session {
    let (session, restarts) = follow(script, Form::Database);
    assert_eq!((restarts, &session.diagnostics[..]), (0, &[][..]));
    for form in [Form::DatabaseWithoutLog, Form::Files] {
        let (other, restarts) = follow(script, form);
        assert_eq!((first_difference(&session, &other), restarts), (None, 0), "{form:?}");
    }
    session
}

/// The first lines in which two sessions' JSON differs. Whole sessions are too long to compare by eye.
fn first_difference(a: &Session, b: &Session) -> Option<(String, String)> {
    let [a, b] = [a, b].map(|session| format!("{:#}", json!(session)));
    a.lines().zip(b.lines()).find(|(a, b)| a != b).map(|(a, b)| (a.into(), b.into()))
}

fn texts(session: &Session, agent: &str) -> Vec<String> {
    let agent = session.agent(agent).unwrap();
    agent.blocks().iter().filter_map(|block| block.text()).map(String::from).collect()
}

/// A root that has a child write a file, and then answers. The outputs of the four requests are 1, 2, 4 and 8.
fn delegation() -> Script {
    let mut script = Script::new();
    script.prompt(ROOT, "Count the stock").reply(ROOT).say(ROOT, "Delegating");
    script.launch(ROOT, "call_count", "ses_count");
    script.reply("ses_count").call(
        "ses_count",
        "call_write",
        "write",
        json!({"filePath": "/shop/stock.csv", "content": "7"}),
    );
    script.result("call_write", "Wrote", json!({"exists": false})).finish("ses_count", "tool-calls", 1);
    script.reply("ses_count").say("ses_count", "Seven").finish("ses_count", "stop", 2);
    script.result("call_count", "<task_result>\nSeven\n</task_result>", json!({})).finish(ROOT, "tool-calls", 4);
    script.reply(ROOT).say(ROOT, "There are seven").finish(ROOT, "stop", 8);
    script
}
