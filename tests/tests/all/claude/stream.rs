//! Tests of the JSON stream that Claude Code prints in headless mode.

use offshoot_sdk::{Certainty, ContextWindow, ReportedCost, Status, ToolStatus};

use super::*;
use crate::support::outline;

fn system(subtype: &str, fields: Value) -> Value {
    json!({"type": "system", "subtype": subtype, "session_id": SESSION}).with(fields)
}

fn started(agent: &str, call: &str) -> Value {
    system("task_started", json!({"task_id": agent, "tool_use_id": call, "task_type": "local_agent"}))
}

/// A transcript's record as the stream has it.
fn streamed(record: Value, parent: Option<&str>) -> Value {
    let line =
        json!({"type": record["type"], "message": record["message"], "tool_use_result": record["toolUseResult"]});
    line.with(json!({"session_id": SESSION, "parent_tool_use_id": parent})).with_message(json!({"stop_reason": null}))
}

fn finish(fields: Value) -> Value {
    json!({"type": "result", "subtype": "success", "session_id": SESSION}).with(fields)
}

#[test]
fn tasks_give_the_tree_at_every_depth() {
    let session = decode(&[
        system("init", json!({})),
        streamed(launch(1, "c1"), None),
        started("a1", "c1"),
        streamed(launch(2, "c2"), Some("c1")),
        started("a2", "c2").with(json!({"parent_task_id": "a1"})),
        started("b1", "c3").with(json!({"task_type": "local_bash"})),
        system("task_notification", json!({"task_id": "a2", "status": "completed", "summary": "Found"})),
        system("task_updated", json!({"task_id": "a1", "patch": {"status": "killed"}})),
    ]);
    assert_eq!(outline(&session), "root running\n  a1 cancelled\n    a2 completed\n");
    assert_eq!(agent(&session, "a2").report.as_deref(), Some("Found"));
    assert_eq!(["a1", "a2"].map(|id| agent(&session, id).usage.certainty), [Certainty::LowerBound, Certainty::Unknown]);
}

#[test]
fn an_old_release_names_its_child_only_at_the_end() {
    let session = decode(&[
        streamed(launch(1, "c1"), None),
        streamed(user(2, "Do c1"), Some("c1")),
        streamed(launched(3, "c1", "a1", "completed"), None),
        started("a1", "c1"),
    ]);
    assert_eq!(outline(&session), "root running\n  a1 completed\n");
    assert_eq!(texts(agent(&session, "a1")), ["user: Do c1"]);
}

#[test]
fn a_turn_s_result_has_its_true_output_and_its_outcome() {
    for (fields, status) in [
        (json!({}), Status::Completed),
        (json!({"is_error": true}), Status::Failed),
        (json!({"subtype": "error_during_execution", "terminal_reason": "aborted_tools"}), Status::Cancelled),
    ] {
        let session = decode(&[streamed(reply(1, "Done"), None), finish(fields).with(json!({"usage": tokens(500)}))]);
        let root = session.root();
        assert_eq!((root.status, root.usage.tokens.output, root.usage.certainty), (status, 500, Certainty::Exact));
    }
}

fn event(parent: Option<&str>, event: Value) -> Value {
    json!({"type": "stream_event", "session_id": SESSION, "parent_tool_use_id": parent, "event": event})
}

fn message_start(parent: Option<&str>, id: &str) -> Value {
    event(parent, json!({"type": "message_start", "message": {"id": id}}))
}

fn delta(parent: Option<&str>, index: u64, key: &str, text: &str) -> Value {
    event(parent, json!({"type": "content_block_delta", "index": index, "delta": {key: text}}))
}

#[test]
fn partial_messages_stream_and_are_replaced_by_the_whole() {
    for (parent, id) in [(None, SESSION), (Some("c1"), "a1")] {
        let thought = reply(2, "").with_message(json!({"content": [{"type": "thinking", "thinking": "Hm."}]}));
        let mut lines = vec![
            system("init", json!({})),
            streamed(launch(1, "c1"), None),
            started("a1", "c1"),
            message_start(parent, "m"),
            delta(parent, 0, "thinking", "Hm"),
            streamed(thought, parent),
            delta(parent, 1, "text", "Hel"),
            delta(parent, 1, "text", "lo"),
        ];
        assert_eq!(texts(agent(&decode(&lines), id)), ["thought: Hm.", "assistant: Hello"]);
        lines.extend([delta(parent, 2, "text", "Hello"), streamed(reply(3, "Hello!"), parent)]);
        lines.push(streamed(reply(4, "Hello again"), parent));
        assert_eq!(texts(agent(&decode(&lines), id)), ["thought: Hm.", "assistant: Hello!", "assistant: Hello again"]);
    }
}

