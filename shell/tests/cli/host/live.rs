//! Tests of the server's event streams: the patches of a session, resuming a stream, and changes of the session list.

use offshoot_sdk::Session;
use serde_json::{Value, from_value};

use super::client::{TestHost, assert_matches_schema};
use super::session_writer::SessionWriter;
use crate::support::Sandbox;

const EVENTS: &str = "/api/sessions/s1/events?agent=s1";

#[test]
fn a_tree_stream_adds_up_to_the_tree_and_carries_no_blocks() {
    let sandbox = Sandbox::new();
    let mut writer = SessionWriter::create(&sandbox, "s1", "Take stock");
    let host = TestHost::new(&sandbox, &[]);
    let mut stream = host.get("/api/sessions/s1/events", &[]);
    assert_eq!(stream.header("content-type"), Some("text/event-stream"));
    let mut session: Session = from_value(stream.event().1["session"].take()).unwrap();
    writer.launch("c1");
    writer.start_child("c1", "a1");
    let tree: Session = from_value(sandbox.json(&["tree", "s1"], "")).unwrap();
    while session != tree {
        let (_, patch) = stream.event();
        assert_matches_schema("patch", &patch);
        assert!(patch["type"] != "block" && patch["type"] != "text");
        session.apply(from_value(patch).unwrap()).unwrap();
    }
}

#[test]
fn only_a_stream_that_asks_gets_version_2() {
    let sandbox = Sandbox::new();
    let mut writer = SessionWriter::create(&sandbox, "s1", "Take stock");
    let host = TestHost::new(&sandbox, &[]);
    let mut streams = ["", "&patches=1", "&patches=2"].map(|query| host.get(&format!("{EVENTS}{query}"), &[]));
    for stream in &mut streams {
        stream.event();
    }
    writer.launch("c1");
    let patches = streams.map(|mut stream| stream.event_where(|patch| patch["agent"].is_object()).1);
    assert_eq!(patches.each_ref().map(|patch| &patch["type"]), ["agent", "agent", "agentUpdate"]);
    assert_matches_schema("patch", &patches[2]);
    for version in ["3", "two", ""] {
        assert_eq!(host.get(&format!("{EVENTS}&patches={version}"), &[]).status_and_error(), "400 badRequest");
    }
}

#[test]
fn a_page_and_the_patches_after_it_leave_no_gap() {
    let sandbox = Sandbox::new();
    let mut writer = SessionWriter::create(&sandbox, "s1", "0");
    let host = TestHost::new(&sandbox, &[]);
    let mut stream = host.get(EVENTS, &[]);
    assert_eq!(stream.event().1["session"]["agents"][0]["blocks"], Value::Null);
    for number in 1..50 {
        writer.prompt(&number.to_string());
    }
    let page = host.json("/api/sessions/s1/agents/s1/blocks");
    for number in 50..100 {
        writer.prompt(&number.to_string());
    }
    for index in page["total"].as_u64().unwrap()..100 {
        let (_, patch) =
            stream.event_where(|patch| patch["type"] == "block" && patch["seq"].as_u64() > page["seq"].as_u64());
        assert_eq!((&patch["index"], &patch["block"]["text"]), (&index.into(), &index.to_string().into()));
    }
}

#[test]
fn a_stream_resumes_only_from_an_id_of_its_own() {
    let sandbox = Sandbox::new();
    let mut writer = SessionWriter::create(&sandbox, "s1", "Take stock");
    let host = TestHost::new(&sandbox, &[]);
    let (id, _) = host.get(EVENTS, &[]).event();
    writer.prompt("Missed");
    let mut resumed = host.get(EVENTS, &[("Last-Event-ID", &id)]);
    let (_, patch) = resumed.event_where(|patch| patch["type"] == "block" || patch["type"] == "snapshot");
    assert_eq!(patch["block"]["text"], "Missed");

    let restarted = TestHost::new(&sandbox, &[]);
    let (epoch, _) = id.split_once('-').unwrap();
    let same_number = format!("{epoch}-{}", restarted.get(EVENTS, &[]).event().1["seq"]);
    let ahead = format!("{epoch}-{}", u64::MAX);
    for (host, id) in [(&restarted, &*id), (&restarted, &same_number), (&host, &ahead), (&host, "nonsense")] {
        assert_eq!(host.get(EVENTS, &[("Last-Event-ID", id)]).event().1["type"], "snapshot", "{id}");
    }
}

#[test]
fn the_home_says_when_a_session_appears() {
    let sandbox = Sandbox::new();
    let host = TestHost::new(&sandbox, &[]);
    let mut stream = host.get("/api/events", &[]);
    assert_matches_schema("home-event", &stream.event().1);
    assert_eq!(host.json("/api/sessions")["sessions"][0], Value::Null);
    SessionWriter::create(&sandbox, "s1", "Take stock");
    stream.event_where(|_| host.json("/api/sessions")["sessions"][0]["title"] == "Take stock");
}
