//! Tests of the normalizer, which turns ACP messages into events. Each test checks the session that results.

use offshoot_sdk::{
    Body, Certainty, DiagnosticKind, Normalizer, Preview, Reducer, Session, Status, Tokens, ToolStatus,
};
use serde_json::{Value, json};

use crate::support::outline;

pub fn reduce(messages: &[Value]) -> Session {
    let mut normalizer = Normalizer::new();
    let mut reducer = Reducer::new();
    messages.iter().for_each(|message| reducer.extend(normalizer.push(message)));
    reducer.session()
}

fn on(session: &str, update: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": "session/update", "params": {"sessionId": session, "update": update}})
}

pub fn call(id: &str, mut fields: Value) -> Value {
    (fields["sessionUpdate"], fields["toolCallId"]) = ("tool_call_update".into(), id.into());
    on("s", fields)
}

fn say(text: &str, meta: Value) -> Value {
    on("s", json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": text}, "_meta": meta}))
}

fn stop(reason: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": 3, "result": {"stopReason": reason}})
}

fn texts(session: &Session, agent: usize) -> Vec<&str> {
    session.agents[agent].blocks().iter().filter_map(|block| block.text()).collect()
}

#[test]
fn every_wrapping_of_an_update_reads_alike() {
    let update = json!({"sessionUpdate": "tool_call", "toolCallId": "c", "title": "Read"});
    let params = json!({"sessionId": "s", "update": update});
    let enveloped = |data: &Value| json!({"id": 1, "v": 1, "type": "session_update", "data": data});
    for message in [on("s", update.clone()), enveloped(&params), enveloped(&update), params, update] {
        assert_eq!(Normalizer::new().push(&message), Normalizer::new().push(message.to_string()));
        assert_eq!(reduce(&[message]).root().tool("c").unwrap().title.as_deref(), Some("Read"));
    }
}

#[test]
fn null_clears_a_field_in_version_2_alone() {
    for (version, title, status) in [(1, Some("Read"), ToolStatus::InProgress), (2, None, ToolStatus::Pending)] {
        let session = reduce(&[
            json!({"id": 0, "result": {"protocolVersion": version}}),
            call("c", json!({"title": "Read", "status": "in_progress", "_meta": {"subagentSessionReady": true}})),
            call("c", json!({"title": null, "status": null, "_meta": null})),
        ]);
        let tool = session.root().tool("c").unwrap();
        assert_eq!(
            (tool.title.as_deref(), &tool.status, tool.subagent_session_ready.get()),
            (title, &status, Some(true))
        );
    }
}

#[test]
fn the_flag_is_an_explicit_boolean_and_the_output_outranks_meta() {
    let flag = |fields| reduce(&[call("c", fields)]).root().tool("c").unwrap().subagent_session_ready.get();
    assert_eq!(
        flag(json!({"rawOutput": {"subagentSessionReady": false}, "_meta": {"subagentSessionReady": true}})),
        Some(false)
    );
    assert_eq!(
        flag(json!({"rawOutput": {"subagentSessionReady": "no"}, "_meta": {"subagentSessionReady": true}})),
        Some(true)
    );
    assert_eq!(flag(json!({"subagentSessionReady": true, "rawInput": {"subagentSessionReady": true}})), None);
    assert_eq!(flag(json!({"status": "pending", "_meta": {"toolName": "agent"}})), None);
}

#[test]
fn a_late_progress_tick_does_not_reopen_a_call() {
    let tick = call("c", json!({"status": "in_progress", "_meta": {"subagentProgress": true}}));
    let session = reduce(&[call("c", json!({"status": "completed"})), tick]);
    assert_eq!(session.root().tool("c").unwrap().status, ToolStatus::Completed);
}

#[test]
fn parallel_children_keep_their_text_apart() {
    let qwen = json!({"parentToolCallId": "a"});
    let claude = json!({"claudeCode": {"parentToolUseId": "b"}});
    let launch = |id| call(id, json!({"title": "Agent", "_meta": {"toolName": "agent"}}));
    let session = reduce(&[
        say("Root", json!({})),
        launch("a"),
        launch("b"),
        say("A1 ", qwen.clone()),
        say("B1 ", claude.clone()),
        say("A2", qwen),
        say("B2", claude),
    ]);
    assert_eq!([0, 1, 2].map(|agent| texts(&session, agent)), [["Root"], ["A1 A2"], ["B1 B2"]]);
    assert!(
        session.root().tools().all(|tool| tool.subagent_session_ready.get().is_none() && tool.targets().len() == 1)
    );
}

#[test]
fn a_child_may_reuse_the_id_of_its_own_launch() {
    let session = reduce(&[
        call("c0", json!({"title": "Agent", "_meta": {"toolName": "agent", "subagentSessionReady": true}})),
        call("c0", json!({"title": "Read", "status": "completed", "_meta": {"parentToolCallId": "c0"}})),
    ]);
    let titles = session.agents.iter().map(|agent| agent.tool("c0").unwrap().title.as_deref().unwrap());
    assert_eq!(titles.collect::<Vec<_>>(), ["Agent", "Read"]);
}

#[test]
fn a_completed_call_can_have_a_failed_child() {
    let display =
        json!({"type": "task_execution", "subagentName": "Explore", "subagentSessionReady": true, "status": "failed"});
    assert_eq!(
        outline(&reduce(&[call("c", json!({"status": "completed", "rawOutput": display}))])),
        "root running\n  Explore-c failed\n"
    );
}

#[test]
fn a_background_child_ends_with_its_notice_and_not_its_launch() {
    let launch = call(
        "c",
        json!({"status": "completed", "rawOutput": {"subagentName": "x", "subagentSessionReady": true, "status": "background"}}),
    );
    let task = json!({"taskId": "x-c", "toolUseId": "c", "kind": "agent", "status": "completed"});
    let notice = say("Done", json!({"source": "background_task_completed", "backgroundTask": task}));
    assert_eq!(outline(&reduce(&[launch.clone(), stop("end_turn")])), "root completed\n  x-c running\n");
    assert_eq!(outline(&reduce(&[launch, stop("end_turn"), notice])), "root completed\n  x-c completed\n");
}

#[test]
fn a_notice_is_shown_once_and_never_as_the_agents_words() {
    let [ended, delivered] = ["background_task_completed", "background_notification"]
        .map(|source| say("It is done.", json!({"source": source})));
    for notices in [vec![ended, delivered.clone()], vec![delivered]] {
        let session = reduce(&[notices, vec![say("Noted.", Value::Null)]].concat());
        assert_eq!((texts(&session, 0), session.root().message_count), (vec!["It is done.", "Noted."], 1));
    }
}

#[test]
fn a_launch_that_fails_as_the_turn_is_cancelled_was_cancelled() {
    let launch = |id| call(id, json!({"title": "Agent", "_meta": {"subagentSessionReady": false}}));
    let fail = |id| call(id, json!({"status": "failed"}));
    let session = reduce(&[launch("a"), fail("a"), launch("b"), launch("c"), fail("b"), stop("cancelled")]);
    assert_eq!(outline(&session), "root cancelled\n  (a) [Failed]\n  (b) [Cancelled]\n  (c) [Cancelled]\n");
}

#[test]
fn a_cancel_ends_open_calls_and_foreground_children() {
    let session = reduce(&[
        call("a", json!({"title": "Agent", "_meta": {"subagentSessionReady": true}})),
        call("read", json!({"title": "Read", "_meta": {"parentToolCallId": "a"}})),
        json!({"jsonrpc": "2.0", "method": "session/cancel", "params": {"sessionId": "s"}}),
    ]);
    assert_eq!(outline(&session), "root cancelled\n  agent-a cancelled\n");
    assert_eq!(session.agents[1].tool("read").unwrap().status, ToolStatus::Cancelled);
}

#[test]
fn a_permission_request_names_the_child_that_asks_until_it_is_answered() {
    let options = json!([{"optionId": "yes", "name": "Allow", "kind": "allow_once"}]);
    let params = json!({"sessionId": "s", "options": options, "toolCall": {"toolCallId": "rm", "title": "Shell: rm"}});
    let mut messages = vec![
        call("a", json!({"title": "Agent", "_meta": {"subagentSessionReady": true}})),
        call("rm", json!({"title": "Shell", "_meta": {"parentToolCallId": "a"}})),
        json!({"jsonrpc": "2.0", "id": 7, "method": "session/request_permission", "params": params}),
    ];
    let request = |session: &Session| match &session.agents[1].blocks()[1].body {
        Body::Permission(request) => request.clone(),
        other => panic!("{other:?}"),
    };
    let session = reduce(&messages);
    let asked = request(&session);
    assert_eq!(
        (asked.request_id, &asked.agent_id, &*asked.options[0].option_id),
        (json!(7), &session.agents[1].id, "yes")
    );
    assert_eq!(session.root().subtree.needs_input, [asked.agent_id]);

    messages
        .push(json!({"jsonrpc": "2.0", "id": 7, "result": {"outcome": {"outcome": "selected", "optionId": "yes"}}}));
    let session = reduce(&messages);
    assert_eq!(
        (request(&session).selected_option_id.as_deref(), session.agents[1].status),
        (Some("yes"), Status::Running)
    );
}

#[test]
fn a_native_announcement_makes_its_launch_ready() {
    let child = "s:subagent:t1";
    let state = |state| on("s", json!({"sessionUpdate": "subagent_update", "sessionId": child, "state": state}));
    let task = json!({"sessionUpdate": "session_message", "messageId": "c:to:t1", "senderSessionId": "s", "recipientSessionId": child});
    let mut messages = vec![
        state(json!({"state": "running"})),
        on("s", task),
        state(json!({"state": "idle", "stopReason": "error"})),
        state(json!({"state": "unknown"})),
    ];
    let session = reduce(&messages);
    assert_eq!(outline(&session), "root running\n  t1 failed\n");
    assert!(session.root().tool("c").unwrap().subagent_session_ready.is_ready() && session.open(child).is_some());
    messages.push(state(json!({"state": "running"})));
    assert_eq!(reduce(&messages).agents[1].status, Status::Running);
}

#[test]
fn updates_wait_for_their_announcement() {
    let early = on("k", json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "Hi"}}));
    let mut messages = vec![say("Root", json!({})), early];
    assert_eq!(reduce(&messages).diagnostics[0].kind, DiagnosticKind::Orphaned);
    messages.push(on("s", json!({"sessionUpdate": "subagent_spawned", "subagentSessionId": "k", "name": "Survey"})));
    messages.push(on(
        "s",
        json!({"sessionUpdate": "subagent_state_update", "subagentSessionId": "k", "state": "disconnected"}),
    ));
    let session = reduce(&messages);
    assert_eq!(
        (texts(&session, 1), session.agents[1].status, session.diagnostics.len()),
        (vec!["Hi"], Status::Lost, 0)
    );
}

