//! Tests of the roster (the list of running children) when both hooks and transcript files update it.

use std::time::{Duration, SystemTime};

use offshoot_acp_bridge::hooks::{Delivery, RosterFeed, Sender};
use offshoot_sdk::{Roster, RunningChildren, Status, Timestamp};
use serde_json::{Value, json};

use crate::follow::scripted::{PANIC, ScriptedHome, child, prompt};
use crate::support::{Scratch, jsonl};

const ROOT: &str = "00000000-0000-7000-8000-000000000001";
const CHILD: &str = "00000000-0000-7000-8000-000000000002";
const OTHER: &str = "00000000-0000-7000-8000-000000000003";

fn now() -> Timestamp {
    SystemTime::now().into()
}

fn rollout(thread: &str) -> String {
    format!(".codex/sessions/2026/03/01/rollout-2026-03-01T10-00-00-{thread}.jsonl")
}

fn record(kind: &str, payload: Value) -> Value {
    json!({"timestamp": now(), "type": kind, "payload": payload})
}

fn write_running_session(scratch: &Scratch) {
    let spawned = json!({"subagent": {"thread_spawn": {"parent_thread_id": ROOT, "depth": 1}}});
    let started = record("event_msg", json!({"type": "task_started", "turn_id": "1"}));
    for (thread, source) in [(ROOT, json!("cli")), (CHILD, spawned)] {
        let meta = record("session_meta", json!({"id": thread, "cwd": "/work", "source": source}));
        scratch.write(&rollout(thread), jsonl(&[meta, started.clone()]));
    }
    let item = json!({"type": "SubAgentActivity", "id": "call", "kind": "started", "agent_thread_id": CHILD});
    scratch.append(&rollout(ROOT), jsonl(&[record("event_msg", json!({"type": "item_completed", "item": item}))]));
}

fn hook(scratch: &Scratch, session: &str, event: &str, child: Option<&str>) -> Delivery {
    let path = scratch.path().join(rollout(child.unwrap_or(session)));
    let agent_type = child.map(|_| "default");
    let payload = json!({
        "session_id": session, "hook_event_name": event, "transcript_path": path, "agent_id": child, "agent_type": agent_type,
    });
    Delivery::hook("codex", payload.to_string()).in_terminal("tab")
}

fn ids(running: Option<RunningChildren>) -> Vec<String> {
    running.iter().flat_map(|running| &running.children).map(|child| child.id.to_string()).collect()
}

fn in_tab(feed: &mut RosterFeed) -> Vec<String> {
    ids(feed.poll(now()).in_terminal("tab", now()))
}

#[test]
fn hooks_and_files_give_one_child_which_ends_without_a_stop() {
    let scratch = Scratch::new();
    let mut feed = RosterFeed::listen(&scratch.bridge(), Roster::new()).unwrap();
    for (event, child) in [("SessionStart", None), ("SubagentStart", Some(CHILD))] {
        Sender::new(scratch.bridge().home()).send(&hook(&scratch, ROOT, event, child));
    }
    let arrived = (0..3000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        in_tab(&mut feed) == [CHILD]
    });
    assert!(arrived);
    write_running_session(&scratch);
    assert_eq!(in_tab(&mut feed), [CHILD]);
    scratch.append(&rollout(CHILD), jsonl(&[record("event_msg", json!({"type": "turn_aborted", "turn_id": "1"}))]));
    assert_eq!(in_tab(&mut feed), [""; 0]);
}

#[test]
fn after_a_restart_the_files_rebuild_it_and_the_next_hook_names_the_terminal() {
    let scratch = Scratch::new();
    write_running_session(&scratch);
    let root = std::fs::File::options().write(true).open(scratch.path().join(rollout(ROOT))).unwrap();
    root.set_modified(SystemTime::now() - Duration::from_secs(7200)).unwrap();
    let mut feed = RosterFeed::new(&scratch.bridge(), Roster::new());
    assert_eq!(ids(feed.poll(now()).in_session(ROOT, now())), [CHILD]);
    assert_eq!(in_tab(&mut feed), [""; 0]);
    feed.deliver(&hook(&scratch, ROOT, "PreToolUse", Some(CHILD)), now());
    assert_eq!(in_tab(&mut feed), [CHILD]);

    feed.deliver(&hook(&scratch, ROOT, "SessionEnd", None), now());
    feed.deliver(&hook(&scratch, ROOT, "PreToolUse", Some(CHILD)), now());
    let after_next_search = now().plus(Duration::from_secs(60));
    assert_eq!(feed.poll(after_next_search).all(after_next_search), []);
}

