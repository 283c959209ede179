//! The files of a Qwen Code process show whether it is alive. The test's own process stands in for it.

#![cfg(target_os = "linux")]

use std::time::{Duration, UNIX_EPOCH};

use offshoot_acp_bridge::Reader;
use offshoot_sdk::Status::{Lost, Running};
use offshoot_sdk::{Reducer, Scope, Status};
use serde_json::{Value, json};

use super::{CHAT, chained, child, launch, prompt};
use crate::support::{Scratch, at};

/// Higher than any pid that Linux gives out.
const DEAD_PID: u32 = 5_000_000;

/// The root's status a minute and an hour after its last record.
fn statuses(file: &str, content: Value) -> [Status; 2] {
    let home = Scratch::new();
    home.write(CHAT, chained("r", 0, &[prompt()]));
    home.write(file, content.to_string());
    [60, 3600].map(|seconds| {
        let session = home.read_at("s1", Scope::full(), at(seconds));
        assert!(!json!(session).to_string().contains("secret"));
        session.root().status
    })
}

#[test]
fn the_registry_shows_a_live_process_and_a_killed_one() {
    let read = |path| std::fs::read_to_string(path).unwrap();
    let ticks = read("/proc/self/stat").rsplit_once(") ").unwrap().1.split(' ').nth(19).unwrap().to_owned();
    let boot = read("/proc/sys/kernel/random/boot_id").trim().to_owned();
    let own = std::process::id();
    let cases = [
        (own, format!("{boot}:{ticks}"), "s1", [Running, Running]),
        (DEAD_PID, format!("{boot}:{ticks}"), "s1", [Lost, Lost]),
        (own, format!("{boot}:0"), "s1", [Lost, Lost]),
        (own, format!("{boot}:{ticks}"), "s2", [Running, Lost]),
        (own, format!("other-machine:{ticks}"), "s1", [Running, Lost]),
    ];
    for (pid, start, session, expected) in cases {
        let file = json!({"pid": pid, "procStart": start, "sessionId": session, "startedAt": at(0).millis(), "ipcToken": "secret"});
        assert_eq!(statuses(&format!(".qwen/sessions/{pid}.json"), file), expected, "{pid} {start} {session}");
    }
}

#[test]
fn the_runtime_file_counts_only_on_its_own_host() {
    let name = CHAT.replace(".jsonl", ".runtime.json");
    let file = |host: Option<&str>| json!({"pid": DEAD_PID, "session_id": "s1", "work_dir": "/app", "hostname": host});
    assert_eq!(statuses(&name, file(None)), [Lost, Lost]);
    assert_eq!(statuses(&name, file(Some("another host"))), [Running, Lost]);
}

fn register_dead_process(home: &Scratch) {
    home.write(".qwen/sessions/1.json", json!({"pid": DEAD_PID, "sessionId": "s1"}).to_string());
}

#[test]
fn a_follower_notices_a_dead_process_whose_file_appears_later() {
    let home = Scratch::new();
    let mut just_prompted = prompt();
    just_prompted["timestamp"] = json!(home.bridge().home().now());
    home.write(CHAT, chained("r", 0, &[just_prompted]));
    let mut reader = Reader::new(&home.bridge().find("s1").unwrap(), Scope::tree());
    let mut reducer = Reducer::new();
    reader.poll(&mut reducer).unwrap();
    assert_eq!(reducer.session().root().status, Running);
    register_dead_process(&home);
    reader.poll(&mut reducer).unwrap();
    assert_eq!(reducer.session().root().status, Lost);
}

#[test]
fn a_kill_shows_at_once_although_the_root_has_long_waited_for_a_child() {
    let home = Scratch::new();
    let root = home.write(CHAT, chained("r", 0, &[prompt(), launch("a")]));
    let long_ago = UNIX_EPOCH + Duration::from_millis(at(1).millis() as u64);
    std::fs::File::open(root).unwrap().set_modified(long_ago).unwrap();
    let mut recent = prompt();
    recent["timestamp"] = json!(at(1500));
    child(&home, "a", None, ("running", 2), &[recent]);
    register_dead_process(&home);
    let session = home.read_at("s1", Scope::tree(), at(1520));
    assert_eq!(session.agents.iter().map(|agent| agent.status).collect::<Vec<_>>(), [Lost, Lost]);
}
