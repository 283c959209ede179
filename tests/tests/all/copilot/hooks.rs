//! Tests of Copilot CLI's hook payloads, of how they find their session, and of the file of hooks.

use offshoot_acp_bridge::hooks::{Boundary, Delivery, HookCommand, Installer, Router};
use serde_json::{Value, json};

use super::{read_log, texts};
use crate::support::{Scratch, at, outline};

const TRANSCRIPT: &str = "/h/.copilot/session-state/s1/events.jsonl";

fn with(mut payload: Value, more: Value) -> Value {
    payload.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    payload
}

fn named(event: &str, session: &str, fields: Value) -> Value {
    with(json!({"hook_event_name": event, "session_id": session, "timestamp": at(1), "cwd": "/p/app"}), fields)
}

fn unnamed(session: &str, fields: Value) -> Value {
    with(json!({"sessionId": session, "timestamp": at(1).millis(), "cwd": "/p/app"}), fields)
}

fn of_child(id: &str, parent: &str, fields: Value) -> Value {
    with(json!({"agent_id": id, "agent_type": "explore", "parent_agent_id": parent}), fields)
}

/// A child and a grandchild start, and the grandchild fails. The grandchild's start has an id that is nobody's.
fn nested() -> Vec<Value> {
    let start = json!({"transcriptPath": TRANSCRIPT, "agentName": "explore"});
    let error = json!({"error": {"message": "{\"message\":\"No\"}"}, "error_context": "model_call"});
    vec![
        named("UserPromptSubmit", "s1", json!({"prompt": "Go"})),
        unnamed("s1", of_child("a", "s1", start.clone())),
        named("UserPromptSubmit", "a", of_child("a", "s1", json!({"prompt": "Look"}))),
        unnamed("other", of_child("b", "a", start)),
        named("UserPromptSubmit", "b", of_child("b", "a", json!({"prompt": "Look"}))),
        named("ErrorOccurred", "b", of_child("b", "a", error)),
    ]
}

/// The session and the boundary of each payload that is accepted.
fn route(payloads: &[Value]) -> Vec<(String, Option<Boundary>)> {
    let mut router = Router::new(&Scratch::new().bridge());
    let routed =
        payloads.iter().filter_map(|payload| router.route(&Delivery::hook("copilot", payload.to_string()), at(1)));
    routed.map(|routed| (routed.session_id, routed.boundary)).collect()
}

#[test]
fn hooks_give_the_tree_and_only_the_process_s_end_cancels() {
    let mut payloads = nested();
    payloads.push(named("Stop", "s1", json!({"transcript_path": TRANSCRIPT})));
    payloads.push(named("SessionEnd", "s1", json!({"reason": "complete"})));
    payloads.push(named("UserPromptSubmit", "s1", json!({"prompt": "<system_notification>\nIt failed."})));
    let session = read_log(&payloads);
    assert_eq!(outline(&session), "root completed\n  a running\n    b failed\n");
    assert_eq!(texts(session.root()), ["user: Go"]);
    assert_eq!(session.agents[2].evidence.as_ref().unwrap().message.as_deref(), Some("No"));
    payloads.push(named("SessionEnd", "s1", json!({"reason": "user_exit", "timestamp": at(60)})));
    assert_eq!(outline(&read_log(&payloads)), "root completed\n  a cancelled\n    b failed\n");

    let (sessions, boundaries): (Vec<_>, Vec<_>) = route(&payloads).into_iter().unzip();
    assert_eq!(sessions, ["s1"; 10]);
    assert_eq!(boundaries.into_iter().flatten().collect::<Vec<_>>(), [Boundary::Prompt, Boundary::End]);
}

#[test]
fn payloads_in_camel_case_are_known_by_their_fields() {
    let child = |fields| with(json!({"agentId": "a", "agentType": "explore", "parentAgentId": "s1"}), fields);
    let session = read_log(&[
        unnamed("s1", json!({"source": "new", "initialPrompt": "Go"})),
        unnamed("s1", json!({"toolName": "task", "toolArgs": {"description": "Survey", "prompt": "Look"}})),
        unnamed("s1", child(json!({"agentName": "explore"}))),
        unnamed("a", child(json!({"prompt": "Look"}))),
        unnamed("a", child(json!({"toolName": "create", "toolArgs": {"path": "/p/app/a"}, "toolResult": {}}))),
        unnamed("s1", child(json!({"agentName": "explore", "stopReason": "end_turn", "response": "Found."}))),
    ]);
    let child = &session.agents[1];
    assert_eq!(outline(&session), "root running\n  a completed\n");
    assert_eq!((child.description.as_deref(), &*child.files_modified[0]), (Some("Survey"), "a"));
    assert_eq!(texts(child), ["user: Look", "assistant: Found."]);
}

#[test]
fn a_child_of_an_older_release_is_no_session_of_its_own() {
    let payloads = [
        named("SessionStart", "s1", json!({})),
        unnamed("s1", json!({"transcriptPath": TRANSCRIPT, "agentName": "explore"})),
        named("UserPromptSubmit", "a", json!({"prompt": "Look"})),
        named("SubagentStop", "s1", json!({"transcript_path": TRANSCRIPT, "agent_name": "explore"})),
    ];
    assert!(route(&payloads).iter().map(|(session, _)| session).eq(["s1"; 4]));
    assert_eq!(outline(&read_log(&payloads)), "root completed\n  a completed\n");
}

#[test]
fn payloads_of_other_programs_and_of_unknown_children_are_refused() {
    let without_time = json!({"hook_event_name": "Stop", "session_id": "s1", "cwd": "/p/app"});
    let other_transcript = named("Stop", "s1", json!({"transcript_path": "/h/chats/s1.jsonl"}));
    let teammate_s_record = unnamed("s1", json!({"type": "user", "agentName": "ana"}));
    assert_eq!(route(&[without_time, other_transcript, teammate_s_record, nested().remove(4)]), []);
}

#[test]
fn hooks_have_a_file_of_their_own() {
    let home = Scratch::new();
    let theirs = home.write(".copilot/hooks/theirs.json", "{}");
    let installer = Installer::new(&home.bridge(), HookCommand::new("app", "/bin/app").arg("hook"));
    let report = installer.install("copilot").unwrap();
    let file: Value = serde_json::from_slice(&std::fs::read(&report.settings_file).unwrap()).unwrap();
    assert_eq!((&file["version"], &file["hooks"]["PreToolUse"]), (&json!(1), &Value::Null));
    assert_eq!(file["hooks"]["SubagentStart"][0]["bash"], "/bin/app hook copilot # app:v1");
    assert_eq!(report.disabled_by, None);

    home.write(".copilot/settings.json", "// Mine\n{\"disableAllHooks\": true}");
    assert_eq!(installer.status("copilot").unwrap().disabled_by.unwrap().setting, "disableAllHooks");
    installer.uninstall("copilot").unwrap();
    assert!(theirs.exists() && !report.settings_file.exists());
}
