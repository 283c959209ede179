//! Tests of which tokens and changed files are counted in a Claude Code session, and for which agent.

use offshoot_acp_bridge::Reader;
use offshoot_sdk::{AgentKind, Certainty};

use super::*;
use crate::support::outline;

fn token_counts(agent: &Agent) -> [u64; 5] {
    let tokens = agent.usage.tokens;
    [tokens.input, tokens.cache_write, tokens.cache_read, tokens.output, tokens.api_calls]
}

fn edit(second: u64, id: &str, path: &str) -> Value {
    call(second, id, "Edit", json!({"file_path": format!("/work/app/{path}")}))
}

#[test]
fn lines_that_share_a_message_id_are_one_request() {
    let home = Scratch::new();
    let line = |second, output, stop: Value| {
        reply(second, "x").with_message(json!({"id": "m", "usage": tokens(output), "stop_reason": stop}))
    };
    write_root(
        &home,
        &[user(0, "Go"), line(1, 4, Value::Null), line(2, 4, Value::Null), line(3, 120, json!("end_turn"))],
    );
    for scope in [Scope::full(), Scope::tree(), Scope::usage()] {
        let session = home.read_at(SESSION, scope, at(9));
        assert_eq!(
            (token_counts(session.root()), session.root().usage.certainty),
            ([1, 2, 3, 120, 1], Certainty::Exact)
        );
    }
}

#[test]
fn a_child_s_file_counts_and_its_result_s_total_does_not() {
    let home = Scratch::new();
    let finished = json!({"status": "completed", "agentId": "a1", "totalTokens": 7, "usage": tokens(7)});
    write_root(&home, &[user(0, "Go"), launch(1, "c1"), answer(4, "c1", finished)]);
    write_child(
        &home,
        "a1",
        &[user(2, "x"), reply(3, "Done").with_message(json!({"stop_reason": null, "usage": tokens(1)}))],
    );
    let session = home.check(SESSION);
    assert_eq!(outline(&session), "root running\n  a1 completed\n");
    assert_eq!(
        (token_counts(session.root()), token_counts(agent(&session, "a1"))),
        ([1, 2, 3, 10, 1], [1, 2, 3, 1, 1])
    );
    assert_eq!(
        (session.root().usage.certainty, session.root().total_usage.certainty),
        (Certainty::Exact, Certainty::LowerBound)
    );
}

#[test]
fn what_a_child_copied_from_its_parent_stays_the_parent_s() {
    let home = Scratch::new();
    let history = [user(0, "Go"), edit(1, "c0", "a.md"), result(2, "c0", "ok"), launch(3, "c1")];
    write_root(&home, &history);
    write_child(&home, "a1", &all_with(&history, json!({"requestId": "new"})));
    write_child(&home, "a1", &[result(4, "c1", "You are the fork"), reply(5, "Done")]);
    write_sidecar(&home, "a1", json!({"toolUseId": "c1"}));
    let session = home.read(SESSION);
    let fork = agent(&session, "a1");
    assert_eq!(outline(&session), "root running\n  a1 completed\n");
    assert_eq!((token_counts(session.root())[4], token_counts(fork)[4], fork.files_modified.len()), (2, 1, 0));
    assert_eq!(texts(fork), ["assistant: Done"]);
}

#[test]
fn a_forked_session_brings_no_tokens_files_or_children() {
    let home = Scratch::new();
    let copy = |record: Value| record.with(json!({"requestSessionId": OTHER}));
    write_root(
        &home,
        &[
            user(0, "Old"),
            copy(edit(1, "c0", "a.md")),
            result(2, "c0", "ok"),
            copy(launch(3, "c1")),
            launched(4, "c1", "a1", "completed"),
            user(5, "New"),
            reply(6, "Done"),
        ],
    );
    let session = home.check(SESSION);
    assert_eq!((outline(&session).as_str(), session.title.as_deref()), ("root completed\n", Some("New")));
    assert_eq!(
        (token_counts(session.root())[4], session.root().files_modified.len(), session.diagnostics.len()),
        (1, 0, 0)
    );
}

#[test]
fn only_edits_that_succeeded_changed_a_file() {
    let home = Scratch::new();
    let early = [result(6, "c3", "ok"), edit(5, "c3", "c.md"), edit(7, "c4", "d.md")];
    write_root(
        &home,
        &[user(0, "Go"), edit(1, "c1", "a.md"), result(2, "c1", "ok"), edit(3, "c2", "b.md"), error(4, "c2", "No")],
    );
    write_root(&home, &early);
    assert_eq!(home.check(SESSION).root().files_modified, ["a.md", "c.md"]);
}

