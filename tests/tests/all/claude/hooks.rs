//! Tests of how Claude Code's hook payloads build the tree and set statuses, also when some are lost or repeated.

use offshoot_acp_bridge::Reader;
use offshoot_sdk::Status;

use super::*;
use crate::support::outline;

fn hook(event: &str) -> Value {
    json!({"hook_event_name": event, "session_id": SESSION, "transcript_path": "/h/s.jsonl", "prompt_id": "p"})
}

fn of(agent: &str, event: &str) -> Value {
    hook(event).with(json!({"agent_id": agent, "agent_type": "Explore"}))
}

fn prompt() -> Value {
    hook("UserPromptSubmit").with(json!({"prompt": "Go"}))
}

fn tool(event: Value, id: &str, name: &str) -> Value {
    event.with(
        json!({"tool_use_id": id, "tool_name": name, "tool_input": {"subagent_type": "Explore", "file_path": "a.md"}}),
    )
}

fn answered(event: Value, id: &str, agent: &str, status: &str) -> Value {
    tool(event, id, "Agent").with(json!({"tool_response": {"status": status, "agentId": agent}}))
}

fn stop(running: &[&str]) -> Value {
    let tasks: Vec<_> = running.iter().map(|id| json!({"id": id, "type": "subagent", "status": "running"})).collect();
    hook("Stop").with(json!({"background_tasks": tasks}))
}

fn started() -> Vec<Value> {
    vec![prompt(), tool(hook("PreToolUse"), "c1", "Agent"), of("a1", "SubagentStart")]
}

fn in_background() -> Vec<Value> {
    [started(), vec![answered(hook("PostToolUse"), "c1", "a1", "async_launched"), stop(&["a1"])]].concat()
}

fn after(start: Vec<Value>, more: &[Value]) -> String {
    outline(&decode(&[&start[..], more].concat()))
}

#[test]
fn a_start_does_not_make_the_launch_ready_and_may_be_repeated() {
    let again = of("a1", "SubagentStart").with(json!({"agent_transcript_path": "/h/a1.jsonl"}));
    assert_eq!(after(started(), &[again]), "root running\n  a1 running [Creating…]\n");
}

#[test]
fn a_child_s_events_leave_its_parent_alone() {
    let asks = tool(of("a1", "PermissionRequest"), "", "Write").with(json!({"session_id": OTHER}));
    let session = decode(&[in_background(), vec![tool(of("a1", "PreToolUse"), "c2", "Write"), asks]].concat());
    assert_eq!((outline(&session).as_str(), session.id.as_str()), ("root completed\n  a1 waiting\n", SESSION));
    assert_eq!(session.root().subtree.needs_input, ["a1"]);
    assert_eq!(after(started(), &[of("a1", "StopFailure")]), "root running\n  a1 failed [Failed]\n");
}

#[test]
fn a_lost_start_heals_at_the_next_tool_call() {
    let session = decode(&[prompt(), tool(of("a1", "PostToolUse"), "c2", "Write")]);
    assert_eq!(outline(&session), "root running\n  a1 running\n");
    assert_eq!(agent(&session, "a1").files_modified, ["a.md"]);
}

#[test]
fn a_stop_for_an_unknown_id_adds_and_closes_nothing() {
    let side_call = of("a7", "SubagentStop").with(json!({"agent_type": ""}));
    assert_eq!(after(started(), &[side_call, of("a8", "SubagentStop")]), after(started(), &[]));
}

#[test]
fn children_that_fire_no_stop_still_end() {
    let killed = tool(hook("PostToolUse"), "c2", "TaskStop").with(json!({"tool_response": {"task_id": "a1"}}));
    let failed = tool(hook("PostToolUseFailure"), "c1", "Agent");
    for (start, event, status) in [
        (in_background(), stop(&["a1"]), Status::Running),
        (in_background(), prompt(), Status::Running),
        (in_background(), stop(&["a2"]), Status::Cancelled),
        (in_background(), killed, Status::Cancelled),
        (in_background(), hook("SessionEnd"), Status::Cancelled),
        (in_background(), hook("SessionStart"), Status::Lost),
        (started(), prompt(), Status::Cancelled),
        (started(), failed, Status::Failed),
    ] {
        assert_eq!(agent(&decode(&[start, vec![event.clone()]].concat()), "a1").status, status, "{event}");
    }
}

