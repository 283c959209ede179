//! Tests of what the blocks hold: the user's own words, calls with their results, diffs, plans and questions.

use offshoot_sdk::{DiagnosticKind, DiffOperation, Preview};

use super::*;

fn with_calls(calls: impl IntoIterator<Item = Value>) -> Session {
    check(&[&root().prompt(CONTEXT).prompt("Go").reply("Working.", 1).calls(calls)])
}

#[test]
fn only_the_user_s_words_are_the_user_s() {
    let parts = |texts: &[&str]| Value::from_iter(texts.iter().map(|text| json!({"text": text})));
    let with_file = parts(&["Explain @a.md", "\n--- Content from referenced files ---", "Secret."]);
    let parent = root()
        .prompt(CONTEXT)
        .prompt("Here is the user's editor context as a JSON object.\n{}")
        .message("user", json!({"content": with_file}))
        .prompt("<hook_context>Rules.</hook_context>\n\nFix it")
        .message("user", json!({"content": parts(&["A long template."]), "displayContent": parts(&["/review"])}))
        .message("user", json!({"content": parts(&["Please continue."]), "displayContent": parts(&["/review"])}))
        .prompt("User steering update:\n<user_input>\nSkip the tests\n</user_input>\nInternal instruction: …")
        .prompt("I ran the following shell command:\n```sh\nls\n```");
    let session = check(&[&parent]);
    let expected = [
        "user: Explain @a.md",
        "user: Fix it",
        "user: /review",
        "notice: Please continue.",
        "user: Skip the tests",
        "notice: I ran the following shell command:\n```sh\nls\n```",
    ];
    assert_eq!(blocks(session.root()), expected);
    assert_eq!((session.title.as_deref(), session.cwd.as_deref()), (Some("Explain @a.md"), Some("/work/shop")));
}

#[test]
fn thoughts_and_images_are_kept() {
    let image = json!({"inlineData": {"mimeType": "image/png", "data": "AAAA"}});
    let thoughts = json!([{"subject": "Looking", "description": "It is red."}]);
    let reply = json!({"content": "Red.", "thoughts": thoughts, "tokens": {"input": 1, "output": 1}, "model": "m"});
    let parent = root().message("user", json!({"content": [{"text": "Colour?"}, image]})).message("gemini", reply);
    let mut read = succeeded(call("r1", "read_file", json!({"file_path": "a.png"})), "Binary content.", Value::Null);
    read["result"].as_array_mut().unwrap().push(image);
    let session = check(&[&parent.calls([read])]);
    let expected = ["user: Colour?", "thought: **Looking**\nIt is red.", "reply: Red.", "r1 completed"];
    assert_eq!(blocks(session.root()), expected);
    assert_eq!(session.root().blocks()[0].attachments().len(), 1);
    assert_eq!(session.root().tool("r1").unwrap().attachments.len(), 1);
}

#[test]
fn only_an_edit_that_succeeded_changes_a_file() {
    let write = |id, path| call(id, "write_file", json!({"file_path": path, "content": "new"}));
    let replace = |id, path| call(id, "replace", json!({"file_path": path, "old_string": "a", "new_string": "b"}));
    let session = with_calls([
        succeeded(write("w1", "new.md"), "", json!({"filePath": "/work/shop/new.md", "isNewFile": true})),
        succeeded(write("w2", "/work/shop/old.md"), "", json!({"isNewFile": false, "originalContent": "old"})),
        succeeded(replace("e1", "edited.md"), "", Value::Null),
        stopped(replace("e2", "missed.md"), "error", "0 occurrences found."),
        write("w3", "open.md"),
    ]);
    assert_eq!(session.root().files_modified, ["edited.md", "new.md", "old.md"]);
    let diff = |id| match &session.root().tool(id).unwrap().preview {
        Some(Preview::Diff { diffs }) => (diffs[0].operation, diffs[0].old_text.as_deref()),
        other => panic!("{other:?}"),
    };
    assert_eq!(diff("w1"), (Some(DiffOperation::Add), None));
    assert_eq!(diff("w2"), (Some(DiffOperation::Modify), Some("old")));
    assert_eq!(diff("e1"), (Some(DiffOperation::Modify), Some("a")));
    assert_eq!(session.root().tool("e2").unwrap().output.as_deref(), Some("0 occurrences found."));
}

#[test]
fn the_to_do_list_and_the_task_tracker_give_the_plan() {
    let todos = json!({"todos": [{"description": "Count", "status": "in_progress"}]});
    for call in [
        succeeded(call("t1", "write_todos", todos.clone()), "", Value::Null),
        succeeded(call("t1", "tracker_update_task", json!({"id": "1"})), "", todos),
    ] {
        let session = with_calls([call]);
        let Body::Plan(plan) = &session.root().blocks().last().unwrap().body else { panic!("no plan") };
        assert_eq!(plan.entries, [offshoot_sdk::PlanEntry::new("Count", "in_progress")]);
    }
}

#[test]
fn a_question_waits_and_gets_its_answers_by_position() {
    let options = json!([{"label": "Red"}, {"label": "Blue"}]);
    let questions = json!([{"question": "Name?"}, {"question": "Colours?", "options": options, "multiSelect": true}]);
    let ask = call("q1", "ask_user", json!({"questions": questions}));
    assert_eq!(with_calls([ask.clone()]).root().status, Status::Waiting);
    let session = with_calls([succeeded(ask, r#"{"answers":{"1":"Red, Blue"}}"#, Value::Null)]);
    let answers: Vec<_> =
        session.root().tool("q1").unwrap().questions.iter().map(|field| field.answer.clone()).collect();
    assert_eq!(answers, [None, Some(json!(["Red", "Blue"]))]);
}

#[test]
fn a_reused_call_id_is_another_call_and_a_repeated_call_is_not() {
    let read = || call("r", "read_file", json!({}));
    let done = || succeeded(read(), "", Value::Null);
    let parent = root().prompt("Go").reply("One.", 1).calls([done()]).reply("Two.", 2).calls([done()]);
    // The harness may also write the new call over the old one.
    let parent = parent.calls([read()]).calls([stopped(read(), "cancelled", "")]).info("info", "Request cancelled.");
    let repeat = with(stopped(read(), "cancelled", ""), json!({"timestamp": time(5)}));
    let session = check(&[&parent.message("gemini", json!({"content": "", "model": "m", "toolCalls": [repeat]}))]);
    let calls: Vec<_> = session.root().tools().map(|tool| tool.tool_call_id.as_str()).collect();
    assert_eq!(calls, ["r", "r:2", "r:3"]);
    assert_eq!((session.root().status, session.root().usage.certainty), (Status::Cancelled, Certainty::Exact));
}

#[test]
fn unknown_and_damaged_records_cost_nothing_around_them() {
    let parent = root().prompt("Go").line(json!({"$merge": {}})).info("banner", "Hi").line(json!({"size": 1}));
    let home = Scratch::new();
    home.write(ROOT, format!("\u{feff}{}", parent.reply("Done.", 1).log().replace('\n', "\r\n\r\n")));
    let session = home.read(SESSION);
    assert_eq!(blocks(session.root()), ["user: Go", "reply: Done."]);
    let newer = session.diagnostics.iter().filter(|diagnostic| diagnostic.kind == DiagnosticKind::Newer);
    let messages: Vec<_> = newer.map(|diagnostic| diagnostic.message.as_str()).collect();
    assert_eq!(messages, ["unknown record type `$merge`", "unknown record type `banner`"]);
    assert_eq!(session.diagnostics.len(), 3);
}
