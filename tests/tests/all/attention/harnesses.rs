//! Tests that the harnesses' own records show when a background child's result is still to be delivered.

use offshoot_sdk::Scope;
use offshoot_sdk::liveness::SessionState::{self, Done, Working};
use serde_json::{Value, json};

use crate::support::{Scratch, at, jsonl};

const SESSION: &str = "5e551011-0000-4000-8000-000000000001";

/// Appends records to a file, and returns the session's state at that second.
fn after(home: &Scratch, file: &str, records: &[Value], second: u64) -> SessionState {
    home.append(file, jsonl(records));
    home.read_at(SESSION, Scope::tree(), at(second)).state()
}

fn claude(second: u64, role: &str, content: Value) -> Value {
    let stop_reason = if content[0]["type"] == "tool_use" { "tool_use" } else { "end_turn" };
    json!({
        "type": role, "uuid": format!("u{second}"), "timestamp": at(second).to_string(), "sessionId": SESSION,
        "message": {"id": format!("m{second}"), "role": role, "content": content, "stop_reason": stop_reason},
    })
}

fn claude_reply(second: u64) -> Value {
    claude(second, "assistant", json!([{"type": "text", "text": "Done"}]))
}

/// A prompt, a launch with this result, and the end of the turn at second 3.
fn claude_launch(result: Value) -> [Value; 4] {
    let call = json!([{"type": "tool_use", "id": "c1", "name": "Agent", "input": {"prompt": "Look"}}]);
    let mut answer = claude(2, "user", json!([{"type": "tool_result", "tool_use_id": "c1", "content": "ok"}]));
    answer["toolUseResult"] = result;
    [claude(0, "user", "Go".into()), claude(1, "assistant", call), answer, claude_reply(3)]
}

fn claude_files(child: &str) -> (String, String) {
    let folder = ".claude/projects/-app";
    (format!("{folder}/{SESSION}.jsonl"), format!("{folder}/{SESSION}/subagents/agent-{child}.jsonl"))
}

fn claude_child_turn(id: &str, from: u64, to: u64) -> [Value; 2] {
    [claude(from, "user", "Look".into()), claude_reply(to)].map(|mut record| {
        record["isSidechain"] = true.into();
        record["agentId"] = id.into();
        record
    })
}

#[test]
fn claude_code_queues_a_notification_and_then_delivers_it() {
    let home = Scratch::new();
    let (root, child) = claude_files("a1");
    let text = "<task-notification>\n<task-id>a1</task-id>\n<status>completed</status>\n</task-notification>";
    let queue = |operation: &str, second| {
        let time = at(second).to_string();
        json!({"type": "queue-operation", "operation": operation, "timestamp": time, "content": text})
    };
    assert_eq!(after(&home, &root, &claude_launch(json!({"status": "async_launched", "agentId": "a1"})), 4), Working);
    assert_eq!(after(&home, &child, &claude_child_turn("a1", 4, 20), 30), Working);
    assert_eq!(after(&home, &root, &[queue("enqueue", 30), queue("dequeue", 31)], 40), Working);
    assert_eq!(after(&home, &root, &[claude(41, "user", text.into()), claude_reply(42)], 42), Done);
}

#[test]
fn a_claude_code_teammate_reports_each_of_its_turns_to_the_lead() {
    let home = Scratch::new();
    let (root, child) = claude_files("a1");
    let spawned = json!({"status": "teammate_spawned", "name": "ann", "team_name": "crew", "agentId": "a1"});
    let idle = |sent: u64, second: u64| {
        let notice = json!({"type": "idle_notification", "timestamp": at(sent).to_string()});
        let text = format!("<teammate-message teammate_id=\"ann\">\n{notice}\n</teammate-message>");
        [claude(second, "user", text.into()), claude_reply(second + 1)]
    };
    home.append(&root, jsonl(&claude_launch(spawned)));
    home.append(&child, jsonl(&[claude_child_turn("a1", 4, 10), claude_child_turn("a1", 11, 12)].concat()));
    assert_eq!(after(&home, &root, &idle(10, 13), 20), Working);
    assert_eq!(after(&home, &root, &idle(12, 21), 22), Done);
}

#[test]
fn copilot_notifies_the_root_unless_it_exits() {
    let file = format!(".copilot/session-state/{SESSION}/events.jsonl");
    let record = |second: u64, kind: &str, data: Value| {
        let time = at(second).to_string();
        json!({"type": kind, "id": format!("e{second}"), "timestamp": time, "data": data})
    };
    let of_child = |mut record: Value| {
        record["agentId"] = "a1".into();
        record
    };
    let until_child_ends = [
        record(0, "session.start", json!({"sessionId": SESSION})),
        record(1, "user.message", json!({"content": "Go"})),
        of_child(record(2, "subagent.started", json!({"toolCallId": "c1", "executionMode": "background"}))),
        record(3, "assistant.message", json!({"content": "Started"})),
        record(4, "assistant.turn_end", json!({})),
        of_child(record(20, "subagent.completed", json!({"toolCallId": "c1"}))),
    ];
    let woken = [
        record(31, "system.notification", json!({"content": "Idle", "kind": {"agentId": "a1"}})),
        record(32, "assistant.turn_start", json!({})),
        record(33, "assistant.message", json!({"content": "Done"})),
        record(34, "assistant.turn_end", json!({})),
    ];
    for (rest, second) in [(&woken[..], 34), (&[record(31, "session.shutdown", json!({}))], 31)] {
        let home = Scratch::new();
        assert_eq!(after(&home, &file, &until_child_ends, 30), Working);
        assert_eq!(after(&home, &file, rest, second), Done);
    }
}

#[test]
fn a_reply_of_an_older_gemini_cli_may_have_a_call_that_is_not_written_yet() {
    let file = ".gemini/tmp/app/chats/session-2026-03-01T10-00-5e551011.jsonl";
    let header = json!({"sessionId": SESSION, "projectHash": "00", "startTime": at(0).to_string(), "kind": "main"});
    let message = |second: u64, kind: &str| {
        let time = at(second).to_string();
        json!({"id": kind, "timestamp": time, "type": kind, "content": "Text", "tokens": {"input": 1, "output": 1}})
    };
    let turn = [message(1, "user"), message(2, "gemini")];
    let older = Scratch::new();
    older.append(file, jsonl(&[header.clone(), json!({"$set": {"messages": []}})]));
    assert_eq!([after(&older, file, &turn, 6), after(&older, file, &[], 7)], [Working, Done]);
    let newer = Scratch::new();
    newer.append(file, jsonl(&[header]));
    assert_eq!(after(&newer, file, &turn, 2), Done);
}
