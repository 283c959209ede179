//! Tests of how Codex's hook payloads build the tree and set statuses, also when some are lost.

use offshoot_sdk::Status::{Cancelled, Completed, Failed, Running, Waiting};
use offshoot_tests::codex::{Rollout, id};
use serde_json::{Value, json};

use super::{statuses, with_log};
use crate::support::outline;

fn hook(event: &str, agent: Option<&str>, mut payload: Value) -> Value {
    let common = json!({"hook_event_name": event, "session_id": id(0, 1), "agent_id": agent, "cwd": "/p/app",
        "agent_type": agent.map(|_| "default"), "turn_id": "t1", "transcript_path": Rollout::root(0, 1).path("/h".as_ref())});
    for (key, value) in common.as_object().unwrap() {
        payload.as_object_mut().unwrap().entry(key).or_insert(value.clone());
    }
    payload
}

fn bare(event: &str, agent: Option<&str>) -> Vec<Value> {
    vec![hook(event, agent, json!({}))]
}

/// The payloads before and after a call.
fn tool(agent: Option<&str>, call: &str, name: &str, input: Value, response: impl ToString) -> Vec<Value> {
    let before = json!({"tool_use_id": call, "tool_name": name, "tool_input": input});
    let mut after = before.clone();
    after["tool_response"] = json!(response.to_string());
    vec![hook("PreToolUse", agent, before), hook("PostToolUse", agent, after)]
}

fn spawn(parent: Option<&str>, call: &str, path: &str) -> Vec<Value> {
    let input = json!({"task_name": path.rsplit('/').next()});
    tool(parent, call, "collaborationspawn_agent", input, json!({"task_name": path}))
}

fn started(child: &str) -> Vec<Value> {
    [bare("SessionStart", None), spawn(None, "c1", "/root/docs"), bare("SubagentStart", Some(child))].concat()
}

fn after(more: &[Vec<Value>]) -> offshoot_sdk::Session {
    with_log(&[], &[started("a"), more.concat()].concat())
}

#[test]
fn a_start_is_not_readiness_but_the_childs_first_call_is() {
    assert_eq!(outline(&after(&[bare("SubagentStart", Some("a"))])), "root running\n  a running [Creating…]\n");
    let patch = json!({"command": "*** Begin Patch\n*** Add File: a.md\n+x\n*** End Patch"});
    let session = after(&[tool(Some("a"), "t", "apply_patch", patch, "Exit code: 0")]);
    let child = &session.agents[1];
    assert_eq!(outline(&session), "root running\n  a running\n");
    assert_eq!((&*child.title, child.agent_type.as_deref(), &*child.files_modified[0]), ("docs", None, "a.md"));
}

#[test]
fn starts_are_matched_to_launches_at_any_depth_and_a_lost_one_heals() {
    let work = tool(Some("c"), "t", "Bash", json!({"command": "ls"}), "");
    let session = after(&[
        spawn(Some("a"), "c2", "/root/docs/api"),
        spawn(None, "c3", "/root/tests"),
        bare("SubagentStart", Some("b")),
        work,
    ]);
    let tree: Vec<_> = session.walk().skip(1).map(|(depth, agent)| (depth, &*agent.id, &*agent.title)).collect();
    assert_eq!(tree, [(1, "a", "docs"), (2, "b", "api"), (1, "c", "tests")]);
}

#[test]
fn a_childs_events_leave_its_parent_alone_and_an_unknown_stop_closes_nothing() {
    let session =
        after(&[bare("Stop", None), bare("SubagentStop", Some("stranger")), bare("UserPromptSubmit", Some("a"))]);
    assert_eq!((statuses(&session), session.id), (vec![Completed, Running], id(0, 1)));
    assert_eq!(statuses(&after(&[bare("SubagentStop", Some("a"))])), [Running, Completed]);
}

#[test]
fn a_child_with_no_known_launch_outlives_the_roots_interrupt() {
    let session = with_log(&[], &[bare("SubagentStart", Some("a")), bare("Interrupt", None)].concat());
    assert_eq!(statuses(&session), [Cancelled, Running]);
}

