//! Tests of the typed content in Claude Code's transcripts: questions, attachments, locations, diffs and the mode.

use offshoot_sdk::{AttachmentKind, Diff, DiffOperation, Location, Preview, QuestionKind, Status};

use super::*;

fn read(records: &[Value]) -> Session {
    let home = Scratch::new();
    write_root(&home, records);
    home.check(SESSION)
}

fn image(data: &str) -> Value {
    json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}})
}

#[test]
fn a_question_makes_its_agent_wait_and_then_has_its_answers() {
    let options = json!([{"label": "Red, or pink", "description": "Warm"}, {"label": "Blue"}, 7]);
    let questions = json!([
        {"question": "Which colors?", "header": "Colors", "multiSelect": true, "options": options},
        {"question": "Which one?", "options": options},
        {"header": "No question"},
    ]);
    let home = Scratch::new();
    write_root(&home, &[user(0, "Go"), call(1, "q", "AskUserQuestion", json!({"questions": questions}))]);
    let tree = home.read_at(SESSION, Scope::tree(), at(2));
    assert_eq!(tree.root().status, Status::Waiting);
    let fields = &tree.root().pending_questions[0].fields;
    let shapes: Vec<_> = fields.iter().map(|field| (field.kind, field.options.len())).collect();
    assert_eq!(shapes, [(QuestionKind::MultipleChoice, 2), (QuestionKind::Choice, 2)]);

    let answers =
        json!({"Which colors?": "Red, or pink, \"a, b\", Blue, or none, really", "Which one?": "Red, or pink"});
    write_root(&home, &[answer(2, "q", json!({"answers": answers}))]);
    let session = home.check(SESSION);
    assert_eq!((session.root().status, session.root().pending_questions.len()), (Status::Running, 0));
    let answers: Vec<_> = session.root().tools().flat_map(|tool| &tool.questions).map(|field| &field.answer).collect();
    assert_eq!(json!(answers), json!([["Red, or pink", "a, b", "Blue", "or none, really"], "Red, or pink"]));
}

#[test]
fn images_and_documents_are_attached_and_a_large_one_is_not_in_its_block() {
    let large = "QUJD".repeat(5000);
    let notes = json!({"type": "document", "title": "Notes", "source": {"type": "text", "data": "Read me"}});
    let linked = json!({"type": "image", "source": {"type": "url", "url": "https://example.com/a.png"}});
    let session = read(&[
        user(0, json!([image("QUJD"), {"type": "text", "text": "Look"}, notes, linked])),
        call(1, "c1", "Read", json!({"file_path": "/work/app/a.png", "offset": 3})),
        result(2, "c1", json!([image(&large)])).with(json!({"toolUseResult": {"file": {"base64": large}}})),
    ]);
    let prompt = &session.root().blocks()[0];
    assert_eq!(prompt.text(), Some("Look\n[image]\n[document]\n[image]"));
    let [small, notes, linked] = prompt.attachments() else { panic!("{prompt:?}") };
    assert_eq!((small.kind, small.data.as_deref()), (AttachmentKind::Image, Some("QUJD")));
    assert_eq!((notes.placeholder.as_deref(), notes.text.as_deref()), (Some("[document]"), Some("Read me")));
    assert_eq!(linked.uri.as_deref(), Some("https://example.com/a.png"));

    let tool = session.root().tools().next().unwrap();
    assert_eq!(tool.locations, [Location::new("/work/app/a.png").line(3)]);
    assert!(tool.attachments[0].data_id.is_some());
    assert!(!json!(session).to_string().contains(&large));
}

#[test]
fn the_result_of_a_write_shows_whether_its_file_existed() {
    let written = || Diff::new("a.md").new_text("new\n");
    let modified = || written().operation(DiffOperation::Modify);
    let hunks = json!([{"oldStart": 4, "oldLines": 1, "newStart": 4, "newLines": 1, "lines": ["-old", "+new"]}]);
    for (outcome, expected) in [
        (answer(2, "c1", json!({"type": "create", "originalFile": null})), written().operation(DiffOperation::Add)),
        (answer(2, "c1", json!({"type": "update", "originalFile": "old\n"})), modified().old_text("old\n")),
        (answer(2, "c1", json!({"type": "update", "originalFile": ""})), modified().old_text("")),
        (
            answer(2, "c1", json!({"type": "update", "structuredPatch": hunks})),
            modified().patch("@@ -4,1 +4,1 @@\n-old\n+new\n"),
        ),
        (result(2, "c1", "File created successfully at: a.md"), written().operation(DiffOperation::Add)),
        (result(2, "c1", "The file a.md has been updated successfully."), modified()),
        (error(2, "c1", "Denied"), written()),
    ] {
        let write = call(1, "c1", "Write", json!({"file_path": "a.md", "content": "new\n"}));
        let expected = Some(Preview::Diff { diffs: vec![expected] });
        // Claude Code sometimes writes a result before its call.
        for records in [[user(0, "Go"), write.clone(), outcome.clone()], [user(0, "Go"), outcome, write]] {
            assert_eq!(read(&records).root().tools().next().unwrap().preview, expected);
        }
    }
}

#[test]
fn the_mode_is_the_latest_that_a_record_states() {
    let home = Scratch::new();
    let mode = || home.read_at(SESSION, Scope::tree(), at(9)).root().mode.clone();
    write_root(&home, &[user(0, "Go").with(json!({"permissionMode": "plan"})), reply(1, "A plan")]);
    assert_eq!(mode().as_deref(), Some("plan"));
    home.append(&format!("{PROJECT}/{SESSION}.jsonl"), "{\"type\":\"permission-mode\",\"permissionMode\":\"auto\"}\n");
    assert_eq!(mode().as_deref(), Some("auto"));
    assert_eq!(home.check(SESSION).root().mode, mode());
}

#[test]
fn an_output_has_no_markup_that_is_meant_for_the_model() {
    let output = |answer: Value| {
        let session = read(&[user(0, "Go"), call(1, "c", "Read", json!({"file_path": "/a"})), answer]);
        session.root().blocks.iter().flatten().find_map(|block| block.tool()?.output.clone()).unwrap()
    };
    let reminder = "\n\n<system-reminder>\nTake care.\n</system-reminder>\n";
    assert_eq!(output(error(2, "c", "<tool_use_error>No such file</tool_use_error>")), "No such file");
    assert_eq!(output(result(2, "c", format!("     1→one\n     2→{reminder}"))), "     1→one\n     2→");
    assert_eq!(output(result(2, "c", format!("1\tone{reminder}"))), "1\tone");
    // A command may have printed these.
    for printed in [format!("one{reminder}"), "<tool_use_error>one</tool_use_error>".to_owned()] {
        assert_eq!(output(result(2, "c", printed.clone())), printed);
    }
}

#[test]
fn a_call_without_a_command_or_a_path_names_its_subject() {
    let title = |tool: &str, input: Value| {
        let session = read(&[user(0, "Go"), call(1, "c", tool, input)]);
        session.root().blocks.iter().flatten().find_map(|block| block.tool()?.title.clone()).unwrap()
    };
    assert_eq!(title("SendMessage", json!({"to": "ada", "summary": "Start\nnow"})), "SendMessage: ada · Start");
    assert_eq!(title("TaskUpdate", json!({"taskId": "2", "status": "completed"})), "TaskUpdate: 2 · completed");
    assert_eq!(title("BashOutput", json!({"bash_id": "b1"})), "BashOutput: b1");
    assert_eq!(title("TaskOutput", json!({})), "TaskOutput");
}
