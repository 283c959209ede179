//! Tests that other programs' records are not taken for Claude Code's, and of what keeps its hooks from running.

use offshoot_acp_bridge::hooks::{Delivery, HookCommand, HookState, Installer, Router};

use super::*;

fn hook(fields: Value) -> Value {
    json!({"hook_event_name": "SessionStart", "session_id": SESSION, "cwd": "/w"}).with(fields)
}

/// Whether a log of this record is read even if Claude Code is the only harness.
fn is_recognized(record: &Value) -> bool {
    let mut log = Log::new(&Scratch::new().bridge().only("claude").unwrap(), Scope::tree());
    log.feed(format!("{record}\n").as_bytes(), None, &mut Reducer::new());
    log.finish(&mut Reducer::new()).is_ok()
}

fn is_routed(payload: &Value) -> bool {
    Router::new(&Scratch::new().bridge()).route(&Delivery::hook("claude", payload.to_string()), at(1)).is_some()
}

#[test]
fn only_claude_code_s_own_payloads_are_its_hooks() {
    let time = at(0).to_string();
    for own in [
        json!({"transcript_path": "/h/.claude/projects/-w/s.jsonl"}),
        json!({"transcript_path": r"C:\config\projects\C--w\s.jsonl", "timestamp": time}),
    ] {
        let payload = hook(own);
        assert!(is_recognized(&payload) && is_routed(&payload), "{payload}");
    }
    for foreign in [
        json!({"hook_event_name": "sessionStart", "transcript_path": null}),
        json!({"cursor_version": "3.0.0", "transcript_path": "/h/.cursor/projects/w/s.jsonl"}),
        json!({"transcript_path": "/h/.qwen/projects/-w/chats/s.jsonl"}),
        json!({"transcript_path": "/h/.gemini/tmp/w/chats/session-1.jsonl", "timestamp": time}),
        json!({"transcript_path": "/h/.copilot/session-state/s/events.jsonl"}),
        json!({"timestamp": time}),
    ] {
        let payload = hook(foreign);
        assert!(!is_recognized(&payload) && !is_routed(&payload), "{payload}");
    }
    assert!(!is_recognized(&hook(json!({"transcript_path": "/h/.unknown/log.jsonl"}))));
}

#[test]
fn qwen_code_s_headless_output_is_not_claude_code_s() {
    let init = json!({"type": "system", "subtype": "init", "session_id": SESSION});
    assert!(is_recognized(&init));
    for foreign in [json!({"qwen_code_version": "0.24.4"}), json!({"type": "result", "usage": {"total_tokens": 1}})] {
        assert!(!is_recognized(&init.clone().with(foreign)));
    }
}

#[test]
fn an_organization_s_policy_disables_the_hooks() {
    let home = Scratch::new();
    home.write(".claude/settings.json", "{}");
    let installer = Installer::new(&home.bridge(), HookCommand::new("app", "/bin/app"));
    installer.install("claude").unwrap();
    assert_eq!(installer.status("claude").unwrap().state, HookState::Installed);
    home.write(".claude/remote-settings.json", r#"{"allowManagedHooksOnly": true}"#);
    assert_eq!(installer.status("claude").unwrap().state, HookState::Disabled);
}
