//! Two harnesses that each have a session with the same id.

use std::fs::File;
use std::time::{Duration, SystemTime};

use offshoot_acp_bridge::follow::Monitor;
use offshoot_acp_bridge::hooks::Delivery;
use offshoot_sdk::{Scope, Status};
use serde_json::json;

use super::texts;
use crate::support::{Scratch, at, jsonl};

/// A Claude Code session `s1`, and a newer Qwen Code session `s1`.
fn home() -> Scratch {
    let home = Scratch::new();
    let prompt = |second, message| {
        jsonl(&[json!({"type": "user", "uuid": "u1", "timestamp": at(second).to_string(), "message": message})])
    };
    let older =
        home.write(".claude/projects/-app/s1.jsonl", prompt(0, json!({"role": "user", "content": "In Claude"})));
    File::options()
        .append(true)
        .open(older)
        .unwrap()
        .set_modified(SystemTime::now() - Duration::from_secs(60))
        .unwrap();
    home.write(".qwen/projects/-app/chats/s1.jsonl", prompt(1, json!({"parts": [{"text": "In Qwen"}]})));
    home
}

#[test]
fn both_are_listed_and_the_harnesss_name_selects_one() {
    let home = home();
    let bridge = home.bridge();
    assert_eq!(bridge.sessions().map(|file| file.harness().to_owned()).collect::<Vec<_>>(), ["qwen", "claude"]);
    assert_eq!(bridge.scan_usage().count(), 2);
    for (target, prompt) in [("s1", "In Qwen"), ("qwen:s1", "In Qwen"), ("claude:s", "In Claude")] {
        assert_eq!(texts(&bridge.read(target).unwrap(), "root"), [prompt], "{target}");
    }
    assert!(bridge.find_id("codex:s1").is_err());
}

#[test]
fn a_hook_reaches_only_its_own_harnesss_session_and_each_row_opens() {
    let home = home();
    let monitor = Monitor::new(&home.bridge());
    let payload = r#"{"session_id": "s1", "hook_event_name": "PermissionRequest", "tool_name": "Bash"}"#;
    monitor.deliver(&Delivery::hook("claude", payload));
    monitor.deliver(&Delivery::hook("codex", r#"{"session_id": "s1", "hook_event_name": "UserPromptSubmit"}"#));
    let mut found = Vec::new();
    for row in monitor.sessions("", 0, 9).sessions {
        let session = monitor.open(&row.target.unwrap()).unwrap().session(&Scope::tree());
        assert_eq!((&session.harness, session.root().status), (&row.summary.harness, row.summary.status));
        found.push((session.harness, row.summary.status));
    }
    found.sort_by(|a, b| a.0.cmp(&b.0));
    let expected = [("claude", Status::Waiting), ("codex", Status::Running), ("qwen", Status::Lost)];
    assert_eq!(found, expected.map(|(harness, status)| (harness.to_owned(), status)));
}