#[test]
fn a_repeated_request_replaces_what_the_broken_one_streamed() {
    let block = json!({"type": "tool_use", "id": "c1", "name": "Bash"});
    let session = decode(&[
        system("init", json!({})),
        message_start(None, "m1"),
        delta(None, 0, "text", "First tr"),
        event(None, json!({"type": "content_block_start", "index": 1, "content_block": block})),
        message_start(None, "m2"),
        delta(None, 0, "text", "Second"),
        delta(None, 0, "text", " try"),
        streamed(reply(1, "Second try"), None),
    ]);
    assert_eq!(texts(session.root()), ["assistant: Second try"]);
    let calls: Vec<_> = session.root().tools().map(|tool| (tool.name.as_deref(), &tool.status)).collect();
    assert_eq!(calls, [(Some("Bash"), &ToolStatus::Cancelled)]);
}

fn can_use_tool(tool: &str, input: Value) -> [Value; 2] {
    let request = json!({"subtype": "can_use_tool", "tool_name": tool, "input": input, "tool_use_id": "c2"});
    [
        streamed(call(2, "c2", tool, input), Some("c1")),
        json!({"type": "control_request", "request_id": "r1", "request": request}),
    ]
}

fn control_response(decision: Value) -> Value {
    json!({"type": "control_response", "response": {"request_id": "r1", "response": decision}})
}

#[test]
fn a_control_request_waits_for_its_response_its_withdrawal_or_its_call() {
    let begin = [system("init", json!({})), streamed(launch(1, "c1"), None), started("a1", "c1")];
    let asking = [&begin[..], &can_use_tool("Bash", json!({"command": "rm a"}))].concat();
    let session = decode(&asking);
    let child = agent(&session, "a1");
    let request = &child.pending_permissions[0];
    assert_eq!((child.status, &request.request_id), (Status::Waiting, &json!("r1")));
    assert_eq!((request.title.as_deref(), request.options.len()), (Some("Bash: rm a"), 2));
    for (end, selected) in [
        (control_response(json!({"behavior": "deny"})), json!("deny")),
        (json!({"type": "control_cancel_request", "request_id": "r1"}), Value::Null),
        (json!({"type": "tool_progress", "tool_use_id": "c2"}), Value::Null),
        (streamed(result(3, "c2", "ok"), Some("c1")), Value::Null),
    ] {
        let session = decode(&[&asking[..], &[end]].concat());
        let child = agent(&session, "a1");
        assert_eq!((child.status, child.pending_permissions.len()), (Status::Running, 0));
        assert_eq!(json!(child.blocks()[1])["selectedOptionId"], selected);
    }

    let input = json!({"questions": [{"question": "Why?"}]});
    let asking = [&begin[..], &can_use_tool("AskUserQuestion", input)].concat();
    let session = decode(&asking);
    let child = agent(&session, "a1");
    let ids: Vec<_> = child.pending_questions.iter().map(|question| &question.request_id).collect();
    assert_eq!((json!(ids), child.pending_permissions.len()), (json!(["r1"]), 0));
    let response = control_response(json!({"behavior": "allow", "updatedInput": {"answers": {"Why?": "So."}}}));
    let session = decode(&[&asking[..], &[response]].concat());
    assert_eq!(json!(agent(&session, "a1").blocks()[1])["fields"][0]["answer"], "So.");
}

#[test]
fn the_stream_states_the_mode_the_cost_and_the_context_window() {
    let totals = json!({"usage": tokens(10), "total_cost_usd": 0.25, "modelUsage": {"opus": {"contextWindow": 200}}});
    let session = decode(&[
        system("init", json!({"permissionMode": "plan"})),
        streamed(reply(1, "Done"), None),
        system("status", json!({"permissionMode": "default"})),
        finish(totals),
    ]);
    let root = session.root();
    assert_eq!((root.mode.as_deref(), root.context_window), (Some("default"), Some(ContextWindow::new(6, 200))));
    assert_eq!(root.reported_cost, Some(ReportedCost::new(0.25, "USD")));
}
