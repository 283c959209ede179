//! Tests of the logs that the ACP proxy records. A log of format version 1 must stay readable, and recorded messages
//! must merge correctly with the session's transcript files.

use offshoot_sdk::event::Link;
use offshoot_sdk::{AgentId, DiagnosticKind, Event, Normalizer, Reducer, Status};
use serde_json::{Value, json};

use crate::support::{Scratch, at, outline};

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
