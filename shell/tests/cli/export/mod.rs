//! Tests of `offshoot export`, of opening its JSON again, and of the host's download.

mod download;
mod output;

use serde_json::{Value, json};

use crate::host::client::assert_matches_schema;
use crate::support::Sandbox;

/// An export as the first release with this format wrote it. Never change it: every later release must open it.
const VERSION_1: &str = include_str!("version-1.json");
const TRANSCRIPT: &str = ".claude/projects/-srv-shop/s2.jsonl";
const FORMATS: [&str; 4] = ["html", "markdown", "json", "otlp"];

/// A home with one finished session, `s2`. All of its content has the word `secret`.
fn home() -> Sandbox {
    let image =
        json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "YWFh".repeat(5000)}});
    let input = json!({"file_path": "/srv/secret/a.txt", "content": "secret text"});
    let output = format!("{} the secret end", "line\n".repeat(5000));
    let messages = [
        ("user", json!([{"type": "text", "text": "A secret </script><!-- prompt"}, image])),
        ("assistant", json!([{"type": "tool_use", "id": "c1", "name": "Write", "input": input}])),
        ("user", json!([{"type": "tool_result", "tool_use_id": "c1", "content": output}])),
        ("assistant", json!([{"type": "text", "text": "A secret reply"}])),
    ];
    let record = |(index, (role, content)): (usize, &(&str, Value))| {
        let message = json!({
            "id": format!("m{index}"), "role": role, "model": "small-1", "content": content,
            "stop_reason": if index == 3 { "end_turn" } else { "tool_use" },
            "usage": {"input_tokens": 10, "output_tokens": 5},
        });
        let record = json!({
            "type": role, "sessionId": "s2", "cwd": "/srv/secret", "uuid": format!("u{index}"), "message": message,
            "parentUuid": index.checked_sub(1).map(|index| format!("u{index}")),
            "timestamp": format!("2026-03-01T10:00:0{index}Z"),
        });
        format!("{record}\n")
    };
    let sandbox = Sandbox::new();
    sandbox.write(TRANSCRIPT, messages.iter().enumerate().map(record).collect::<String>());
    sandbox
}

/// The exit status and standard error of a command that must fail.
fn failure(sandbox: &Sandbox, args: &[&str]) -> (i32, String) {
    let output = sandbox.run(args, "");
    assert_eq!(output.stdout, b"");
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn every_command_gives_the_same_for_an_export_as_for_its_session() {
    let sandbox = home();
    sandbox.text(&["export", "s2", "-o", "run.json"], "");
    let export = sandbox.text(&["export", "s2", "--format", "json"], "");
    let parsed: Value = serde_json::from_str(&export).unwrap();
    assert_matches_schema("export", &parsed);
    let data_id = parsed["agents"][0]["blocks"][0]["attachments"][0]["dataId"].as_str().unwrap();
    let exports = FORMATS.map(|format| vec!["export", "--format", format]);
    let readings = [
        vec!["tree", "--files", "--lang", "zh-CN"],
        vec!["tree", "--json"],
        vec!["show", "--nested"],
        vec!["show", "--json", "--agent", "s2"],
        vec!["show", "--attachment", data_id],
    ];
    for command in readings.into_iter().chain(exports) {
        let run = |target, stdin| sandbox.text(&[&command[..], &[target]].concat(), stdin);
        let expected = run("s2", "");
        assert!(run("run.json", "") == expected && run("-", &export) == expected, "{command:?}");
    }
}

#[test]
fn the_first_version_of_the_format_opens_as_it_was_written() {
    let sandbox = Sandbox::new();
    let output = sandbox.run(&["tree", "-"], VERSION_1);
    let tree = String::from_utf8(output.stdout).unwrap();
    let row = |title: &str| tree.lines().find(|line| line.contains(title)).unwrap();
    assert!(row("Main agent").contains("Running") && row("Main agent").contains(" 20s "), "{tree}");
    assert!(row("Redraw it").contains("$1.50") && row("1 subagent").contains("$1.75"), "{tree}");
    assert!(String::from_utf8(output.stderr).unwrap().contains("as it was at 2026-03-01T10:00:20"));
    assert!(sandbox.text(&["show", "-", "--agent", "a1"], VERSION_1).contains("+ <svg/>"));
    assert_eq!(sandbox.text(&["show", "-", "--attachment", "d1"], VERSION_1), "logo");
    let again: Value = serde_json::from_str(&sandbox.text(&["export", "-", "-f", "json"], VERSION_1)).unwrap();
    assert_eq!(again, serde_json::from_str::<Value>(VERSION_1).unwrap());
}

#[test]
fn an_export_cannot_be_shown_at_another_time() {
    let sandbox = Sandbox::new();
    sandbox.write("run.json", VERSION_1);
    let (status, message) = failure(&sandbox, &["tree", "run.json", "--now", "2026-03-01T10:00:03Z"]);
    assert!(status == 1 && message.contains("--now"), "{message}");
}

#[test]
fn no_format_has_any_content_with_the_option() {
    let sandbox = home();
    for format in FORMATS {
        let text = sandbox.text(&["export", "s2", "--format", format, "--no-content"], "");
        assert!(!text.contains("secret") && !text.contains("YWFhYWFh"), "{format}");
        assert!(text.contains("small-1") && text.contains("Write"), "{format}");
    }
}

#[test]
fn a_page_has_long_output_whole_and_no_markup_from_the_transcript() {
    let page = home().text(&["export", "s2", "--format", "html"], "");
    assert!(page.contains("the secret end") && page.contains("default-src 'none'"));
    assert!(!page.contains("<!--"));
    assert_eq!(page.matches("<script").count(), page.matches("</script").count());
}
