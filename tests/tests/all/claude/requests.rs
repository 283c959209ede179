//! Tests that each request to a model counts once and in full, whatever its id and however often it was copied.

use offshoot_sdk::{Certainty, ToolStatus};

use super::*;

const RANDOM_ID: &str = "msg_01Xk3vQ9bTzR7mWp2LcN8dYe";

fn with_usage(record: Value, id: &str, input: u64, output: u64) -> Value {
    record.with_message(json!({"id": id, "usage": {"input_tokens": input, "output_tokens": output}}))
}

fn iteration(kind: &str, model: Option<&str>, output: u64) -> Value {
    json!({"type": kind, "model": model, "input_tokens": 100, "output_tokens": output})
}

/// The root's output by model, which must be the same at every level of detail.
fn output_by_model(home: &Scratch) -> Vec<String> {
    let [full, usage] = [home.check(SESSION), home.read_at(SESSION, Scope::usage(), at(300))].map(|session| {
        let models = session.root().usage.by_model.iter();
        models.map(|(model, usage)| format!("{model} {}", usage.output)).collect::<Vec<_>>()
    });
    assert_eq!(full, usage);
    full
}

#[test]
fn an_advisor_and_a_compaction_count_beside_the_reply() {
    let home = Scratch::new();
    let iterations = [
        iteration("compaction", None, 300),
        iteration("message", None, 4),
        iteration("advisor_message", Some("sage"), 7000),
        iteration("message", None, 6),
    ];
    let usage = tokens(10).with(json!({"iterations": iterations}));
    let line =
        |second, block: Value| reply(second, "").with_message(json!({"id": "m", "content": [block], "usage": usage}));
    let advice = json!({"type": "advisor_result", "text": "Test it first"});
    let refusal = json!({"type": "web_search_tool_result_error", "error_code": "max_uses_exceeded"});
    write_root(
        &home,
        &[
            user(0, "Go"),
            line(1, json!({"type": "server_tool_use", "id": "s1", "name": "advisor", "input": {}}))
                .with_message(json!({"usage": tokens(10)})),
            line(2, json!({"type": "advisor_tool_result", "tool_use_id": "s1", "content": advice})),
            line(3, json!({"type": "server_tool_use", "id": "s2", "name": "web_search", "input": {"query": "x"}})),
            line(4, json!({"type": "web_search_tool_result", "tool_use_id": "s2", "content": refusal})),
            line(5, json!({"type": "text", "text": "Done"})),
        ],
    );
    assert_eq!(output_by_model(&home), ["opus 310", "sage 7000"]);
    let session = home.read(SESSION);
    let outcomes: Vec<_> = session.root().tools().map(|tool| (tool.status.clone(), tool.output.as_deref())).collect();
    assert_eq!(
        outcomes,
        [(ToolStatus::Completed, Some("Test it first")), (ToolStatus::Failed, Some("max_uses_exceeded"))]
    );
    assert_eq!(session.root().model.as_deref(), Some("opus"));
}

#[test]
fn a_fallback_counts_for_the_model_that_took_over() {
    let begun = reply(1, "x").with_message(json!({"id": "m", "stop_reason": null, "usage": tokens(1)}));
    let ended = |usage: Value| reply(2, "y").with_message(json!({"id": "m", "model": "spare", "usage": usage}));
    let declined = |output| {
        let iterations =
            [iteration("message", Some("opus"), output), iteration("fallback_message", Some("spare"), 260)];
        tokens(260).with(json!({"iterations": iterations}))
    };
    for (usage, expected) in
        [(tokens(260), &["spare 260"][..]), (declined(0), &["spare 260"]), (declined(40), &["opus 40", "spare 260"])]
    {
        let home = Scratch::new();
        write_root(&home, &[user(0, "Go"), begun.clone(), ended(usage)]);
        assert_eq!(output_by_model(&home), expected);
    }
}

