//! Tests of replies that look like the end of the session's work, but may not be.

use offshoot_sdk::liveness::SessionState::{self, Done, Working};

use super::*;

fn state(records: &[Value], second: u64) -> SessionState {
    let home = Scratch::new();
    write_root(&home, records);
    home.read_at(SESSION, Scope::tree(), at(second)).state()
}

fn unstopped(output: u64) -> Value {
    reply(1, "Text").with_message(json!({"stop_reason": null, "usage": tokens(output)}))
}

#[test]
fn a_text_without_a_stop_reason_may_be_followed_by_a_call() {
    assert_eq!([80, 91].map(|second| state(&[user(0, "Go"), unstopped(3)], second)), [Working, Done]);
    assert_eq!([2, 3].map(|second| state(&[user(0, "Go"), unstopped(400)], second)), [Working, Done]);
    assert_eq!(state(&[user(0, "Go"), reply(1, "Text")], 1), Done);
}

#[test]
fn a_record_that_follows_only_a_last_reply_confirms_the_end() {
    let system = |subtype: &str| record("system", 2).with(json!({"subtype": subtype}));
    // The fast path knows a hook's progress by this order of its keys.
    let hook = |event: &str| json!({"type": "progress", "data": {"type": "hook_progress", "hookEvent": event}});
    for last in [system("turn_duration"), system("stop_hook_summary"), hook("Stop"), exit(1)] {
        assert_eq!(state(&[user(0, "Go"), unstopped(3), last.clone()], 2), Done, "{last}");
    }
    assert_eq!(state(&[user(0, "Go"), unstopped(3), hook("PostToolUse")], 2), Working);
}

#[test]
fn a_hook_that_blocks_the_stop_makes_the_agent_go_on() {
    let home = Scratch::new();
    let feedback = user(2, "Stop hook feedback:\n[check]: it fails").with(json!({"isMeta": true}));
    let summary = record("system", 3).with(json!({"subtype": "stop_hook_summary"}));
    write_root(&home, &[user(0, "Go"), reply(1, "One"), feedback, summary]);
    assert_eq!(home.read_at(SESSION, Scope::tree(), at(200)).state(), Working);
    write_root(&home, &[reply(201, "Two")]);
    let session = home.check(SESSION);
    assert_eq!((session.state(), session.root().report.as_deref()), (Done, Some("Two")));
    assert_eq!(texts(session.root())[2], "notice: Stop hook feedback:\n[check]: it fails");
}
