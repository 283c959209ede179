//! Tests of turns that end without a final reply or result, and of rewinds while the clock jumps.

use super::*;
use crate::support::outline;

#[test]
fn an_exit_stops_the_turn_and_the_children_that_were_running() {
    let home = Scratch::new();
    write_root(&home, &[user(0, "Go"), launch(1, "c1"), launched(2, "c1", "a1", "async_launched")]);
    write_root(&home, &[launch(3, "c2"), launched(4, "c2", "a2", "async_launched")]);
    write_child(&home, "a1", &[user(5, "Do c1"), call(6, "c3", "Bash", json!({}))]);
    write_child(&home, "a2", &[user(7, "Do c2"), reply(8, "Found")]);
    write_root(&home, &[call(9, "c4", "Bash", json!({})), exit(5)]);
    assert_eq!(outline(&home.check(SESSION)), "root cancelled\n  a1 cancelled\n  a2 completed\n");
    write_root(&home, &[user(20, "Go on"), call(21, "c5", "Bash", json!({}))]);
    write_child(&home, "a1", &[result(22, "c3", "ok")]);
    assert_eq!(outline(&home.check(SESSION)), "root running\n  a1 running\n  a2 completed\n");
}

#[test]
fn an_exit_stops_an_unanswered_prompt_but_not_a_finished_turn() {
    assert_eq!(outline(&decode(&[user(0, "Go"), exit(0)])), "root cancelled\n");
    assert_eq!(outline(&decode(&[user(0, "Go"), reply(1, "Done"), exit(1)])), "root completed\n");
}

#[test]
fn a_turn_ends_although_compaction_swallowed_its_results() {
    let home = Scratch::new();
    let unstopped = |record: Value| record.with_message(json!({"stop_reason": null}));
    let boundary =
        json!({"subtype": "compact_boundary", "content": "Compacted", "compactMetadata": {"trigger": "auto"}});
    write_root(&home, &[user(0, "Go"), unstopped(call(1, "c0", "Bash", json!({}))), unstopped(launch(2, "c1"))]);
    write_child(&home, "a1", &[user(3, "Do c1"), unstopped(reply(4, "Found"))]);
    write_root(&home, &[record("system", 5).with(boundary), unstopped(reply(6, "Done"))]);
    assert_eq!(outline(&home.read(SESSION)), "root completed\n  a1 completed\n");
}

#[test]
fn a_rewind_does_not_depend_on_the_clock() {
    for times in [[10, 11, 12, 13, 14, 15], [10, 90, 12, 13, 14, 15], [50, 51, 12, 13, 2, 3], [9; 6]] {
        let records = [user(0, "A"), reply(1, "a"), user(2, "B"), reply(3, "b"), user(4, "C"), reply(5, "c")];
        let parents = [None, Some("u0"), Some("u1"), Some("u2"), Some("u1"), Some("u4")];
        let dated = |((record, parent), time): ((Value, Option<&str>), u64)| {
            record.with(json!({"parentUuid": parent, "timestamp": at(time).to_string()}))
        };
        let session = decode(&records.into_iter().zip(parents).zip(times).map(dated).collect::<Vec<_>>());
        let rewound = session.root().blocks().iter().filter(|block| block.rewound).filter_map(|block| block.text());
        assert_eq!((rewound.collect::<Vec<_>>(), outline(&session)), (vec!["B", "b"], "root completed\n".into()));
    }
}

#[test]
fn an_exit_stops_background_agents_at_any_depth() {
    let home = Scratch::new();
    write_root(&home, &[user(0, "Go"), launch(1, "c1")]);
    write_child(
        &home,
        "a1",
        &[user(2, "Do c1"), launch(3, "c2"), launched(4, "c2", "a2", "async_launched"), reply(7, "Begun")],
    );
    write_child(&home, "a2", &[user(5, "Do c2"), call(6, "c3", "Bash", json!({}))]);
    write_root(
        &home,
        &[launched(8, "c1", "a1", "completed"), launch(9, "c4"), launched(10, "c4", "a3", "async_launched")],
    );
    // This child writes after the main agent's last record.
    write_child(&home, "a3", &[user(11, "Do c4"), call(12, "c5", "Bash", json!({}))]);
    write_root(&home, &[exit(6)]);
    assert_eq!(outline(&home.read(SESSION)), "root cancelled\n  a1 completed\n    a2 cancelled\n  a3 cancelled\n");
}

#[test]
fn a_question_whose_answer_compaction_swallowed_is_not_waited_for() {
    let boundary = json!({"subtype": "compact_boundary", "compactMetadata": {"trigger": "auto"}});
    let home = Scratch::new();
    write_root(
        &home,
        &[user(0, "Go"), call(1, "c1", "AskUserQuestion", json!({"questions": [{"question": "Which?"}]}))],
    );
    assert_eq!(outline(&home.read(SESSION)), "root waiting\n");
    write_root(&home, &[record("system", 2).with(boundary), call(3, "c2", "Bash", json!({}))]);
    assert_eq!(outline(&home.check(SESSION)), "root running\n");
}
