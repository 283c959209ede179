//! Tests of the reducer, which merges events from several sources into one tree with statuses and token counts.

use offshoot_sdk::event::{AgentInfo, Link, MessageInfo, ProcessInfo, Rank, RequestUsage, TextUpdate, ToolUpdate};
use offshoot_sdk::limits::MAX_DIAGNOSTICS;
use offshoot_sdk::{
    Certainty, Change, Diagnostic, DiagnosticKind, Event, EventKind, Launch, Patch, Reducer, Scope, Session, Source,
    Status, Tokens, ToolStatus,
};
use serde_json::json;

use crate::support::{at, outline};

fn fact(agent: &str, second: u64, kind: impl Into<EventKind>) -> Event {
    Event::new(agent, kind).at(at(second))
}

fn launch(call: &str) -> ToolUpdate {
    ToolUpdate::new(call).status(ToolStatus::InProgress).launch(Launch::new()).ready(false)
}

fn child(id: &str, parent: &str, second: u64) -> Vec<Event> {
    vec![
        fact(parent, second, launch(id)),
        fact(id, second, Link::new(parent).call(id)),
        fact(id, second, EventKind::Ready),
        fact(id, second, EventKind::TurnStarted),
    ]
}

fn session_at(second: u64, events: impl IntoIterator<Item = Event>) -> Session {
    let mut reducer = Reducer::new();
    reducer.extend(events);
    reducer.set_now(at(second));
    reducer.session()
}

#[test]
fn a_late_outcome_of_an_earlier_turn_does_not_end_a_later_one() {
    let late = fact("a", 10, Status::Completed).source(Source::Parent);
    let events = [child("a", "root", 1), vec![fact("a", 11, EventKind::TurnStarted), late]].concat();
    assert_eq!(session_at(20, events).agents[1].status, Status::Running);
}

#[test]
fn a_turn_can_end_while_its_subtree_works_and_waits() {
    let events = [
        child("a", "root", 1),
        child("b", "a", 2),
        vec![fact("root", 3, Status::Completed), fact("b", 4, Status::Waiting)],
    ];
    let session = session_at(20, events.concat());
    let root = session.root();
    assert_eq!((root.status, root.subtree.working), (Status::Completed, 2));
    assert!(session.agents.iter().all(|agent| agent.subtree.needs_input == ["b"]));
}

#[test]
fn silence_loses_an_agent_and_its_launches_until_it_stirs() {
    let events = [child("a", "root", 1), vec![fact("a", 2, launch("b"))]].concat();
    assert_eq!(outline(&session_at(601, events.clone())), "root running\n  a running\n    (b) [Creating…]\n");
    let lost = session_at(602, events.clone());
    assert_eq!(outline(&lost), "root lost\n  a lost\n    (b) [Lost]\n");
    assert!(!lost.agents[1].tool("b").unwrap().active);
    let stirred = events.into_iter().chain([fact("a", 900, EventKind::Activity)]);
    assert_eq!(outline(&session_at(901, stirred)), "root running\n  a running\n    (b) [Creating…]\n");
}

#[test]
fn a_process_vouches_for_quiet_agents_and_its_end_loses_them() {
    let status = |now, process: ProcessInfo| {
        session_at(now, child("a", "root", 1).into_iter().chain([fact("root", 30, process).source(Source::Process)]))
            .agents[1]
            .status
    };
    assert_eq!(status(5000, ProcessInfo::new(true)), Status::Running);
    assert_eq!(status(31, ProcessInfo::new(false)), Status::Lost);
    assert_eq!(status(31, ProcessInfo::new(true).since(at(20))), Status::Lost);
}

#[test]
fn the_best_evidence_links_a_child_and_then_the_first_launcher() {
    let link = |call: &str, second, rank| fact("a", second, Link::new("root").call(call)).rank(rank);
    let session =
        session_at(9, [link("later", 3, Rank::Normal), link("quoted", 1, Rank::Weak), link("first", 2, Rank::Normal)]);
    assert_eq!(session.agents[1].tool_call_id.as_deref(), Some("first"));
}