#[test]
fn a_child_launched_before_the_cursor_counts_for_what_it_does_after_it() {
    let home = Scratch::new();
    write_root(
        &home,
        &[user(0, "Go"), launch(1, "c1"), launched(2, "c1", "a1", "async_launched"), reply(3, "Started")],
    );
    write_child(
        &home,
        "a1",
        &[user(4, "x"), edit(5, "c2", "old.md"), result(6, "c2", "ok"), edit(7, "c3", "split.md")],
    );
    let file = home.bridge().find(SESSION).unwrap();
    let mut reader = Reader::new(&file, Scope::tree());
    reader.read_to_end(&mut Reducer::new()).unwrap();
    write_root(&home, &[user(8, "Next"), reply(9, "Waiting")]);
    write_child(
        &home,
        "a1",
        &[result(10, "c3", "ok"), edit(11, "c4", "new.md"), result(12, "c4", "ok"), reply(13, "Done")],
    );
    let mut reducer = Reducer::with_scope(Scope::tree());
    let cursor = reader.cursor().to_string().parse().unwrap();
    Reader::new(&file, Scope::tree()).since(cursor).unwrap().read_to_end(&mut reducer).unwrap();
    let session = reducer.session();
    assert_eq!(agent(&session, "a1").files_modified, ["new.md", "split.md"]);
    assert_eq!(
        (token_counts(session.root())[4], token_counts(agent(&session, "a1"))[4], call_of(&session, "a1")),
        (1, 2, Some("c1"))
    );
}

#[test]
fn compaction_keeps_what_came_before_and_its_agent_is_housekeeping() {
    let home = Scratch::new();
    let boundary =
        json!({"subtype": "compact_boundary", "content": "Compacted", "parentUuid": null, "logicalParentUuid": "u4"});
    let summary = user(8, "So far").with(json!({"isCompactSummary": true, "parentUuid": "u7"}));
    write_root(&home, &[user(0, "Go"), launch(1, "c1"), launched(3, "c1", "a1", "completed"), reply(4, "Done")]);
    write_root(&home, &[record("system", 7).with(boundary), summary]);
    write_child(&home, "a1", &[reply(2, "Found")]);
    write_child(&home, "acompact-1f", &[user(5, "Sum up"), reply(6, "So far")]);
    let session = home.check(SESSION);
    assert_eq!(texts(session.root()), ["user: Go", "assistant: Done", "notice: Compacted", "notice: So far"]);
    assert_eq!((agent(&session, "acompact-1f").kind, session.root().subtree.agents), (AgentKind::Housekeeping, 1));
    assert_eq!((token_counts(session.root())[4], session.root().total_usage.tokens.api_calls), (2, 4));
}

#[test]
fn agents_whose_session_is_gone_still_count() {
    let home = Scratch::new();
    write_agent(&home, "", "11", &[user(0, "Warmup"), reply(1, "Ready")]);
    write_child(&home, "a1", &[user(2, "x"), reply(3, "Done")]);
    write_sidecar(&home, "a1", json!({"agentType": "Explore", "toolUseId": "c1"}));
    let mut found = Vec::new();
    home.bridge().scan_usage().for_each(|spending| {
        found.extend(spending.requests.into_iter().map(|spent| (spent.agent_type.unwrap(), spent.agent_kind)));
    });
    found.sort_by(|a, b| a.0.cmp(&b.0));
    assert_eq!(found, [("Explore".into(), AgentKind::Subagent), ("warmup".into(), AgentKind::Housekeeping)]);
}

/// The lower levels of detail skip records by matching the exact bytes that Claude Code writes, so these lines are
/// written as literal text.
#[test]
fn lines_that_are_skimmed_give_the_same_tree() {
    let home = Scratch::new();
    let outcomes = [
        r#""content":"a \"}]},\"uuid\":\"x""#,
        r#""content":"ok","is_error":false"#,
        r#""content":"no","is_error":true"#,
        r#""content":"ok"},{"type":"text","text":"[Request interrupted by user]""#,
    ];
    write_root(&home, &[user(0, "Go")]);
    for (index, outcome) in (1..).zip(outcomes) {
        write_root(&home, &[edit(2 * index, &format!("c{index}"), &format!("{index}.md"))]);
        let message =
            format!(r#"{{"role":"user","content":[{{"tool_use_id":"c{index}","type":"tool_result",{outcome}}}]}}"#);
        let line = format!(
            r#"{{"type":"user","message":{message},"uuid":"r{index}","timestamp":"{}","toolUseResult":{{}}}}"#,
            at(2 * index + 1)
        );
        home.append(&format!("{PROJECT}/{SESSION}.jsonl"), line + "\n");
        write_root(&home, &[user(2 * index + 2, "<command-name>/cost</command-name>")]);
        let [full, tree] = [Scope::full(), Scope::tree()].map(|scope| home.read_at(SESSION, scope, at(20)));
        let mut root = full.root().clone();
        root.blocks = None;
        assert_eq!(&root, tree.root());
    }
    assert_eq!(home.read_at(SESSION, Scope::tree(), at(20)).root().files_modified, ["1.md", "2.md", "4.md"]);
}
