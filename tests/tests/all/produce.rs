//! Tests of the API for agents that produce sessions. The transcripts that it writes and the messages that it sends
//! must read back correctly, also after a crash.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use offshoot_acp_bridge::produce::{Entry, History, LaunchHandle, TranscriptWriter};
use offshoot_sdk::{Launch, Status, Tokens};
use serde_json::Value;

use crate::support::{Scratch, outline};

fn handle(call: &str) -> LaunchHandle {
    LaunchHandle::new(call, Launch::new().agent_type("x").prompt("Go"))
}

fn with_child(home: &Scratch) -> (TranscriptWriter, TranscriptWriter) {
    let mut root = TranscriptWriter::create(home.path(), "s1", "/app").unwrap();
    root.launch(&handle("a")).unwrap();
    let child = root.child(&handle("a")).unwrap();
    (root, child)
}

fn markers(path: &Path) -> Vec<(usize, bool)> {
    let records = fs::read_to_string(path).unwrap();
    let flag = |line| serde_json::from_str::<Value>(line).unwrap()["systemPayload"]["subagentSessionReady"].as_bool();
    records.lines().enumerate().filter_map(|(index, line)| Some((index, flag(line)?))).collect()
}

#[test]
fn every_frame_and_the_result_carry_the_flag() {
    for outcome in [Status::Completed, Status::Running, Status::Failed, Status::Cancelled] {
        let mut launch = handle("a");
        let frames = [
            launch.preparing(),
            launch.progress("Queued"),
            launch.result(outcome, ""),
            launch.ready(),
            launch.progress("Reading"),
            launch.result(outcome, ""),
        ];
        assert_eq!(
            frames.each_ref().map(|frame| frame["_meta"]["subagentSessionReady"].as_bool().unwrap()),
            [false, false, false, true, true, true]
        );
        assert_eq!(
            [2, 5].map(|result| frames[result]["rawOutput"]["subagentSessionReady"].as_bool().unwrap()),
            [false, true]
        );
    }
}

#[test]
fn readiness_is_recorded_right_after_a_nested_call_and_then_only_on_a_change() {
    let home = Scratch::new();
    let (root, mut child) = with_child(&home);
    let mut nested = handle("b");
    let stale = nested.clone();
    child.launch(&nested).unwrap();
    child.readiness(&nested).unwrap();
    nested.ready();
    for launch in [&nested, &nested, &stale] {
        child.readiness(launch).unwrap();
    }
    child.launch_result(&nested, Status::Completed, "Done").unwrap();
    assert_eq!((markers(child.path()), markers(root.path())), (vec![(2, false), (3, true)], vec![]));
}

#[test]
fn a_write_that_was_torn_anywhere_resumes_with_nothing_earlier_lost() {
    let home = Scratch::new();
    let (root, mut child) = with_child(&home);
    child.assistant("Kept", "m", Tokens::new(1, 2, 3, 4)).unwrap();
    let path = child.path().to_owned();
    let kept = fs::read(child.path()).unwrap().len();
    child.launch(&handle("b")).unwrap();
    let whole = fs::read(&path).unwrap();
    for cut in (kept..=whole.len()).step_by(37) {
        fs::write(&path, &whole[..cut]).unwrap();
        let (mut resumed, _) = TranscriptWriter::resume(&path).unwrap();
        resumed.user("Go on").unwrap();
        assert!(fs::read(&path).unwrap().starts_with(&whole[..cut]));
        assert_eq!(
            History::read(&path).unwrap().entries,
            [Entry::User("Go".into()), Entry::Assistant("Kept".into()), Entry::User("Go on".into())]
        );
        assert_eq!(home.read(root.path()).agents[1].usage.tokens, Tokens::new(1, 2, 3, 4));
    }
}

#[test]
fn nothing_is_overwritten_and_no_id_leaves_the_folder() {
    let home = Scratch::new();
    let (root, _) = with_child(&home);
    assert!(TranscriptWriter::create(home.path(), "s1", "/app").is_err() && root.child(&handle("a")).is_err());
    assert!(TranscriptWriter::create(home.path(), "../s2", "/app").is_err());
    assert_eq!(root.child(&handle("../../b")).unwrap().path().parent().unwrap(), home.path().join("subagents/s1"));
}

/// The sample is stored data of format 1. It must open, and resume, in every release.
#[test]
fn a_transcript_of_the_first_format_opens_and_resumes() {
    let home = Scratch::new();
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/sample");
    let tree = "root running\n  (call_audit) [Failed]\n  general-purpose-call_fix running\n    (call_review) [Creating…]\n    Explore-call_callers completed\n";
    assert_eq!(outline(&home.read(sample.join("chats/checkout.jsonl"))), tree);
    let copy = |name: String| home.write(&name, fs::read(sample.join(&name)).unwrap());
    let [child, _] = ["jsonl", "meta.json"]
        .map(|ending| copy(format!("subagents/checkout/agent-general-purpose-call_fix.{ending}")));
    assert_eq!(TranscriptWriter::resume(child).unwrap().1.unfinished, ["call_review"]);
}

/// Starts this test again as a child process that prints a count after each finished write, and then kills it.
#[test]
fn killing_a_writer_loses_nothing_that_it_had_written() {
    const FOLDER: &str = "OFFSHOOT_TEST_WRITER_FOLDER";
    if let Some(folder) = std::env::var_os(FOLDER) {
        let mut child = TranscriptWriter::create(folder, "s1", "/app").unwrap().child(&handle("a")).unwrap();
        for count in 1.. {
            child.assistant(&"word ".repeat(5000), "m", Tokens::new(1, 0, 0, 1)).unwrap();
            child.finish(Status::Completed).unwrap();
            println!("\nwrote {count}");
        }
    }
    for round in 1..=20 {
        let home = Scratch::new();
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["killing_a_writer", "--nocapture"]).env(FOLDER, home.path()).stdout(Stdio::piped());
        let mut writer = command.spawn().unwrap();
        let lines = BufReader::new(writer.stdout.take().unwrap()).lines().map_while(Result::ok);
        let mut counts = lines.filter_map(|line| line.strip_prefix("wrote ")?.parse::<usize>().ok());
        counts.nth(round % 3).unwrap();
        std::thread::sleep(Duration::from_micros(170 * round as u64));
        writer.kill().unwrap();
        writer.wait().unwrap();
        let written = counts.last().unwrap_or(round % 3 + 1);
        let (_, history) = TranscriptWriter::resume(home.path().join("subagents/s1/agent-x-a.jsonl")).unwrap();
        assert!(history.entries.len() > written, "the prompt and {written} replies");
    }
}
