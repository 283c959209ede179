//! Tests that a proxied session whose agent names no harness becomes one session with the files of the same id.

use offshoot_acp_bridge::follow::Monitor;
use offshoot_acp_bridge::hooks::AcpTap;
use offshoot_sdk::{Scope, Status};
use serde_json::json;

use super::scripted::*;
use super::{Client, eventually};

/// Starts a proxied session `s1` that has one child. It lasts until the tap is dropped.
fn start_proxied_session(home: &ScriptedHome, monitor: &Monitor) -> AcpTap {
    monitor.listen().unwrap();
    let mut tap = AcpTap::new(home.bridge.home());
    let prompt = json!({"id": 1, "method": "session/prompt", "params": {"sessionId": "s1"}});
    tap.client_sent(prompt.to_string().as_bytes());
    let meta = json!({"toolName": "agent", "subagentSessionReady": true});
    let launch = json!({"sessionUpdate": "tool_call", "toolCallId": "c", "status": "in_progress", "_meta": meta});
    let update = json!({"method": "session/update", "params": {"sessionId": "s1", "update": launch}});
    tap.agent_sent(update.to_string().as_bytes());
    tap
}

#[track_caller]
fn assert_one_joined_session(monitor: &Monitor) {
    eventually(|| match &rows(monitor)[..] {
        [row] => row.summary.subtree.agents == 2 && row.summary.path.is_some(),
        _ => false,
    });
    let session = opened(monitor, "s1");
    assert_eq!((session.agents.len(), session.harness.as_str()), (3, "scripted"));
    until_row(monitor, "s1", |row| row.summary.harness == "scripted");
}

#[test]
fn the_files_may_come_first() {
    let home = ScriptedHome::new();
    home.write("s1", &[child("stored", Status::Running)]);
    let monitor = home.monitor();
    let _tap = start_proxied_session(&home, &monitor);
    assert_one_joined_session(&monitor);
}

#[test]
fn the_files_may_come_later() {
    let home = ScriptedHome::new();
    let monitor = home.monitor();
    let _tap = start_proxied_session(&home, &monitor);
    until_row(&monitor, "s1", |row| row.summary.subtree.agents == 1 && row.summary.harness == "acp");
    home.write("s1", &[child("stored", Status::Running)]);
    assert_one_joined_session(&monitor);
}

#[test]
fn an_open_session_finds_its_files_although_the_home_is_not_scanned() {
    let home = ScriptedHome::new();
    let monitor = Monitor::new(&home.bridge);
    let _tap = start_proxied_session(&home, &monitor);
    eventually(|| monitor.open("s1").is_ok());
    let mut client = Client::new(&monitor.open("s1").unwrap(), Scope::tree());
    home.write("s1", &[child("stored", Status::Running)]);
    client.until(|session| session.agents.len() == 3);
    assert_one_joined_session(&monitor);
    assert_eq!(home.script.records_read(), 1);
}
