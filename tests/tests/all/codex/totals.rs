//! Running totals and reused ids: each request counts once, and a total that the requests do not explain is reported.

use offshoot_sdk::Certainty;
use offshoot_tests::codex::{Rollout, counts, id};
use serde_json::{Value, json};

use super::{own_tokens, read};

fn record(used: u64, total: u64) -> Value {
    json!({"response_id": "same", "usage": counts(used, 0), "thread_token_usage": counts(total, 0)})
}

#[test]
fn equal_requests_with_one_id_count_twice_and_a_repeated_record_once() {
    let records = [record(10, 10), record(10, 20), record(10, 20)];
    let rollout =
        records.into_iter().fold(Rollout::root(0, 1).turn("Go"), |all, one| all.record("token_usage_record", one));
    let usage = read(&[&rollout.answer("Done.")]).root().total_usage.clone();
    assert_eq!((usage.tokens.total(), usage.tokens.api_calls, usage.certainty), (20, 2, Certainty::Exact));
}

#[test]
fn a_total_that_begins_again_may_repeat_earlier_values() {
    let rollout = Rollout::root(0, 1).turn("Go").total(100, 100).total(300, 200).answer("Done.");
    assert_eq!(own_tokens(&read(&[&rollout.turn("On").total(100, 100).total(300, 200).answer("Done.")])), [600]);
}

#[test]
fn a_total_that_rises_by_more_than_its_request_shows_what_is_in_no_transcript() {
    let child = Rollout::child(&id(0, 1), 3, 2).turn("Look").total(1000, 1000).answer("Done.");
    let start = Rollout::root(0, 1).turn("Go").spawn("a", &child.id);
    let of_events = start.clone().total(100, 100).total(350, 50);
    let of_records = start.record("token_usage_record", record(100, 100)).record("token_usage_record", record(50, 350));
    for root in [of_events, of_records] {
        let session = read(&[&root.answer("Done."), &child]);
        assert_eq!((own_tokens(&session), session.root().usage.certainty), (vec![150, 1000], Certainty::LowerBound));
        assert_eq!(session.root().unrecorded_usage.map(|tokens| tokens.total()), Some(200));
    }
}

#[test]
fn counts_may_be_spelled_as_decimals_or_strings() {
    let usage = json!({"input_tokens": 10.0, "cached_input_tokens": "4", "output_tokens": "5"});
    let rollout = Rollout::root(0, 1).turn("Go").record("token_usage_record", json!({"usage": usage})).answer("Done.");
    let tokens = read(&[&rollout]).root().usage.tokens;
    assert_eq!((tokens.input, tokens.cache_read, tokens.output), (6, 4, 5));
}

/// The clock is set back when the child starts, so the ids call the copied turn new and the child's own turn old.
#[test]
fn the_markers_of_a_copy_win_over_ids_from_a_clock_that_jumped() {
    let parent = Rollout::root(0, 1).at(200).turn("Go").total(100, 100);
    let root = parent.clone().spawn("a", &id(100, 2)).answer("Done.");
    let start = 1 + parent.text.lines().count();
    let meta = json!({"source": Rollout::spawned_by(&root.id), "forked_from_id": root.id, "subagent_history_start_ordinal": start});
    let mut child = Rollout::with_meta(100, 2, meta).copy(&parent).at(50).turn("Look").total(130, 30).answer("Done.");
    let numbered = |(ordinal, line): (usize, &str)| {
        line.replacen(r#","type""#, &format!(r#","ordinal":{ordinal},"type""#), 1) + "\n"
    };
    child.text = child.text.lines().enumerate().map(numbered).collect();
    let session = read(&[&root, &child]);
    assert_eq!(own_tokens(&session), [100, 30]);
    assert_eq!(session.agents[1].blocks()[0].text(), Some("Look"));
}

#[test]
fn a_copy_that_only_a_second_session_meta_marks_counts_once() {
    let origin = Rollout::root(0, 1).turn("Go").total(100, 100).answer("Done.");
    let fork = Rollout::root(60, 2).copy(&origin).turn("On").total(130, 30).answer("Done.");
    let session = read(&[&fork, &origin]);
    assert_eq!((own_tokens(&session), session.title.as_deref()), (vec![30], Some("On")));
}

#[test]
fn a_childs_own_turns_are_told_from_its_parents_whatever_the_clock_says() {
    let parent = Rollout::root(0, 1).at(200).turn("One").total(100, 100).answer("Done.").turn("Two");
    // The clock is set back before the child's first turn, or already before its launch.
    for (launched, prompted) in [(300, 50), (100, 110), (100, 50)] {
        let meta = json!({"source": Rollout::spawned_by(&parent.id), "forked_from_id": parent.id});
        let fork = Rollout::with_meta(launched, 2, meta).copy(&parent).at(prompted).turn("Look").total(130, 30);
        let plain = Rollout::child(&parent.id, launched, 2).at(prompted).turn("Look").total(30, 30);
        for child in [fork, plain].map(|child| child.answer("Done.")) {
            let session = read(&[&parent.clone().spawn("a", &child.id).answer("Done."), &child]);
            assert_eq!(own_tokens(&session), [100, 30]);
            assert_eq!(session.agents[1].blocks()[0].text(), Some("Look"));
        }
    }
}

#[test]
fn a_copied_turn_that_the_parents_rollout_has_lost_is_still_a_copy() {
    let whole = Rollout::root(0, 1).turn("One").total(100, 100).answer("Done.").at(20).turn("Two");
    let child = Rollout::child(&whole.id, 50, 2).copy(&whole).turn("Look").total(130, 30).answer("Done.");
    let damaged = Rollout::root(0, 1).at(20).turn("Two").spawn("a", &child.id).answer("Done.");
    assert_eq!(own_tokens(&read(&[&damaged, &child])), [0, 30]);
}

#[test]
fn reasoning_is_added_only_where_the_total_shows_that_it_was_counted_apart() {
    for (total, output) in [(1900, 900), (1500, 500), (200_000, 500)] {
        let usage = json!({"input_tokens": 1000, "output_tokens": 500, "reasoning_output_tokens": 400,
            "total_tokens": total});
        let info = json!({"total_token_usage": usage, "last_token_usage": usage});
        let rollout = Rollout::root(0, 1).turn("Go").event(json!({"type": "token_count", "info": info}));
        assert_eq!(read(&[&rollout.answer("Done.")]).root().usage.tokens.output, output);
    }
}

#[test]
fn without_a_running_total_the_models_output_tells_requests_with_one_id_apart() {
    let used = json!({"response_id": "same", "usage": counts(10, 0)});
    let respond =
        |rollout: Rollout| rollout.response(json!({"type": "reasoning"})).record("token_usage_record", used.clone());
    let rollout = respond(respond(Rollout::root(0, 1).turn("Go"))).record("token_usage_record", used.clone());
    assert_eq!(own_tokens(&read(&[&rollout.answer("Done.")])), [20]);
}
