//! Tests of plain ACP logs, and of those that the proxy records. A recording of format version 1 must stay readable,
//! and recorded messages must merge correctly with the session's transcript files.

use offshoot_acp_bridge::follow::Monitor;
use offshoot_acp_bridge::hooks::AcpTap;
use offshoot_acp_bridge::{Error, Log};
use offshoot_sdk::event::Link;
use offshoot_sdk::{Agent, AgentId, Block, DiagnosticKind, Event, Normalizer, Reducer, Scope, Status};
use serde_json::{Value, json};

use crate::support::{Scratch, at, eventually, jsonl, outline};

/// Version 1, as the proxy writes it. An editor opened `idle` and never used it.
const LOG: &str = r#"{"offshootAcpLog":1,"at":"2026-03-01T10:00:00.000Z","event":"start"}
{"offshootAcpLog":1,"at":"2026-03-01T10:00:00.000Z","from":"agent","text":"Starting up"}
{"offshootAcpLog":1,"at":"2026-03-01T10:00:00.000Z","from":"agent","message":{"id":0,"result":{"protocolVersion":1,"agentInfo":{"name":"codex-acp"}}}}
{"offshootAcpLog":1,"at":"2026-03-01T10:00:01.000Z","from":"agent","session":"idle","message":{"id":1,"result":{"sessionId":"idle"}}}
{"offshootAcpLog":1,"at":"2026-03-01T10:00:01.000Z","from":"client","message":{"id":2,"method":"session/new","params":{"cwd":"/work"}}}
{"offshootAcpLog":1,"at":"2026-03-01T10:00:01.000Z","from":"agent","session":"used","message":{"id":2,"result":{"sessionId":"used"}}}
{"offshootAcpLog":1,"at":"2026-03-01T10:00:02.000Z","from":"client","session":"used","message":{"id":3,"method":"session/prompt","params":{"sessionId":"used","prompt":[{"type":"text","text":"Look"}]}}}
{"offshootAcpLog":1,"at":"2026-03-01T10:00:03.000Z","from":"agent","session":"used","message":{"method":"session/update","params":{"sessionId":"used","update":{"sessionUpdate":"subagent_update","sessionId":"scout","state":{"state":"running"}}}}}
{"offshootAcpLog":1,"at":"2026-03-01T10:00:04.000Z","from":"client","message":{"id":3,"error":{"code":-32002,"message":"No such file"}}}
"#;

#[test]
fn a_version_1_log_shows_the_session_that_was_used_with_its_times() {
    let home = Scratch::new();
    let session = home.read(home.write("log.jsonl", LOG));
    assert_eq!((&*session.id, &*session.harness, session.cwd.as_deref()), ("used", "codex", Some("/work")));
    assert_eq!(outline(&session), "root running\n  scout running\n");
    assert_eq!((session.agents[1].started_at, session.diagnostics.len()), (Some(at(3)), 0));
}

#[test]
fn the_agents_exit_leaves_nothing_running() {
    let home = Scratch::new();
    let exit = r#"{"offshootAcpLog":1,"at":"2026-03-01T10:00:05.000Z","event":"exit","code":1}"#;
    let session = home.read(home.write("log.jsonl", [LOG, exit].concat()));
    assert_eq!(outline(&session), "root lost\n  scout lost\n");
}

#[test]
fn another_session_a_gap_and_a_later_format_are_reported_and_change_nothing() {
    let home = Scratch::new();
    let more = r#"{"offshootAcpLog":1,"at":"2026-03-01T10:00:05.000Z","from":"client","session":"idle","message":{"id":4,"method":"session/prompt","params":{"sessionId":"idle","prompt":[{"type":"text","text":"Other"}]}}}
{"offshootAcpLog":1,"at":"2026-03-01T10:00:06.000Z","from":"agent","session":"idle","message":{"id":4,"result":{"stopReason":"end_turn"}}}
{"offshootAcpLog":1,"at":"2026-03-01T10:00:07.000Z","from":"agent","event":"gap"}
{"offshootAcpLog":2,"at":7}
"#;
    let session = home.read(home.write("log.jsonl", [LOG, more].concat()));
    assert_eq!((session.root().status, session.root().blocks().len()), (Status::Running, 1));
    for kind in [DiagnosticKind::Orphaned, DiagnosticKind::Limit, DiagnosticKind::Newer] {
        assert_eq!(session.diagnostics.iter().filter(|diagnostic| diagnostic.kind == kind).count(), 1, "{kind:?}");
    }

    let its_lines: String = [LOG, more].concat().split_inclusive('\n').filter(|line| line.contains("idle")).collect();
    let other = home.read(home.write("other.jsonl", its_lines));
    assert_eq!((&*other.id, other.root().status), ("idle", Status::Completed));
}

