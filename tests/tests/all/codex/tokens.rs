//! Tests of token counting for Codex. Rollouts hold running totals, and a fork copies its parent's history, but each
//! request must be counted once.

use offshoot_acp_bridge::{Cursor, Reader};
use offshoot_sdk::{AgentKind, Certainty, Reducer, Scope, Session};
use offshoot_tests::codex::{Rollout, counts, id};
use serde_json::json;

use super::{home_with, own_tokens, read};
use crate::support::Scratch;

fn fork_of(parent: &Rollout, seconds: i64, serial: u64) -> Rollout {
    Rollout::with_meta(seconds, serial, json!({"source": Rollout::spawned_by(&parent.id), "forked_from_id": parent.id}))
}

fn scanned(home: &Scratch) -> Vec<(AgentKind, Option<String>, u64)> {
    let mut requests = Vec::new();
    home.bridge().scan_usage().for_each(|spending| requests.extend(spending.requests));
    let mut spent: Vec<_> = requests.into_iter().map(|r| (r.agent_kind, r.agent_type, r.tokens.total())).collect();
    spent.sort();
    spent
}

#[test]
fn a_repeated_running_total_is_one_request() {
    let root = Rollout::root(0, 1).turn("Go.").event(json!({"type": "token_count", "info": null}));
    let session = read(&[&root.total(10, 10).total(10, 10).total(10, 10).total(30, 20).answer("Done.")]);
    let usage = &session.root().usage;
    assert_eq!((usage.tokens.total(), usage.tokens.api_calls, usage.certainty), (30, 2, Certainty::Exact));
    assert_eq!(usage.by_model.keys().collect::<Vec<_>>(), ["gpt-test"]);
}

#[test]
fn cached_tokens_are_taken_out_of_input() {
    let usage = json!({"input_tokens": 100, "cached_input_tokens": 60, "cache_write_input_tokens": 10,
        "output_tokens": 9, "reasoning_output_tokens": 4});
    let record = json!({"response_id": "r1", "model": "gpt-other", "usage": usage});
    let session = read(&[&Rollout::root(0, 1).turn("Go.").record("token_usage_record", record)]);
    assert_eq!(session.root().usage.by_model["gpt-other"], offshoot_sdk::Tokens::new(30, 10, 60, 9));
}

#[test]
fn a_fork_pays_for_its_own_turns_alone_whatever_the_times_of_the_copy() {
    let early = Rollout::child(&id(0, 1), 5, 2).turn("First.").total(7, 7).answer("One.");
    let before =
        Rollout::root(0, 1).turn("Go.").total(100, 100).spawn("c1", &early.id).edit("e", "a.rs").total(300, 200);
    let mut fresh = before.clone();
    fresh.text = fresh.text.replace("T10:00:0", "T10:00:5");
    // Neither kind of child needs `forked_from_id`.
    for child in [fork_of(&before, 50, 3).copy(&before), Rollout::child(&before.id, 50, 3).copy(&fresh)] {
        let child = child.at(60).turn("Second.").total(300, 200).total(350, 50).answer("Two.");
        let session = read(&[&before.clone().spawn("c2", &child.id).answer("Done."), &early, &child]);
        assert_eq!((own_tokens(&session), session.root().total_usage.tokens.total()), (vec![300, 7, 50], 357));
        let fork = session.agent(&child.id).unwrap();
        assert_eq!((fork.subtree.agents, fork.files_modified.len(), fork.message_count), (0, 0, 2));
    }
}

#[test]
fn a_copy_with_no_turns_to_go_by_is_still_counted_once() {
    let parent = Rollout::root(0, 1).total(100, 100).total(300, 200);
    let child = Rollout::child(&parent.id, 50, 2).total(100, 100).total(300, 200).total(350, 50);
    assert_eq!(own_tokens(&read(&[&parent.clone().spawn("c1", &child.id), &child])), [300, 50]);
    assert_eq!(scanned(&home_with(&[&parent, &child])).iter().map(|spent| spent.2).sum::<u64>(), 350);
}

#[test]
fn a_fork_that_counts_from_zero_keeps_it_all_and_so_does_its_twin() {
    let root = Rollout::root(0, 1).turn("Go.").total(100, 100);
    let [a, b] = [2, 3].map(|serial| fork_of(&root, 50, serial).turn("Work.").total(100, 100).total(140, 40));
    assert_eq!(own_tokens(&read(&[&root.spawn("c1", &a.id).spawn("c2", &b.id), &a, &b])), [100, 140, 140]);
}

