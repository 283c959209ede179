//! Tests of the cost in `usage`, `tree` and checkpoints, of the CSV, and of the host's usage route.

use serde_json::{Value, json};

use crate::host::client::TestHost;
use crate::schemas::assert_matches_schema;
use crate::support::Sandbox;

/// A model that costs $15 for a million tokens of output.
const PRICED: &str = "claude-sonnet-4-5";

fn reply(id: &str, cwd: &str, model: &str, output: u64) -> String {
    let message = json!({"id": id, "role": "assistant", "model": model, "stop_reason": "end_turn",
        "content": [{"type": "text", "text": "Done"}], "usage": {"input_tokens": 0, "output_tokens": output}});
    let at = "2026-01-31T23:30:00Z";
    format!("{}\n", json!({"type": "assistant", "uuid": id, "cwd": cwd, "timestamp": at, "message": message}))
}

fn sample_home() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/projects/p/one.jsonl", reply("m1", "/work/shop", PRICED, 10_000));
    sandbox.write(".claude/projects/p/one/subagents/agent-a.jsonl", reply("m2", "/work/shop", PRICED, 30_000));
    sandbox.write(".claude/projects/q/two.jsonl", reply("m3", "/old/shop", "home-made", 90_000));
    sandbox
}

fn words(line: &str) -> String {
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn csv_rows(sandbox: &Sandbox, args: &[&str]) -> Vec<std::collections::HashMap<String, String>> {
    let text = sandbox.text(&[&["usage", "--csv"], args].concat(), "");
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

#[test]
fn the_table_puts_the_most_expensive_first_and_shows_no_unpriced_model_as_free() {
    let text = sample_home().text(&["usage", "--by", "project"], "");
    let lines: Vec<_> = text.lines().map(words).collect();
    assert_eq!(lines[1], "shop /work/ 0 0 0 40.0k 2 40.0k $0.60 $0.45 75.0%");
    assert_eq!(lines[2], "shop /old/ 0 0 0 90.0k 1 90.0k –");
    assert_eq!(lines[3], "Total 0 0 0 130.0k 3 130.0k ≥$0.60 $0.45 23.1%");
    assert!(text.contains("No price for home-made") && text.contains("not a subscription's bill"), "{text}");
}

#[test]
fn the_tree_shows_each_agents_cost_and_its_subtrees() {
    let sandbox = sample_home();
    let text = sandbox.text(&["tree", "one"], "");
    for expected in ["10.0k $0.15 Σ $0.60", "30.0k $0.45", "$0.60 at list prices"] {
        assert!(words(&text).contains(expected), "{text}");
    }
    let text = sandbox.text(&["tree", "two"], "");
    assert!(text.contains("no price for home-made") && !text.contains('$'), "{text}");
}

#[test]
fn csv_has_every_digit_and_leaves_an_unknown_cost_empty() {
    let sandbox = sample_home();
    sandbox.write(".claude/projects/p/three.jsonl", reply("m4", "/work/shop", PRICED, 1));
    let rows = csv_rows(&sandbox, &["--by", "project"]);
    let columns = ["project", "tokens", "cost_usd", "cost_certainty", "subagent_cost_usd", "unpriced_models"];
    let cells: Vec<_> = rows.iter().map(|row| columns.map(|column| row[column].as_str())).collect();
    assert_eq!(
        cells,
        [
            ["/work/shop", "40001", "0.600015", "exact", "0.45", ""],
            ["/old/shop", "90000", "", "unknown", "0", "home-made"]
        ]
    );
    assert_eq!(csv_rows(&sandbox, &["-n", "1"]).iter().map(|row| &row["session"]).collect::<Vec<_>>(), ["one"]);
    assert_eq!(Sandbox::new().text(&["usage", "--csv"], "").lines().count(), 1);
}

#[test]
fn no_cell_of_the_csv_begins_a_formula() {
    for (name, expected) in [
        ("=1+1", "'=1+1"),
        ("\t\r@SUM(A1)", "'@SUM(A1)"),
        ("-2", "'-2"),
        ("＋2", "'＋2"),
        ("a;=1+1", "a;'=1+1"),
        ("a\",\n=1+1\x1b[31m", "a\", =1+1"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(".claude/projects/p/one.jsonl", reply("m1", name, name, 1));
        for (by, column) in
            [("project", "project"), ("session", "project"), ("model", "model"), ("day", "unpriced_models")]
        {
            assert_eq!(csv_rows(&sandbox, &["--by", by])[0][column], expected);
        }
    }
}

fn total_usd(checkpoint: &Value) -> f64 {
    checkpoint["agents"][0]["totalUsage"]["cost"]["usd"].as_f64().unwrap()
}

#[test]
fn a_checkpoints_first_run_needs_no_cursor() {
    let sandbox = sample_home();
    sandbox.write("blank", "\n");
    for since in ["", "@missing", "@blank"] {
        let checkpoint = sandbox.json(&["tree", "one", "--since", since], "");
        assert!(total_usd(&checkpoint) == 0.6 && checkpoint["cursor"].is_string());
    }
    let warning = String::from_utf8(sandbox.run(&["tree", "one", "--since", "@missing"], "").stderr).unwrap();
    assert!(warning.contains("missing has no cursor yet"), "{warning}");
}

#[test]
fn a_cursor_file_is_kept_from_run_to_run_and_only_after_success() {
    let sandbox = sample_home();
    let checkpoint = || total_usd(&sandbox.json(&["tree", "one", "--cursor-file", "state/cursor"], ""));
    assert_eq!([checkpoint(), checkpoint()], [0.6, 0.0]);
    let grown = reply("m1", "/work/shop", PRICED, 10_000) + &reply("m5", "/work/shop", PRICED, 2000);
    sandbox.write(".claude/projects/p/one.jsonl", grown);
    assert!(!sandbox.run(&["tree", "two", "--cursor-file", "state/cursor"], "").status.success());
    assert_eq!(checkpoint(), 0.03);
    assert_eq!(std::fs::read_dir(sandbox.home().join("state")).unwrap().count(), 1);
}

#[test]
fn the_host_gives_the_commands_report() {
    let sandbox = sample_home();
    let host = TestHost::new(&sandbox, &[]);
    let report = host.json("/api/usage?project=work&harness=claude&since=2026-01-01");
    assert_matches_schema("usage-report", &report);
    assert_eq!(report, sandbox.json(&["usage", "--project", "work"], ""));
    assert_eq!(host.json("/api/usage?tz=Asia/Tokyo")["byMonth"]["2026-02"]["subagents"]["cost"]["usd"], 0.45);
    for query in ["tz=Nowhere", "since=soon", "harness=other"] {
        assert_eq!(host.get(&format!("/api/usage?{query}"), &[]).status_and_error(), "400 badRequest");
    }
}

#[test]
fn the_sessions_of_every_row_add_up_to_that_row() {
    let sandbox = sample_home();
    let host = TestHost::new(&sandbox, &[]);
    let report = host.json("/api/usage?maxAge=0");
    assert_eq!(report, sandbox.json(&["usage"], ""));
    for (by, field) in [
        ("project", "byProject"),
        ("harness", "byHarness"),
        ("type", "byAgentType"),
        ("model", "byModel"),
        ("day", "byDay"),
        ("week", "byWeek"),
        ("month", "byMonth"),
    ] {
        for (name, row) in report[field].as_object().unwrap() {
            let page = host.json(&format!("/api/usage/sessions?by={by}&group={name}&maxAge=600"));
            assert_matches_schema("usage-sessions", &page);
            assert_eq!([&page["total"], &page["subagents"]], [&row["total"], &row["subagents"]]);
            let parts = page["sessions"].as_array().unwrap().iter().map(|part| part["total"]["output"].as_u64());
            assert_eq!(parts.sum::<Option<u64>>(), row["total"]["output"].as_u64());
        }
    }
    let first = |query: &str| host.json(&format!("/api/usage/sessions?limit=1&{query}"))["sessions"][0]["id"].clone();
    assert_eq!([first(""), first("offset=1"), first("order=tokens")], ["one", "two", "two"]);
    for query in ["by=model", "group=root", "by=colour&group=red", "maxAge=-1"] {
        assert_eq!(host.get(&format!("/api/usage/sessions?{query}"), &[]).status_and_error(), "400 badRequest");
    }
}

#[test]
fn the_host_uses_an_earlier_scan_only_on_request_and_for_the_same_harnesses() {
    let sandbox = sample_home();
    let host = TestHost::new(&sandbox, &[]);
    let count = |query: &str| host.json(&format!("/api/usage?{query}"))["sessions"].as_array().unwrap().len();
    assert_eq!([count("maxAge=600&harness=codex"), count("maxAge=600")], [0, 2]);
    sandbox.write(".claude/projects/p/three.jsonl", reply("m4", "/work/shop", PRICED, 1));
    assert_eq!([count("maxAge=600"), count(""), count("maxAge=0"), count("maxAge=600")], [2, 3, 3, 3]);
}
