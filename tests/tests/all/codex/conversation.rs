//! Tests of the conversation blocks and changed files that are read from a Codex rollout.

use offshoot_sdk::{Body, DiagnosticKind, Session, ToolStatus};
use offshoot_tests::codex::{Rollout, id};
use serde_json::{Value, json};

use super::{own_tokens, read};

fn texts(session: &Session, agent: usize) -> Vec<String> {
    let line = |block: &offshoot_sdk::Block| {
        Some(format!("{}: {}", serde_json::to_value(block).unwrap()["kind"].as_str()?, block.text()?))
    };
    session.agents[agent].blocks().iter().filter_map(line).collect()
}

fn message(role: &str, text: &str) -> Value {
    json!({"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]})
}

#[test]
fn each_text_is_shown_once_and_nothing_injected_is_the_users() {
    let root = Rollout::root(0, 1).response(message("user", "<environment_context>x</environment_context>"));
    let root = root.response(message("developer", "Rules.")).response(message("user", "Fix it."));
    let root = root.turn("# Context from my IDE setup:\n- a.rs\n## My request for Codex:\nFix it.\n");
    let root = root.item(json!({"type": "Reasoning", "summary_text": ["Hm."]}));
    let root = root.item(json!({"type": "AgentMessage", "content": [{"type": "Text", "text": "Fixed."}]}));
    let session = read(&[&root.response(message("assistant", "Fixed.")).spend(1)]);
    assert_eq!(texts(&session, 0), ["user: Fix it.", "thought: Hm.", "assistant: Fixed."]);
    assert_eq!((session.title.as_deref(), session.cwd.as_deref()), (Some("Fix it."), Some("/p/app")));
}

#[test]
fn a_task_is_a_prompt_unless_it_is_ciphertext() {
    let mail = |payload: &str| {
        let text = format!("Message Type: NEW_TASK\nTask name: /root/docs\nSender: /root\nPayload:\n{payload}");
        json!({"type": "agent_message", "author": "/root", "content": [{"type": "input_text", "text": text}]})
    };
    let child = Rollout::child(&id(0, 1), 5, 2).response(mail("")).response(mail("Add an index."));
    let root = Rollout::root(0, 1).call("c1", "spawn_agent", json!({"task_name": "docs", "message": "x".repeat(100)}));
    let root = root
        .event(json!({"type": "sub_agent_activity", "kind": "started", "event_id": "c1", "agent_thread_id": child.id}));
    let session = read(&[&root, &child]);
    assert_eq!(texts(&session, 1), ["notice: /root sent a task, which Codex keeps encrypted.", "user: Add an index."]);
    assert_eq!(session.root().tool("c1").unwrap().launch.as_ref().unwrap().prompt, None);
}

#[test]
fn only_edits_that_succeeded_change_files_and_a_rename_changes_two() {
    let patch = |root: Rollout, call: &str, body: &str, output: Value| {
        let input = format!("*** Begin Patch\n{body}\n*** End Patch");
        let root =
            root.response(json!({"type": "custom_tool_call", "name": "apply_patch", "call_id": call, "input": input}));
        root.output(call, output.as_str().map_or(output.to_string(), String::from))
    };
    let wrapped = |code| json!({"output": "Said.", "metadata": {"exit_code": code}});
    let root = patch(Rollout::root(0, 1).turn("Go."), "p1", "*** Update File: a\n*** Move to: b", wrapped(0));
    let root = patch(root, "p2", "*** Add File: no1\n+x", wrapped(1));
    let root = patch(root, "p3", "*** Add File: no2\n+x", json!("apply_patch verification failed"));
    let root = root.item(json!({"type": "FileChange", "id": "p4", "status": "failed", "changes": {"/p/app/no3": {}}}));
    let changes = json!({"/p/app/c": {"type": "update", "move_path": "/etc/d"}});
    let session =
        read(&[&root.event(json!({"type": "patch_apply_end", "call_id": "p5", "success": true, "changes": changes}))]);
    assert_eq!(session.root().files_modified, ["/etc/d", "a", "b", "c"]);
    let failed: Vec<_> = session.root().tools().map(|tool| tool.status == ToolStatus::Failed).collect();
    assert_eq!(failed, [false, true, true, true, false]);
}

#[test]
fn a_command_shows_its_output_without_the_header() {
    let root = Rollout::root(0, 1).turn("Go.").call("t1", "exec_command", json!({"cmd": "make"}));
    let root = root.output("t1", "Wall time: 1 seconds\nProcess exited with code 2\nOutput:\nExit code: 0\n");
    let script = json!({"type": "custom_tool_call", "name": "exec", "call_id": "t2", "input": "tools.exec_command({cmd: \"ls\"})"});
    let session = read(&[&root.response(script)]);
    let tool = session.root().tool("t1").unwrap();
    assert_eq!((&tool.status, tool.output.as_deref()), (&ToolStatus::Failed, Some("Exit code: 0\n")));
    assert_eq!(session.root().activity.as_deref(), Some("exec: ls"));
}

#[test]
fn a_rollback_marks_its_turns_and_a_plan_is_a_block() {
    let steps = json!({"plan": [{"step": "Read", "status": "pending"}]});
    let root = Rollout::root(0, 1).turn("One.").answer("A.").turn("Two.").call("t", "update_plan", steps).answer("B.");
    let session = read(&[&root.event(json!({"type": "thread_rolled_back", "num_turns": 1}))]);
    let blocks = session.root().blocks();
    assert_eq!(blocks.iter().map(|block| block.rewound).collect::<Vec<_>>(), [false, false, true, true, true, true]);
    assert!(matches!(&blocks[4].body, Body::Plan(plan) if plan.entries[0].content == "Read"));
}

#[test]
fn damage_and_news_cost_only_themselves() {
    let mut root =
        Rollout::root(0, 1).turn("HALF.").record("from_the_future", json!("text")).record("event_msg", json!(7));
    root.text = root.text.replace("HALF", r"\ud83d") + "{\"timestamp\":\"2026\n";
    let mut root = root.event(json!({"type": "daydream"})).spend(5).answer("Done.");
    root.text = root.text.trim_end().to_owned() + &"\0".repeat(4096) + "\n\0\0";
    let session = read(&[&root]);
    assert_eq!(
        (texts(&session, 0), own_tokens(&session)),
        (vec!["user: \u{fffd}.".into(), "assistant: Done.".into()], vec![5])
    );
    let lines = |kind| session.diagnostics.iter().filter(|problem| problem.kind == kind).map(|p| p.count).sum::<u64>();
    assert_eq!([lines(DiagnosticKind::Newer), lines(DiagnosticKind::Damaged)], [2, 4]);
}

#[test]
fn a_fork_whose_first_line_is_torn_is_not_taken_for_its_parent() {
    let root = Rollout::root(0, 1).turn("Go.").total(100, 100);
    let mut child = Rollout::child(&root.id, 50, 2).copy(&root).turn("Work.").total(150, 50).answer("Done.");
    child.text.replace_range(..20, "");
    let session = read(&[&root.spawn("c1", &child.id), &child]);
    assert_eq!((own_tokens(&session), texts(&session, 1).len()), (vec![100, 50], 2));
}
