//! Tests of the status that each agent gets from Codex's rollouts.

use offshoot_sdk::Status::{Cancelled, Completed, Failed, Lost, Running};
use offshoot_sdk::{Scope, ToolStatus};
use offshoot_tests::codex::{Rollout, id};
use serde_json::{Value, json};

use super::{home_with, read, statuses};
use crate::support::at;

fn pair() -> (Rollout, Rollout) {
    let child = Rollout::child(&id(0, 1), 5, 2).turn("Work.").call("t1", "exec_command", json!({"cmd": "make"}));
    (Rollout::root(0, 1).turn("Go.").spawn("c1", &child.id), child)
}

fn waited(root: Rollout, state: Value) -> Rollout {
    root.call("w", "wait_agent", json!({})).output("w", json!({"status": {id(5, 2): state}}))
}

#[test]
fn a_child_works_on_after_its_parents_turn_until_it_is_lost() {
    let (root, child) = pair();
    let aborted = root.clone().event(json!({"type": "turn_aborted"}));
    assert_eq!(statuses(&read(&[&aborted, &child])), [Cancelled, Running]);
    let home = home_with(&[&root.answer("Started."), &child]);
    let session = home.read(id(0, 1));
    assert_eq!((statuses(&session), session.root().subtree.working), (vec![Completed, Running], 1));
    assert_eq!(session.agents[1].activity.as_deref(), Some("exec_command: make"));
    let later = home.read_at(id(0, 1), Scope::full(), at(3600));
    assert_eq!((later.agents[1].status, later.agents[1].tool("t1").unwrap().active), (Lost, false));
}

#[test]
fn an_abort_cancels_the_open_calls_and_an_error_is_kept_as_a_sentence() {
    let (root, child) = pair();
    let session = read(&[&root, &child.clone().event(json!({"type": "turn_aborted", "reason": "interrupted"}))]);
    assert_eq!(
        (session.agents[1].status, &session.agents[1].tool("t1").unwrap().status),
        (Cancelled, &ToolStatus::Cancelled)
    );
    let error = json!({"message": json!({"error": {"message": "Too long."}}).to_string()});
    let failed = &read(&[&root, &child.event(json!({"type": "task_complete", "error": error}))]).agents[1];
    assert_eq!((failed.status, failed.evidence.as_ref().unwrap().message.as_deref()), (Failed, Some("Too long.")));
}

#[test]
fn an_early_release_fails_with_no_error_and_its_parent_knows_why() {
    let (root, child) = pair();
    let child =
        child.total(5, 5).output("t1", "ok").event(json!({"type": "task_complete", "last_agent_message": null}));
    assert_eq!(read(&[&root, &child]).agents[1].status, Failed);
    let failed = &read(&[&waited(root.at(30), json!({"errored": "No quota."})), &child]).agents[1];
    assert_eq!((failed.status, failed.evidence.as_ref().unwrap().message.as_deref()), (Failed, Some("No quota.")));
}

#[test]
fn a_follow_up_outdates_what_the_parent_said_of_the_turn_before() {
    let (root, child) = pair();
    let child = child.answer("One.").at(40).turn("More.");
    assert_eq!(read(&[&waited(root.clone().at(30), json!({"completed": "One."})), &child]).agents[1].status, Running);
    let done = &read(&[&waited(root.at(41), json!({"errored": "Late news."})), &child.answer("Two.")]).agents[1];
    assert_eq!((done.status, done.report.as_deref()), (Completed, Some("Two.")));
}

#[test]
fn the_parents_word_counts_where_the_childs_rollout_is_gone() {
    let (root, _) = pair();
    let close = |root: Rollout, before| {
        root.call("x", "close_agent", json!({"target": id(5, 2)})).output("x", json!({"previous_status": before}))
    };
    let done = close(waited(root.clone(), json!({"completed": "Yes."})), json!({"completed": "Yes."}));
    for (root, status) in [(done, Completed), (close(root, json!("running")), Cancelled)] {
        let child = &read(&[&root]).agents[1];
        assert_eq!((child.status, child.transcript_missing), (status, true));
    }
}

#[test]
fn a_rollout_from_before_turns_were_marked_ends_with_its_reply() {
    let asked = Rollout::root(0, 1).event(json!({"type": "user_message", "message": "Go."}));
    assert_eq!(statuses(&read(&[&asked])), [Running]);
    assert_eq!(statuses(&read(&[&asked.event(json!({"type": "agent_message", "message": "Done."}))])), [Completed]);
}
