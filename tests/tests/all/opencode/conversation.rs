//! Tests of the blocks that OpenCode's parts become.

use offshoot_sdk::{DiffOperation, Preview, Status, Tool, ToolStatus};
use serde_json::json;

use super::script::Write;
use super::*;

fn tools(session: &Session) -> Vec<&Tool> {
    session.root().blocks().iter().filter_map(|block| block.tool()).collect()
}

#[test]
fn only_what_the_user_typed_is_the_prompt() {
    let mut script = Script::new();
    script.session(ROOT, json!({"permission": [{"permission": "question", "action": "deny"}]}));
    script.prompt(ROOT, r#""Fix \"it\" now""#);
    script.part(ROOT, json!({"type": "text", "synthetic": true, "text": "Called the Read tool"}));
    script.part(ROOT, json!({"type": "file", "mime": "image/png", "url": "data:image/png;base64,AAAA"}));
    let session = check(&script);
    assert_eq!(texts(&session, ROOT), ["Fix \"it\" now"]);
    assert_eq!(session.root().blocks()[0].attachments()[0].data.as_deref(), Some("AAAA"));
    assert_eq!(texts(&check(Script::new().prompt(ROOT, r#""As typed""#)), ROOT), [r#""As typed""#]);
}

#[test]
fn an_automatic_compaction_is_a_notice_within_the_turn() {
    let mut script = Script::new();
    script.prompt(ROOT, "Go").reply(ROOT).finish(ROOT, "tool-calls", 1);
    script.user_part(ROOT, json!({"type": "compaction", "auto": true}));
    script.message(ROOT, json!({"role": "assistant", "summary": true})).say(ROOT, "Summary").finish(ROOT, "stop", 2);
    let session = check(&script);
    assert_eq!(texts(&session, ROOT), ["Go", "Context compacted"]);
    let root = session.root();
    assert_eq!((root.status, root.turns.len(), root.usage.tokens.output), (Status::Running, 1, 3));
}

#[test]
fn a_text_that_is_stored_after_the_next_call_keeps_its_place() {
    let mut script = Script::new();
    let text = script.prompt(ROOT, "Go").reply(ROOT).begin_text(ROOT, "Looking");
    script.unsettled = vec![script.writes.len(), script.writes.len() + 1];
    script.call(ROOT, "call", "bash", json!({"command": "ls"})).put("part", text);
    let session = check(&script);
    let blocks: Vec<_> = session.root().blocks().iter().map(|block| block.text()).collect();
    assert_eq!(blocks, [Some("Go"), Some("Looking"), None]);
}

#[test]
fn a_patch_changes_both_paths_of_a_rename_and_a_failed_edit_changes_none() {
    let mut script = Script::new();
    let files = json!([{"filePath": "/shop/a", "type": "move", "movePath": "/shop/b"}, {"filePath": "/shop/c", "type": "delete"}]);
    script.prompt(ROOT, "Go").reply(ROOT).call(ROOT, "patch", "apply_patch", json!({})).result(
        "patch",
        "",
        json!({"files": files}),
    );
    script
        .call(ROOT, "edit", "edit", json!({"filePath": "d", "oldString": "x", "newString": "y"}))
        .error("edit", "No x");
    script.part(ROOT, json!({"type": "patch", "files": ["/shop/by-a-command"]}));
    let session = check(&script);
    assert_eq!(session.root().files_modified, ["a", "b", "c"]);
    let Some(Preview::Diff { diffs }) = &tools(&session)[0].preview else { panic!("no diff") };
    assert_eq!(
        diffs.iter().map(|diff| diff.operation).collect::<Vec<_>>(),
        [Some(DiffOperation::Move), Some(DiffOperation::Delete)]
    );
    assert_eq!((&tools(&session)[1].status, tools(&session)[1].output.as_deref()), (&ToolStatus::Failed, Some("No x")));
}

#[test]
fn calls_that_share_an_id_stay_apart() {
    let mut script = Script::new();
    script.prompt(ROOT, "Go");
    for command in ["true", "false"] {
        script.reply(ROOT).call(ROOT, "call_0", "bash", json!({"command": command}));
        script.result("call_0", "", json!({"exit": u8::from(command == "false")})).finish(ROOT, "tool-calls", 1);
    }
    let session = check(&script);
    let exit_codes: Vec<_> = tools(&session).iter().map(|tool| tool.terminal.as_ref().unwrap().exit_code).collect();
    assert_eq!(exit_codes, [Some(0), Some(1)]);
}

#[test]
fn a_question_makes_its_agent_wait_and_a_to_do_list_is_a_plan() {
    let mut script = Script::new();
    let question = json!({"question": "Which?", "multiple": true, "options": [{"label": "A"}, {"label": "B"}]});
    script.prompt(ROOT, "Go").reply(ROOT).call(ROOT, "ask", "question", json!({"questions": [question]}));
    assert_eq!(check(&script).root().status, Status::Waiting);
    script.result("ask", "Answered", json!({"answers": [["B"]]}));
    script.call(ROOT, "todo", "todowrite", json!({"todos": [{"content": "Paint", "status": "pending"}]}));
    let session = check(script.result("todo", "", json!({})));
    assert_eq!(
        (session.root().status, &tools(&session)[0].questions[0].answer),
        (Status::Running, &Some(json!(["B"])))
    );
    assert_eq!(json!(session.root().blocks().last())["entries"][0]["content"], "Paint");
}

#[test]
fn an_undone_turn_is_rewound_until_the_next_prompt_deletes_it() {
    let mut script = Script::new();
    script.prompt(ROOT, "Keep").reply(ROOT).finish(ROOT, "stop", 1);
    let prompt = script.prompt(ROOT, "Typo").messages[ROOT].clone();
    script.session(ROOT, json!({"revert": {"messageID": prompt["id"]}}));
    for form in [Form::Database, Form::DatabaseWithoutLog, Form::Files] {
        let rewound: Vec<_> = follow(&script, form).0.root().blocks().iter().map(|block| block.rewound).collect();
        assert_eq!(rewound, [false, true]);
        let mut script = script.clone();
        script.writes.push(Write::RemoveMessage(prompt.clone()));
        script.session(ROOT, json!({"revert": null})).prompt(ROOT, "Better");
        assert_eq!(texts(&follow(&script, form).0, ROOT), ["Keep", "Better"]);
    }
}

#[test]
fn pruning_an_old_output_or_summing_up_a_prompt_needs_no_second_reading() {
    let mut script = delegation();
    let Write::Put(_, mut prompt) = script.writes[1].clone() else { unreachable!() };
    prompt["summary"] = json!({"diffs": []});
    let ended = script.writes.iter().rev().find_map(|write| match write {
        Write::Put(_, part) if part["callID"] == "call_write" => Some(part["state"]["time"]["end"].clone()),
        _ => None,
    });
    script.put("message", prompt).state("call_write", json!({"time": {"end": ended, "compacted": 1}}));
    assert_eq!(check(&script), check(&delegation()));
}
