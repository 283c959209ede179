//! Tests that messages from hooks and proxies reach the server's session list, trees and streams.

use offshoot_acp_bridge::Home;
use offshoot_acp_bridge::hooks::AcpTap;
use serde_json::{Value, json};

use super::client::{TestHost, eventually};
use super::routes::column;
use super::session_writer::SessionWriter;
use crate::support::Sandbox;

fn hook(event: &str) -> String {
    json!({"session_id": "s1", "hook_event_name": event, "cwd": "/shop", "agent_id": "a1", "agent_type": "Explore",
        "tool_name": "Bash", "tool_input": {"command": "ls"}})
    .to_string()
}

#[test]
fn a_hook_reaches_the_list_and_a_session_that_is_opened_later() {
    let sandbox = Sandbox::new();
    let mut writer = SessionWriter::create(&sandbox, "s1", "Take stock");
    writer.launch("c1");
    writer.start_child("c1", "a1");
    let host = TestHost::new(&sandbox, &[]);
    sandbox.text(&["hook", "claude"], &hook("PermissionRequest"));
    let page = host.json_when("/api/sessions", |page| page["sessions"][0]["subtree"]["needsInput"] == json!(["a1"]));
    assert_eq!(column(&page["sessions"], "title"), ["Take stock"]);
    let mut stream = host.get("/api/sessions/s1/events", &[]);
    assert_eq!(stream.event().1["session"]["agents"][1]["status"], "waiting");
    assert_eq!(host.send("POST", "/api/hooks/claude", &[], hook("SubagentStop").as_bytes()).status, 204);
    stream.event_where(|patch| patch["agent"]["id"] == "a1" && patch["agent"]["status"] == "completed");
}

#[test]
fn a_session_known_from_hooks_alone_takes_up_its_files_when_they_come() {
    let sandbox = Sandbox::new();
    let host = TestHost::new(&sandbox, &[]);
    host.send("POST", "/api/hooks/claude", &[], hook("SubagentStart").as_bytes());
    assert_eq!(column(&host.json("/api/sessions/s1")["agents"], "id"), ["s1", "a1"]);
    SessionWriter::create(&sandbox, "s1", "Take stock");
    host.json_when("/api/sessions/s1", |session| session["title"] == "Take stock");
    host.json_when("/api/sessions", |page| {
        page["sessions"][0]["title"] == "Take stock" && page["sessions"][1].is_null()
    });
}

#[test]
fn a_bad_hook_is_refused_with_its_reason() {
    let sandbox = Sandbox::new();
    let host = TestHost::new(&sandbox, &[]);
    for payload in ["", "{", "[]", r#"{"hook_event_name": "Stop"}"#] {
        assert_eq!(
            host.send("POST", "/api/hooks/claude", &[], payload.as_bytes()).status_and_error(),
            "400 badRequest"
        );
    }
    assert_eq!(host.get("/api/hooks/claude", &[]).status_and_error(), "405 wrongMethod");
    assert_eq!(host.send("POST", "/api/hooks/other", &[], hook("Stop").as_bytes()).status_and_error(), "404 notFound");
    assert_eq!(host.json("/api/sessions")["sessions"], json!([]));
}

#[test]
fn a_proxied_session_is_listed_and_followed_with_no_files() {
    let sandbox = Sandbox::new();
    let host = TestHost::new(&sandbox, &[]);
    let mut home = host.get("/api/events", &[]);
    home.event();
    let mut tap = AcpTap::new(&Home::at(sandbox.home()));
    let prompt = json!({"sessionId": "p1", "prompt": [{"type": "text", "text": "Take stock"}]});
    tap.client_sent(
        json!({"jsonrpc": "2.0", "id": 1, "method": "session/prompt", "params": prompt}).to_string().as_bytes(),
    );
    let mut update = |update: Value| {
        let params = json!({"sessionId": "p1", "update": update});
        tap.agent_sent(json!({"jsonrpc": "2.0", "method": "session/update", "params": params}).to_string().as_bytes());
        tap.flush();
    };
    let chunk = |text| json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": text}});
    update(
        json!({"sessionUpdate": "subagent_update", "sessionId": "k1", "title": "Count", "state": {"state": "running"}}),
    );
    update(chunk("One"));
    home.event_where(|_| host.json("/api/sessions")["sessions"][0]["running"][0]["title"] == "Count");
    let blocks = "/api/sessions/p1/agents/p1/blocks";
    host.json_when(blocks, |page| page["blocks"][1]["text"] == "One");
    let mut stream = host.get("/api/sessions/p1/events?agent=p1", &[]);
    stream.event();
    update(chunk(", two"));
    assert_eq!(stream.event_where(|patch| patch["type"] == "text").1["append"], ", two");
    for language in ["en", "zh-CN"] {
        let page = host.json(&format!("{blocks}?lang={language}"));
        assert_eq!(column(&page["blocks"], "text"), ["Take stock", "One, two"]);
    }
}

#[test]
fn the_very_first_list_has_a_proxied_session_with_or_without_the_editors_side() {
    let prompt = json!({"id": 1, "method": "session/prompt", "params": {"sessionId": "p1", "prompt": []}});
    let chunk = json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "One"}});
    let update = json!({"method": "session/update", "params": {"sessionId": "p1", "update": chunk}});
    for prompt in [Some(prompt), None] {
        let sandbox = Sandbox::new();
        let host = TestHost::new(&sandbox, &[]);
        let mut tap = AcpTap::new(&Home::at(sandbox.home()));
        if let Some(prompt) = prompt {
            tap.client_sent(prompt.to_string().as_bytes());
        }
        tap.agent_sent(update.to_string().as_bytes());
        eventually("the session", || (host.get("/api/sessions/p1", &[]).status == 200).then_some(()));
        assert_eq!(column(&host.json("/api/sessions")["sessions"], "id"), ["p1"]);
    }
}

#[test]
fn a_teammate_in_a_pane_is_no_session_once_its_transcript_names_its_team() {
    let sandbox = Sandbox::new();
    let mut writer = SessionWriter::create(&sandbox, "lead1", "Take stock");
    let host = TestHost::new(&sandbox, &[]);
    let send_hook = |event: &str| {
        let payload = json!({"session_id": "pane1", "hook_event_name": event, "agent_type": "general-purpose"});
        assert_eq!(host.send("POST", "/api/hooks/claude", &[], payload.to_string().as_bytes()).status, 204);
    };
    send_hook("SessionStart");
    host.json_when("/api/sessions", |page| page["sessions"][1].is_object());
    writer.start_pane("c1", "pane1");
    host.json_when("/api/sessions", |page| page["sessions"][1].is_null());
    send_hook("Stop");
    assert_eq!(column(&host.json("/api/sessions")["sessions"], "id"), ["lead1"]);
    let session = host.json("/api/sessions/pane1");
    assert_eq!((&session["id"], &session["agents"][0]["status"]), (&json!("lead1"), &json!("running")));
}
