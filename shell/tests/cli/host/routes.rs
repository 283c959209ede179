//! Tests of the routes that return the session list, a tree, a conversation, a launch and the static files.

use serde_json::{Value, json};

use super::client::{TestHost, assert_matches_schema};
use super::session_writer::SessionWriter;
use crate::support::Sandbox;

pub fn column<'a>(rows: &'a Value, key: &str) -> Vec<&'a str> {
    rows.as_array().unwrap().iter().map(|row| row[key].as_str().unwrap()).collect()
}

#[test]
fn the_list_and_the_tree_are_those_of_the_commands() {
    let sandbox = Sandbox::new();
    let mut writer = SessionWriter::create(&sandbox, "s1", "Take stock");
    writer.launch("c1");
    writer.start_child("c1", "a1");
    SessionWriter::create(&sandbox, "s2", "Order more");
    let host = TestHost::new(&sandbox, &[]);
    assert_eq!(host.json("/api/sessions/s1"), sandbox.json(&["tree", "s1"], ""));
    assert_eq!(host.json("/api/sessions/s1?lang=zh"), sandbox.json(&["tree", "s1", "--lang", "zh-CN"], ""));
    let mut page = host.json("/api/sessions?lang=zh-CN");
    assert_matches_schema("session-page", &page);
    for row in page["sessions"].as_array_mut().unwrap() {
        let row = row.as_object_mut().unwrap();
        assert!(row.remove("workingSince").unwrap().is_number());
        assert_eq!(row.remove("activity").is_some(), row["id"] == "s1");
        let running = row.remove("running").unwrap();
        assert_eq!(column(&running, "id"), if row["id"] == "s1" { vec!["a1"] } else { vec![] });
    }
    assert_eq!(page, sandbox.json(&["ls", "--lang", "zh-CN"], ""));
}

#[test]
fn the_list_is_paged_and_filtered() {
    let sandbox = Sandbox::new();
    for (id, prompt) in [("s1", "Take stock"), ("s2", "Order more"), ("s3", "Check STOCK")] {
        SessionWriter::create(&sandbox, id, prompt);
    }
    let host = TestHost::new(&sandbox, &[]);
    let all = host.json("/api/sessions");
    let all = column(&all["sessions"], "id");
    for (query, ids, more) in
        [("limit=2", &all[..2], true), ("offset=2&limit=1", &all[2..], false), ("offset=9", &[], false)]
    {
        let page = host.json(&format!("/api/sessions?{query}"));
        assert_eq!((&column(&page["sessions"], "id")[..], &page["more"]), (ids, &json!(more)), "{query}");
    }
    let with_stock: Vec<_> = all.iter().copied().filter(|id| *id != "s2").collect();
    assert_eq!(column(&host.json("/api/sessions?q=Stock")["sessions"], "id"), with_stock);
    assert_eq!(column(&host.json("/api/sessions?q=Stock&offset=1")["sessions"], "id"), with_stock[1..]);
    assert_eq!(host.get("/api/sessions?limit=many", &[]).status_and_error(), "400 badRequest");
    assert_eq!(host.get("/api/sessions/s", &[]).status_and_error(), "409 ambiguous");
    assert_eq!(host.get("/api/sessions/none", &[]).status_and_error(), "404 notFound");
}

#[test]
fn a_conversation_comes_in_pages() {
    let sandbox = Sandbox::new();
    let mut writer = SessionWriter::create(&sandbox, "s1", "0");
    for number in 1..1100 {
        writer.prompt(&number.to_string());
    }
    writer.launch("c1");
    let host = TestHost::new(&sandbox, &[]);
    let most = usize::MAX;
    let huge = format!("start={most}&limit={most}");
    for (query, start, length) in
        [("", 1001, 100), ("start=7&limit=2", 7, 2), ("start=0&limit=5000", 0, 1000), (&huge, 1101, 0)]
    {
        let page = host.json(&format!("/api/sessions/s1/agents/s1/blocks?{query}"));
        assert_matches_schema("block-page", &page);
        let blocks = page["blocks"].as_array().unwrap();
        assert_eq!((&page["start"], &page["total"], blocks.len()), (&json!(start), &json!(1101), length));
        assert!(blocks.first().is_none_or(|block| block["text"].as_str() == Some(&start.to_string())));
    }
    assert_eq!(host.json("/api/sessions/s1/agents/s1/launches/c1")["index"], 1100);
    assert_eq!(host.get("/api/sessions/s1/agents/none/blocks", &[]).status_and_error(), "404 notFound");
}

#[test]
fn a_launch_resolves_to_its_own_child_or_to_the_reason() {
    let sandbox = Sandbox::new();
    let mut writer = SessionWriter::create(&sandbox, "s1", "Take stock");
    for call in ["c1", "c2", "c3"] {
        writer.launch(call);
    }
    writer.start_child("c1", "a1");
    writer.fail_launch("c3");
    let host = TestHost::new(&sandbox, &[]);
    let path = |call: &str| format!("/api/sessions/s1/agents/s1/launches/{call}");
    let creating = json!({"enabled": false, "reason": "creating", "label": "创建中"});
    assert_eq!(host.json(&path("c2?lang=zh-CN")), json!({"detail": creating, "childIds": [], "index": 2}));
    assert_eq!(host.json(&path("c1"))["childIds"], json!(["a1"]));
    assert_eq!(host.json(&path("c3"))["detail"]["reason"], "failed");
    assert_eq!(host.get(&path("c4"), &[]).status_and_error(), "404 notFound");
    writer.start_child("c2", "a2");
    let ready = host.json_when(&path("c2"), |answer| answer["detail"]["enabled"] == true);
    assert_eq!(ready["childIds"], json!(["a2"]));
    assert_matches_schema("resolution", &ready);
}

#[test]
fn the_shell_and_its_strings_are_served() {
    let sandbox = Sandbox::new();
    let host = TestHost::new(&sandbox, &["--lang", "zh-CN"]);
    for (path, kind) in [("/?token=any", "text/html"), ("/client/index.js", "text/javascript")] {
        let reply = host.get(path, &[("Authorization", "")]);
        assert!(reply.status == 200 && reply.header("content-type").unwrap().starts_with(kind), "{path}");
    }
    assert_matches_schema("catalog", &host.json("/api/catalog"));
    for (query, label) in [("", "创建中"), ("?lang=en-GB", "Creating…"), ("?lang=fr", "创建中")] {
        assert_eq!(host.json(&format!("/api/catalog{query}"))["strings"]["detail.creating"], label);
    }
}

#[test]
fn the_blocks_of_a_child_that_is_not_ready_are_refused_with_the_reason() {
    let sandbox = Sandbox::new();
    let mut writer = SessionWriter::create(&sandbox, "s1", "Take stock");
    writer.launch("c1");
    sandbox.write(".claude/projects/-shop/s1/subagents/agent-a1.meta.json", r#"{"toolUseId": "c1"}"#);
    let host = TestHost::new(&sandbox, &[]);
    let blocks = "/api/sessions/s1/agents/a1/blocks";
    assert_eq!(host.get(blocks, &[]).status_and_error(), "409 notReady");
    assert_eq!(host.get(blocks, &[]).json()["detail"]["label"], "Creating…");
    writer.start_child("c1", "a1");
    host.json_when(blocks, |page| page["blocks"][0]["text"] == "Count it.");
}
