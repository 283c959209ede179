//! Tests of the text output and the error messages of `offshoot tree` and `offshoot show`.

use std::io::Read;
use std::process::Stdio;

use serde_json::json;

use crate::support::Sandbox;

pub const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/sample/chats/checkout.jsonl");
/// A time at which the sample session is still running and one launch has no child yet.
pub const MID_SESSION: &str = "2026-03-01T10:00:42Z";

fn run_failing(sandbox: &Sandbox, args: &[&str]) -> (i32, String) {
    let output = sandbox.run(args, "");
    assert_eq!(output.stdout, b"");
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn the_tree_is_aligned_and_fitted() {
    let output = Sandbox::new().command(&["tree", SAMPLE, "--now", MID_SESSION]).env("COLUMNS", "80").output().unwrap();
    let expected = "\
Fix the rounding error in the checkout total
qwen · checkout · /work/shop

● Main agent                                  Running    42s  16.9k    $0.01
├─ ✗ Audit the tax rules  auditor             Failed
└─ ● Fix the rounding  general-purpose        Running    33s  18.0k  $0.0098
   ├─ ✓ Find the callers of total()  Explore  Finished   12s   6.5k  $0.0043
   └─ ◌ Review the change  general-purpose    Creating…

2 subagents · 1 working · 41.5k tokens · $0.02 at list prices · 1 file changed
";
    let without_spaces = |text: &str| text.replace("     ", "").replace(' ', "");
    let printed = String::from_utf8(output.stdout).unwrap();
    assert_eq!(without_spaces(&printed), without_spaces(expected), "{printed}");
    let column = |word| printed.lines().find_map(|line| Some(line.split_once(word)?.0.chars().count()));
    assert_eq!([column("Failed"), column("Creating…")], [column("Running"); 2]);
    assert!(printed.lines().all(|line| line.chars().count() <= 80));
}

#[test]
fn labels_follow_the_flag_and_else_the_locale() {
    let sandbox = Sandbox::new();
    assert!(sandbox.text(&["tree", SAMPLE, "--now", MID_SESSION, "--lang", "zh-CN"], "").contains("创建中"));
    #[cfg(target_os = "linux")]
    {
        let output = sandbox
            .command(&["tree", SAMPLE, "--now", MID_SESSION, "--json"])
            .env("LC_ALL", "zh_CN.UTF-8")
            .output()
            .unwrap();
        assert!(String::from_utf8(output.stdout).unwrap().contains("创建中"));
    }
}

#[test]
fn the_clock_decides_what_was_known() {
    let sandbox = Sandbox::new();
    let statuses = |session: serde_json::Value| json!([session["agents"][1]["status"], session["agents"][2]["status"]]);
    assert_eq!(
        statuses(sandbox.json(&["tree", SAMPLE, "--now", "2026-03-01T10:00:10Z"], "")),
        json!(["running", null])
    );
    assert_eq!(statuses(sandbox.json(&["tree", SAMPLE], "")), json!(["lost", "completed"]));
    let warning = |now| String::from_utf8(sandbox.run(&["tree", SAMPLE, "--now", now], "").stderr).unwrap();
    assert_eq!(
        [MID_SESSION, "2020-01-01T00:00:00Z"].map(warning),
        ["", "warning: the session has no record up to that time\n"]
    );
}

#[test]
fn show_opens_an_agent_by_a_part_of_its_id() {
    let sandbox = Sandbox::new();
    let printed = sandbox.text(&["show", SAMPLE, "--agent", "callers"], "");
    assert!(printed.contains("Spawned by Fix the rounding") && printed.contains("src/invoice.rs:88"), "{printed}");
    assert!(run_failing(&sandbox, &["show", SAMPLE, "--agent", "call"]).1.contains("fits 2 agents"));
    let session = sandbox.json(&["show", SAMPLE, "--agent", "callers"], "");
    assert_eq!([0, 2].map(|agent| session["agents"][agent].get("blocks").is_some()), [false, true]);
}

#[test]
fn show_takes_what_a_row_is_called_and_says_why_a_launch_cannot_be_opened() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox.text(&["show", SAMPLE, "--agent", "Find the callers of total()"], "").contains("src/invoice.rs:88")
    );
    let error = run_failing(&sandbox, &["show", SAMPLE, "--now", MID_SESSION, "--agent", "Review the change"]).1;
    assert_eq!(error, "offshoot: `Review the change` cannot be opened: Creating…\n");
}

#[test]
fn escape_sequences_never_reach_the_terminal() {
    let hostile = "a\u{1b}]0;owned\u{7}\u{1b}[2J\r\u{9b}b";
    let log = [
        json!({"sessionId": hostile, "update": {"sessionUpdate": "user_message_chunk", "content": {"text": hostile}}}),
        json!({"sessionUpdate": "tool_call", "toolCallId": hostile, "rawInput": {"description": hostile}, "_meta": {"subagentSessionReady": true}}),
        json!({"sessionUpdate": hostile}),
    ];
    for command in ["tree", "show"] {
        let output =
            Sandbox::new().run(&[command, "-"], &log.iter().map(|line| format!("{line}\n")).collect::<String>());
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(printed.contains("ab") && !printed.contains(|c: char| c.is_control() && c != '\n'), "{printed:?}");
    }
}

#[test]
fn a_missing_or_foreign_file_gets_one_line_that_says_what_was_expected() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.txt", "Buy milk\n");
    sandbox.write("wide.jsonl", b"\xff\xfe{\0}\0");
    for (target, cause) in [
        ("gone.jsonl", "does not exist"),
        ("notes.txt", "no known record"),
        ("wide.jsonl", "UTF-16"),
        (".", "is a folder"),
        ("-", "is empty"),
    ] {
        let (code, message) = run_failing(&sandbox, &["tree", target]);
        assert!(message.contains(cause) && message.contains("expected a transcript"), "{message}");
        assert_eq!((code, message.lines().count()), (1, 1));
    }
    assert_eq!(run_failing(&sandbox, &["tree", "--now", "teatime"]).0, 2);
}

#[test]
fn a_closed_pipe_is_a_quiet_success() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "log.jsonl",
        json!({"sessionUpdate": "agent_message_chunk", "content": {"text": "line\n".repeat(100_000)}}).to_string(),
    );
    for args in [&["show", "log.jsonl"][..], &["show", "log.jsonl", "--json"]] {
        let mut child = sandbox.command(args).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
    }
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(Sandbox::new().text(&["completions", shell], "").contains("exit-with-stdin"), "{shell}");
    }
}

#[test]
fn the_licences_of_the_grammars_are_printed() {
    let text = Sandbox::new().text(&["licenses"], "");
    assert!(text.contains("TypeScript") && text.contains("Permission is hereby granted"), "{text}");
}
