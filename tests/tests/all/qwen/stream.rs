//! Qwen Code's headless output.

use offshoot_sdk::{Certainty, Status, Tokens};
use serde_json::{Value, json};

use super::{log, texts};
use crate::support::{Scratch, outline};

fn init() -> Value {
    json!({"type": "system", "subtype": "init", "session_id": "s1", "cwd": "/app", "qwen_code_version": "0.24.4"})
}

fn line(kind: &str, parent: Option<&str>, block: Value) -> Value {
    json!({"type": kind, "session_id": "s1", "parent_tool_use_id": parent, "message": {"content": [block]}})
}

fn call(parent: Option<&str>, id: &str, name: &str, input: Value) -> Value {
    line("assistant", parent, json!({"type": "tool_use", "id": id, "name": name, "input": input}))
}

fn launch(parent: Option<&str>, id: &str) -> Value {
    call(parent, id, "agent", json!({"subagent_type": "x", "description": id}))
}

fn returned(parent: Option<&str>, id: &str, text: &str, is_error: bool) -> Value {
    line("user", parent, json!({"type": "tool_result", "tool_use_id": id, "content": text, "is_error": is_error}))
}

fn usage(input: u64, output: u64, total: u64) -> Value {
    json!({"input_tokens": input, "cache_read_input_tokens": 30, "output_tokens": output, "total_tokens": total})
}

fn answer() -> Value {
    let mut answer = line("assistant", None, json!({"type": "text", "text": "Done."}));
    answer["message"]["id"] = json!("m1");
    answer["message"]["usage"] = usage(100, 10, 150);
    answer
}

fn result(usage: Value) -> Value {
    json!({"type": "result", "session_id": "s1", "is_error": false, "num_turns": 2, "result": "Done.", "usage": usage})
}

fn failure(turns: u64) -> Value {
    json!({"type": "result", "session_id": "s1", "is_error": true, "num_turns": turns, "duration_ms": turns, "error": {"message": "Refused."}})
}

#[test]
fn children_of_every_kind_get_their_outcomes_and_their_tokens_are_stated_as_unrecorded() {
    let ended = json!({"type": "system", "subtype": "task_notification", "session_id": "s1", "data": {"tool_use_id": "d", "status": "cancelled"}});
    let session = log(&[
        init(),
        launch(None, "a"),
        call(Some("a"), "w", "write_file", json!({"file_path": "/app/a.md", "content": "x"})),
        returned(Some("a"), "w", "Successfully created", false),
        launch(Some("a"), "b"),
        returned(Some("a"), "b", "Inner report.", false),
        returned(None, "a", "Report.", false),
        launch(None, "c"),
        failure(0),
        returned(None, "c", "Subagent execution failed.", false),
        launch(None, "r"),
        returned(None, "r", "No such type.", true),
        launch(None, "d"),
        returned(None, "d", "Background agent launched successfully.", false),
        ended,
        answer(),
        result(usage(1100, 10, 1150)),
    ]);
    let expected =
        "root completed\n  (r) [Failed]\n  x-a completed\n    x-b completed\n  x-c failed\n  x-d cancelled\n";
    assert_eq!(outline(&session), expected);
    let root = session.root();
    assert_eq!((texts(root), root.turns.len()), (vec!["Done."], 1));
    assert_eq!((root.usage.tokens, root.total_usage.certainty), (Tokens::new(70, 0, 30, 50), Certainty::LowerBound));
    assert_eq!(root.unrecorded_usage.map(|tokens| tokens.total()), Some(1000));
    assert_eq!(session.agents[1].files_modified, ["a.md"]);
    assert!(json!(session.agents[3]).to_string().contains("Refused."));
}

#[test]
fn output_without_its_first_line_is_recognized_too() {
    assert_eq!(log(&[answer()]).root().status, Status::Running);
    assert_eq!(texts(log(&[result(usage(100, 10, 110))]).root()), ["Done."]);
    assert_eq!(log(&[failure(1)]).root().status, Status::Failed);
}

#[test]
fn the_json_format_is_the_same_records_in_one_array() {
    let records = [init(), answer(), result(usage(100, 10, 150))];
    let home = Scratch::new();
    let session = home.read(home.write("out.json", json!(records).to_string()));
    assert_eq!((session.harness.as_str(), texts(session.root())), ("qwen", vec!["Done."]));
    assert_eq!(session.root().total_usage, log(&records).root().total_usage);
    assert_eq!(session.root().total_usage.certainty, Certainty::Exact);
}