#[test]
fn a_completed_codex_spawn_has_only_started_its_child() {
    let spawn =
        call("c", json!({"title": "spawnAgent", "status": "completed", "rawInput": {"receiverThreadIds": ["t1"]}}));
    let start = call(
        "d",
        json!({"title": "Start", "status": "completed", "rawInput": {"agentThreadId": "t2", "activityKind": "started"}}),
    );
    let states = json!({"receiverThreadIds": ["t1"], "agentsStates": {"t1": {"status": "errored"}}});
    assert_eq!(outline(&reduce(&[spawn.clone(), start])), "root running\n  t1 running\n  t2 running\n");
    assert_eq!(
        outline(&reduce(&[spawn, call("w", json!({"title": "wait", "rawInput": states}))])),
        "root running\n  t1 failed\n"
    );
}

#[test]
fn claude_names_a_child_after_it_has_spoken() {
    let session = reduce(&[
        call("c", json!({"title": "Task", "_meta": {"claudeCode": {"toolName": "Agent"}}})),
        say("Hi", json!({"claudeCode": {"parentToolUseId": "c"}})),
        call("c", json!({"_meta": {"claudeCode": {"toolResponse": {"status": "completed", "agentId": "a1"}}}})),
        call("c", json!({"status": "completed"})),
    ]);
    assert_eq!((outline(&session), texts(&session, 1)), ("root running\n  a1 completed\n".into(), vec!["Hi"]));
}