#[test]
fn a_side_session_does_not_take_the_terminal_and_a_nested_one_gives_it_back() {
    let scratch = Scratch::new();
    let mut feed = RosterFeed::new(&scratch.bridge(), Roster::new());
    let mut session_after = |delivery| {
        feed.deliver(&delivery, now());
        feed.roster().session_in("tab").map(str::to_owned)
    };
    session_after(hook(&scratch, ROOT, "SessionStart", None));
    let side = json!({"session_id": OTHER, "hook_event_name": "SessionStart", "transcript_path": null});
    assert_eq!(session_after(Delivery::hook("codex", side.to_string()).in_terminal("tab")).as_deref(), Some(ROOT));
    for (session, event, expected) in [
        (OTHER, "SessionStart", Some(OTHER)),
        (ROOT, "UserPromptSubmit", Some(OTHER)),
        (OTHER, "SessionEnd", None),
        (ROOT, "PreToolUse", None),
        (ROOT, "UserPromptSubmit", Some(ROOT)),
    ] {
        assert_eq!(session_after(hook(&scratch, session, event, None)).as_deref(), expected, "{event}");
    }
}

fn statuses(feed: &mut RosterFeed, session: &str, now: Timestamp) -> Vec<(String, Status)> {
    let running = feed.poll(now).in_session(session, now);
    running.iter().flat_map(|running| &running.children).map(|child| (child.id.to_string(), child.status)).collect()
}

#[test]
fn what_hooks_said_survives_a_replaced_file() {
    let home = ScriptedHome::new();
    home.write("s1", &[prompt("Go"), child("a", Status::Running), child("old", Status::Running)]);
    let mut feed = RosterFeed::new(&home.bridge, Roster::new());
    home.advance(1);
    feed.deliver(&home.hook("s1", &[child("a", Status::Waiting)]), home.now());
    assert_eq!(statuses(&mut feed, "s1", home.now()).len(), 2);
    home.rewrite_without("s1", "old");
    assert_eq!(statuses(&mut feed, "s1", home.now()), [("a".into(), Status::Waiting)]);
}

#[test]
fn a_panic_in_a_harness_costs_only_its_own_session() {
    let home = ScriptedHome::new();
    home.write("bad-file", &[child("a", Status::Running), PANIC.into()]);
    home.write("good", &[child("a", Status::Running)]);
    let mut feed = RosterFeed::new(&home.bridge, Roster::new());
    feed.deliver(&home.hook("bad-hook", &[PANIC.into()]), home.now());
    home.script.fail_next_hook_decoder();
    feed.deliver(&home.hook("no-decoder", &[]), home.now());
    feed.deliver(&home.hook("bad-hook", &[child("a", Status::Running)]), home.now());
    for session in ["good", "bad-file", "bad-hook"] {
        assert_eq!(statuses(&mut feed, session, home.now()), [("a".into(), Status::Running)], "{session}");
    }
    assert_eq!(home.script.records_read(), 3, "a file that caused a panic is not read again");
}

#[test]
fn a_session_is_released_after_an_hour_without_activity() {
    let home = ScriptedHome::new();
    home.write("s1", &[child("a", Status::Completed)]);
    let mut feed = RosterFeed::new(&home.bridge, Roster::new());
    for (seconds, loaded) in [(0, 1), (3600, 1), (1, 0)] {
        home.advance(seconds);
        feed.poll(home.now());
        assert_eq!(home.script.loaded(), loaded);
    }
}
