//! Tests that a session is listed by the date of its conversation, whatever the time of its file.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use offshoot_acp_bridge::follow::Monitor;
use offshoot_acp_bridge::harness::kit::last_record;
use offshoot_sdk::Timestamp;
use serde_json::{Value, json};

use crate::support::{Scratch, at, eventually, jsonl};

fn prompt(id: &str, time: Timestamp, folder: &str) -> Value {
    let message = json!({"role": "user", "content": "Go"});
    json!({"type": "user", "uuid": id, "sessionId": id, "cwd": folder, "timestamp": time.to_string(), "message": message})
}

fn write(home: &Scratch, id: &str, records: &[Value]) -> PathBuf {
    home.append(&format!(".claude/projects/p/{id}.jsonl"), jsonl(records))
}

fn set_time(path: &Path, seconds: u64) {
    let time = SystemTime::UNIX_EPOCH + Duration::from_millis(at(seconds).millis() as u64);
    File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
}

fn live_list(monitor: &Monitor) -> Vec<(String, Timestamp)> {
    monitor.sessions("", 0, 100).sessions.into_iter().map(|row| (row.summary.id, row.summary.updated_at)).collect()
}

#[test]
fn restored_and_stalled_file_times_change_neither_order_nor_date() {
    let home = Scratch::new();
    let mut expected = Vec::new();
    // More sessions than one batch, with files whose times run the other way, both before and after their records.
    for number in (0..80).rev() {
        let id = format!("s{number}");
        set_time(&write(&home, &id, &[prompt(&id, at(number), "/w")]), 80 - number);
        expected.push((id, at(number)));
    }
    let listed: Vec<_> = home.bridge().sessions().map(|file| (file.id().to_owned(), file.updated_at())).collect();
    assert_eq!(listed, expected);
    assert_eq!(live_list(&Monitor::new(&home.bridge())), expected);
    assert_eq!(home.bridge().latest_in(Path::new("/w")).unwrap().id(), "s79");
}

#[test]
fn a_child_that_grows_while_its_time_stands_still_puts_its_session_to_work() {
    let home = Scratch::new();
    set_time(&write(&home, "s1", &[prompt("s1", at(0), "/w")]), 0);
    let append_to_child = |id: &str, time: Timestamp| {
        let mut record = prompt(id, time, "/w");
        record["sessionId"] = "s1".into();
        record["isSidechain"] = true.into();
        set_time(&write(&home, "s1/subagents/agent-a", &[record]), 1);
    };
    append_to_child("a0", at(1));
    let monitor = Monitor::new(&home.bridge());
    assert!(monitor.at_work().sessions.is_empty());
    // The first scan may come after a write, and would then take the file for an old one. So write more than once.
    let mut ids = (1..).map(|number| format!("a{number}"));
    eventually(|| {
        append_to_child(&ids.next().unwrap(), SystemTime::now().into());
        !monitor.at_work().sessions.is_empty()
    });
}

#[test]
fn a_record_from_the_future_does_not_pin_its_session_to_the_top() {
    let home = Scratch::new();
    set_time(&write(&home, "ahead", &[prompt("ahead", at(100 * 365 * 86400), "/w")]), 5);
    write(&home, "later", &[prompt("later", at(9), "/w"), prompt("more", at(100 * 365 * 86400), "/w")]);
    assert_eq!(home.bridge().sessions().map(|file| file.updated_at()).collect::<Vec<_>>(), [at(9), at(5)]);
}

#[test]
fn a_file_is_listed_from_its_first_prompt_and_can_be_opened_before() {
    let home = Scratch::new();
    write(&home, "s1", &[json!({"type": "summary", "summary": "Earlier", "leafUuid": "elsewhere"})]);
    let monitor = Monitor::new(&home.bridge());
    assert_eq!((home.bridge().sessions().count(), live_list(&monitor).len()), (0, 0));
    assert!(home.bridge().read("s1").is_ok() && monitor.open("s1").is_ok());
    write(&home, "s1", &[prompt("s1", at(3), "/w")]);
    eventually(|| live_list(&monitor) == [("s1".to_owned(), at(3))]);
}

#[test]
fn a_folder_is_the_same_in_both_spellings_of_an_accent() {
    let home = Scratch::new();
    write(&home, "s1", &[prompt("s1", at(3), "/caf\u{e9}")]);
    assert_eq!(home.bridge().latest_in(Path::new("/cafe\u{301}/src")).unwrap().id(), "s1");
}

#[test]
fn the_last_record_is_found_behind_lines_of_any_length() {
    let home = Scratch::new();
    let number = |record: &[u8]| serde_json::from_slice::<Value>(record).ok()?["n"].as_u64();
    for length in [0, 8170, 8180, 8190, 8200, 40_000, 300_000] {
        let padding = json!({"text": "x".repeat(length)});
        let text = format!("\u{feff}{{\"n\":1}}\r\n{}\r\n{padding}\r\n\r\n{{\"n\":", json!({"n": 2, "more": padding}));
        assert_eq!(last_record(&home.write("a.jsonl", &text), number).unwrap(), Some(2), "{length}");
        let compressed = zstd::encode_all(text.as_bytes(), 1).unwrap();
        assert_eq!(last_record(&home.write("a.jsonl.zst", compressed), number).unwrap(), Some(2), "{length}");
    }
    assert_eq!(last_record(&home.write("a.jsonl", "\u{feff}{\"n\":1}"), number).unwrap(), Some(1));
}

#[test]
fn a_teammate_stays_with_its_lead_when_their_files_are_older_than_their_records() {
    let home = Scratch::new();
    let mut result = prompt("lead", at(9001), "/w");
    result["uuid"] = json!("result");
    result["message"]["content"] = json!([{"type": "tool_result", "tool_use_id": "call", "content": "Spawned"}]);
    result["toolUseResult"] = json!({"status": "teammate_spawned", "teammate_id": "ann@crew", "name": "ann", "team_name": "crew", "tmux_pane_id": "%1"});
    let mut first = prompt("pane", at(9002), "/w");
    (first["teamName"], first["agentName"]) = (json!("crew"), json!("ann"));
    set_time(&write(&home, "lead", &[prompt("lead", at(9000), "/w"), result]), 0);
    set_time(&write(&home, "pane", &[first]), 0);
    assert_eq!(home.bridge().sessions().map(|file| file.id().to_owned()).collect::<Vec<_>>(), ["lead"]);
}
