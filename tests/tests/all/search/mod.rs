//! Tests of searching text, and of listing sessions by a changed file or by their state.

mod homes;
mod raw_filter;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use offshoot_acp_bridge::search::{HitKind, MAX_QUERY_CHARS, Query, QueryError, Selection};
use offshoot_acp_bridge::{Bridge, Home, ManualClock, SessionFilter};
use offshoot_sdk::liveness::SessionState;
use offshoot_tests::codex::Rollout;
use serde_json::{Value, json};

use self::homes::{claude_records, says};
use crate::support::{Scratch, at, jsonl};

fn write(home: &Scratch, name: &str, start: u64, messages: &[(&str, Value)]) {
    let session = name.split('/').next().unwrap();
    home.write(&format!(".claude/projects/-shop/{name}.jsonl"), jsonl(&claude_records(session, start, messages)));
}

fn call(name: &str, input: Value) -> (&'static str, Value) {
    ("assistant", json!([{"type": "tool_use", "id": "c1", "name": name, "input": input}]))
}

fn result(text: &str) -> (&'static str, Value) {
    ("user", json!([{"type": "tool_result", "tool_use_id": "c1", "content": text}]))
}

/// Each hit as `SESSION AGENT INDEX`, with the root as `-`.
fn places(home: &Scratch, text: &str, selection: Selection) -> Vec<String> {
    let search = || home.bridge().search(Query::new(text).unwrap(), selection.clone());
    let hits: Vec<_> = search().collect();
    assert_eq!(search().page(0, 1000).hits, hits);
    let agent = |hit: &offshoot_acp_bridge::search::Hit| match hit.agent_kind {
        offshoot_sdk::AgentKind::Root => "-".to_owned(),
        _ => hit.agent_id.to_string(),
    };
    hits.iter().map(|hit| format!("{} {} {}", hit.session_id, agent(hit), hit.index)).collect()
}

#[test]
fn hits_come_newest_first_and_take_the_filters() {
    let home = Scratch::new();
    write(&home, "new", 100, &[("user", json!("Go")), says("Done")]);
    write(&home, "new/subagents/agent-a1", 1, &[("user", json!("Look")), says("A zebra")]);
    write(&home, "old", 50, &[says("Zebra, ZEBRA"), call("Write", json!({"file_path": "a.rs"})), result("Saved")]);
    write(&home, "other", 70, &[says("A horse")]);
    assert_eq!(places(&home, "zebra", Selection::new()), ["new a1 1", "old - 0"]);
    let filtered = |filter| places(&home, "zebra", Selection::new().filter(filter));
    assert_eq!(filtered(SessionFilter::new().since(at(60))), ["new a1 1"]);
    assert_eq!(filtered(SessionFilter::new().until(at(60)).project("shop")), ["old - 0"]);
    assert!(filtered(SessionFilter::new().project("garden")).is_empty());
    assert_eq!(places(&home, "zebra", Selection::new().changed_file("a.rs")), ["old - 0"]);
    assert!(places(&home, "zebra", Selection::new().cancel_flag(Arc::new(AtomicBool::new(true)))).is_empty());

    let page = |offset| home.bridge().search(Query::new("zebra").unwrap(), Selection::new()).page(offset, 1);
    assert_eq!([0, 1, 2].map(page).map(|page| (page.hits.len(), page.more)), [(1, true), (1, false), (0, false)]);
}

#[test]
fn values_are_text_but_keys_and_bookkeeping_are_not() {
    let home = Scratch::new();
    let long = format!("{}the END\r\nof it{}", "é".repeat(200_000), "创".repeat(200));
    write(&home, "s1", 1, &[call("Serve", json!({"listen": {"port": 8080}})), result(&long)]);
    for text in ["listen", "port", "Serve", "tool_result", "s1-1", "shop"] {
        assert!(places(&home, text, Selection::new()).is_empty(), "{text}");
    }
    let hit = |text| home.bridge().search(Query::new(text).unwrap(), Selection::new()).next().unwrap();
    assert_eq!((hit("8080").kind, hit("8080").tool_name.as_deref()), (HitKind::ToolInput, Some("Serve")));
    let hit = hit("the end\nof");
    let before = format!("…{}", "é".repeat(60));
    assert_eq!(hit.snippet_parts(), [&before, "the END\r\nof", &format!(" it{}…", "创".repeat(97))]);
    assert_eq!((hit.kind, hit.match_start, hit.match_end), (HitKind::ToolOutput, 61, 72));
}