#[test]
fn a_status_for_an_unknown_id_makes_no_node() {
    let session = session_at(9, child("a", "root", 1).into_iter().chain([fact("ghost", 2, Status::Completed)]));
    assert_eq!((outline(&session), session.diagnostics.len()), ("root running\n  a running\n".into(), 0));
}

#[test]
fn a_request_counts_once_for_the_agent_nearest_the_root() {
    let spend = |agent, request, output, partial| {
        fact(agent, 2, RequestUsage::new(request, Tokens::new(10, 0, 0, output)).model("m").partial(partial))
    };
    let spent = vec![
        spend("a", "r1", 120, false),
        spend("root", "r1", 4, true),
        spend("root", "r1", 120, false),
        spend("a", "r2", 1, true),
    ];
    let session = session_at(9, [child("a", "root", 1), spent].concat());
    let [root, a] = [0, 1].map(|agent| &session.agents[agent]);
    assert_eq!((root.usage.tokens, root.usage.certainty), (Tokens::new(10, 0, 0, 120), Certainty::Exact));
    assert_eq!((a.usage.tokens, a.usage.certainty), (Tokens::new(10, 0, 0, 1), Certainty::LowerBound));
    assert_eq!((root.total_usage.by_model["m"].output, root.total_usage.certainty), (121, Certainty::LowerBound));
}

#[test]
fn two_sources_of_one_conversation_do_not_double_it() {
    let streamed = |kind: EventKind| Event::new("root", kind).source(Source::Acp);
    let session = session_at(
        9,
        [
            streamed(TextUpdate::assistant("Hello").chunk(true).into()),
            streamed(ToolUpdate::new("c").status(ToolStatus::Completed).ready(true).into()),
            fact("root", 1, TextUpdate::assistant("Hello")),
            fact("root", 2, launch("c")),
        ],
    );
    let tool = session.root().tool("c").unwrap();
    assert_eq!(
        (session.root().blocks().len(), &tool.status, tool.subagent_session_ready.is_ready()),
        (2, &ToolStatus::Completed, true)
    );
}

#[test]
fn two_nodes_found_to_be_one_give_a_snapshot_and_both_ids_resolve() {
    let mut reducer = Reducer::new();
    reducer.extend([
        fact("stand-in", 1, AgentInfo::new().provisional(true)),
        fact("stand-in", 1, Link::new("root").call("c")),
    ]);
    reducer.apply(fact("stand-in", 1, TextUpdate::assistant("Hi")));
    reducer.drain();
    reducer.apply(fact("real", 2, Link::new("root").call("c")));
    let [Patch { change: Change::Snapshot { session, .. }, .. }] = &reducer.drain()[..] else { panic!("no snapshot") };
    let agent = session.agent("stand-in").unwrap();
    assert_eq!((session.agents.len(), agent.id.as_str(), agent.blocks()[0].text()), (2, "real", Some("Hi")));
}

#[test]
fn streamed_text_travels_as_its_new_end() {
    let mut reducer = Reducer::new();
    let chunk = |text| Event::new("root", TextUpdate::assistant(text).chunk(true));
    reducer.apply(chunk("One"));
    reducer.drain();
    reducer.extend([chunk(" two"), chunk(" three")]);
    assert_eq!(
        json!(reducer.drain()),
        json!([{"seq": 2, "type": "text", "agentId": "root", "index": 0, "append": " two three"}])
    );
    assert_eq!(reducer.drain(), []);
}

#[test]
fn a_session_can_be_seen_as_it_stood() {
    let mut reducer = Reducer::new().as_of(at(5));
    reducer.extend([
        fact("root", 4, launch("a")),
        Event::new("a", Link::new("root").call("a")),
        fact("a", 6, EventKind::Ready),
    ]);
    assert_eq!(outline(&reducer.session()), "root running\n  (a) [Creating…]\n");
}

