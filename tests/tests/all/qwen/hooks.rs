//! Qwen Code's hook payloads, and the settings that install its hooks.

use offshoot_acp_bridge::hooks::{Boundary, Delivery, HookCommand, HookState, Installer, Router};
use offshoot_acp_bridge::{Bridge, Home};
use offshoot_sdk::{Status, ToolStatus};
use serde_json::{Value, json};

use super::{log, texts};
use crate::support::{Scratch, at, outline};

fn hook(event: &str, agent: Option<&str>, mut fields: Value) -> Value {
    let common = json!({"hook_event_name": event, "session_id": "s1", "cwd": "/app", "agent_id": agent, "timestamp": at(0).to_string(), "transcript_path": "/h/.qwen/projects/-app/chats/s1.jsonl"});
    fields.as_object_mut().unwrap().extend(common.as_object().unwrap().clone());
    fields
}

fn tool(id: &str, name: &str, input: Value) -> Value {
    json!({"tool_name": name, "tool_input": input, "tool_call_id": id, "tool_use_id": format!("toolu_{id}")})
}

fn launch(id: &str) -> Value {
    tool(id, "agent", json!({"subagent_type": "x", "description": id}))
}

fn returned(id: &str, status: &str) -> Value {
    let mut payload = launch(id);
    let display =
        json!({"type": "task_execution", "subagentName": "x", "subagentSessionReady": true, "status": status});
    payload["tool_response"] = json!({"llmContent": [{"text": "Report."}], "returnDisplay": display});
    payload
}

fn prompt(text: &str) -> Value {
    hook("UserPromptSubmit", None, json!({"prompt": text}))
}

#[test]
fn children_are_linked_at_any_depth_and_end_by_a_stop_a_result_or_the_list_of_tasks() {
    let start = |agent| hook("SubagentStart", Some(agent), json!({"agent_type": "x"}));
    let mut refused = launch("r");
    refused["error"] = json!("No such type.");
    let write = tool("w", "write_file", json!({"file_path": "/app/a.md", "content": "x"}));
    let tasks = json!([{"id": "x-d", "status": "cancelled"}]);
    let session = log(&[
        prompt("Go"),
        hook("PreToolUse", None, launch("a")),
        start("x-a"),
        hook("PreToolUse", Some("x-a"), launch("b")),
        start("x-b"),
        hook("PostToolUse", Some("x-a"), returned("b", "failed")),
        hook("PostToolUse", Some("x-a"), write),
        hook("SubagentStop", Some("x-a"), json!({"last_assistant_message": "Report."})),
        hook("PostToolUse", None, returned("a", "completed")),
        prompt(""),
        hook("PreToolUse", None, launch("r")),
        hook("PostToolUseFailure", None, refused),
        hook("PreToolUse", None, launch("d")),
        start("x-d"),
        hook("PostToolUse", None, returned("d", "background")),
        hook("Stop", None, json!({"last_assistant_message": "Done.", "background_tasks": tasks})),
    ]);
    assert_eq!(outline(&session), "root completed\n  (r) [Failed]\n  x-a completed\n    x-b failed\n  x-d cancelled\n");
    assert_eq!((texts(session.root()), session.root().turns.len()), (vec!["Go", "Done."], 1));
    assert_eq!(session.agents[1].tool_call_id.as_deref(), Some("a"));
    assert_eq!(session.agents[1].files_modified, ["a.md"]);
}

#[test]
fn a_request_for_permission_lasts_until_its_call_starts_or_is_refused() {
    let command = tool("c", "run_shell_command", json!({"command": "make"}));
    let request = json!({"tool_name": "run_shell_command", "tool_input": {"command": "make"}});
    let asked = [prompt("Go"), hook("PermissionRequest", None, request)];
    let after = |next: Value| log(&[&asked[..], &[next]].concat());
    assert_eq!(log(&asked).root().status, Status::Waiting);
    assert_eq!(after(hook("PreToolUse", None, command.clone())).root().status, Status::Running);

    let mut refused = command;
    refused["status"] = json!("cancelled");
    let session = after(hook("PostToolBatch", None, json!({"tool_calls": [refused]})));
    let call = session.root().blocks().iter().find_map(|block| block.tool()).unwrap();
    assert_eq!((session.root().status, &call.status), (Status::Cancelled, &ToolStatus::Cancelled));
}

#[test]
fn a_failure_and_an_exit_end_the_turn() {
    for (event, expected) in [("StopFailure", Status::Failed), ("SessionEnd", Status::Cancelled)] {
        assert_eq!(log(&[prompt("Go"), hook(event, None, json!({"error": "rate_limit"}))]).root().status, expected);
    }
    assert_eq!(log(&[hook("SessionStart", None, json!({"source": "startup"}))]).root().status, Status::Completed);
}

#[test]
fn an_idle_prompt_cancels_only_a_turn_that_has_not_ended() {
    let idle = hook("Notification", None, json!({"notification_type": "idle_prompt"}));
    assert_eq!(log(&[prompt("Go"), idle.clone()]).root().status, Status::Cancelled);
    assert_eq!(log(&[prompt("Go"), hook("Stop", None, json!({})), idle]).root().status, Status::Completed);
}

#[test]
fn the_payloads_of_other_programs_are_not_taken_for_qwen_codes() {
    let home = Scratch::new();
    let bridge = home.bridge().only("qwen").unwrap();
    let claude =
        json!({"hook_event_name": "Stop", "session_id": "s", "transcript_path": "/h/.claude/projects/chats/s.jsonl"});
    let gemini = json!({"hook_event_name": "SessionStart", "session_id": "s", "timestamp": "t", "transcript_path": "/h/.gemini/tmp/app/chats/s.jsonl"});
    let cursor = hook("Stop", None, json!({"cursor_version": "3.0"}));
    for payload in [claude, gemini, cursor.clone()] {
        assert!(bridge.find(home.write("log.jsonl", payload.to_string())).is_err(), "{payload}");
    }
    let boundary = |payload: Value| {
        Router::new(&bridge).route(&Delivery::hook("qwen", payload.to_string()), at(0)).map(|routed| routed.boundary)
    };
    assert_eq!([cursor, prompt(""), prompt("Go")].map(boundary), [None, Some(None), Some(Some(Boundary::Prompt))]);
}

#[test]
fn installing_keeps_comments_and_the_setting_that_disables_hooks_is_named() {
    let scratch = Scratch::new();
    let system = scratch.path().join("system.json");
    let bridge = Bridge::new(Home::at(scratch.path()).with_variable("QWEN_CODE_SYSTEM_SETTINGS_PATH", &system));
    let installer = Installer::new(&bridge, HookCommand::new("app", "/bin/app"));
    let user = scratch.write(".qwen/settings.json", "// Mine\n{}\n");
    assert_eq!(installer.install("qwen").unwrap().state, HookState::Installed);
    assert!(std::fs::read_to_string(user).unwrap().starts_with("// Mine\n"));

    scratch.write("system.json", r#"{"disableAllHooks": true}"#);
    let report = installer.status("qwen").unwrap();
    assert_eq!((report.state, report.disabled_by.unwrap().file), (HookState::Disabled, system));
}