#[test]
fn a_child_whose_session_is_gone_is_found_under_an_id_that_opens_it() {
    let home = Scratch::new();
    write(&home, "gone/subagents/agent-a1", 1, &[("user", json!("Look")), says("A zebra")]);
    assert_eq!(places(&home, "zebra", Selection::new()), ["agent-a1 - 1"]);
    assert_eq!(home.read("agent-a1").root().blocks()[1].text(), Some("A zebra"));
}

#[test]
fn a_word_that_only_the_decoder_writes_is_found() {
    let home = Scratch::new();
    let rollout = Rollout::root(0, 1).turn("Go").record("compacted", json!({"message": ""}));
    rollout.save(home.path());
    assert_eq!(places(&home, "conversation was", Selection::new()), [format!("{} - 1", rollout.id)]);
}

#[test]
fn what_cannot_be_read_is_reported_and_the_rest_is_searched() {
    let home = Scratch::new();
    write(&home, "s1", 1, &[says("A zebra")]);
    home.append(".claude/projects/-shop/s1.jsonl", "{\"type\": zebra}\n");
    let broken = home.write(".claude/projects/-shop/s2.jsonl.zst", "not compressed");
    home.write(".local/share/opencode/opencode.db", "not a database, and long enough to have a header");
    let results = home.bridge().search(Query::new("zebra").unwrap(), Selection::new()).page(0, 10);
    assert_eq!(results.hits.len(), 1);
    let problems: Vec<_> = results.diagnostics.iter().map(ToString::to_string).collect();
    for expected in ["OpenCode cannot be listed", "s1.jsonl:2", &broken.display().to_string()] {
        assert_eq!(problems.iter().filter(|problem| problem.contains(expected)).count(), 1, "{problems:?}");
    }
}

#[test]
fn an_empty_or_huge_query_is_refused() {
    assert_eq!(Query::new(" \n").unwrap_err(), QueryError::Empty);
    assert_eq!(Query::new(&"k".repeat(MAX_QUERY_CHARS + 1)).unwrap_err(), QueryError::TooLong);
    assert!(Query::new(&"k".repeat(MAX_QUERY_CHARS)).is_ok());
}

#[test]
fn the_list_is_paged_among_the_sessions_that_changed_a_file_or_have_a_state() {
    let home = Scratch::new();
    let edit = |path: &str| [call("Write", json!({"file_path": path, "content": ""})), result("Saved")];
    write(&home, "s1", 10, &edit("/shop/src/café.rs"));
    write(&home, "s2", 20, &[("user", json!("Leave café.rs alone"))]);
    write(&home, "s3", 30, &[says("Done")]);
    write(&home, "s3/subagents/agent-a1", 31, &edit("lib/café.rs"));
    write(&home, "s4", 40, &[call("AskUserQuestion", json!({"questions": [{"question": "Which?"}]}))]);
    let bridge = Bridge::new(Home::at(home.path()).with_clock(&ManualClock::new(at(60))));
    let page = |selection: Selection, offset, limit| {
        let listing = bridge.list(selection, offset, limit);
        (listing.sessions.iter().map(|row| row.id.as_str()).collect::<Vec<_>>().join(" "), listing.more)
    };
    let changed = |path| Selection::new().changed_file(path);
    assert_eq!(page(changed("cafe\u{301}.rs"), 0, 1), ("s3".into(), true));
    assert_eq!(page(changed("café.rs"), 1, 1), ("s1".into(), false));
    assert_eq!(page(changed("/shop/src/café.rs"), 0, usize::MAX), ("s1".into(), false));
    let change = &bridge.list(changed("lib/café.rs"), 0, 9).sessions[0].changes[0];
    assert_eq!((change.agent_id.as_str(), &*change.path), ("a1", "lib/café.rs"));

    assert_eq!(page(Selection::new().states([SessionState::NeedsInput]), 0, 1), ("s4".into(), false));
    assert_eq!(page(Selection::new().states([SessionState::Working]), 0, 2), ("s3 s2".into(), true));
}
