//! Tests of the typed content in Codex's rollouts: questions, images, diffs, turns, the mode and the context window.

use offshoot_sdk::{ContextWindow, DiffOperation, Preview, Status};
use offshoot_tests::codex::{Rollout, counts, id};
use serde_json::json;

use super::read;
use crate::support::turn_times;

#[test]
fn a_question_makes_its_agent_wait_and_then_has_its_answer() {
    let question = json!({"id": "color", "header": "Color", "question": "Which?", "options": [{"label": "Red"}]});
    let asking = Rollout::root(0, 1).turn("Go.").call("q", "request_user_input", json!({"questions": [question]}));
    let session = read(&[&asking]);
    assert_eq!((session.root().status, &*session.root().pending_questions[0].fields[0].id), (Status::Waiting, "color"));
    let session = read(&[&asking.output("q", json!({"answers": {"color": {"answers": ["Red"]}}}))]);
    assert_eq!(session.root().status, Status::Running);
    assert_eq!(session.root().tools().next().unwrap().questions[0].answer, Some(json!("Red")));
}

#[test]
fn a_patch_and_its_changes_state_the_same_operations() {
    let patch = "*** Begin Patch\n*** Add File: a\n+1\n*** Delete File: b\n*** Update File: c\n@@\n-1\n+2\n\
                 *** Update File: d\n*** Move to: e\n@@\n-1\n+2\n*** End Patch\n";
    let changes = json!({
        "a": {"type": "add", "content": "1\n"}, "b": {"type": "delete", "content": "1\n"},
        "c": {"type": "update", "move_path": null}, "d": {"type": "update", "move_path": "e"},
    });
    let start = Rollout::root(0, 1).turn("Go.");
    for rollout in [
        start.clone().call("p", "apply_patch", json!({"input": patch})),
        start.item(json!({"type": "FileChange", "id": "p", "changes": changes})),
    ] {
        let session = read(&[&rollout]);
        let tool = session.root().tools().next().unwrap();
        let Some(Preview::Diff { diffs }) = &tool.preview else { panic!("{tool:?}") };
        let stated: Vec<_> =
            diffs.iter().map(|diff| (diff.operation.unwrap(), diff.old_path.as_deref(), &*diff.path)).collect();
        let expected = [
            (DiffOperation::Add, None, "a"),
            (DiffOperation::Delete, None, "b"),
            (DiffOperation::Modify, None, "c"),
            (DiffOperation::Move, Some("d"), "e"),
        ];
        assert_eq!(stated, expected);
        assert_eq!(tool.locations.iter().map(|location| &*location.path).collect::<String>(), "abcde");
    }
}

#[test]
fn images_have_their_data_or_their_uri() {
    let url = "data:image/png;base64,QUJD";
    let paths = ["/p/a b.png", "C:\\p\\c.png"];
    let parts = json!([{"type": "input_image", "image_url": url}]);
    let rollout = Rollout::root(0, 1)
        .event(json!({"type": "user_message", "message": "Look", "images": [url], "local_images": paths}))
        .call("v", "view_image", json!({"path": "/p/d.png"}))
        .response(json!({"type": "function_call_output", "call_id": "v", "output": parts}));
    let session = read(&[&rollout]);
    let images = session.root().blocks().iter().flat_map(|block| block.attachments());
    let contents: Vec<_> = images.map(|image| image.data.as_ref().or(image.uri.as_ref()).unwrap()).collect();
    assert_eq!(contents, ["QUJD", "file:///p/a%20b.png", "file:///C:/p/c.png", "QUJD"]);
}

#[test]
fn the_mode_and_the_context_window_are_the_latest() {
    let count = |last: u64| {
        let info = json!({"total_token_usage": counts(900, 0), "last_token_usage": counts(last, 5), "model_context_window": 1000});
        json!({"type": "token_count", "info": info})
    };
    let context = json!({"collaboration_mode": {"mode": "plan"}});
    let rollout = Rollout::root(0, 1).turn("Go.").record("turn_context", context).event(count(800)).event(count(90));
    let session = read(&[&rollout]);
    assert_eq!(session.root().mode.as_deref(), Some("plan"));
    assert_eq!(session.root().context_window, Some(ContextWindow::new(95, 1000)));
}

#[test]
fn a_forked_child_has_only_its_own_turns() {
    let root = Rollout::root(0, 1).turn("Go.").answer("Done.");
    let meta = json!({"source": Rollout::spawned_by(&root.id), "forked_from_id": root.id, "thread_source": "subagent"});
    let child = Rollout::with_meta(20, 2, meta).copy(&root).turn("Work.").answer("Done.");
    let child = child.at(100).turn("More.").answer("Done.");
    let root = root.at(16).turn("Delegate.").spawn("c1", &id(20, 2)).answer("Done.");
    let session = read(&[&root, &child]);
    assert_eq!(turn_times(&session.agents[1]), [(21, 25), (100, 104)]);
}