#[test]
fn a_users_fork_leaves_its_origins_tokens_to_the_origin() {
    let origin = Rollout::root(0, 1).turn("Go.").total(100, 100).answer("One.");
    let copied = Rollout::with_meta(50, 2, json!({"forked_from_id": origin.id})).copy(&origin);
    let pointing =
        Rollout::with_meta(50, 3, json!({"forked_from_id": origin.id, "history_base": {"thread_id": origin.id}}));
    let copied = copied.turn("More.").total(130, 30).answer("Two.");
    let pointing = pointing.turn("More.").total(100, 100).spend(30).total(130, 30).answer("Two.");
    for fork in [copied, pointing] {
        let session = read(&[&fork, &origin]);
        assert_eq!((&session.id, own_tokens(&session), session.title.as_deref()), (&fork.id, vec![30], Some("More.")));
    }
}

#[test]
fn usage_records_count_in_the_turns_that_have_them_and_compaction_adds_no_estimate() {
    let estimate = json!({"total_token_usage": counts(99, 0), "last_token_usage": {"total_tokens": 5000}});
    let old = Rollout::root(0, 1).turn("Old.").total(10, 10).event(json!({"type": "token_count", "info": estimate}));
    let new = old.answer("One.").turn("New.").spend(20).total(119, 20).spend(500);
    let compacted = json!({"message": "", "latest_token_usage_record": {"usage": counts(500, 0)}});
    let session = read(&[&new.record("compacted", compacted).answer("Two.")]);
    assert_eq!((own_tokens(&session), session.root().message_count), (vec![530], 4));
}

#[test]
fn a_response_whose_cost_was_never_written_makes_a_lower_bound() {
    let mail = json!({"type": "agent_message", "author": "/root/b", "content": []});
    let cut = Rollout::root(0, 1).turn("Go.").spend(10).response(json!({"type": "reasoning"})).response(mail);
    assert_eq!(read(&[&cut.spend(20).answer("Done.")]).root().usage.certainty, Certainty::LowerBound);
    let silent = Rollout::root(0, 1).turn("Go.").response(json!({"type": "reasoning"})).answer("Done.");
    assert_eq!(read(&[&silent]).root().usage.certainty, Certainty::Unknown);
}

#[test]
fn a_child_that_no_session_reads_still_counts_as_a_subagent() {
    let root = Rollout::root(0, 1).turn("Go.").spend(1);
    let unlaunched = Rollout::child(&root.id, 5, 2).turn("Work.").spend(2);
    let orphan = Rollout::child(&id(0, 99), 5, 3).turn("Work.").spend(3);
    let review = Rollout::with_meta(5, 4, json!({"source": {"subagent": "review"}})).turn("Review.").spend(4);
    let scout = |tokens| (AgentKind::Subagent, Some("scout".to_owned()), tokens);
    let expected =
        [(AgentKind::Root, None, 1), scout(2), scout(3), (AgentKind::Housekeeping, Some("review".into()), 4)];
    assert_eq!(scanned(&home_with(&[&root, &unlaunched, &orphan, &review])), expected);
}

fn since(home: &Scratch, id: &str, cursor: Option<Cursor>) -> (Session, Cursor) {
    let mut reader = Reader::new(&home.bridge().find(id).unwrap(), Scope::tree());
    let mut reducer = Reducer::new();
    if let Some(cursor) = cursor {
        reader = reader.since(cursor.to_string().parse().unwrap()).unwrap();
    }
    reader.read_to_end(&mut reducer).unwrap();
    (reducer.session(), reader.cursor())
}

#[test]
fn a_cursor_survives_archiving_and_compression_and_an_earlier_child_still_counts() {
    let child = Rollout::child(&id(0, 1), 5, 2).turn("Work.").total(10, 10).edit("e1", "old.rs");
    let root = Rollout::root(0, 1).turn("Go.").total(100, 100).spawn("c1", &child.id).answer("Started.");
    let home = home_with(&[&root, &child]);
    let (_, cursor) = since(&home, &root.id, None);

    let child = child.total(10, 10).total(15, 5).edit("e2", "new.rs").answer("Done.");
    let root = root.turn("And?").total(130, 30).answer("Done.");
    for rollout in [&root, &child] {
        let path = rollout.path(home.path());
        let name = format!(".codex/archived_sessions/{}.zst", path.file_name().unwrap().display());
        home.write(&name, zstd::encode_all(rollout.text.as_bytes(), 1).unwrap());
        std::fs::remove_file(path).unwrap();
    }
    let (session, cursor) = since(&home, &root.id, Some(cursor));
    assert_eq!(
        (own_tokens(&session), &session.agents[1].files_modified[..]),
        (vec![30, 5], &["new.rs".to_owned()][..])
    );
    assert_eq!(session.diagnostics, []);
    assert_eq!(own_tokens(&since(&home, &root.id, Some(cursor)).0), [0, 0]);
}