#[test]
fn an_agents_replay_of_history_does_not_overrule_the_files() {
    let mut normalizer = Normalizer::new();
    let mut reducer = Reducer::new();
    reducer.apply(Event::new("scout", Link::new(AgentId::root())));
    reducer.apply(Event::new("scout", Status::Failed).at(at(1)));
    reducer.apply(Event::new(AgentId::root(), Status::Completed).at(at(2)));
    let mut hear = |seconds, message: Value| {
        reducer.extend(normalizer.push(message).into_iter().map(|event| event.at(at(seconds))));
        outline(&reducer.session())
    };
    let update = |update| json!({"method": "session/update", "params": {"sessionId": "s", "update": update}});
    let scout = |state| update(json!({"sessionUpdate": "subagent_update", "sessionId": "scout", "state": state}));
    hear(100, json!({"id": 1, "method": "session/load", "params": {"sessionId": "s"}}));
    hear(100, update(json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "Earlier"}})));
    hear(100, scout(json!({"state": "running"})));
    hear(100, scout(json!({"state": "idle", "stopReason": "end_turn"})));
    assert_eq!(hear(100, json!({"id": 1, "result": null})), "root completed\n  scout failed\n");
    let prompt = json!({"id": 2, "method": "session/prompt", "params": {"sessionId": "s", "prompt": []}});
    assert_eq!(hear(200, prompt), "root running\n  scout failed\n");
}

/// A plain log in which the sessions `idle`, `s10` and `s1` are created, and the last two are prompted.
fn log_of_three_sessions() -> String {
    let mut messages = vec![json!({"jsonrpc": "2.0", "id": 0, "result": {"protocolVersion": 1}})];
    for (id, session) in [(1, "idle"), (2, "s10"), (3, "s1")] {
        messages.push(json!({"id": id, "method": "session/new", "params": {"cwd": format!("/{session}")}}));
        messages.push(json!({"id": id, "result": {"sessionId": session}}));
    }
    for (id, session) in [(4, "s10"), (5, "s1")] {
        let params = json!({"sessionId": session, "prompt": [{"type": "text", "text": session}]});
        messages.push(json!({"id": id, "method": "session/prompt", "params": params}));
    }
    messages.push(json!({"id": 5, "result": {"stopReason": "end_turn"}}));
    jsonl(&messages)
}

fn texts(agent: &Agent) -> Vec<&str> {
    agent.blocks().iter().filter_map(Block::text).collect()
}

fn say(session: &str, text: &str) -> Value {
    let update = json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": text}});
    json!({"jsonrpc": "2.0", "method": "session/update", "params": {"sessionId": session, "update": update}})
}

#[test]
fn a_plain_log_shows_its_first_used_session_and_names_the_others() {
    let home = Scratch::new();
    let session = home.read(home.write("log.jsonl", log_of_three_sessions()));
    assert_eq!((&*session.id, session.cwd.as_deref(), session.root().status), ("s10", Some("/s10"), Status::Running));
    let problems: Vec<_> = session.diagnostics.iter().map(|diagnostic| &*diagnostic.message).collect();
    assert_eq!(problems, ["the log also holds session s1; open it with --session"]);
}

#[test]
fn a_session_that_failed_to_load_is_not_the_one_that_is_shown() {
    let home = Scratch::new();
    let messages = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "session/load", "params": {"sessionId": "gone", "cwd": "/old"}}),
        json!({"id": 1, "error": {"code": -32002, "message": "Not found"}}),
        json!({"id": 2, "method": "session/new", "params": {"cwd": "/new"}}),
        json!({"id": 2, "result": {"sessionId": "new"}}),
        say("new", "Hello"),
    ];
    let session = home.read(home.write("log.jsonl", jsonl(&messages)));
    assert_eq!((&*session.id, session.cwd.as_deref(), texts(session.root())), ("new", Some("/new"), vec!["Hello"]));
}

