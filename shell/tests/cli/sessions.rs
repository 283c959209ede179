//! Tests of `offshoot ls` and `offshoot usage`, of finding a session by id, and of the cursors of `offshoot tree`.

use std::fs::File;
use std::time::{Duration, UNIX_EPOCH};

use serde_json::{Value, json};

use crate::support::Sandbox;

fn reply_record(request: &str, cwd: &str, day: u64, output: u64) -> String {
    let usage = json!({"promptTokenCount": 10, "candidatesTokenCount": output});
    let record = json!({"uuid": request, "type": "assistant", "cwd": cwd, "timestamp": day * 86_400_000, "model": "m", "usageMetadata": usage, "message": {"parts": [{"text": "Hi"}]}});
    format!("{record}\n")
}

fn write_session(sandbox: &Sandbox, id: &str, day: u64, records: &str) {
    let file = File::options()
        .append(true)
        .open(sandbox.write(&format!(".qwen/projects/p/chats/{id}.jsonl"), records))
        .unwrap();
    file.set_modified(UNIX_EPOCH + Duration::from_secs(day * 86_400)).unwrap();
}

fn sample_home() -> Sandbox {
    let sandbox = Sandbox::new();
    let here = sandbox.home().canonicalize().unwrap();
    write_session(&sandbox, "abc-old", 1, &reply_record("r1", here.to_str().unwrap(), 1, 100));
    write_session(
        &sandbox,
        "abc-fork",
        2,
        &(reply_record("r1", "/work/a_b", 1, 100) + &reply_record("r2", "/work/a_b", 2, 20)),
    );
    write_session(&sandbox, "xyz", 3, &reply_record("r3", "/work/a-b", 3, 3));
    sandbox.write(".qwen/projects/p/subagents/xyz/agent-x.jsonl", reply_record("r4", "/work/a-b", 3, 4000));
    sandbox.write(".qwen/projects/p/subagents/gone/agent-y.jsonl", reply_record("r5", "/work/a-b", 3, 50_000));
    sandbox
}

fn ids(listing: &Value) -> Vec<&str> {
    listing["sessions"].as_array().unwrap().iter().map(|session| session["id"].as_str().unwrap()).collect()
}

#[test]
fn ls_is_newest_first_paged_and_filtered() {
    let sandbox = sample_home();
    let listed = |args: &[&str]| ids(&sandbox.json(&[&["ls"], args].concat(), "")).join(" ");
    assert_eq!(listed(&[]), "xyz abc-fork abc-old");
    assert_eq!(listed(&["-n", "2", "--page", "2"]), "abc-old");
    assert_eq!(sandbox.text(&["ls", "--page", "9"], ""), "There is no page 9\n");
    assert_eq!(listed(&["--project", "a_b"]), "abc-fork");
    assert_eq!(listed(&["--since", "1970-01-03", "--until", "1970-01-04"]), "abc-fork");
    assert_eq!(listed(&["--since", "3d"]), "");
    assert_eq!(listed(&["--harness", "codex"]), "");
    assert_eq!(sandbox.json(&["ls"], "")["sessions"][0]["subtree"]["agents"], 1);
}

#[test]
fn usage_counts_each_request_once_and_children_whose_session_is_gone() {
    let sandbox = sample_home();
    let report = sandbox.json(&["usage"], "");
    assert_eq!((&report["total"]["output"], &report["total"]["apiCalls"]), (&json!(54_123), &json!(5)));
    assert_eq!(
        (&report["subagents"]["output"], &report["byDay"]["1970-01-03"]["total"]["output"]),
        (&json!(54_000), &json!(20))
    );
    let table = sandbox.text(&["usage", "--by", "model"], "");
    assert!(table.lines().any(|line| line.starts_with("Total") && line.ends_with("99.7%")), "{table}");
    assert_eq!(Sandbox::new().json(&["usage"], "")["total"]["output"], 0);
}

#[test]
fn usage_names_what_it_could_not_read_and_each_of_its_rows_opens() {
    let sandbox = sample_home();
    write_session(&sandbox, "torn", 4, &format!("{{\"usageMetadata\": \n{}", reply_record("r6", "/work", 4, 1)));
    let printed = sandbox.run(&["usage"], "");
    let report = sandbox.json(&["usage"], "");
    assert!(String::from_utf8(printed.stderr).unwrap().contains("a record is cut short; see `offshoot doctor`"));
    assert_eq!(report["diagnostics"][0]["line"], 1);
    assert_eq!(ids(&report).len(), 5);
    for row in report["sessions"].as_array().unwrap() {
        let opened = |key: &str| sandbox.json(&["tree", row[key].as_str().unwrap()], "");
        assert_eq!(opened("id"), opened("path"));
    }
}

