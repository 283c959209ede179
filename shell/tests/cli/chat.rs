//! Tests of how the commands show what a chat needs: questions, requests, attachments, exit codes, an agent's state,
//! and patches that hold only what has changed.

use offshoot_sdk::{Patch, Reducer};
use serde_json::{Value, json};

use crate::support::Sandbox;

fn update(update: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": "session/update", "params": {"sessionId": "s1", "update": update}})
}

fn log(messages: &[Value]) -> String {
    let prompt = json!({"sessionId": "s1", "prompt": [{"type": "text", "text": "Build it"}]});
    let prompt = json!({"jsonrpc": "2.0", "id": "prompt", "method": "session/prompt", "params": prompt});
    [&prompt].into_iter().chain(messages).map(|message| format!("{message}\n")).collect()
}

fn question() -> Value {
    let colour = json!({"type": "string", "title": "Which colour?", "enum": ["red", "blue"]});
    let params = json!({"sessionId": "s1", "mode": "form", "message": "One thing first",
        "requestedSchema": {"type": "object", "properties": {"colour": colour}}});
    json!({"jsonrpc": "2.0", "id": 7, "method": "elicitation/create", "params": params})
}

#[track_caller]
fn assert_has_all(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

#[test]
fn a_waiting_row_says_what_for_and_the_totals_give_the_agents_state() {
    let input = log(&[
        update(json!({"sessionUpdate": "current_mode_update", "currentModeId": "plan"})),
        update(json!({"sessionUpdate": "usage_update", "used": 1500, "size": 200_000,
            "cost": {"amount": 0.25, "currency": "USD"}})),
        question(),
    ]);
    let sandbox = Sandbox::new();
    let english = ["Question: One thing first", "context 1.5k of 200.0k", "mode plan", "0.25 USD reported"];
    assert_has_all(&sandbox.text(&["tree", "-"], &input), &english);
    assert_has_all(&sandbox.text(&["tree", "-", "--lang", "zh-CN"], &input), &["提问：One thing first", "模式 plan"]);
}

#[test]
fn show_draws_answers_links_and_exit_codes() {
    let link = json!({"type": "resource_link", "name": "notes", "uri": "file:///shop/\u{1b}[31mnotes.md"});
    let input = log(&[
        question(),
        json!({"jsonrpc": "2.0", "id": 7, "result": {"action": "accept", "content": {"colour": "blue"}}}),
        update(json!({"sessionUpdate": "agent_message_chunk", "content": link})),
        update(json!({"sessionUpdate": "tool_call", "toolCallId": "c1", "title": "make", "status": "failed",
            "_meta": {"terminal_exit": {"terminal_id": "c1", "exit_code": 2}}})),
    ]);
    let text = Sandbox::new().text(&["show", "-"], &input);
    assert_has_all(&text, &["Which colour?", "○ red", "✓ blue", "+ Link  notes  file:///shop/", "make  exit code 2"]);
    assert!(!text.contains('\u{1b}'));
}

#[test]
fn show_writes_the_bytes_of_a_large_image() {
    let image = json!({"type": "image", "mimeType": "image/png", "data": "/wD+".repeat(5000)});
    let input = log(&[update(json!({"sessionUpdate": "agent_message_chunk", "content": image}))]);
    let sandbox = Sandbox::new();
    let session = sandbox.json(&["show", "-"], &input);
    let id = session["agents"][0]["blocks"][1]["attachments"][0]["dataId"].as_str().unwrap();
    assert_has_all(&sandbox.text(&["show", "-"], &input), &[&format!("--attachment {id}")]);
    assert_eq!(sandbox.run(&["show", "-", "--attachment", id], &input).stdout, [0xff, 0, 0xfe].repeat(5000));
    assert_eq!(sandbox.run(&["show", "-", "--attachment", "other"], &input).status.code(), Some(1));
}

#[test]
fn watch_prints_either_version_of_patches_and_refuses_others() {
    let input = log(&[update(json!({"sessionUpdate": "tool_call", "toolCallId": "c1"}))]);
    let sandbox = Sandbox::new();
    for version in ["1", "2"] {
        let mut session = Reducer::new().session();
        for line in sandbox.text(&["watch", "-", "--json", "--patches", version], &input).lines() {
            session.apply(serde_json::from_str::<Patch>(line).unwrap()).unwrap();
        }
        assert!(session.root().tool("c1").is_some());
    }
    let refused = sandbox.run(&["watch", "-", "--json", "--patches", "3"], "");
    assert_eq!(refused.status.code(), Some(2));
    assert_has_all(&String::from_utf8_lossy(&refused.stderr), &["must be 1 or 2"]);
}