#[test]
fn a_message_is_listed_as_often_as_it_was_sent() {
    let seen = |agent, second| fact(agent, second, MessageInfo::new("crew", "a", "b", "Ping"));
    let session = session_at(9, [seen("a", 1), seen("b", 2), seen("a", 1), seen("a", 5)]);
    assert_eq!(session.teams[0].messages.iter().map(|message| message.at.unwrap()).collect::<Vec<_>>(), [at(1), at(5)]);
}

#[test]
fn diagnostics_are_bounded() {
    let session = session_at(
        9,
        (0..MAX_DIAGNOSTICS + 7).map(|n| fact("root", 1, Diagnostic::new(DiagnosticKind::Damaged, n.to_string()))),
    );
    assert_eq!((session.diagnostics.len(), session.diagnostics.last().unwrap().count), (MAX_DIAGNOSTICS + 1, 7));
}

#[test]
fn json_from_a_later_release_still_reads() {
    let mut json = json!(session_at(9, child("a", "root", 1)));
    json["agents"][1]["status"] = "hibernating".into();
    json["agents"][1]["blocks"] = json!([{"kind": "hologram", "depth": 3}]);
    json["mood"] = "fine".into();
    let mut session: Session = serde_json::from_value(json).unwrap();
    assert_eq!(session.agents[1].status, Status::Unknown);
    session.apply(serde_json::from_value(json!({"seq": 9, "type": "weather", "sky": "blue"})).unwrap()).unwrap();
}

#[test]
fn a_call_that_sources_know_under_different_ids_counts_once() {
    let call = |id: &str, source| fact("root", 1, ToolUpdate::new(id).status(ToolStatus::Completed)).source(source);
    let told = [call("hook-1", Source::Hook), call("hook-2", Source::Hook)];
    let written = [call("file-1", Source::Transcript), call("file-2", Source::Transcript)];
    for events in [told.to_vec(), [told.clone(), written.clone()].concat(), [written, told].concat()] {
        let session = session_at(2, events);
        assert_eq!((session.root().tool_call_count, session.root().blocks().len()), (2, 2));
    }
}

#[test]
fn a_finished_call_that_turns_out_to_be_a_launch_gives_the_same_tree_without_blocks() {
    let finished = |call: &str| ToolUpdate::new(call).name("Skill").status(ToolStatus::Completed);
    let events = [
        fact("root", 1, finished("linked")),
        fact("root", 2, finished("flagged")),
        fact("root", 3, finished("plain")),
        fact("a", 4, Link::new("root").call("linked")),
        fact("root", 5, ToolUpdate::new("flagged").ready(false)),
        fact("root", 6, ToolUpdate::new("plain").status(ToolStatus::InProgress)).source(Source::Hook),
    ];
    let [tree, full] = [Scope::tree(), Scope::full()].map(|scope| {
        let mut reducer = Reducer::with_scope(scope);
        reducer.extend(events.clone());
        reducer.session_in(&Scope::tree())
    });
    assert_eq!(tree, full);
    assert_eq!((tree.root().tool_call_count, &tree.root().activity), (3, &None));
    assert_eq!(tree.root().launches[0].tool_call_id, "flagged");
    assert_eq!(tree.agents[1].started_at, Some(at(4)));
}

