//! Tests of the `result` line of headless output: alone, after a failed start, and as a total.

use offshoot_sdk::{Certainty, Status};

use super::*;

fn line(kind: &str, fields: Value) -> Value {
    json!({"type": kind, "session_id": SESSION}).with(fields)
}

/// A turn with one reply, after which the total is that of this many replies.
fn turn(second: u64, session: &str, total: u64) -> Vec<Value> {
    let records = [
        line("system", json!({"subtype": "init"})),
        line("assistant", json!({"message": reply(second, "Done")["message"], "uuid": second.to_string()})),
        line(
            "result",
            json!({"subtype": "success", "result": "Done", "usage": tokens(10), "modelUsage": model_usage(total)}),
        ),
    ];
    all_with(&records, json!({"session_id": session}))
}

#[test]
fn a_result_alone_has_the_id_the_answer_and_the_tokens() {
    let session = decode(&turn(1, SESSION, 1)[2..]);
    let root = session.root();
    assert_eq!(
        (session.id.as_str(), texts(root), root.status),
        (SESSION, vec!["assistant: Done".into()], Status::Completed)
    );
    assert_eq!((root.usage.by_model["opus"].output, root.total_usage.certainty), (10, Certainty::Exact));
    let with_children = decode(&turn(1, SESSION, 3)[2..]);
    assert_eq!(with_children.root().unrecorded_usage.map(|tokens| tokens.output), Some(20));
}

#[test]
fn a_failed_start_is_no_interrupt() {
    let ended = |error: &str| {
        let fields = json!({"subtype": "error_during_execution", "is_error": true, "errors": [error]});
        let session = decode(&[line("result", fields)]);
        (session.root().status, texts(session.root()))
    };
    assert_eq!(ended("No conversation found"), (Status::Failed, vec!["error: No conversation found".into()]));
    assert_eq!(ended("Error: Request was aborted."), (Status::Cancelled, vec![]));
}

#[test]
fn a_cleared_conversation_goes_on_in_the_same_log() {
    let reset = vec![line("conversation_reset", json!({"uuid": "r"})), line("active_goal", json!({}))];
    let session = decode(&[turn(1, SESSION, 2), reset, turn(2, OTHER, 1)].concat());
    assert_eq!(texts(agent(&session, OTHER)), ["assistant: Done", "notice: /clear", "assistant: Done"]);
    assert_eq!((session.id.as_str(), session.diagnostics.len()), (SESSION, 0));
    assert_eq!(session.root().unrecorded_usage.map(|tokens| tokens.output), Some(10));
}

#[test]
fn the_total_of_a_resumed_session_is_not_compared() {
    let resumed = vec![line("system", json!({"subtype": "hook_started", "hook_name": "SessionStart:resume"}))];
    assert_eq!(decode(&[resumed, turn(1, SESSION, 9)].concat()).root().unrecorded_usage, None);
}
