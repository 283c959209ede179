//! Tests of how sessions are listed and named, and of files that change or are damaged.

use offshoot_acp_bridge::testing::Fixture;
use offshoot_acp_bridge::{Bridge, Home, Reader};
use offshoot_sdk::{DiagnosticKind, Event, EventKind, Scope};
use serde_json::json;

use super::{Events, ROOT, file_of};
use crate::support::{Scratch, at, jsonl, outline};

#[test]
fn sessions_are_listed_by_the_date_of_their_conversation() {
    let home = Scratch::new();
    Events::started("newer", 50).prompt(ROOT, "Go").save(&home);
    let older = Events::started("older", 0).prompt(ROOT, "Go");
    Events { seconds: 90, ..older }
        .add(ROOT, "session.resume", json!({}))
        .add(ROOT, "session.shutdown", json!({}))
        .save(&home);
    Events::started("unused", 99).add(ROOT, "session.shutdown", json!({})).save(&home);
    let flat = jsonl(&Events::started("flat", 20).prompt(ROOT, "Go").records);
    home.write(".copilot/session-state/flat.jsonl", &flat);
    home.write(".copilot/session-state/newer/files/notes.jsonl", &flat);
    home.write(".copilot/session-state/.session-operation-locks/x", "");

    let moved =
        Bridge::new(Home::at(home.path().join("other")).with_variable("COPILOT_HOME", home.path().join(".copilot")));
    for bridge in [home.bridge(), moved] {
        let listed: Vec<_> =
            bridge.sessions().map(|file| format!("{} {}", file.id(), file.project().unwrap())).collect();
        assert_eq!(listed, ["newer /p/app", "flat /p/app", "older /p/app"]);
    }
}

#[test]
fn the_title_is_the_workspace_s_name() {
    let names = [
        ("name: Plain words", "Plain words"),
        ("name: 'It''s: quoted'", "It's: quoted"),
        ("name: \"A \\\"B\\\"\"", "A \"B\""),
        ("name: |-\r\n  Two\r\n\r\n  lines", "Two lines"),
        ("summary: Older", "Older"),
        ("name: '[Paste #1 - 20 lines]'", "Go"),
    ];
    let home = Scratch::new();
    Events::prompted().save(&home);
    for (yaml, title) in names {
        home.write(
            ".copilot/session-state/s1/workspace.yaml",
            format!("id: s1\nclient_name: cli\n{yaml}\nuser_named: true\n"),
        );
        assert_eq!(home.check("s1").title.as_deref(), Some(title));
    }
}

#[test]
fn a_follower_drops_what_a_rewind_has_cut() {
    let first = Events::prompted().reply(ROOT, "One.", &[]);
    let long = first.clone().prompt(ROOT, "More").launch(ROOT, "a", "sync").finish("a");
    let rewound = Events { seconds: 99, ..first }.prompt(ROOT, "Other").launch(ROOT, "b", "sync").finish("b");
    let fixture = Fixture::from_files([(file_of("s1"), jsonl(&long.records))]);
    let session = fixture.then_write(file_of("s1"), jsonl(&rewound.records)).check("s1").unwrap();
    assert_eq!(outline(&session), "root running\n  b completed\n");
}

#[test]
fn a_rewind_says_which_time_it_has_erased() {
    let kept = Events::prompted().add(ROOT, "hook.start", json!({}));
    let home = Scratch::new();
    Events { seconds: 98, ..kept }.add(ROOT, "session.info", json!({"infoType": "rewind"})).save(&home);
    let mut events: Vec<Event> = Vec::new();
    Reader::new(&home.bridge().find("s1").unwrap(), Scope::usage()).read_to_end(&mut events).unwrap();
    assert!(events.iter().any(|event| event.kind == EventKind::Erased { after: at(2) } && event.at == Some(at(99))));
}

#[test]
fn odd_events_are_reported_and_cost_nothing_else() {
    let events = Events::prompted().add(ROOT, "session.teleport", json!({})).add(ROOT, "assistant.message", json!(7));
    let home = Scratch::new();
    let path = home.write("saved/copy.jsonl", jsonl(&events.reply(ROOT, "Done.", &[]).records));
    let session = home.read(path);
    assert_eq!((session.harness.as_str(), outline(&session).as_str()), ("copilot", "root completed\n"));
    let kinds: Vec<_> = session.diagnostics.iter().map(|diagnostic| diagnostic.kind).collect();
    assert_eq!(kinds, [DiagnosticKind::Damaged, DiagnosticKind::Newer]);
}