#[test]
fn only_chunks_text_without_a_key_and_diagnostics_change_the_session_when_repeated_at_once() {
    let parse = |mut kind: serde_json::Value| {
        kind["agent"] = json!("a");
        kind["source"] = json!("transcript");
        let event: Event = serde_json::from_value(kind).unwrap();
        assert_ne!(event.kind, EventKind::Unknown);
        event.kind
    };
    let safe: Vec<EventKind> = vec![
        parse(json!({"type": "session", "id": "s", "title": "Title"})),
        parse(json!({"type": "agent", "name": "Ada"})),
        Link::new("root").call("other").into(),
        EventKind::Alias { alias: "b".into() },
        EventKind::Ready,
        EventKind::TurnStarted,
        Status::Completed.into(),
        Status::Cancelled.into(),
        EventKind::Activity,
        parse(json!({"type": "process", "alive": false})),
        TextUpdate::assistant("Hello").key("k").into(),
        launch("c").into(),
        parse(json!({"type": "plan", "entries": []})),
        EventKind::Report { text: "Done".into() },
        EventKind::Rewind { to: at(1) },
        RequestUsage::new("r", Tokens::new(1, 2, 3, 4)).into(),
        EventKind::UsageGap,
        EventKind::FileModified { path: "a.rs".into() },
        parse(json!({"type": "team", "team": "t", "lead": "Ada"})),
        parse(json!({"type": "member", "team": "t", "name": "Ada"})),
        parse(json!({"type": "message", "team": "t", "from": "Ada", "to": "Bo", "text": "Hello"})),
        EventKind::Reset,
    ];
    let not_safe: Vec<EventKind> = vec![
        TextUpdate::assistant("Hello").into(),
        TextUpdate::assistant("Hello").chunk(true).into(),
        TextUpdate::assistant("Hello").key("k").chunk(true).into(),
        EventKind::Diagnostic(Diagnostic::new(DiagnosticKind::Damaged, "bad line")),
    ];
    let applied = |kind: &EventKind, times: usize| {
        let open_call = vec![fact("a", 2, ToolUpdate::new("open"))];
        session_at(5, [child("a", "root", 1), open_call, vec![fact("a", 3, kind.clone()); times]].concat())
    };
    for kind in &safe {
        assert_eq!(applied(kind, 1), applied(kind, 2), "{kind:?}");
    }
    for kind in &not_safe {
        assert_ne!(applied(kind, 1), applied(kind, 2), "{kind:?}");
    }
}

#[test]
fn a_turn_start_that_is_repeated_later_abandons_the_open_calls() {
    let start = fact("root", 1, EventKind::TurnStarted);
    let call = fact("root", 2, ToolUpdate::new("c").title("Build"));
    assert_eq!(session_at(3, [start.clone(), call.clone()]).agents[0].activity.as_deref(), Some("Build"));
    assert_eq!(session_at(3, [start.clone(), call, start]).agents[0].activity, None);
}

#[test]
fn a_first_hand_cancellation_cancels_the_open_calls_that_no_better_source_has() {
    let cases = [
        (Source::Acp, Source::Stream, ToolStatus::Cancelled),
        (Source::Hook, Source::Transcript, ToolStatus::Cancelled),
        (Source::Transcript, Source::Hook, ToolStatus::InProgress),
        (Source::Transcript, Source::Parent, ToolStatus::InProgress),
    ];
    for (call_source, cancel_source, expected) in cases {
        let call = fact("root", 1, ToolUpdate::new("c").status(ToolStatus::InProgress)).source(call_source);
        let session = session_at(3, [call, fact("root", 2, Status::Cancelled).source(cancel_source)]);
        assert_eq!(session.agents[0].blocks()[0].tool().unwrap().status, expected, "{cancel_source:?}");
    }
}

#[test]
fn a_reply_whose_speaker_is_a_guess_is_shown_only_without_a_transcript() {
    let chunk =
        |text: &str, rank| Event::new("root", TextUpdate::assistant(text).chunk(true)).source(Source::Acp).rank(rank);
    let texts = |reducer: &mut Reducer| {
        reducer.session().root().blocks().iter().filter_map(|block| block.text()).collect::<Vec<_>>().join("|")
    };
    let mut reducer = Reducer::new();
    reducer.extend([chunk("Mine", Rank::Normal), chunk("Whose", Rank::Weak), chunk("?", Rank::Weak)]);
    assert_eq!(texts(&mut reducer), "Mine|Whose?");
    reducer.apply(Event::new("root", TextUpdate::assistant("Mine")));
    assert_eq!(texts(&mut reducer), "Mine");
    reducer.apply(Event::new("root", TextUpdate::assistant("Whose")));
    assert_eq!(texts(&mut reducer), "Mine|Whose");
}