#[test]
fn twins_get_their_launches_from_the_results() {
    let session = decode(&[
        prompt(),
        tool(hook("PreToolUse"), "c1", "Agent"),
        tool(hook("PreToolUse"), "c2", "Agent"),
        of("a2", "SubagentStart"),
        of("a1", "SubagentStart"),
        answered(hook("PostToolUse"), "c1", "a1", "completed"),
    ]);
    assert_eq!((call_of(&session, "a1"), call_of(&session, "a2")), (Some("c1"), None));
    assert_eq!((agent(&session, "a1").status, agent(&session, "a2").status), (Status::Completed, Status::Running));
}

#[test]
fn an_old_release_s_child_does_not_edit_in_its_parent_s_name() {
    let events = [started(), vec![tool(hook("PreToolUse"), "c2", "Write"), tool(hook("PostToolUse"), "c2", "Write")]];
    let session = decode(&all_with(&events.concat(), json!({"prompt_id": null})));
    assert_eq!((session.root().files_modified.len(), session.root().tool_call_count), (0, 1));
}

#[test]
fn hooks_and_files_give_one_node() {
    let home = Scratch::new();
    write_root(&home, &[user(0, "Go"), launch(1, "c1")]);
    write_child(&home, "a1", &[user(2, "Do c1")]);
    let mut reducer = Reducer::new();
    Reader::new(&home.bridge().find(SESSION).unwrap(), Scope::full()).poll(&mut reducer).unwrap();
    let session = feed(&mut reducer, &[started(), vec![of("a1", "SubagentStop")]].concat());
    assert_eq!(outline(&session), "root running\n  a1 completed\n");
    assert_eq!(texts(agent(&session, "a1")), ["user: Do c1"]);
}

#[test]
fn a_child_whose_last_words_are_an_api_error_has_failed() {
    for (words, status) in
        [(r#"API Error: 500 {"type":"error"}"#, Status::Failed), ("API Error: 500 is mended.", Status::Completed)]
    {
        let stop = of("a1", "SubagentStop").with(json!({"last_assistant_message": words}));
        let session = decode(&[started(), vec![stop, answered(hook("PostToolUse"), "c1", "a1", "completed")]].concat());
        assert_eq!(agent(&session, "a1").status, status);
    }
}

#[test]
fn a_request_for_permission_lasts_until_its_own_call_ends() {
    let fetch = |event, url| hook(event).with(json!({"tool_name": "WebFetch", "tool_input": {"url": url}}));
    let call = |event, id| fetch(event, id).with(json!({"tool_use_id": id}));
    let mut reducer = Reducer::new();
    let mut log = Log::new(&Scratch::new().bridge(), Scope::full());
    let mut after = |records: &[Value]| {
        log.feed(jsonl(records).as_bytes(), None, &mut reducer);
        reducer.session().root().clone()
    };
    let asking = after(&[prompt(), call("PreToolUse", "a"), call("PreToolUse", "b"), fetch("PermissionRequest", "a")]);
    let [request] = &asking.pending_permissions[..] else { panic!("{asking:?}") };
    assert_eq!((&request.request_id, request.tool_call_id.as_deref()), (&Value::Null, Some("a")));
    assert_eq!(request.title.as_deref(), Some("WebFetch: a"));
    assert_eq!(after(&[call("PostToolUse", "b"), call("PreToolUse", "c")]).status, Status::Waiting);
    let answered = after(&[call("PostToolUse", "a")]);
    assert_eq!((answered.status, answered.pending_permissions.len()), (Status::Running, 0));
}
