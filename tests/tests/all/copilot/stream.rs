//! Tests of headless output, which has no start, no tokens, and deltas before each reply.

use offshoot_sdk::Certainty;
use serde_json::{Value, json};

use super::{Events, ROOT, read_log, task, texts};
use crate::support::outline;

impl Events {
    fn headless() -> Self {
        let mut events = Self::started("s1", 0).ephemeral("session.tools_updated", json!({}));
        events.records.remove(0);
        events
    }

    fn ephemeral(self, kind: &str, data: Value) -> Self {
        let mut events = self.add(ROOT, kind, data);
        events.records.last_mut().unwrap()["ephemeral"] = true.into();
        events
    }
}

#[test]
fn a_reply_replaces_its_deltas() {
    let events = Events::headless()
        .prompt(ROOT, "Go")
        .ephemeral("assistant.reasoning_delta", json!({"reasoningId": "t", "deltaContent": "Hm"}))
        .ephemeral("assistant.message_delta", json!({"messageId": "m", "deltaContent": "Do"}))
        .ephemeral("assistant.message_delta", json!({"messageId": "m", "deltaContent": "n"}));
    assert_eq!(texts(read_log(&events.records).root()), ["user: Go", "thought: Hm", "assistant: Don"]);
    let mut events = events
        .add(ROOT, "assistant.message", json!({"messageId": "m", "content": "Done.", "reasoningText": "Hm."}))
        .ephemeral("assistant.reasoning", json!({"reasoningId": "t", "content": "Hm."}));
    events.records.push(json!({"type": "result", "sessionId": "s1", "exitCode": 0}));
    let session = read_log(&events.records);
    assert_eq!(texts(session.root()), ["user: Go", "thought: Hm.", "assistant: Done."]);
    assert_eq!((session.id.as_str(), session.root().usage.certainty), ("s1", Certainty::Unknown));
}

#[test]
fn only_the_last_line_ends_the_agents() {
    let events = Events::headless().add("old", "subagent.completed", json!({"toolCallId": "x", "cancelled": true}));
    let events = events.prompt(ROOT, "Go").bare_reply(ROOT, "", &[("to-a", "task", task("sync"))]);
    let mut records = events.child("a", ROOT, "to-a", "sync").records;
    assert_eq!(outline(&read_log(&records)), "root running\n  old lost\n  a running\n");
    records.push(json!({"type": "result", "sessionId": "s1", "exitCode": 1}));
    assert_eq!(outline(&read_log(&records)), "root failed\n  old lost\n  a cancelled\n");
}
