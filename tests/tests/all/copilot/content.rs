//! Tests of prompts, calls, changed files, questions and plans.

use offshoot_sdk::{AttachmentKind, Body, Diff, DiffOperation, Preview, Session, Status, ToolStatus};
use serde_json::{Value, json};

use super::{Events, ROOT, texts};

#[test]
fn only_what_the_user_typed_is_a_prompt() {
    let typed = json!({"content": "Read <pasted_content file=\"/t/paste.txt\" size=\"31 KB\" lines=\"9\" />",
        "transformedContent": "<current_datetime>…",
        "attachments": [{"type": "blob", "mimeType": "image/png", "data": "AA=="}]});
    let events = Events::started("s1", 0)
        .add(ROOT, "user.message", typed)
        .add(ROOT, "user.message", json!({"content": "How to use PDFs", "source": "skill-pdf"}))
        .add(ROOT, "user.message", json!({"content": "Go on", "isAutopilotContinuation": true}))
        .add(ROOT, "user.message", json!({"content": "Hello", "source": "agent-a"}))
        .add(ROOT, "system.notification", json!({"content": "<system_notification>\nIdle\n</system_notification>"}));
    let session = events.read();
    assert_eq!(texts(session.root()), ["user: Read", "notice: Go on", "notice: Hello", "notice: Idle"]);
    let kinds: Vec<_> = session.root().blocks()[0].attachments().iter().map(|attachment| attachment.kind).collect();
    assert_eq!((kinds, session.root().turns.len()), (vec![AttachmentKind::Link, AttachmentKind::Image], 1));
}

#[test]
fn files_are_those_that_really_changed() {
    let patch = "*** Begin Patch\n*** Update File: old\n*** Move to: new\n@@\n-a\n+b\n*** End Patch";
    let calls = [
        ("edit", "edit", json!({"path": "/p/app/edited", "old_str": "a", "new_str": "b"})),
        ("refused", "create", json!({"path": "/p/app/refused", "file_text": "x"})),
        ("view", "str_replace_editor", json!({"command": "view", "path": "/p/app/viewed"})),
        ("move", "apply_patch", json!(patch)),
        ("half", "apply_patch", json!({"input": "*** Add File: half\n+x\n*** Add File: never\n+x\n"})),
    ];
    let half =
        json!({"toolCallId": "half", "success": false, "fileEdits": [{"path": "/p/app/half", "kind": "create"}]});
    let events = Events::prompted().reply(ROOT, "", &calls).failure(ROOT, "refused", "failure");
    let events = ["edit", "view", "move"].iter().fold(events, |events, call| events.result(ROOT, call, ""));
    let session = events.add(ROOT, "tool.execution_complete", half).read();
    assert_eq!(session.root().files_modified, ["edited", "half", "new", "old"]);
    let preview = |call| session.root().tool(call).unwrap().preview.clone().unwrap();
    let edit = Diff::new("/p/app/edited").operation(DiffOperation::Modify).old_text("a").new_text("b");
    assert_eq!(preview("edit"), Preview::Diff { diffs: vec![edit] });
    let moved = Diff::new("new").operation(DiffOperation::Move).old_path("old").patch("@@\n-a\n+b\n");
    assert_eq!(preview("move"), Preview::Diff { diffs: vec![moved] });
    assert_eq!(preview("view"), Preview::Path { path: "/p/app/viewed".into() });
}

#[test]
fn a_command_fails_with_its_exit_code() {
    let calls = ["a", "b", "c"].map(|id| (id, "bash", json!({"command": "make"})));
    let events = Events::prompted().reply(ROOT, "", &calls).result(ROOT, "a", "<exited with exit code 0>");
    let stated = json!({"toolCallId": "c", "success": true, "shellExecution": {"exitCode": 1}});
    let session =
        events.result(ROOT, "b", "no\n<exited with exit code 2>").add(ROOT, "tool.execution_complete", stated).read();
    let statuses = ["a", "b", "c"].map(|call| session.root().tool(call).unwrap().status.clone());
    assert_eq!(statuses, [ToolStatus::Completed, ToolStatus::Failed, ToolStatus::Failed]);
}

#[test]
fn a_question_waits_for_its_answer() {
    let answer_of = |events: Events| events.read().root().tool("q").unwrap().questions[0].answer.clone();
    let ask = |input| Events::prompted().reply(ROOT, "", &[("q", "ask_user", input)]);
    let plain = ask(json!({"question": "Which?", "choices": ["A", "B"]}));
    assert_eq!(plain.read().root().status, Status::Waiting);
    assert_eq!(answer_of(plain.result(ROOT, "q", "User selected: B")), Some(json!("B")));
    let form = ask(json!({"message": "Which?", "requestedSchema": {"properties": {"count": {"type": "integer"}}}}));
    let response = json!({"toolCallId": "q", "response": {"content": {"count": 3}}});
    assert_eq!(answer_of(form.add(ROOT, "human_response.recorded", response).result(ROOT, "q", "")), Some(json!(3)));
}

fn plan_after(calls: &[(&str, Value)]) -> Vec<String> {
    let run = |events: Events, (tool, input): &(&str, Value)| {
        events.reply(ROOT, "", &[("c", tool, input.clone())]).result(ROOT, "c", "")
    };
    let session: Session = calls.iter().fold(Events::prompted(), run).read();
    let plan = session
        .root()
        .blocks()
        .iter()
        .find_map(|block| if let Body::Plan(plan) = &block.body { Some(plan) } else { None });
    plan.unwrap().entries.iter().map(|entry| format!("{} {}", entry.content, entry.status)).collect()
}

#[test]
fn the_table_of_todos_is_the_plan() {
    let queries = [
        "INSERT INTO todos (id, title, description) VALUES ('a', 'One', 'x; (y)'), ('b', 'Bob''s', ''),
         (3, 'Three', NULL);
         insert into todo_deps values ('b', 'a');
         INSERT OR IGNORE INTO todos (id, title) VALUES ('a', 'Again'), ('d', 'Four')",
        "UPDATE todos SET status = 'done', updated_at = datetime('now') WHERE id IN ('a', 3) -- it's done",
        "UPDATE todos SET status='in_progress' WHERE status != 'done' AND id = 'b'; DELETE FROM todos WHERE id = 'd'",
        "UPDATE todos SET status = 'blocked' WHERE id IN (SELECT todo_id FROM todo_deps); SELECT * FROM todos",
    ];
    let calls = queries.map(|query| ("sql", json!({"query": query})));
    assert_eq!(plan_after(&calls), ["One completed", "Bob's in_progress", "Three completed"]);
    let checklist = json!({"todos": "# Steps\n- [x] One\n  - [ ] Two"});
    assert_eq!(plan_after(&[("update_todo", checklist)]), ["One completed", "Two pending"]);
}
