//! Tests of the three ways in which releases write tokens, and of forks and cursors.

use offshoot_sdk::Certainty::{self, Exact, LowerBound};
use offshoot_sdk::{Session, Tokens};
use serde_json::{Value, json};

use super::{Events, ROOT, counts, task, texts};
use crate::support::{Scratch, outline};

/// For each agent, its uncached input, its output, its number of requests and its certainty.
fn usage(session: &Session) -> Vec<(u64, u64, u64, Certainty)> {
    let each = session.agents.iter().map(|agent| &agent.usage);
    each.map(|usage| (usage.tokens.input, usage.tokens.output, usage.tokens.api_calls, usage.certainty)).collect()
}

fn metrics(requests: u64) -> Value {
    json!({"m": {"requests": {"count": requests}, "usage": counts(requests)}})
}

impl Events {
    /// A shutdown with the running totals of these agents, each given as its number of requests.
    fn shutdown(self, agents: &[(&str, u64)]) -> Self {
        let each = agents.iter().map(|(id, requests)| (id.to_string(), json!({"modelMetrics": metrics(*requests)})));
        let total = metrics(agents.iter().map(|(_, requests)| requests).sum());
        self.add(ROOT, "session.shutdown", json!({"modelMetrics": total, "agentMetrics": Value::from_iter(each)}))
    }

    fn resume(self) -> Self {
        self.add(ROOT, "session.resume", json!({})).prompt(ROOT, "On")
    }
}

#[test]
fn usage_records_count_once_whatever_repeats_them() {
    let events = Events::prompted().launch(ROOT, "a", "sync").finish("a").result(ROOT, "to-a", "");
    // Copilot's own reply, which fetches a child's answer, is no request.
    let fetch = json!({"content": "", "toolRequests": [{"toolCallId": "r", "name": "read_agent"}]});
    let events = events.add(ROOT, "assistant.message", fetch).result(ROOT, "r", "").reply(ROOT, "Done.", &[]);
    let session = events.shutdown(&[("main", 2), ("a", 1)]).read();
    assert_eq!(usage(&session), [(100, 10, 2, Exact), (50, 5, 1, Exact)]);
    assert_eq!(session.agents[1].usage.tokens, Tokens::new(50, 20, 30, 5));
    assert_eq!((session.root().total_usage.certainty, session.root().unrecorded_usage), (Exact, None));
}

#[test]
fn running_totals_complete_replies_that_have_no_usage_record() {
    let events =
        Events::prompted().bare_reply(ROOT, "", &[("to-a", "task", task("sync"))]).child("a", ROOT, "to-a", "sync");
    let events = events.bare_reply("a", "Found.", &[]).result(ROOT, "to-a", "").bare_reply(ROOT, "Done.", &[]);
    assert_eq!(usage(&events.read()), [(0, 0, 2, LowerBound), (0, 0, 1, LowerBound)]);
    let events = events.shutdown(&[("main", 2), ("a", 1)]);
    assert_eq!(usage(&events.read()), [(100, 10, 2, Exact), (50, 5, 1, Exact)]);
    // The next process is an older or a newer release.
    for resumed in [events.clone().resume().bare_reply(ROOT, "Yes.", &[]), events.resume().reply(ROOT, "Yes.", &[])] {
        assert_eq!(usage(&resumed.shutdown(&[("main", 3), ("a", 1)]).read()), [(150, 15, 3, Exact), (50, 5, 1, Exact)]);
    }
}

#[test]
fn totals_that_lack_a_killed_process_are_a_lower_bound() {
    let events = Events::prompted().bare_reply(ROOT, "One.", &[]).resume().bare_reply(ROOT, "Two.", &[]);
    assert_eq!(usage(&events.shutdown(&[("main", 1)]).read()), [(50, 5, 2, LowerBound)]);
}

