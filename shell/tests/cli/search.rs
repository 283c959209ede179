//! Tests of `search`, `show --at`, the filters `--file` and `--status`, and their routes.

use std::time::SystemTime;

use offshoot_sdk::Timestamp;
use serde_json::{Value, json};

use crate::host::client::{TestHost, assert_matches_schema};
use crate::support::Sandbox;

fn write(sandbox: &Sandbox, name: &str, messages: &[(&str, Value)]) {
    let record = |(number, (role, content)): (usize, &(&str, Value))| {
        let id = format!("{name}-{number}");
        let message = json!({"id": id, "role": role, "content": content, "stop_reason": "end_turn"});
        let now = Timestamp::from(SystemTime::now()).to_string();
        format!("{}\n", json!({"type": role, "uuid": id, "cwd": "/shop", "timestamp": now, "message": message}))
    };
    let records: String = messages.iter().enumerate().map(record).collect();
    sandbox.write(&format!(".claude/projects/-shop/{name}.jsonl"), records);
}

fn call(id: &str, name: &str, input: Value) -> (&'static str, Value) {
    ("assistant", json!([{"type": "tool_use", "id": id, "name": name, "input": input}]))
}

fn result(id: &str, text: &str) -> (&'static str, Value) {
    ("user", json!([{"type": "tool_result", "tool_use_id": id, "content": text}]))
}

/// A finished root, whose child has written a file and run a command, and now asks a question.
fn home() -> Sandbox {
    let sandbox = Sandbox::new();
    write(&sandbox, "s1", &[("user", json!("Take stock")), ("assistant", json!([{"type": "text", "text": "Begun"}]))]);
    let output = format!("{}{}the \x1b[31m\"Zebra\"\x1b[0m\x07 is gone", "line\n".repeat(9), "far ".repeat(40));
    let child = [
        ("user", json!("Count")),
        call("c1", "Write", json!({"file_path": "/shop/src/stock.rs", "content": "7"})),
        result("c1", "Saved"),
        call("c2", "Bash", json!({"command": "make", "description": "Feed the okapi"})),
        result("c2", &output),
        call("c3", "AskUserQuestion", json!({"questions": [{"question": "Which okapi?"}]})),
    ];
    write(&sandbox, "s1/subagents/agent-a1", &child);
    sandbox
}

fn in_columns(sandbox: &Sandbox, columns: &str, args: &[&str]) -> String {
    String::from_utf8(sandbox.command(args).env("COLUMNS", columns).output().unwrap().stdout).unwrap()
}

#[test]
fn the_command_that_a_hit_prints_shows_its_whole_block() {
    let sandbox = home();
    let found = in_columns(&sandbox, "40", &["search", "the", "\"zebra\""]);
    assert!(found.contains("Count  Bash output") && found.contains("the \"Zebra\" is gone"), "{found}");
    assert!(!found.contains(['\x1b', '\x07']));
    let command: Vec<_> = found.lines().last().unwrap().split_whitespace().collect();
    assert_eq!(command, ["offshoot", "show", "s1", "--agent", "a1", "--at", "2"]);

    let shown = in_columns(&sandbox, "40", &[&command[1..], &["-C", "1"]].concat());
    let marked: String = shown.lines().filter_map(|line| line.strip_prefix('▌')).collect();
    assert!(marked.contains("Zebra") && marked.contains("description: Feed the okapi"), "{shown}");
    assert!(shown.contains("… 1 block before") && shown.contains("stock.rs") && !marked.contains("stock.rs"));
    assert_eq!(sandbox.run(&["show", "s1", "--at", "2"], "").status.code(), Some(1));
}

#[test]
fn hits_are_paged_and_a_bad_query_is_a_wrong_call() {
    let sandbox = home();
    assert!(sandbox.text(&["search", "okapi", "-n", "1"], "").ends_with("--at 2\n\nMore with --page 2\n"));
    assert!(sandbox.text(&["search", "okapi", "-n", "1", "--page", "2"], "").ends_with("--at 3\n"));
    assert!(sandbox.text(&["search", "giraffe"], "").starts_with("No agent has that text"));
    assert_eq!(sandbox.json(&["search", "okapi", "--harness", "codex"], "")["hits"], json!([]));
    for text in [String::new(), "x".repeat(5000)] {
        let output = sandbox.run(&["search", &text], "");
        assert_eq!(output.status.code(), Some(2));
        assert!((20..200).contains(&output.stderr.len()));
    }
}

#[test]
fn ls_names_who_changed_a_file_and_marks_a_child_that_needs_input() {
    let sandbox = home();
    assert!(sandbox.text(&["ls", "--file", "src/stock.rs"], "").ends_with("  └ Count  a1  src/stock.rs\n"));
    assert!(in_columns(&sandbox, "40", &["ls"]).contains("! Needs input"));
    let count = |status| sandbox.json(&["ls", "--status", status], "")["sessions"].as_array().unwrap().len();
    assert_eq!(["needs-input", "failed,waiting", "active", "running", "done"].map(count), [1, 1, 1, 0, 0]);
}

#[test]
fn the_routes_answer_as_the_commands_do() {
    let sandbox = home();
    let host = TestHost::new(&sandbox, &[]);
    let results = host.json("/api/search?q=OKAPI&limit=1&status=active&project=shop&lang=zh-CN");
    assert_eq!(results, sandbox.json(&["search", "okapi", "-n", "1", "--lang", "zh-CN"], ""));
    assert_eq!((&results["hits"][0]["index"], &results["more"]), (&json!(2), &json!(true)));
    assert_matches_schema("search-results", &results);

    let listing = host.json("/api/listing?file=stock.rs&status=needsInput,failed");
    assert_eq!(listing, sandbox.json(&["ls", "--file", "stock.rs"], ""));
    assert_eq!(listing["sessions"][0]["changes"][0]["agentId"], "a1");
    assert_matches_schema("listing", &listing);
    for path in ["/api/search", "/api/search?q=a&status=asleep", "/api/listing?since=soon"] {
        assert_eq!(host.get(path, &[]).status_and_error(), "400 badRequest");
    }
}
