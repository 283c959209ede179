//! Tests that `offshoot demo` plays its sample sessions to the end and removes its temporary directory.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use crate::host::client::{TestHost, assert_matches_schema};
use crate::support::Sandbox;

fn start(home: &Sandbox, temporary: &Sandbox, speed: &str) -> TestHost {
    let mut command = home.command(&["demo", "--speed", speed]);
    TestHost::start(command.envs(["TMPDIR", "TMP"].map(|name| (name, temporary.home()))))
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn count_entries(folder: &Path) -> usize {
    folder.read_dir().unwrap().count()
}

#[test]
fn creating_turns_into_a_live_child() {
    let home = Sandbox::new();
    let temporary = Sandbox::new();
    let host = start(&home, &temporary, "1");
    let newest = host.json("/api/sessions")["sessions"][0]["id"].take();
    let mut stream = host.get(&format!("/api/sessions/{}/events", newest.as_str().unwrap()), &[]);
    let root = |patch: &Value| {
        if patch["type"] == "snapshot" { patch["session"]["agents"][0].clone() } else { patch["agent"].clone() }
    };
    let (_, patch) = stream.event_where(|patch| root(patch)["launches"][0]["detail"]["label"] == "Creating…");
    let call = root(&patch)["launches"][0]["toolCallId"].take();
    let (_, patch) =
        stream.event_where(|patch| patch["agent"]["toolCallId"] == call && patch["agent"]["detail"]["enabled"] == true);
    assert_eq!(patch["agent"]["status"], "running");
}

#[test]
fn it_plays_to_the_end_with_every_feature_and_no_diagnostic() {
    let home = Sandbox::new();
    let temporary = Sandbox::new();
    let host = start(&home, &temporary, "200");
    let is_finished = |row: &Value| {
        row["status"] == "completed" && row["subtree"]["working"] == items(&row["subtree"]["needsInput"]).count()
    };
    let teams = host
        .json_when("/api/teams", |list| list["teams"][0]["team"]["messages"].to_string().contains("My tasks are done"));
    let page = host.json_when("/api/sessions", |page| items(&page["sessions"]).all(is_finished));
    let mut seen = BTreeSet::new();
    for row in items(&page["sessions"]) {
        let path = format!("/api/sessions/{}", row["id"].as_str().unwrap());
        let session = host.json(&path);
        assert_eq!(session["diagnostics"], json!([]));
        seen.insert(session["harness"].to_string());
        for agent in items(&session["agents"]) {
            assert!(agent["usage"]["output"].as_u64() > Some(0), "{agent}");
            seen.extend(
                [&agent["kind"], &agent["status"], &agent["launches"][0]["detail"]["reason"]].map(Value::to_string),
            );
            let page = host.json(&format!("{path}/agents/{}/blocks", agent["id"].as_str().unwrap()));
            assert!(!page.to_string().contains("{{"), "{page}");
            seen.extend(
                items(&page["blocks"])
                    .flat_map(|block| [&block["kind"], &block["preview"]["type"]])
                    .map(Value::to_string),
            );
        }
    }
    for feature in ["claude", "codex", "qwen", "subagent", "teammate", "waiting", "failed", "thought", "plan", "diff"] {
        assert!(seen.contains(&json!(feature).to_string()), "no {feature} in {seen:?}");
    }

    assert_matches_schema("team-list", &teams);
    let path = format!("/api/teams/{}/search-launch", teams["teams"][0]["sessionId"].as_str().unwrap());
    let team = host.json(&path);
    let tasks = host.json(&format!("{path}/tasks"));
    assert_matches_schema("session-team", &team);
    assert_matches_schema("task-list", &tasks);
    assert_eq!(
        [&team["team"]["members"], &team["team"]["messages"], &tasks["tasks"]].map(|list| items(list).count()),
        [3, 6, 6]
    );
    assert_eq!(host.get(&format!("{path}s"), &[]).status_and_error(), "404 notFound");
    assert_eq!(count_entries(home.home()), 0);
}

#[cfg(unix)]
#[test]
fn a_signal_removes_the_scratch_home() {
    for signal in ["-INT", "-TERM", "-HUP"] {
        let home = Sandbox::new();
        let temporary = Sandbox::new();
        let mut host = start(&home, &temporary, "20");
        let _open = host.get("/api/events", &[]);
        assert_eq!(count_entries(temporary.home()), 1);
        std::process::Command::new("kill").args([signal, &host.process.id().to_string()]).status().unwrap();
        assert!(host.process.wait().unwrap().success());
        assert_eq!((count_entries(temporary.home()), count_entries(home.home())), (0, 0));
    }
}