#[test]
fn totals_of_the_whole_session_are_the_root_s_only_without_children() {
    let reply = |calls| json!({"model": "m", "content": "x", "outputTokens": "5", "toolRequests": calls});
    let shutdown =
        |events: Events, requests| events.add(ROOT, "session.shutdown", json!({"modelMetrics": metrics(requests)}));
    let alone = Events::prompted().add(ROOT, "assistant.message", reply(json!([])));
    assert_eq!(usage(&shutdown(alone, 1).read()), [(50, 5, 1, Exact)]);

    let launch = json!([{"toolCallId": "c", "name": "task", "arguments": task("sync")}]);
    let events = Events::prompted().add(ROOT, "assistant.message", reply(launch));
    let events =
        events.add("c", "subagent.started", json!({"toolCallId": "c"})).add("c", "assistant.message", reply(json!([])));
    let session = shutdown(events, 2).read();
    assert_eq!(usage(&session), [(0, 5, 1, LowerBound); 2]);
    assert_eq!(session.root().unrecorded_usage.map(|tokens| tokens.total()), Some(200));
}

#[test]
fn a_compaction_is_housekeeping() {
    let compaction = json!({"success": true, "compactionTokensUsed": counts(1)});
    let events = Events::prompted().reply(ROOT, "Done.", &[]).add(ROOT, "model.response", json!({"usage": counts(1)}));
    let session = events.add(ROOT, "session.compaction_complete", compaction).shutdown(&[("main", 1)]).read();
    assert_eq!(usage(&session), [(50, 5, 1, Exact); 2]);
    assert_eq!((session.root().subtree.agents, session.root().total_usage.tokens.api_calls), (0, 2));
}

#[test]
fn a_fork_inherits_the_conversation_and_nothing_else() {
    let origin = Events::prompted().launch(ROOT, "a", "sync").finish("a").result(ROOT, "to-a", "");
    let origin =
        origin.reply(ROOT, "", &[("c", "create", json!({"path": "/p/app/a", "file_text": ""}))]).result(ROOT, "c", "");
    let mut fork = Events::started("s2", 100);
    fork.records.extend(origin.records[1..].iter().cloned());
    let fork = fork.add(ROOT, "session.info", json!({"infoType": "fork", "message": "Forked from (s1) as (s2)."}));
    let session = fork.resume().reply(ROOT, "Done.", &[]).shutdown(&[("main", 3), ("a", 1)]).read();
    let root = session.root();
    assert_eq!((outline(&session).as_str(), &root.files_modified[..]), ("root completed\n", &[][..]));
    assert_eq!((usage(&session), root.unrecorded_usage), (vec![(50, 5, 1, Exact)], None));
    assert_eq!(
        root.blocks().iter().map(|block| block.inherited).collect::<Vec<_>>(),
        [true, true, true, false, false, false]
    );
}

#[test]
fn a_clock_that_is_set_back_makes_no_fork() {
    let events = Events { seconds: 0, ..Events::started("s1", 100) }.prompt(ROOT, "Go").reply(ROOT, "Done.", &[]);
    let session = events.read();
    assert_eq!((usage(&session), texts(session.root()).len()), (vec![(50, 5, 1, Exact)], 2));
}

#[test]
fn a_cursor_counts_what_follows_a_rewind_and_belongs_to_one_session() {
    let home = Scratch::new();
    let first = Events::prompted().reply(ROOT, "One.", &[]);
    let long = first.clone().prompt(ROOT, "More").launch(ROOT, "a", "sync").finish("a");
    long.save(&home);
    let cursor = home.bridge().find("s1").unwrap().checkpoint(None).unwrap().1;

    let rewound = Events { seconds: long.seconds, ..first }.add(ROOT, "session.info", json!({"infoType": "rewind"}));
    rewound.prompt(ROOT, "Other").reply(ROOT, "Two.", &[]).save(&home);
    let (since_cursor, _) = home.bridge().find("s1").unwrap().checkpoint(Some(cursor.clone())).unwrap();
    assert_eq!(usage(&since_cursor), [(50, 5, 1, Exact)]);

    Events::started("s2", 0).prompt(ROOT, "Go").save(&home);
    assert!(home.bridge().find("s2").unwrap().checkpoint(Some(cursor)).is_err());
}
