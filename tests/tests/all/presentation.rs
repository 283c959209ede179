//! Tests of the rule that decides whether a child can be opened. The projections of a session must give the same
//! answer.

use offshoot_sdk::event::{AgentInfo, ToolUpdate};
use offshoot_sdk::limits::MAX_PREVIEW_BYTES;
use offshoot_sdk::liveness::Pulse;
use offshoot_sdk::{
    Attachment, AttachmentKind, Catalog, Detail, Event, Location, Normalizer, PatchVersion, Reducer, Status, Terminal,
    Timestamp, ToolStatus,
};
use serde_json::{Value, json};

use crate::normalizer::{call, reduce};

fn launch(flag: Option<bool>, status: &str, output: Value) -> Value {
    call(
        "c",
        json!({"status": status, "rawOutput": output, "_meta": {"toolName": "agent", "subagentSessionReady": flag}}),
    )
}

#[test]
fn the_helper_answers_each_case_in_both_languages() {
    let open = ["Open subagent details", "打开子智能体详情"];
    let creating = ["Creating…", "创建中"];
    let failed = ["Failed", "失败"];
    let cancelled = ["Cancelled", "已取消"];
    let cases = [
        (Some(true), "failed", json!(null), open),
        (None, "pending", json!(null), open),
        (Some(false), "pending", json!(null), creating),
        (Some(false), "confirming", json!(null), creating),
        (Some(false), "failed", json!(null), failed),
        (Some(false), "completed", json!({"status": "failed"}), failed),
        (Some(false), "canceled", json!(null), cancelled),
        (Some(false), "failed", json!({"status": "CANCELLED"}), cancelled),
        (Some(false), "in_progress", json!({"terminateReason": "User Cancelled"}), cancelled),
        (Some(false), "completed", json!("Teammate is running"), open),
        (Some(false), "completed", json!({"status": "background"}), creating),
    ];
    for (flag, status, output, labels) in cases {
        let session = reduce(&[launch(flag, status, output)]);
        for projected in [session.clone().safe(), session.clone().compact(), session] {
            let tool = projected.root().tool("c").unwrap();
            let answers = [Catalog::english(), Catalog::chinese()].map(|catalog| Detail::of(tool, &catalog));
            assert_eq!(answers.each_ref().map(|detail| &*detail.label), labels, "{flag:?} {status}");
            assert_eq!((tool.detail.as_ref(), answers[0].enabled), (Some(&answers[0]), labels == open));
        }
    }
}

#[test]
fn a_disabled_entry_yields_no_target_but_still_renders_inline() {
    let text = json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "Early"}, "_meta": {"parentToolCallId": "c"}});
    let mut messages = vec![launch(Some(false), "in_progress", json!(null)), text];
    let session = reduce(&messages);
    let child = &session.agents[1];
    assert!(session.root().tool("c").unwrap().targets().is_empty());
    assert_eq!((session.open(&child.id), session.open_launch("s", "c")), (None, None));
    assert_eq!(child.blocks()[0].text(), Some("Early"));

    messages.push(launch(Some(true), "in_progress", json!(null)));
    assert_eq!(reduce(&messages).open_launch("s", "c").unwrap().id, child.id);
}

#[test]
fn projected_patches_build_the_projected_session() {
    let of_child = json!({"title": "Shell", "rawInput": {"command": "ls"}, "rawOutput": "secret", "_meta": {"parentToolCallId": "c"}});
    let mut normalizer = Normalizer::new();
    let mut reducer = Reducer::new();
    let mut safe = reducer.session();
    let mut compact = reducer.session();
    for message in [
        launch(Some(false), "pending", json!(null)),
        launch(Some(true), "pending", json!("secret")),
        call("ls", of_child),
    ] {
        reducer.extend(normalizer.push(message));
        for patch in reducer.drain() {
            safe.apply(patch.clone().safe()).unwrap();
            if let Some(patch) = patch.compact("s") {
                compact.apply(patch).unwrap();
            }
        }
    }
    assert_eq!((&safe, &compact), (&reducer.session().safe(), &reducer.session().compact()));
    assert!(
        !serde_json::to_string(&safe).unwrap().contains("secret")
            && safe.agents[1].tool("ls").unwrap().preview.is_some()
    );
    assert_eq!(compact.agents[1].blocks, None);
}

#[test]
fn merging_two_views_of_a_call_latches() {
    let view = |flag, status| reduce(&[launch(Some(flag), status, json!(null))]).root().tool("c").unwrap().clone();
    let mut merged = view(true, "in_progress");
    merged.merge(view(false, "failed"));
    assert!(merged.subagent_session_ready.is_ready() && !merged.targets().is_empty());
    assert_eq!(merged.status, ToolStatus::Failed);
}

#[test]
fn version_2_patches_reach_the_projections_and_the_pulse() {
    let mut reducer = Reducer::new().patch_version(PatchVersion::V2);
    let [mut safe, mut compact] = [(); 2].map(|()| reducer.session());
    let mut pulse = Pulse::new(Catalog::english());
    let secret = "secret ".repeat(200);
    let mut chunk = ToolUpdate::new("c").output(&*secret);
    chunk.chunk = true;
    let file = Attachment::new(AttachmentKind::Resource).text(&*secret);
    let mut ending = chunk.clone().status(ToolStatus::Completed).attachments(vec![file]);
    ending.chunk = true;
    let mut events = vec![Event::new("child", AgentInfo::new())];
    for update in [chunk.clone(), chunk, ending] {
        events.extend(["root", "child"].map(|agent| Event::new(agent, update.clone())));
    }
    events.push(Event::new("child", Status::Completed));
    for event in events {
        reducer.apply(event);
        for patch in reducer.drain() {
            pulse.observe(&patch, Timestamp::from_millis(0));
            assert!(!json!(patch.clone().safe()).to_string().contains("secret"));
            safe.apply(patch.clone().safe()).unwrap();
            if let Some(patch) = patch.compact("root") {
                compact.apply(patch).unwrap();
            }
        }
        assert_eq!(safe, reducer.session().safe());
        assert_eq!(compact, reducer.session().compact());
    }
    assert_eq!(pulse.poll(Timestamp::from_millis(60_000)).unwrap().working, 0);
}

#[test]
fn merging_keeps_and_shortening_cuts_what_a_chat_draws() {
    let tool_of = |update: ToolUpdate| {
        let mut reducer = Reducer::new();
        reducer.apply(Event::new("root", update));
        reducer.session().root().tool("c").unwrap().clone()
    };
    let file = Attachment::new(AttachmentKind::Resource).text("x".repeat(2 * MAX_PREVIEW_BYTES));
    let update = ToolUpdate::new("c").locations(vec![Location::new("a.rs")]).terminal(Terminal::new("t"));
    let earlier = tool_of(update.attachments(vec![file]));
    let mut merged = earlier.clone();
    merged.merge(tool_of(ToolUpdate::new("c")));
    assert_eq!(merged, earlier);
    merged.shorten();
    assert_eq!(merged.attachments[0].text, Some("x".repeat(MAX_PREVIEW_BYTES) + "…"));
}