#[test]
fn only_a_new_turn_wakes_a_child_that_has_stopped() {
    let late = [
        bare("SubagentStop", Some("a")),
        bare("SubagentStart", Some("a")),
        tool(Some("a"), "t", "Bash", json!({}), ""),
    ];
    assert_eq!(after(&late).agents[1].status, Completed);
    let woken = vec![hook("UserPromptSubmit", Some("a"), json!({"turn_id": "t2", "prompt": "More."}))];
    let follow_up = tool(None, "f", "collaborationfollowup_task", json!({"target": "docs"}), "");
    for next in [woken, follow_up] {
        assert_eq!(after(&[late.concat(), next]).agents[1].status, Running);
    }
}

#[test]
fn children_that_fire_no_stop_still_end() {
    let was_running = || json!({"previous_status": "running"});
    let wait = |name, response| tool(None, "w", name, json!({}), response);
    let cases = [
        (tool(None, "x", "collaborationinterrupt_agent", json!({"target": "/root/docs"}), was_running()), Cancelled),
        (tool(None, "x", "multi_agent_v1close_agent", json!({"target": "a"}), was_running()), Cancelled),
        (bare("SessionEnd", None), Cancelled),
        (wait("multi_agent_v1wait_agent", json!({"status": {"a": {"errored": "No."}}})), Failed),
        (wait("collaborationwait_agent", json!({"message": "Wait completed."})), Failed),
        (wait("collaborationwait_agent", json!({"message": "Wait timed out."})), Running),
    ];
    for (payloads, status) in cases {
        assert_eq!(after(std::slice::from_ref(&payloads)).agents[1].status, status, "{payloads:?}");
    }
    let mail = tool(Some("a"), "m", "collaborationsend_message", json!({"target": "/root"}), "");
    let woken = wait("collaborationwait_agent", json!({"message": "Wait completed."}));
    assert_eq!(after(&[mail, woken]).agents[1].status, Running);
}

#[test]
fn a_launch_with_no_second_payload_has_failed() {
    let session = with_log(&[], &[spawn(None, "c0", "/root/no")[..1].to_vec(), started("a")].concat());
    assert_eq!(outline(&session), "root running\n  (c0) [Failed]\n  a running [Creating…]\n");
    assert_eq!(session.agents[1].tool_call_id.as_deref(), Some("c1"));
}

#[test]
fn a_request_for_permission_shows_at_the_root_until_the_call_ends() {
    let ask =
        vec![hook("PermissionRequest", Some("a"), json!({"tool_name": "Bash", "tool_input": {"command": "rm x"}}))];
    let session = after(std::slice::from_ref(&ask));
    assert_eq!((session.agents[1].status, &session.root().subtree.needs_input[..]), (Waiting, &["a".into()][..]));
    assert_eq!(
        after(&[ask, tool(Some("a"), "t", "Bash", json!({"command": "rm x"}), "")[1..].to_vec()]).agents[1].status,
        Running
    );
}

#[test]
fn hooks_and_files_give_one_node_and_the_files_know_best() {
    let child = Rollout::child(&id(0, 1), 5, 2).turn("Work.").event(json!({"type": "task_complete", "error": {}}));
    let root = Rollout::root(0, 1).turn("Go.").spawn("model-call", &child.id).answer("Done.");
    let launch = tool(None, "exec-1", "spawn_agent", json!({"message": "Work."}), json!({"agent_id": child.id}));
    let hooks = [launch, bare("SubagentStart", Some(&child.id)), bare("Stop", None), bare("SessionEnd", None)].concat();
    let session = with_log(&[&root, &child], &hooks);
    assert_eq!(outline(&session), format!("root completed\n  {} failed\n", child.id));
    assert_eq!(session.agents[1].tool_call_id.as_deref(), Some("model-call"));
    assert_eq!(session.root().tools().count(), 1);
}

#[test]
fn a_parallel_call_does_not_end_a_request_for_permission() {
    let asks = tool(None, "t1", "Bash", json!({"command": "rm x"}), "");
    let other = tool(None, "t2", "Bash", json!({"command": "ls"}), "");
    let input = json!({"command": "rm x", "description": "It is outside the sandbox."});
    let request = hook("PermissionRequest", None, json!({"tool_name": "Bash", "tool_input": input}));
    let open = vec![asks[0].clone(), other[0].clone(), request, other[1].clone()];
    let session = with_log(&[], &open);
    assert_eq!(session.root().status, Waiting);
    assert_eq!(session.root().pending_permissions[0].tool_call_id.as_deref(), Some("t1"));
    assert_eq!(with_log(&[], &[&open[..], &asks[1..]].concat()).root().status, Running);
}