#[test]
fn tokens_are_unknown_until_the_stream_has_some() {
    assert_eq!(reduce(&[say("Hi", json!({}))]).root().usage.certainty, Certainty::Unknown);
    let usage = json!({"usage": {"inputTokens": 100, "cachedReadTokens": 30, "outputTokens": 5}});
    assert_eq!(reduce(&[say("", usage)]).root().usage.tokens, Tokens::new(70, 0, 30, 5));
}

#[test]
fn an_edit_counts_once_it_has_completed() {
    let edit =
        |id, path| call(id, json!({"title": "Edit", "content": [{"type": "diff", "path": path, "newText": "x"}]}));
    let session = reduce(&[
        edit("a", "/a"),
        edit("b", "/b"),
        call("a", json!({"status": "completed"})),
        call("b", json!({"status": "failed"})),
    ]);
    assert_eq!(session.root().files_modified, ["/a"]);
    assert!(matches!(session.safe().root().tool("a").unwrap().preview, Some(Preview::Diff { .. })));
}

#[test]
fn what_cannot_be_read_is_reported_and_costs_only_itself() {
    let future = on("s", json!({"sessionUpdate": "hologram"}));
    let foreign = json!({"jsonrpc": "2.0", "method": "_vendor/ping", "params": 3});
    let session = reduce(&[future.clone(), future, foreign, call("c", json!({"status": 5, "title": "Read"}))]);
    let problems: Vec<_> = session.diagnostics.iter().map(|problem| (problem.kind, problem.count)).collect();
    assert_eq!(problems, [(DiagnosticKind::Damaged, 1), (DiagnosticKind::Newer, 2)]);
    assert_eq!(session.root().tool("c").unwrap().title.as_deref(), Some("Read"));
}

