//! A property test: a random session that is encoded as ACP messages and then decoded must give the same tree. It
//! covers every form of the protocol, both for a replay and for live updates.

use std::collections::HashSet;

use offshoot_acp_bridge::acp::{Encoder, Form};
use offshoot_sdk::event::{
    AgentInfo, AgentState, Link, RequestUsage, Role, SessionInfo, StatusReport, TextUpdate, ToolUpdate,
};
use offshoot_sdk::{
    Agent, AgentId, AgentKind, Attachment, AttachmentKind, Body, ContextWindow, Diff, DiffOperation, Event, EventKind,
    Launch, Location, Normalizer, PatchVersion, Preview, QuestionField, QuestionKind, RawJson, Reducer, ReportedCost,
    Session, Status, Terminal, Tokens, ToolStatus,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::support::at;

/// One random step: the kind of action, the existing agent that it applies to, and a number that varies its details.
type Move = (u8, prop::sample::Index, u8);

/// An image that is small or large, an embedded file, or a link.
fn attachment(n: u8) -> Attachment {
    match n % 4 {
        0 => Attachment::new(AttachmentKind::Image).data("QUJD").mime_type("image/png").placeholder("[image]"),
        1 => Attachment::new(AttachmentKind::Image).data("QUJD".repeat(3000)),
        2 => Attachment::new(AttachmentKind::Resource).text("Notes").name("notes.md"),
        _ => Attachment::new(AttachmentKind::Link).uri("file:///work/a.rs"),
    }
}

/// Converts moves to batches of events. Call ids repeat between agents, as they do in real sessions.
fn event_batches(moves: &[Move], timed: bool) -> Vec<Vec<Event>> {
    let mut agents = vec![(AgentId::root(), 0)];
    let mut batches = vec![vec![
        Event::new(AgentId::root(), SessionInfo::new().id("main").harness("qwen").title("A story")),
        Event::new(AgentId::root(), AgentInfo::new().cwd("/work")),
    ]];
    for (step, &(what, who, n)) in moves.iter().enumerate() {
        let who = who.index(agents.len());
        let child = AgentId::from(format!("agent-{step}"));
        let (agent, calls) = agents[who].clone();
        let last_call = format!("c{calls}");
        let new_call = format!("c{}", calls + 1);
        let own = |kind: EventKind| Event::new(&agent, kind);
        let launch = || {
            let launch = Launch::new().description(format!("Task {step}")).agent_type("scout").background(n % 3 == 0);
            own(ToolUpdate::new(&*new_call)
                .name("Agent")
                .status(ToolStatus::InProgress)
                .launch(launch)
                .ready(false)
                .into())
        };
        let speaks = || Event::new(&child, TextUpdate::user(format!("Do {step}")));
        let ends = [Status::Completed, Status::Failed, Status::Cancelled, Status::Waiting][usize::from(n % 4)];
        let events = match what {
            0..=2 => {
                let roles = [Role::User, Role::Assistant, Role::Thought, Role::Notice, Role::Error];
                vec![own(TextUpdate::new(roles[usize::from(n % 5)], format!("é{step}\n")).chunk(n % 2 == 0).into())]
            }
            3 => vec![own(TextUpdate::assistant(format!("draft {n}")).key("rewritten").into())],
            4 => {
                let diff = match n % 3 {
                    0 => Diff::new("a.rs").new_text("new"),
                    1 => Diff::new("a.rs").operation(DiffOperation::Delete),
                    _ => Diff::new("a.rs").operation(DiffOperation::Move).old_path("b.rs"),
                };
                let preview = Preview::Diff { diffs: vec![diff] };
                let call = ToolUpdate::new(&*new_call).name("Edit").preview(preview).status(ToolStatus::InProgress);
                vec![own(call.raw_input(RawJson::from(&json!({"n": n}))).into())]
            }
            5 | 6 if calls > 0 => {
                let status = ToolStatus::from(["completed", "failed", "cancelled"][usize::from(n % 3)]);
                let result = ToolUpdate::new(last_call).status(status).output(format!("out {step}"));
                vec![own(result.attachments((what == 6).then(|| vec![attachment(n)])).into())]
            }
            7 => vec![launch()],
            8 => vec![launch(), Event::new(&child, Link::new(&agent).call(&*new_call))],
            9..=11 => vec![launch(), Event::new(&child, Link::new(&agent).call(&*new_call)), speaks()],
            // A second child of one call, as in a workflow.
            12 if calls > 0 => vec![Event::new(&child, Link::new(&agent).call(&*last_call)), speaks()],
            13 => {
                let kind = [AgentKind::Subagent, AgentKind::Teammate, AgentKind::Housekeeping][usize::from(n % 3)];
                vec![Event::new(&child, Link::new(&agent)), Event::new(&child, AgentInfo::new().kind(kind)), speaks()]
            }
            14 | 15 => vec![own(StatusReport::new(ends).message((n % 2 == 1).then_some("why")).into())],
            16 => vec![own(EventKind::TurnStarted)],
            17 => {
                let request = RequestUsage::new(format!("r{step}"), Tokens::new(n.into(), 1, 2, 3));
                vec![own(request.model(format!("model-{}", n % 2)).partial(n % 7 == 0).into())]
            }
            18 => vec![own(EventKind::FileModified { path: format!("/work/file-{}", n % 4) })],
            19 => vec![own(TextUpdate::user(["", "Look"][usize::from(n % 3 > 0)])
                .attachments(vec![attachment(n)])
                .into())],
            20 => {
                let state = match n % 3 {
                    0 => AgentState::new().context_window(ContextWindow::new(n.into(), 1000)),
                    1 => AgentState::new().reported_cost(ReportedCost::new(n.into(), "USD")),
                    _ => AgentState::new().mode(format!("mode-{n}")),
                };
                vec![own(state.into())]
            }
            21 => {
                let question = QuestionField::new("why", QuestionKind::Text, Vec::new()).answer(json!("So."));
                let call = ToolUpdate::new(&*new_call).status(ToolStatus::Completed).questions(vec![question]);
                vec![own(call.locations(vec![Location::new("a.rs").line(3)]).terminal(Terminal::new("t")).into())]
            }
            _ => vec![own(TextUpdate::assistant("copied").inherited(true).into())],
        };
        agents[who].1 += usize::from(matches!(what, 4 | 7..=11 | 21));
        if events.iter().any(|event| event.agent == child) && what != 8 {
            agents.push((child.clone(), 0));
        }
        batches.push(events.into_iter().map(|event| event.at(timed.then(|| at(step as u64 * 4)))).collect());
    }
    batches
}

/// Returns everything that a frontend displays, except housekeeping agents and inherited history.
fn displayed_fields(session: &Session) -> Vec<Value> {
    let mut hidden = HashSet::new();
    let shown = |agent: &&Agent| {
        let hides =
            agent.kind == AgentKind::Housekeeping || agent.parent_id.as_ref().is_some_and(|up| hidden.contains(up));
        !(hides && hidden.insert(agent.id.clone()))
    };
    let draw = |agent: &Agent| {
        let blocks = agent.blocks().iter().filter(|block| !block.inherited).map(|block| match &block.body {
            Body::Tool(tool) => json!([
                tool.tool_call_id,
                tool.name,
                tool.output,
                tool.preview,
                tool.raw_input,
                tool.launch,
                tool.child_ids,
                tool.active,
                tool.attachments,
                tool.locations,
                tool.questions,
                tool.terminal
            ]),
            body => json!(body),
        });
        let launches: Vec<_> =
            agent.launches.iter().map(|launch| json!([launch.tool_call_id, launch.detail])).collect();
        json!({
            "id": agent.id, "parent": agent.parent_id, "call": agent.tool_call_id, "kind": agent.kind, "title": agent.title,
            "type": agent.agent_type, "status": agent.status, "detail": agent.detail, "launches": launches,
            "usage": agent.usage, "model": agent.model, "files": agent.files_modified, "report": agent.report,
            "background": agent.background, "endedAt": agent.ended_at, "blocks": blocks.collect::<Vec<_>>(),
            "state": [agent.context_window, agent.reported_cost, agent.mode], "turns": agent.turns,
            "worked": [agent.worked_ms, agent.working_since],
        })
    };
    session.agents.iter().filter(shown).map(draw).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, max_shrink_iters: 5000, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_normalizer_reads_back_the_same_tree(
        moves in prop::collection::vec((0..23_u8, any::<prop::sample::Index>(), any::<u8>()), 0..40),
        timed: bool,
        version in prop::sample::select(vec![PatchVersion::V1, PatchVersion::V2]),
        live_from in 0..60_usize,
        silence in prop::sample::select(vec![200, 2000]),
    ) {
        for form in [Form::FLAT, Form::NATIVE, Form::V2] {
            let mut source = Reducer::new().patch_version(version);
            let mut encoder = Encoder::new("main", form);
            let mut sent = Vec::new();
            let mut send_changes = |source: &mut Reducer| {
                let patches = source.drain();
                encoder.encode_with_attachments(patches, |id| source.attachment(id), |message| sent.push(message)).unwrap();
            };
            for (number, batch) in event_batches(&moves, timed).into_iter().enumerate() {
                source.extend(batch);
                if number >= live_from {
                    send_changes(&mut source);
                }
            }
            source.set_now(at(silence));
            send_changes(&mut source);

            let mut normalizer = Normalizer::new();
            let mut copy = Reducer::new();
            copy.extend(sent.iter().flat_map(|message| normalizer.push(message)));
            copy.set_now(at(silence));
            let copy = copy.session();
            let source = source.session();
            prop_assert_eq!((&copy.id, &copy.harness, &copy.title, &copy.diagnostics), (&source.id, &source.harness, &source.title, &Vec::new()));
            let copy = displayed_fields(&copy);
            let source = displayed_fields(&source);
            for (copy, source) in copy.iter().zip(&source) {
                for (field, value) in source.as_object().unwrap() {
                    // The encoder can state turns, but not their absence, so the copy infers one from a running status.
                    if ["turns", "worked"].contains(&field.as_str()) && source["turns"] == json!([]) {
                        continue;
                    }
                    prop_assert!(copy[field] == *value, "{field} of {} in {form:?}:\n{}\n{value}", source["id"], copy[field]);
                }
            }
            prop_assert_eq!(copy.len(), source.len());
            check_protocol_rules(&sent, form)?;
        }
    }
}

/// Checks that a session is announced before its messages, that each call is introduced once, that readiness only
/// changes from false to true, and that no call returns to `pending` in version 2.
fn check_protocol_rules(sent: &[Value], form: Form) -> Result<(), TestCaseError> {
    let mut sessions = HashSet::from(["main"]);
    let mut calls = HashSet::new();
    let mut ready = HashSet::new();
    let mut started = HashSet::new();
    for message in sent {
        let session = message["params"]["sessionId"].as_str().unwrap();
        let update = &message["params"]["update"];
        prop_assert!(sessions.contains(session), "{}", message);
        if update["sessionUpdate"] == "subagent_update" {
            prop_assert!(form != Form::FLAT);
            sessions.insert(update["sessionId"].as_str().unwrap());
        }
        if let Some(tag) = update["_meta"]["parentToolCallId"].as_str() {
            prop_assert!(calls.contains(&(session, tag)), "{}", message);
        }
        if let Some(call) = update["toolCallId"].as_str().map(|id| (session, id)) {
            let is_first = calls.insert(call);
            let flag = update["_meta"]["subagentSessionReady"].as_bool();
            prop_assert_eq!(update["sessionUpdate"] == "tool_call", is_first && form != Form::V2, "{}", message);
            prop_assert!(if flag == Some(true) { !is_first } else { !ready.contains(&call) }, "{}", message);
            match update["status"].as_str() {
                Some("pending") => prop_assert!(form != Form::V2 || !started.contains(&call), "{}", message),
                Some(_) => drop(started.insert(call)),
                None => {}
            }
            if flag == Some(true) {
                ready.insert(call);
            }
        }
    }
    Ok(())
}