#[test]
fn a_target_is_an_id_a_unique_prefix_or_this_folders_latest() {
    let sandbox = sample_home();
    assert_eq!(
        (&sandbox.json(&["tree", "abc-f"], "")["id"], &sandbox.json(&["tree"], "")["id"]),
        (&json!("abc-fork"), &json!("abc-old"))
    );
    let error = sandbox.run(&["tree", "abc"], "");
    assert_eq!(String::from_utf8(error.stderr).unwrap(), "offshoot: `abc` fits 2 sessions: abc-fork, abc-old\n");
}

#[test]
fn with_no_sessions_it_says_where_it_looked() {
    let sandbox = Sandbox::new();
    for command in ["ls", "usage", "tree"] {
        let output = sandbox
            .command(&[command])
            .env("QWEN_HOME", sandbox.home().join("else;where"))
            .env("CODEX_HOME", "")
            .output()
            .unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(
            printed.contains("else;where") && printed.contains(".codex") && !printed.contains(".qwen"),
            "{printed}"
        );
    }
}

#[test]
fn a_cursor_counts_what_an_earlier_child_does_after_it() {
    let sandbox = sample_home();
    let cursor = sandbox.json(&["tree", "xyz", "--cursor"], "")["cursor"].as_str().unwrap().to_owned();
    sandbox.write(
        ".qwen/projects/p/subagents/xyz/agent-x.jsonl",
        reply_record("r4", "/work/a-b", 3, 4000) + &reply_record("r6", "/work/a-b", 4, 6),
    );
    sandbox.write("cursor", format!("{cursor}\r\n"));
    let session = sandbox.json(&["tree", "xyz", "--since", "@cursor"], "");
    assert_eq!([0, 1].map(|agent| session["agents"][agent]["usage"]["output"].as_u64().unwrap()), [0, 6]);
    for (target, cursor, cause) in [
        ("abc-old", &*cursor, "another session"),
        ("xyz", &cursor[..30], "cut short"),
        ("xyz", "v9.AAAA", "later release"),
    ] {
        assert!(
            String::from_utf8(sandbox.run(&["tree", target, "--since", cursor], "").stderr).unwrap().contains(cause)
        );
    }
}

#[test]
fn a_cursor_of_the_first_format_still_counts() {
    let cursor = "v1.rVwbrTMa6tqnBhO_Cu_TM5cYAAAAAAAAad6yXl5oS7lcg3EFglYKfmQJAAAAAAAAI4JAeSNOTZytXButMxrq2ioLAAAAAAAATzhUEIE8e7RhSKO45dwMVA";
    assert_eq!(
        Sandbox::new().json(&["tree", crate::reading::SAMPLE, "--since", cursor], "")["agents"][0]["totalUsage"]["apiCalls"],
        0
    );
}

#[test]
fn sessions_of_two_harnesses_with_one_id_are_listed_apart_and_each_opens() {
    // The first id is printed as a prefix, and the second is printed whole.
    for id in ["6cad96d5-0000-4000-8000-000000000001", "same"] {
        let sandbox = Sandbox::new();
        write_session(&sandbox, id, 2, &reply_record("r1", "/work", 2, 7));
        write_session(&sandbox, "alone-in-its-harness", 1, &reply_record("r2", "/work", 1, 1));
        let message =
            json!({"id": "m1", "role": "assistant", "model": "m", "content": [], "usage": {"output_tokens": 900}});
        let record = json!({"type": "assistant", "uuid": "u1", "sessionId": id, "cwd": "/work", "message": message});
        sandbox.write(&format!(".claude/projects/p/{id}.jsonl"), format!("{record}\n"));

        let targets = |args: &[&str]| -> Vec<String> {
            let table = sandbox.text(args, "");
            let first_cells = table.lines().skip(1).filter_map(|line| line.split_whitespace().next());
            first_cells.take_while(|cell| *cell != "Total").map(str::to_owned).collect()
        };
        let prefix = id.get(..8).unwrap_or(id);
        let expected = [format!("claude:{prefix}"), format!("qwen:{prefix}"), "alone-in".to_owned()];
        assert_eq!(targets(&["ls"]), expected);
        assert_eq!(targets(&["usage", "--by", "session"]), expected);
        assert_eq!(targets(&["ls", "-n", "1", "--page", "2"])[0], expected[1]);
        assert_eq!(targets(&["ls", "--harness", "qwen"]), expected[1..]);
        assert_eq!(targets(&["usage", "--harness", "qwen"]), expected[1..]);

        let report = sandbox.json(&["usage"], "");
        for (index, output) in [900, 7, 1].into_iter().enumerate() {
            assert_eq!(report["sessions"][index]["total"]["output"], output);
            assert_eq!(sandbox.json(&["tree", &expected[index]], "")["agents"][0]["usage"]["output"], output);
        }
    }
}
