//! Tests of the status that each agent gets from Claude Code's transcripts.

use offshoot_sdk::Status;

use super::*;
use crate::support::outline;

/// A session whose turn has ended while its child waits for a command.
fn in_background() -> Scratch {
    let home = Scratch::new();
    write_root(
        &home,
        &[user(0, "Go"), launch(1, "c1"), launched(2, "c1", "a1", "async_launched"), reply(3, "Started")],
    );
    write_child(&home, "a1", &[user(2, "x"), call(4, "c2", "Bash", json!({"command": "make"}))]);
    home
}

#[test]
fn a_child_works_on_after_its_parent_s_turn() {
    let session = in_background().read(SESSION);
    assert_eq!(outline(&session), "root completed\n  a1 running\n");
    assert_eq!((session.root().subtree.working, agent(&session, "a1").background), (1, true));
}

#[test]
fn a_silent_call_gets_no_outcome() {
    let session = in_background().read_at(SESSION, Scope::full(), at(700));
    let child = agent(&session, "a1");
    let tool = agent(&session, "a1").tool("c2").unwrap();
    assert_eq!((child.status, child.last_activity_at), (Status::Lost, Some(at(4))));
    assert_eq!((tool.status.as_str(), tool.active), ("in_progress", false));
}

#[test]
fn a_notification_counts_once_in_any_of_its_forms() {
    let text = notification("a1", "completed");
    let queued = record("queue-operation", 10).with(json!({"operation": "enqueue", "content": text}));
    let attached = record("attachment", 11).with(json!({"attachment": {"type": "queued_command", "prompt": text}}));
    let forms = [queued, attached, user(12, &*text)];
    for (records, end) in [(&forms[..1], 10), (&forms[1..2], 11), (&forms[2..], 12), (&forms[..], 10)] {
        let home = in_background();
        write_root(&home, records);
        let session = home.check(SESSION);
        assert_eq!((agent(&session, "a1").status, agent(&session, "a1").ended_at), (Status::Completed, Some(at(end))));
        assert_eq!((session.agents.len(), session.root().message_count), (2, 2));
    }
}

#[test]
fn a_stopped_child_is_cancelled() {
    let home = in_background();
    write_root(&home, &[call(5, "c3", "TaskStop", json!({})), answer(6, "c3", json!({"task_id": "a1"}))]);
    assert_eq!(agent(&home.check(SESSION), "a1").status, Status::Cancelled);
}

#[test]
fn a_follow_up_wakes_a_finished_child() {
    let home = Scratch::new();
    write_root(&home, &[user(0, "Go"), launch(1, "c1"), launched(4, "c1", "a1", "completed"), reply(5, "Done")]);
    let more = user(6, "The coordinator sent a message:\nMore")
        .with(json!({"isMeta": true, "origin": {"kind": "coordinator"}}));
    write_child(&home, "a1", &[user(2, "x"), reply(3, "One"), more]);
    let session = home.check(SESSION);
    assert_eq!(outline(&session), "root completed\n  a1 running\n");
    assert_eq!(texts(agent(&session, "a1")), ["user: x", "assistant: One", "user: More"]);
}

#[test]
fn failures_refusals_and_interrupts_differ() {
    let home = Scratch::new();
    write_root(
        &home,
        &[
            user(0, "Go"),
            launch(1, "c1"),
            error(2, "c1", "Agent type not found"),
            launch(3, "c2"),
            error(6, "c2", "Agent terminated early"),
            launch(7, "c3"),
            error(9, "c3", "Rejected").with(json!({"toolDenialKind": "user-rejected"})),
            user(10, "[Request interrupted by user for tool use]"),
        ],
    );
    let refusal = reply(5, "API Error: 400")
        .with_message(json!({"model": "<synthetic>"}))
        .with(json!({"isApiErrorMessage": true}));
    write_child(&home, "a2", &[user(4, "Do c2"), refusal]);
    write_child(&home, "a3", &[user(8, "Do c3")]);
    let session = home.read(SESSION);
    assert_eq!(outline(&session), "root cancelled\n  (c1) [Failed]\n  a2 failed\n  a3 cancelled\n");
    assert_eq!(texts(agent(&session, "a2")), ["user: Do c2", "error: API Error: 400"]);
    assert_eq!(agent(&session, "a2").usage.tokens.api_calls, 0);
}

#[test]
fn a_child_that_died_with_its_process_did_not_fail() {
    let home = Scratch::new();
    write_root(
        &home,
        &[user(0, "Go"), launch(1, "c1"), error(9, "c1", "[Tool call interrupted: it ended]"), reply(10, "Back")],
    );
    write_child(&home, "a1", &[user(2, "Do c1")]);
    assert_eq!(outline(&home.read(SESSION)), "root completed\n  a1 lost\n");
}

#[test]
fn a_prompt_written_after_its_reply_is_put_first() {
    let home = Scratch::new();
    write_root(&home, &[user(0, "Go"), launch(1, "c1")]);
    write_child(&home, "a1", &[reply(3, "Done").with(json!({"parentUuid": "u2"})), user(2, "Do c1")]);
    let session = home.read(SESSION);
    assert_eq!(texts(agent(&session, "a1")), ["user: Do c1", "assistant: Done"]);
    assert_eq!((agent(&session, "a1").status, call_of(&session, "a1")), (Status::Completed, Some("c1")));
}

#[test]
fn only_a_branch_that_drops_a_prompt_is_a_rewind() {
    let home = Scratch::new();
    let after = |parent: u64, record: Value| record.with(json!({"parentUuid": format!("u{parent}")}));
    write_root(
        &home,
        &[
            user(0, "Caveat").with(json!({"isMeta": true})),
            after(0, user(1, "One")),
            after(1, reply(2, "Kept")),
            after(2, user(3, "Two")),
            after(3, reply(4, "Dropped")),
            after(2, user(5, "Two again")),
            after(0, user(6, "<bash-input>ls</bash-input>")),
        ],
    );
    let session = home.check(SESSION);
    let rewound = session.root().blocks().iter().filter(|block| block.rewound).filter_map(|block| block.text());
    assert_eq!((rewound.collect::<Vec<_>>(), session.root().usage.tokens.api_calls), (vec!["Two", "Dropped"], 2));
}

#[test]
fn a_turn_can_end_with_no_last_reply() {
    let attachment = |kind| record("attachment", 3).with(json!({"attachment": {"type": kind}}));
    for (ends_turn, last, status) in [
        (",\"toolEndsTurn\":true", attachment("structured_output"), Status::Completed),
        ("", attachment("hook_stopped_continuation"), Status::Completed),
        ("", attachment("max_turns_reached"), Status::Failed),
        ("", json!({"type": "relocated"}), Status::Running),
    ] {
        let home = Scratch::new();
        write_root(&home, &[user(0, "Go"), call(1, "c1", "StructuredOutput", json!({}))]);
        // This is literal text, because the lower levels of detail skip records by matching these bytes.
        let message = r#"{"role":"user","content":[{"tool_use_id":"c1","type":"tool_result","content":"ok"}]}"#;
        let result = format!(r#"{{"type":"user","message":{message},"uuid":"r","timestamp":"{}"{ends_turn}}}"#, at(2));
        let last = last.to_string().replacen('{', r#"{"parentUuid":"r","#, 1);
        home.append(&format!("{PROJECT}/{SESSION}.jsonl"), format!("{result}\n{last}\n"));
        for scope in [Scope::tree(), Scope::full()] {
            let session = home.read_at(SESSION, scope, at(5));
            assert_eq!((session.root().status, session.diagnostics.len()), (status, 0), "{last}");
        }
    }
}
