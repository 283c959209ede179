//! A thread that the user took back to an earlier prompt has several rollouts, and is still one session.

use std::path::{Path, PathBuf};

use offshoot_acp_bridge::testing::Fixture;
use offshoot_acp_bridge::{Progress, Reader};
use offshoot_sdk::{Agent, DiagnosticKind, Reducer, Scope, Status};
use offshoot_tests::codex::{Rollout, id};
use serde_json::json;

use super::{home_with, own_tokens, read};
use crate::support::{Scratch, at};

const DAY: i64 = 24 * 60 * 60;
/// The records of a turn that has only a prompt, a token count and an answer.
const TURN: usize = 6;

/// A later rollout of `thread`, which keeps the records of `base` that come before the ordinal `end`.
fn continuation(thread: &Rollout, seconds: i64, base: Option<(&Rollout, usize)>) -> Rollout {
    let base = base.map(|(base, end)| {
        json!({"thread_id": base.id.rsplit('_').next(), "end_ordinal_exclusive": end, "end_byte_offset": 0})
    });
    let mut rollout = Rollout::with_meta(seconds, 77, json!({"source": "cli", "history_base": base}));
    rollout.text = rollout.text.replacen(&format!(r#""id":"{}""#, rollout.id), &format!(r#""id":"{}""#, thread.id), 1);
    rollout.id = format!("{}_{}", thread.id, rollout.id);
    rollout
}

fn prompts(agent: &Agent, rewound: bool) -> Vec<&str> {
    let texts = agent.blocks().iter().filter(|block| block.rewound == rewound).filter_map(|block| block.text());
    texts.filter(|text| *text != "Done.").collect()
}

fn two_turns() -> Rollout {
    Rollout::root(0, 1).turn("first").total(100, 100).answer("Done.").turn("typo").total(300, 200).answer("Done.")
}

/// The retry costs as much as the turn that it replaces, so both lead to the same running total.
fn retry(first: &Rollout, seconds: i64) -> Rollout {
    continuation(first, seconds, Some((first, 1 + TURN))).turn("corrected").total(300, 200).answer("Done.")
}

fn name_of(rollout: &Rollout) -> PathBuf {
    rollout.path(Path::new(""))
}

#[test]
fn the_abandoned_turn_is_rewound_and_every_child_and_token_counts_once() {
    let [alpha, beta, gamma] = [(3, 11), (12, 12), (40, 13)]
        .map(|(seconds, serial)| Rollout::child(&id(0, 1), seconds, serial).turn("Look").spend(serial).answer("Done."));
    let first = Rollout::root(0, 1).turn("first").spawn("a", &alpha.id).total(100, 100).answer("Done.");
    let kept = first.text.lines().count();
    let first = first.turn("typo").spawn("b", &beta.id).total(300, 200).answer("Done.");
    let second = continuation(&first, 30, Some((&first, kept)));
    let second = second.turn("corrected").spawn("c", &gamma.id).total(300, 200).answer("Done.");

    let files = [&first, &alpha, &beta, &second, &gamma];
    let steps = files.iter().fold(Fixture::new(), |steps, file| steps.then_write(name_of(file), file.text.as_str()));
    let session = steps.at(at(300)).check(&first.id).unwrap();
    assert_eq!(prompts(session.root(), false), ["first", "corrected"]);
    assert_eq!(prompts(session.root(), true), ["typo"]);
    assert_eq!(own_tokens(&session), [500, 11, 12, 13]);
    assert_eq!(session.diagnostics, []);

    let home = home_with(&files);
    let bridge = home.bridge();
    assert_eq!(bridge.sessions().map(|file| file.id().to_owned()).collect::<Vec<_>>(), [first.id.as_str()]);
    let spent: Vec<u64> =
        bridge.scan_usage().map(|spending| spending.requests.iter().map(|spent| spent.tokens.total()).sum()).collect();
    assert_eq!(spent, [536]);
    for target in [second.path(home.path()), gamma.path(home.path()), first.id[..13].into()] {
        assert_eq!(bridge.find(target).unwrap().path(), first.path(home.path()));
    }
}

#[test]
fn further_reverts_go_back_into_any_earlier_rollout_whatever_the_clock_says() {
    let first = two_turns();
    for [b, c, d] in [[30, 60, 90], [3 * DAY, 40 * DAY, 400 * DAY], [-30, -60, -90]] {
        let second = retry(&first, b).turn("more").total(400, 100).answer("Done.");
        let third =
            continuation(&first, c, Some((&second, 2 + 2 * TURN))).turn("other").total(400, 100).answer("Done.");
        let session = home_with(&[&first, &second, &third]).read(&first.id);
        assert_eq!(prompts(session.root(), false), ["first", "corrected", "other"]);

        let fourth = continuation(&first, d, Some((&first, 1))).turn("anew").total(50, 50).answer("Done.");
        let session = home_with(&[&first, &second, &third, &fourth]).read(&first.id);
        assert_eq!(prompts(session.root(), false), ["anew"]);
        assert_eq!((own_tokens(&session), session.root().status), (vec![750], Status::Completed));
    }
}

#[test]
fn a_rollout_without_a_base_replaces_all_and_one_that_keeps_all_rewinds_nothing() {
    let first = two_turns();
    let anew = continuation(&first, 30, None).turn("anew").answer("Done.");
    assert_eq!(prompts(home_with(&[&first, &anew]).read(&first.id).root(), false), ["anew"]);
    let more = continuation(&first, 30, Some((&first, 1 + 2 * TURN))).turn("more").answer("Done.");
    assert_eq!(prompts(home_with(&[&first, &more]).read(&first.id).root(), false), ["first", "typo", "more"]);
}

#[test]
fn a_child_can_be_reverted_too() {
    let child = Rollout::child(&id(0, 1), 3, 2).turn("Look").spend(5).answer("Done.").turn("typo").spend(6);
    let later = continuation(&child, 2 * DAY, Some((&child, 1 + TURN))).turn("again").spend(7).answer("Done.");
    let root = Rollout::root(0, 1).turn("Go").spawn("a", &child.id).answer("Done.");
    let session = read(&[&root, &child, &later]);
    assert_eq!(prompts(&session.agents[1], false), ["Look", "again"]);
    assert_eq!((own_tokens(&session), session.agents[1].status), (vec![0, 18], Status::Completed));
    assert_eq!(home_with(&[&root, &child, &later]).bridge().sessions().count(), 1);
}

#[test]
fn a_cursor_outlasts_a_revert_and_the_archiving_and_compression_of_the_rollouts() {
    let first = two_turns();
    let home = home_with(&[&first]);
    let checkpoint = |since| {
        let (session, next) = home.bridge().find(&first.id).unwrap().checkpoint(since).unwrap();
        (session.root().total_usage.tokens.total(), Some(next))
    };
    let (_, cursor) = checkpoint(None);
    let second = retry(&first, 5 * DAY);
    second.save(home.path());
    let (tokens, cursor) = checkpoint(cursor);
    assert_eq!(tokens, 200);

    let grown = second.turn("more").total(340, 40).answer("Done.");
    for rollout in [&first, &grown] {
        let path = rollout.path(home.path());
        let name = format!(".codex/archived_sessions/{}.zst", path.file_name().unwrap().display());
        home.write(&name, zstd::encode_all(rollout.text.as_bytes(), 1).unwrap());
        std::fs::remove_file(path).unwrap();
    }
    assert_eq!((checkpoint(cursor).0, checkpoint(None).0), (40, 540));
}

#[test]
fn a_follower_finds_a_rollout_in_the_folder_of_a_new_day() {
    let first = two_turns();
    let home = home_with(&[&first]);
    let mut reader = Reader::new(&home.bridge().find(&first.id).unwrap(), Scope::full());
    let mut reducer = Reducer::new();
    reader.poll(&mut reducer).unwrap();
    retry(&first, 40 * DAY).save(home.path());
    assert_eq!(reader.poll(&mut reducer).unwrap(), Progress::CaughtUp);
    assert_eq!(prompts(reducer.session().root(), false), ["first", "corrected"]);
}

#[test]
fn the_date_is_that_of_the_latest_rollout_with_a_conversation() {
    let first = two_turns();
    let second = retry(&first, 3 * DAY);
    let unused = continuation(&first, 9 * DAY, Some((&second, 2 + TURN)));
    let home = home_with(&[&first, &second, &unused]);
    assert_eq!(super::listed(&home), [(first.id, at(3 * DAY as u64 + 6))]);
}

#[test]
fn a_thread_whose_first_rollout_is_gone_keeps_its_id_and_says_what_is_missing() {
    let first = two_turns();
    let home = Scratch::new();
    retry(&first, 30).save(home.path());
    let session = home.read(&first.id);
    assert_eq!(prompts(session.root(), false), ["corrected"]);
    assert_eq!(session.diagnostics.iter().map(|problem| problem.kind).collect::<Vec<_>>(), [DiagnosticKind::Missing]);
}

#[test]
fn a_legacy_rollback_does_not_depend_on_the_clock() {
    let rollout = Rollout::root(0, 1).at(100).turn("first").answer("Done.").at(5).turn("typo").at(2).answer("Done.");
    let rollout = rollout.event(json!({"type": "thread_rolled_back", "num_turns": 1})).turn("again").answer("Done.");
    assert_eq!(prompts(read(&[&rollout]).root(), false), ["first", "again"]);
}

#[test]
fn the_title_follows_an_edit_of_the_first_prompt_only() {
    let first = two_turns();
    let anew = continuation(&first, 30, None).turn("anew\nand more").answer("Done.").turn("next").answer("Done.");
    for (later, title) in [(anew, "anew"), (retry(&first, 30), "first")] {
        assert_eq!(home_with(&[&first, &later]).read(&first.id).title.as_deref(), Some(title));
    }
}