#[test]
fn any_session_of_a_file_or_a_pipe_can_be_chosen() {
    let home = Scratch::new();
    let log = log_of_three_sessions();
    let file = home.bridge().find(home.write("log.jsonl", &log)).unwrap();
    let from_file = |id: &str| file.select_session(id)?.read(Scope::full());
    let from_pipe = |id: &str| {
        let mut pipe = Log::for_session(&home.bridge(), Scope::full(), id);
        let mut reducer = Reducer::new();
        pipe.feed(log.as_bytes(), None, &mut reducer);
        pipe.finish(&mut reducer).map(|()| reducer.session())
    };
    let readers: [&dyn Fn(&str) -> _; 2] = [&from_file, &from_pipe];
    for read in readers {
        let session = read("s1").unwrap();
        assert_eq!((&*session.id, session.root().status, texts(session.root())), ("s1", Status::Completed, vec!["s1"]));
        assert_eq!((&*session.harness, session.diagnostics.len()), ("acp", 0));
        assert_eq!(read("i").unwrap().cwd.as_deref(), Some("/idle"));
        assert!(matches!(read("s"), Err(Error::Ambiguous { .. })));
        assert_eq!(read("x").unwrap_err().to_string(), "the log has no session `x`; it has idle, s10, s1");
    }
}

#[test]
fn a_log_may_begin_with_a_batch_and_announce_a_child_late() {
    let home = Scratch::new();
    let update = json!({"sessionUpdate": "subagent_update", "sessionId": "kid"});
    let announcement = json!({"sessionId": "s", "update": update});
    let created = json!({"jsonrpc": "2.0", "id": 1, "result": {"sessionId": "s"}});
    for start in [json!([say("s", "a"), say("s", "b")]), json!([created])] {
        let session = home.read(home.write("log.jsonl", jsonl(&[start, say("kid", "Hi"), announcement.clone()])));
        assert_eq!((&*session.id, texts(&session.agents[1]), session.diagnostics.len()), ("s", vec!["Hi"], 0));
    }
}

#[test]
fn a_second_connection_in_a_log_of_the_agents_side_replays_the_first() {
    let answer = |id: u64, result: Value| json!({"jsonrpc": "2.0", "id": id, "result": result});
    let stop = answer(2, json!({"stopReason": "end_turn", "usage": {"outputTokens": 5}}));
    let greeting = answer(0, json!({"protocolVersion": 1}));
    let first = [greeting.clone(), answer(1, json!({"sessionId": "s"})), say("s", "One"), stop.clone()];
    let second = [greeting, say("s", "One"), answer(1, json!({})), say("s", "Two"), stop, say("s", "Three")];
    let messages = [&first[..], &second].concat();
    let home = Scratch::new();
    for session in [home.read(home.write("log.jsonl", jsonl(&messages))), crate::normalizer::reduce(&messages)] {
        let root = session.root();
        assert_eq!(
            (texts(root), root.usage.tokens.output, root.status),
            (vec!["One", "Two", "Three"], 10, Status::Running)
        );
    }
}

#[test]
fn the_end_of_a_recording_is_no_sign_of_life() {
    let home = Scratch::new();
    let session = home.read_at(home.write("log.jsonl", LOG), Scope::tree(), at(3600));
    assert_eq!(session.root().status, Status::Lost);
}

#[test]
fn a_followed_log_does_not_also_get_the_messages_of_the_proxy_that_writes_it() {
    let home = Scratch::new();
    let monitor = Monitor::new(&home.bridge());
    monitor.listen().unwrap();
    let path = home.write("log.jsonl", jsonl(&[say("s", "One")]));
    let follower = monitor.open_file(home.bridge().find(path).unwrap()).unwrap();
    let mut tap = AcpTap::new(home.bridge().home());
    tap.agent_sent(say("s", "One").to_string().as_bytes());
    eventually(|| monitor.open("s").is_ok());
    home.append("log.jsonl", jsonl(&[say("s", " two")]));
    let text = || texts(follower.session(&Scope::conversation()).root()).concat();
    eventually(|| text().contains("two"));
    assert_eq!(text(), "One two");
}