#[test]
fn half_a_surrogate_pair_does_not_reach_the_json() {
    let mut reducer = Reducer::new();
    reducer.extend(
        Normalizer::new()
            .push(r#"{"sessionUpdate":"tool_call","toolCallId":"c","title":"\ud83d","rawInput":["\ud83d"]}"#),
    );
    let json: Value = serde_json::from_str(&serde_json::to_string(&reducer.session()).unwrap()).unwrap();
    let block = &json["agents"][0]["blocks"][0];
    assert_eq!((&block["title"], &block["rawInput"]), (&json!("\u{fffd}"), &json!(["\u{fffd}"])));
}

#[test]
fn claude_codes_task_stop_cancels_a_flat_background_child() {
    let answered =
        |id, tool, response| call(id, json!({"_meta": {"claudeCode": {"toolName": tool, "toolResponse": response}}}));
    let session = reduce(&[
        answered("c1", "Agent", json!({"status": "async_launched", "agentId": "a1"})),
        answered("c2", "Agent", json!({"status": "async_launched", "agentId": "a2"})),
        answered("c3", "TaskStop", json!({"task_id": "a1"})),
        answered("c4", "TaskStop", json!({"task_id": "a-shell-command"})),
    ]);
    let children: Vec<_> = session.agents[1..].iter().map(|child| child.status).collect();
    assert_eq!(children, [Status::Cancelled, Status::Running]);
}

#[test]
fn a_loaded_session_that_ends_with_a_reply_is_finished() {
    let answer = |id, result| json!({"id": id, "result": result});
    let greeting = answer(0, json!({"protocolVersion": 1}));
    let loaded = answer(1, json!({"modes": {}}));
    let load = json!({"id": 1, "method": "session/load", "params": {"sessionId": "s"}});
    let history = say("Earlier", Value::Null);
    let opened = answer(1, json!({"sessionId": "s"}));
    for (messages, status) in [
        (vec![&greeting, &history, &loaded], Status::Completed),
        (vec![&greeting, &history, &opened], Status::Completed),
        (vec![&greeting, &load, &history, &opened], Status::Completed),
        (vec![&greeting, &load, &history, &loaded], Status::Completed),
        (vec![&greeting, &history, &loaded, &history, &loaded], Status::Running),
        (vec![&greeting, &history, &call("c", json!({"title": "Read"})), &loaded], Status::Running),
        (vec![&greeting, &opened, &history, &loaded], Status::Running),
    ] {
        assert_eq!(reduce(&messages.into_iter().cloned().collect::<Vec<_>>()).root().status, status);
    }
}

#[test]
fn the_agents_name_gives_the_harness() {
    let names = [("claude-agent-acp", "claude"), ("codex-acp", "codex"), ("qwen-code", "qwen")];
    let harness =
        |name| reduce(&[json!({"id": 0, "result": {"protocolVersion": 1, "agentInfo": {"name": name}}})]).harness;
    for (name, expected) in names {
        assert_eq!(harness(name), expected);
    }
    assert_eq!(harness("other"), reduce(&[]).harness);
}

#[test]
fn the_facts_of_two_dialects_merge_and_the_earlier_dialect_wins() {
    let claude = json!({"toolName": "Task", "toolResponse": {"agentId": "a1", "agentType": "second"}});
    let meta = json!({"claudeCode": claude, "toolName": "agent"});
    let session = reduce(&[call("c", json!({"rawOutput": {"subagentName": "first"}, "_meta": meta}))]);
    assert_eq!(session.root().tool("c").unwrap().name.as_deref(), Some("agent"));
    assert_eq!(session.agents[1].id, "a1");
    assert_eq!(session.agents[1].agent_type.as_deref(), Some("first"));
}

#[test]
fn jetbrains_draft_announces_and_ends_a_child() {
    let spawned =
        json!({"sessionUpdate": "subagent_spawned", "subagentSessionId": "k", "name": "Survey", "task": "Go"});
    for (state, status) in [
        ("completed", Status::Completed),
        ("failed", Status::Failed),
        ("cancelled", Status::Cancelled),
        ("disconnected", Status::Lost),
    ] {
        let session = reduce(&[
            on("s", spawned.clone()),
            on("s", json!({"sessionUpdate": "async_task_progress"})),
            on("s", json!({"sessionUpdate": "subagent_state_update", "subagentSessionId": "k", "state": state})),
        ]);
        assert_eq!(session.agents[1].title, "Survey");
        assert_eq!(session.agents[1].status, status);
        assert_eq!(texts(&session, 1), ["Go"]);
        assert!(session.diagnostics.is_empty());
    }
}

#[test]
fn the_raw_output_has_other_names_and_the_standard_one_wins() {
    let is_ready = |fields| reduce(&[call("c", fields)]).root().tool("c").unwrap().subagent_session_ready.get();
    let [yes, no] = [true, false].map(|flag| json!({"subagentSessionReady": flag}));
    assert_eq!(is_ready(json!({"rawOutput": null, "result": yes})), Some(true));
    assert_eq!(is_ready(json!({"output": no, "result": yes})), Some(false));
    assert_eq!(is_ready(json!({"rawOutput": no, "output": yes})), Some(false));
}
