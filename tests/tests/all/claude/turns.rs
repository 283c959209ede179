//! Tests of the turns and the working time of Claude Code's agents.

use super::*;
use crate::support::turn_times;

#[test]
fn a_follow_up_is_a_turn_of_its_own() {
    let home = Scratch::new();
    let first = [user(0, "Go"), launch(1, "c1"), launched(6, "c1", "a1", "completed"), reply(7, "Done")];
    write_root(&home, &[&first[..], &[user(100, "Again"), reply(110, "Done")]].concat());
    write_child(&home, "a1", &[user(2, "Do c1"), reply(5, "Found"), user(101, "More"), reply(103, "Found")]);
    let session = home.check(SESSION);
    assert_eq!(turn_times(session.root()), [(0, 7), (100, 110)]);
    assert_eq!((agent(&session, "a1").turns.len(), session.root().worked_ms), (2, Some(17_000)));
}

#[test]
fn a_fork_has_none_of_the_times_that_it_copied() {
    let history = [user(0, "Go"), reply(9, "Done"), user(20, "Next"), user(21, "[Request interrupted by user]")];
    let own = [user(100, "Again"), reply(104, "Done")];
    let branched = all_with(&history, json!({"forkedFrom": {"sessionId": OTHER}}));
    // With `--fork-session`, only the replies are marked, and the new prompt is queued before the copy is written.
    let mut forked = history.to_vec();
    forked[1]["requestSessionId"] = json!(OTHER);
    forked.insert(0, record("queue-operation", 99).with(json!({"operation": "enqueue", "content": "Again"})));
    for copy in [branched, forked] {
        let home = Scratch::new();
        write_root(&home, &[&copy[..], &own].concat());
        let session = home.check(SESSION);
        let root = session.root();
        assert_eq!((root.started_at, turn_times(root)), (Some(at(100)), vec![(100, 104)]));
        assert_eq!(texts(root), ["user: Again", "assistant: Done"]);
    }
}

#[test]
fn a_compaction_starts_with_its_prompt_and_not_with_its_parents_reminders() {
    let home = Scratch::new();
    write_root(&home, &[user(0, "Go"), reply(1300, "Done")]);
    let reminder = |second| user(second, "<system-reminder>Lint it</system-reminder>").with(json!({"isMeta": true}));
    write_child(&home, "acompact-1f", &[reminder(10), reminder(1199), user(1200, "Sum up"), reply(1287, "So far")]);
    let session = home.check(SESSION);
    let compaction = agent(&session, "acompact-1f");
    assert_eq!((compaction.started_at, compaction.worked_ms), (Some(at(1200)), Some(87_000)));
    assert_eq!(turn_times(compaction), [(1200, 1287)]);
    assert_eq!(texts(compaction), ["user: Sum up", "assistant: So far"]);
}