#[test]
fn a_relay_s_one_id_for_all_requests_hides_none() {
    for id in ["chatcmpl-0", "msg_relay", RANDOM_ID] {
        let home = Scratch::new();
        let records = [
            user(0, "Go"),
            with_usage(call(1, "c0", "Read", json!({})), id, 100, 1),
            result(2, "c0", "ok"),
            // The first call's result was written before the reply's second line.
            with_usage(launch(3, "c1"), id, 100, 1),
            launched(7, "c1", "a1", "completed"),
            with_usage(reply(8, "Done"), id, 200, 10),
            user(9, "Again"),
            with_usage(reply(10, "Done"), id, 200, 10),
        ];
        write_root(&home, &records);
        write_child(&home, "a1", &[user(4, "Do c1"), with_usage(reply(5, "Found"), id, 50, 100)]);
        let session = home.read(SESSION);
        assert_eq!((session.root().usage.tokens.output, scanned(&home)), (21, (121, 4)), "{id}");
        assert_eq!(texts(agent(&session, "a1")), ["user: Do c1", "assistant: Found"]);
        write_root(&home, &records[5..]);
        assert_eq!(scanned(&home), (121, 4), "records that are written twice, with {id}");
    }
}

#[test]
fn two_sessions_may_get_the_same_id_from_a_relay() {
    for (id, text, http_id) in [("gen-1", "Done", None), ("msg_1", "Other", None), ("msg_1", "Done", Some("req_2"))] {
        let home = Scratch::new();
        write_root(&home, &[user(0, "Go"), with_usage(reply(1, "Done"), id, 5, 10)]);
        let other = with_usage(reply(3, text), id, 5, 10).with(json!({"requestId": http_id}));
        write_other(&home, PROJECT, &[user(2, "Go"), other]);
        assert_eq!(scanned(&home), (20, 2), "{id} {text}");
    }
}

#[test]
fn a_copy_in_another_session_counts_once_however_it_is_marked() {
    let marks = [json!({}), json!({"requestSessionId": SESSION}), json!({"forkedFrom": {"sessionId": SESSION}})];
    for (id, mark) in ["gen-1", "msg_1", RANDOM_ID].into_iter().flat_map(|id| marks.clone().map(|mark| (id, mark))) {
        let home = Scratch::new();
        let original = with_usage(reply(1, "Done"), id, 5, 10);
        write_root(&home, &[user(0, "Go"), original.clone()]);
        let copy = original.with(json!({"uuid": "new"})).with(mark.clone());
        write_other(&home, PROJECT, &[user(0, "Go"), copy, user(2, "More"), reply(3, "Also done")]);
        assert_eq!(scanned(&home), (20, 2), "{id} {mark}");
    }
}

#[test]
fn a_sidechain_s_copy_with_a_new_request_id_stays_the_parent_s() {
    for id in ["msg_1", RANDOM_ID] {
        let home = Scratch::new();
        let original = with_usage(reply(1, "Done"), id, 5, 10).with(json!({"requestId": "req_1"}));
        let copy = with_usage(reply(3, "Done"), id, 9000, 10).with(json!({"requestId": "req_2"}));
        write_root(&home, &[user(0, "Go"), original, copy.clone().with(json!({"isSidechain": true}))]);
        write_child(&home, "aside_question-1", &[user(2, "Go"), copy, user(4, "Why?"), reply(5, "Because")]);
        assert_eq!((scanned(&home), home.read(SESSION).root().total_usage.tokens.input), ((20, 2), 6));
    }
}

#[test]
fn the_total_at_exit_shows_what_no_transcript_has() {
    let home = Scratch::new();
    write_root(&home, &[user(0, "Go"), reply(1, "Done"), exit(1)]);
    assert_eq!(home.check(SESSION).root().total_usage.certainty, Certainty::Exact);
    write_root(&home, &[user(2, "More"), reply(3, "Done"), exit(5), user(4, "Last"), reply(5, "Done")]);
    for session in [home.check(SESSION), home.read_at(SESSION, Scope::usage(), at(9))] {
        let root = session.root();
        assert_eq!(root.unrecorded_usage.map(|tokens| tokens.output), Some(30));
        assert_eq!(root.total_usage.certainty, Certainty::LowerBound);
    }
}

#[test]
fn a_fork_s_total_includes_its_origin_and_is_not_compared() {
    let home = Scratch::new();
    let copy = reply(1, "Done").with(json!({"requestSessionId": OTHER}));
    write_root(&home, &[user(0, "Go"), copy, user(2, "More"), reply(3, "Done"), exit(2)]);
    assert_eq!(home.check(SESSION).root().unrecorded_usage, None);
}

