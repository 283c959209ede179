//! Logs that the proxy has recorded stay readable.

use offshoot_sdk::{DiagnosticKind, Status};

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
