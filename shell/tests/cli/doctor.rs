//! Tests of `offshoot doctor`, and of the warning with which other commands point to it.

use serde_json::{Value, json};

use crate::schemas::assert_matches_schema;
use crate::support::Sandbox;

const SECRET: &str = "my secret plan";

fn prompt(release: &str) -> String {
    let message = json!({"role": "user", "content": SECRET});
    json!({"type": "user", "uuid": release, "sessionId": "s", "cwd": "/w", "version": release, "message": message})
        .to_string()
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let unknown = |kind: &str| json!({"type": kind, "text": SECRET}).to_string();
    let resumed =
        [prompt("2.1.1"), "\n\n".into(), prompt("2.9.0"), unknown("hologram"), prompt("3.0.0"), unknown(SECRET)];
    sandbox.write(".claude/projects/p/first.jsonl", resumed.join("\n"));
    sandbox.write(".claude/projects/p/second.jsonl", [prompt("2.9.1"), unknown("hologram"), SECRET.into()].join("\n"));
    sandbox.write(".claude/projects/p/empty.jsonl", r#"{"type": "summary", "summary": "x", "leafUuid": "y"}"#);
    sandbox
}

fn findings<'a>(report: &'a Value, harness: &str) -> &'a Value {
    report["harnesses"].as_array().unwrap().iter().find(|findings| findings["harness"] == harness).unwrap()
}

#[test]
fn it_counts_sessions_and_names_the_releases_that_wrote_unknown_types() {
    let report = sandbox().json(&["doctor"], "");
    assert_matches_schema("doctor-report", &report);
    let claude = findings(&report, "claude");
    assert_eq!([&claude["sessions"], &claude["withoutConversation"], &report["listeners"]], [2, 1, 0]);
    let problems = claude["problems"].as_array().unwrap();
    let unknown = problems.iter().find(|problem| problem["message"] == "unknown record type `hologram`").unwrap();
    assert_eq!((&unknown["sessions"], &unknown["releases"]), (&json!(2), &json!(["2.9.0", "2.9.1"])));
    assert_eq!(findings(&report, "codex")["folders"][0]["exists"], false);
}

#[test]
fn its_output_has_no_transcript_text_and_no_home_folder() {
    let sandbox = sandbox();
    for args in [&["doctor"][..], &["doctor", "--json"], &["doctor", "first"], &["doctor", "second", "--json"]] {
        let text = sandbox.text(args, "");
        assert!(text.contains("hologram") && !text.contains("secret"), "{text}");
        assert!(!text.contains(sandbox.home().to_str().unwrap()), "{text}");
    }
    assert!(sandbox.text(&["doctor", "-"], &format!("{}\nnot JSON\n", prompt("1"))).contains("a line is not JSON"));
}

#[test]
#[cfg(unix)]
fn it_says_why_installed_hooks_cannot_run() {
    let sandbox = sandbox();
    let hook = json!({"type": "command", "command": "'/gone/off shoot' hook claude # offshoot:v1"});
    sandbox.write(".claude/settings.json", json!({"hooks": {"Stop": [{"hooks": [hook]}]}}).to_string());
    sandbox.write(".codex/hooks.json", "{");
    let text = sandbox.text(&["doctor"], "");
    assert!(text.contains("they cannot run, because /gone/off shoot is gone"), "{text}");
    assert!(text.contains("~/.codex/hooks.json is not valid JSON"), "{text}");
}

#[test]
fn other_commands_sum_up_their_warnings_in_one_line() {
    let sandbox = sandbox();
    let warnings = |args: &[&str]| String::from_utf8(sandbox.run(args, "").stderr).unwrap();
    for command in ["tree", "show"] {
        let text = warnings(&[command, "second"]);
        assert!(text.ends_with(", and 1 other problem; see `offshoot doctor second`\n"), "{text}");
        assert!(text.lines().count() == 1 && !text.contains(".jsonl"), "{text}");
    }
    let text = warnings(&["usage"]);
    assert!(text.lines().count() == 1 && text.ends_with("; see `offshoot doctor`\n"), "{text}");
}

#[test]
fn what_is_not_listed_is_explained_too() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/projects/p/gone/subagents/agent-a1.jsonl", prompt("1") + "\n{\"type\": \"hologram\"}");
    sandbox.write(".local/share/opencode/opencode.db", "not a database ".repeat(100));
    let text = sandbox.text(&["doctor"], "");
    assert!(text.contains("`hologram`") && text.contains("opencode.db: file is not a database"), "{text}");
    assert!(String::from_utf8(sandbox.run(&["ls"], "").stderr).unwrap().contains("OpenCode cannot be listed"));
    assert_eq!(sandbox.json(&["usage"], "")["total"]["certainty"], "lowerBound");
}

#[test]
fn a_bad_file_of_prices_is_reported_once_and_without_the_home_folder() {
    let sandbox = Sandbox::new();
    sandbox.write(".qwen/projects/p/chats/checkout.jsonl", std::fs::read(crate::reading::SAMPLE).unwrap());
    let file = sandbox.write("prices.json", "{");
    let output = sandbox.command(&["doctor"]).env("OFFSHOOT_PRICES", file).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert_eq!(text.matches("prices.json").count(), 1, "{text}");
    assert!(text.contains(&format!("~{}prices.json", std::path::MAIN_SEPARATOR)), "{text}");
}
