//! Tests of the records that change the history: compaction, rewinds, resumes and imports. Nothing is lost or doubled.

use super::*;

const SNAPSHOT: &str = "<state_snapshot>So far.</state_snapshot>";
const THANKS: &str = "Got it. Thanks for the additional context!";
const TWO_TURNS: [&str; 5] = ["user: One", "reply: First.", "user: Two", "reply: Delegating.", "c1 completed"];

/// The prompts are `m1` and `m3`.
fn two_turns() -> Transcript {
    let parent = root().prompt("One").reply("First.", 1).prompt("Two").reply("Delegating.", 2);
    parent.clock(9).calls([returned(launch("c1", "Count"), "GOAL", Some("a"))])
}

fn worker() -> Transcript {
    child("a", 5, "Count").report("Seven.", 64)
}

/// The root's blocks after those of the two turns.
#[track_caller]
fn later_blocks(session: &Session) -> Vec<String> {
    let mut all = blocks(session.root());
    assert_eq!(all[..TWO_TURNS.len()], TWO_TURNS);
    assert_eq!(links(session), [("a", "c1")]);
    all.split_off(TWO_TURNS.len())
}

#[test]
fn a_compaction_keeps_the_old_turns_and_its_copies_are_not_shown() {
    let parent = two_turns().reply("Second.", 4).resume().prompt(SNAPSHOT).restated(THANKS);
    let parent = parent.prompt("Two").restated("Delegating.").response("c1", json!({"output": ""})).restated("Second.");
    let parent = parent.line(json!({"$patch": {"removeIds": ["m1", "m2", "m3", "m4"]}})).info("info", "");
    let session = check(&[&parent.prompt("Two").reply("Third.", 8), &worker()]);
    assert_eq!(later_blocks(&session), ["reply: Second.", "notice: So far.", "user: Two", "reply: Third."]);
    assert_eq!((session.root().total_usage.tokens.output, session.root().turns.len()), (79, 3));
    // The requests that wrote the snapshot are in no file.
    assert_eq!(session.root().usage.certainty, Certainty::LowerBound);
}

#[test]
fn copies_without_a_snapshot_do_not_end_the_running_turn() {
    let parent = two_turns().prompt("One").restated("First.").prompt("Two").restated("Delegating.");
    let session = check(&[&parent.line(json!({"$patch": {"removeIds": ["m1", "m2", "m3", "m4"]}})), &worker()]);
    assert_eq!(later_blocks(&session), [""; 0]);
    assert_eq!((session.root().status, session.root().usage.certainty), (Status::Running, Certainty::Exact));
}

#[test]
fn a_prompt_that_is_typed_again_is_shown_at_once() {
    let session = check(&[&root().prompt("Go").reply("First.", 1).prompt("Go")]);
    assert_eq!(blocks(session.root()), ["user: Go", "reply: First.", "user: Go"]);
    assert_eq!(session.root().status, Status::Running);
}

#[test]
fn a_restated_list_keeps_the_tokens_and_times_of_the_originals() {
    let restated = json!([
        {"id": "m1", "timestamp": time(90), "type": "user", "content": [{"text": "One"}]},
        {"id": "m2", "timestamp": time(90), "type": "gemini", "content": [{"text": "First."}]},
        {"id": "n1", "timestamp": time(90), "type": "user", "content": [{"text": "Two"}]},
        {"id": "n2", "timestamp": time(90), "type": "gemini", "content": [{"text": "Delegating."}]},
    ]);
    let second_header = json!({"sessionId": SESSION, "projectHash": "ab12", "startTime": time(89), "kind": "main"});
    let parent = two_turns().reply("Second.", 4).line(second_header).resume().set(json!({"messages": restated}));
    let session = check(&[&parent, &worker()]);
    assert_eq!(later_blocks(&session), ["reply: Second."]);
    assert_eq!((session.root().usage.tokens.output, session.root().status), (7, Status::Completed));
    assert_eq!(session.root().last_activity_at, Some(at(10)));
}

#[test]
fn a_patch_that_puts_the_calls_into_the_content_adds_nothing() {
    let content = json!([{"text": "Delegating."}, {"functionCall": {"id": "c1", "name": "invoke_agent"}}]);
    let parent = two_turns().resume().line(json!({"$patch": {"updates": [{"id": "m4", "content": content}]}}));
    assert_eq!(later_blocks(&check(&[&parent, &worker()])), [""; 0]);
}

#[test]
fn a_patch_can_bring_the_result_of_an_open_call() {
    let result = json!([{"functionResponse": {"id": "r1", "response": {"output": "Text."}}}]);
    let parent = root().prompt("Go").reply("Reading.", 1).calls([call("r1", "read_file", json!({}))]);
    let session =
        check(&[&parent.line(json!({"$patch": {"id": "m2", "toolCalls": [{"id": "r1", "result": result}]}}))]);
    assert_eq!(blocks(session.root())[2], "r1 completed");
}

#[test]
fn a_rewind_goes_by_order_and_keeps_the_tokens_and_the_child() {
    for (target, kept) in [("m3", 2), ("unknown", 0)] {
        let parent =
            two_turns().reply("Second.", 4).line(json!({"$rewindTo": target})).prompt("Three").reply("Third.", 8);
        // Every message has the same time.
        let mut parent = parent;
        parent
            .records
            .iter_mut()
            .filter(|line| line["id"].is_string())
            .for_each(|line| line["timestamp"] = time(1).into());
        let session = check(&[&parent, &worker()]);
        let rewound: Vec<_> = session.root().blocks().iter().map(|block| block.rewound).collect();
        assert_eq!(rewound, (0..8).map(|index| (kept..6).contains(&index)).collect::<Vec<_>>());
        assert_eq!((session.root().total_usage.tokens.output, links(&session)), (79, vec![("a", "c1")]));
    }
}

#[test]
fn a_rewind_to_a_copy_returns_to_its_original() {
    let parent = root().prompt("One").reply("First.", 1).prompt("Two").reply("Second.", 2);
    let parent = parent.prompt(SNAPSHOT).restated(THANKS).prompt("Two").restated("Second.");
    let parent = parent.line(json!({"$patch": {"removeIds": ["m1"]}})).line(json!({"$rewindTo": "m7"}));
    assert_eq!(blocks(check(&[&parent]).root())[1..3], ["reply: First.", "(rewound) user: Two"]);
}

#[test]
fn imported_history_brings_no_tokens_and_no_children() {
    let mut parent = root().line(json!({"id": "import-17", "type": "info", "content": "Imported session from a.json"}));
    parent.records.extend(two_turns().records);
    let session = check(&[&parent.resume().clock(50).prompt("Three").reply("Third.", 8)]);
    assert_eq!((outline(&session).as_str(), session.root().total_usage.tokens.output), ("root completed\n", 8));
    assert_eq!(blocks(session.root())[5..], ["(copy) c1 completed", "user: Three", "reply: Third."]);
}