#[test]
fn a_reply_after_a_prompt_is_a_new_request_unless_it_is_a_copy() {
    let home = Scratch::new();
    let line = |second, text| with_usage(reply(second, text), RANDOM_ID, 5, 10);
    write_root(&home, &[user(0, "Go"), line(1, "Done"), user(2, "Go"), line(3, "Done")]);
    assert_eq!(scanned(&home), (10, 1));
    write_root(&home, &[user(4, "More"), line(5, "Also done")]);
    assert_eq!((scanned(&home), home.read(SESSION).root().usage.tokens.output), ((20, 2), 20));
}

#[test]
fn another_input_count_is_another_request_in_any_agent_or_session() {
    for id in ["msg_1", RANDOM_ID] {
        let home = Scratch::new();
        write_root(&home, &[user(0, "Go"), launch(1, "c1"), launched(4, "c1", "a1", "completed")]);
        write_child(&home, "a1", &[user(2, "Do c1"), with_usage(reply(3, "Done"), id, 100, 10)]);
        write_root(&home, &[with_usage(reply(5, "Done"), id, 200, 10)]);
        write_child(&home, "a2", &[user(6, "Do c2"), with_usage(reply(7, "Found"), id, 300, 10)]);
        write_other(&home, PROJECT, &[user(8, "Go"), with_usage(reply(9, "Done"), id, 400, 10)]);
        assert_eq!(scanned(&home), (50, 5), "{id}");
        assert_eq!(texts(agent(&home.read(SESSION), "a1")), ["user: Do c1", "assistant: Done"]);
    }
}

#[test]
fn the_same_answer_to_another_prompt_is_another_request() {
    let home = Scratch::new();
    write_root(&home, &[user(0, "Go"), with_usage(reply(1, "Done"), "msg_1", 5, 10)]);
    write_other(&home, PROJECT, &[user(2, "Stop"), with_usage(reply(3, "Done"), "msg_1", 5, 10)]);
    assert_eq!(scanned(&home), (20, 2));
}

#[test]
fn requests_that_cannot_be_told_apart_make_a_lower_bound() {
    let usage_of = |input, outputs: [u64; 3]| {
        let line = |record, index: usize| with_usage(record, "msg_1", input, outputs[index]);
        let calls = [0, 1].map(|n| line(call(2 * n + 1, &format!("c{n}"), "Read", json!({})), n as usize));
        let [first, second] = calls;
        let records =
            [user(0, "Go"), first, result(2, "c0", "ok"), second, result(4, "c1", "ok"), line(reply(5, "Done"), 2)];
        let usage = decode(&records).root().usage.clone();
        (usage.tokens.output, usage.certainty)
    };
    assert_eq!(usage_of(5, [10; 3]), (20, Certainty::LowerBound));
    assert_eq!(usage_of(0, [1, 10, 100]), (111, Certainty::Exact));
}

#[test]
fn an_advisor_counts_once_under_its_own_model_while_the_iterations_grow() {
    let home = Scratch::new();
    let advisor = iteration("advisor_message", None, 7000);
    let line = |second, iterations: Value| {
        let usage = tokens(10).with(json!({"iterations": iterations}));
        reply(second, "x").with(json!({"advisorModel": "sage"})).with_message(json!({"id": "m", "usage": usage}))
    };
    write_root(
        &home,
        &[user(0, "Go"), line(1, json!([advisor])), line(2, json!([iteration("message", None, 10), advisor]))],
    );
    assert_eq!(output_by_model(&home), ["opus 10", "sage 7000"]);
}

#[test]
fn a_child_s_reply_is_no_copy_of_a_later_one() {
    let home = Scratch::new();
    let done = |second| with_usage(reply(second, "Done"), "msg_1", 5, 10);
    write_root(&home, &[user(0, "Go"), launch(1, "c1"), launched(4, "c1", "a1", "completed"), done(5)]);
    write_child(&home, "a1", &[user(2, "Do c1"), done(3)]);
    assert_eq!(scanned(&home), (30, 3));
}
