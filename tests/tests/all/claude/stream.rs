//! Tests of the JSON stream that Claude Code prints in headless mode.

use offshoot_sdk::{Certainty, Status};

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
