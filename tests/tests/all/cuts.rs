//! Tests of what a cut tool call says about itself, of the hunks in a call's result, and of the links of a plan's steps.

use offshoot_sdk::event::{Role, TextUpdate, ToolUpdate};
use offshoot_sdk::{AgentId, Body, Event, Launch, Plan, PlanEntry, Preview, Reducer, Scope, ToolStatus};
use serde_json::json;

use crate::support::{Scratch, jsonl};

#[test]
fn an_output_that_came_in_chunks_has_its_whole_size() {
    for scope in [Scope::conversation(), Scope::full()] {
        let mut reducer = Reducer::with_scope(scope);
        for _ in 0..5 {
            let mut update = ToolUpdate::new("c").output("é".repeat(3000));
            update.chunk = true;
            reducer.apply(Event::new(AgentId::root(), update));
        }
        reducer.apply(Event::new(AgentId::root(), ToolUpdate::new("c").status(ToolStatus::Completed)));
        let session = reducer.session_in(&Scope::conversation());
        let tool = session.root().tool("c").unwrap();
        assert_eq!((tool.output.as_ref().unwrap().len(), tool.output_bytes), (8195, Some(30_000)));
    }
}

#[test]
fn a_follower_counts_the_hunks_of_a_result_and_reads_the_call_again_whole() {
    let patch = format!("--- a\n+++ a\n{}", "@@ -1,1 +1,1 @@\n-a pear\n+a plum\n".repeat(500));
    let args = json!({"file_path": "/w/a", "old_string": "pear", "new_string": "plum", "replace_all": true});
    let record = |kind: &str, part| json!({"sessionId": "s1", "uuid": kind, "cwd": "/w", "type": kind, "message": {"parts": [part]}});
    let mut result = record("tool_result", json!({"functionResponse": {"id": "c", "response": {"output": "ok"}}}));
    result["toolCallResult"] = json!({"status": "success", "resultDisplay": {"fileDiff": patch}});
    let call = record("assistant", json!({"functionCall": {"id": "c", "name": "edit", "args": args}}));
    let home = Scratch::new();
    let path =
        home.write(".qwen/projects/-w/chats/s1.jsonl", jsonl(&[record("user", json!({"text": "Go"})), call, result]));

    let follower = home.bridge().follow(path, Scope::conversation()).unwrap();
    let diff_of = |preview: &Option<Preview>| match preview {
        Some(Preview::Diff { diffs }) => diffs[0].clone(),
        other => panic!("no diff: {other:?}"),
    };
    let cut = diff_of(&follower.session(&Scope::full()).root().tool("c").unwrap().preview);
    assert_eq!((cut.added_lines, cut.removed_lines, cut.omitted_bytes), (Some(500), Some(500), Some(16_000 - 8192)));
    let block = follower.whole_call("root", "c").unwrap();
    let whole = block.tool().unwrap();
    assert_eq!(diff_of(&whole.preview).hunks.unwrap().len(), 16_000);
    assert_eq!(whole.raw_input.as_ref().unwrap().to_value(), args);
    assert_eq!(follower.whole_call("root", "other"), None);
}

#[test]
fn a_step_keeps_its_launch_until_another_step_takes_its_id() {
    let plan = |content| Event::new(AgentId::root(), Plan::new([PlanEntry::new(content, "pending").id("1")]));
    let links = |reducer: &mut Reducer| {
        let session = reducer.session();
        let Body::Plan(plan) = &session.root().blocks()[1].body else { panic!("no plan") };
        plan.entries[0].tool_call_ids.len()
    };
    let mut reducer = Reducer::new();
    reducer.apply(Event::new(AgentId::root(), TextUpdate::new(Role::User, "Harvest")));
    reducer.apply(plan("Pick pears"));
    for (call, step) in [("c1", "1"), ("c1", "1"), ("c2", "2")] {
        reducer.apply(Event::new(AgentId::root(), ToolUpdate::new(call).launch(Launch::new().step_id(step))));
    }
    reducer.apply(plan("Pick pears"));
    assert_eq!(links(&mut reducer), 1);
    reducer.apply(plan("Pick plums"));
    assert_eq!(links(&mut reducer), 0);
}
