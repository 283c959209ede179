//! Tests of the JSON stream that Codex prints in headless mode.

use offshoot_sdk::Certainty;
use offshoot_sdk::Status::{Cancelled, Completed, Failed, Lost, Running};
use offshoot_tests::codex::{Rollout, counts, id};
use serde_json::{Value, json};

use super::{own_tokens, statuses, with_log};
use crate::support::outline;

fn item(item: Value) -> Value {
    json!({"type": "item.completed", "item": item})
}

fn collab(call: &str, tool: &str, state: &str) -> Value {
    item(
        json!({"id": call, "type": "collab_tool_call", "tool": tool, "status": "completed", "sender_thread_id": id(0, 1),
        "receiver_thread_ids": [id(5, 2)], "agents_states": {id(5, 2): {"status": state, "message": "Said."}}}),
    )
}

fn run(items: &[Value]) -> Vec<Value> {
    let begin = [json!({"type": "thread.started", "thread_id": id(0, 1)}), json!({"type": "turn.started"})];
    [&begin[..], &[collab("item_1", "spawn_agent", "pending_init")], items].concat()
}

fn completed(total: u64) -> Value {
    json!({"type": "turn.completed", "usage": counts(total, 0)})
}

#[test]
fn a_child_has_the_state_that_the_roots_tools_last_showed() {
    let cases = [
        (vec![], Running),
        (vec![collab("item_2", "wait", "completed"), collab("item_3", "close_agent", "running")], Completed),
        (vec![collab("item_2", "wait", "completed"), collab("item_3", "send_input", "completed")], Running),
        (vec![collab("item_2", "wait", "errored")], Failed),
        (vec![collab("item_2", "close_agent", "running")], Cancelled),
        (vec![completed(1)], Lost),
    ];
    for (items, status) in cases {
        assert_eq!(with_log(&[], &run(&items)).agents[1].status, status, "{items:?}");
    }
}

#[test]
fn a_resumed_run_numbers_its_items_anew_and_its_total_goes_on() {
    let reply = |text| item(json!({"id": "item_2", "type": "agent_message", "text": text}));
    let session =
        with_log(&[], &[run(&[reply("One."), completed(100)]), run(&[reply("Two."), completed(130)])].concat());
    assert_eq!((session.root().message_count, own_tokens(&session)), (2, vec![130, 0]));
    assert_eq!(session.agents[1].usage.certainty, Certainty::Unknown);
}

#[test]
fn unlabelled_items_of_children_are_not_given_to_the_root() {
    let edit = item(json!({"id": "item_2", "type": "file_change", "status": "completed", "changes": [{"path": "a"}]}));
    let failure = json!({"type": "turn.failed", "error": {"message": "No."}});
    assert_eq!(with_log(&[], &run(&[edit.clone(), failure.clone()])).root().files_modified, ["a"]);
    let mixed = with_log(&[], &run(&[json!({"type": "turn.started"}), edit, failure]));
    assert_eq!((mixed.root().files_modified.len(), mixed.root().status), (0, Failed));
}

#[test]
fn a_stream_and_the_files_give_one_node_and_one_launch() {
    let child = Rollout::child(&id(0, 1), 5, 2).turn("Work.").spend(5).answer("Done.");
    let root = Rollout::root(0, 1).turn("Go.").spend(100).spawn("c1", &child.id).answer("Done.");
    let session = with_log(&[&root, &child], &run(&[completed(100)]));
    assert_eq!((statuses(&session), own_tokens(&session)), (vec![Completed, Completed], vec![100, 5]));
    assert_eq!(outline(&session), format!("root completed\n  {} completed\n", child.id));
}

#[test]
fn a_stream_and_the_files_give_each_call_once() {
    let child = Rollout::child(&id(0, 1), 5, 2).turn("Work.").answer("Done.");
    let root = Rollout::root(0, 1).turn("Go.").spawn("c1", &child.id);
    let root = root.call("c2", "exec_command", json!({"cmd": "ls"})).output("c2", "a").edit("c3", "a").answer("Done.");
    let items = [
        item(json!({"id": "item_2", "type": "command_execution", "command": "bash -lc ls"})),
        item(json!({"id": "item_3", "type": "file_change", "changes": [{"path": "/p/app/a", "kind": "add"}]})),
        item(json!({"id": "item_4", "type": "agent_message", "text": "Done."})),
    ];
    let session = with_log(&[&root, &child], &run(&items));
    assert_eq!(session.root().tools().map(|tool| &*tool.tool_call_id).collect::<Vec<_>>(), ["c1", "c2", "c3"]);
    assert_eq!(session.root().message_count, 2);
}

#[test]
fn a_follow_up_to_a_finished_child_is_another_turn() {
    let items = [("item_2", "wait"), ("item_3", "send_input"), ("item_4", "wait")];
    let session = with_log(&[], &run(&items.map(|(call, tool)| collab(call, tool, "completed"))));
    assert_eq!(session.agents[1].turns.iter().map(|turn| turn.status).collect::<Vec<_>>(), [Some(Completed); 2]);
}
