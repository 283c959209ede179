//! Checks that a refresh which visits only the changed nodes gives the same session as one that rebuilds everything.

use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::Reducer;
use crate::event::{
    AgentInfo, Event, EventKind, Link, MemberInfo, ProcessInfo, Rank, RequestUsage, SessionInfo, StatedUsage,
    TextUpdate, ToolUpdate,
};
use crate::ids::AgentId;
use crate::model::{AgentKind, Launch, Permission, Session, Source, Status, Tokens, ToolStatus};
use crate::patch::{Change, PatchVersion};
use crate::time::Timestamp;

/// The agents have numbers, and number zero is the root. There are few, so that events often concern the same ones.
fn agent(number: usize) -> AgentId {
    if number == 0 { AgentId::root() } else { format!("a{number}").into() }
}

fn kind(own_number: usize) -> impl Strategy<Value = EventKind> {
    let call = || select(&["c1", "c2", "c3", "c4"][..]);
    // Most links form a proper tree, because a cycle or a new parent makes the reducer lay out everything anyway.
    let parent = prop_oneof![20 => Just(if own_number < 11 { 0 } else { own_number - 10 }), 1 => 0..14_usize];
    let own_call = prop_oneof![8 => Just(["c1", "c2", "c3", "c4"][own_number % 4]), 1 => call()];
    let statuses = [Status::Running, Status::Waiting, Status::Completed, Status::Failed, Status::Cancelled];
    let status = move || select(statuses.to_vec());
    let tool_status = select(&[ToolStatus::InProgress, ToolStatus::Completed, ToolStatus::Failed][..]);
    let rarely = |value: bool| option::weighted(0.15, Just(value));
    let tool = (call(), option::of(tool_status), option::weighted(0.2, status()), any::<Option<bool>>(), rarely(true));
    let info = (option::of(select(&["/a", "/a/b"][..])), option::weighted(0.2, 0..3_u64), rarely(true), rarely(true));
    prop_oneof![
        16 => (parent, option::weighted(0.8, own_call)).prop_map(|(parent, call)| Link::new(agent(parent)).call(call).into()),
        16 => tool.prop_map(|(id, status, outcome, ready, background)| {
            let launch = ready.map(|_| Launch { background: background.is_some(), ..Launch::new().agent_type(id) });
            ToolUpdate::new(id).status(status).outcome(outcome).ready(ready).launch(launch).into()
        }),
        6 => info.prop_map(|(cwd, position, provisional, is_housekeeping)| {
            let kind = is_housekeeping.map(|_| AgentKind::Housekeeping);
            AgentInfo { cwd: cwd.map(Into::into), position, provisional, kind, ..AgentInfo::new() }.into()
        }),
        8 => status().prop_map(EventKind::from),
        6 => Just(TextUpdate::assistant("text").chunk(true).into()),
        6 => (0..4_u64, select(&["m1", "m2"][..])).prop_map(|(id, model)| {
            RequestUsage::new(id.to_string(), Tokens::new(1, 0, 0, id)).model(model).into()
        }),
        6 => select(&["x", "/a/x", "/a/b/x"][..]).prop_map(|path| EventKind::FileModified { path: path.into() }),
        6 => Just(EventKind::TurnStarted),
        2 => Just(EventKind::Ready),
        2 => (0..20_u64, option::of(time())).prop_map(|(output, since)| {
            StatedUsage::new(Tokens::new(9, 0, 0, output)).since(since).into()
        }),
        2 => any::<bool>().prop_map(|alive| ProcessInfo::new(alive).into()),
        2 => Just(Permission::new(1, agent(own_number), Vec::new()).into()),
        2 => Just(MemberInfo::new("team", own_number.to_string()).agent_id(agent(own_number)).into()),
        1 => (1..20_usize).prop_map(|number| EventKind::Alias { alias: agent(number) }),
        1 => select(vec![EventKind::ReplayStarted, EventKind::Resumed, SessionInfo::new().id("s").into()]),
    ]
}

fn time() -> impl Strategy<Value = Timestamp> {
    (0..30_i64).prop_map(|step| Timestamp::from_millis(step * 40_000))
}

fn event() -> impl Strategy<Value = Event> {
    let source = select(&[Source::Transcript, Source::Acp, Source::Acp, Source::Hook, Source::Parent][..]);
    let rank = select(&[Rank::Weak, Rank::Normal, Rank::Normal, Rank::Strong][..]);
    let number = prop_oneof![2 => Just(0), 2 => 1..4_usize, 5 => 1..14_usize];
    (number.prop_flat_map(|number| (Just(number), kind(number))), source, rank, option::of(time()))
        .prop_map(|((number, kind), source, rank, at)| Event::new(agent(number), kind).source(source).rank(rank).at(at))
}

fn rebuild_everything(reducer: &mut Reducer) -> Session {
    reducer.state.fields_stale = true;
    reducer.state.graph.tree_dirty = true;
    reducer.state.graph.stated_totals.is_stale = true;
    for node in &mut reducer.state.graph.nodes {
        node.dirty = true;
    }
    reducer.session()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(12), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_partial_refresh_and_its_patches_give_the_session_that_a_full_refresh_gives(
        steps in prop::collection::vec((prop::collection::vec(event(), 1..4), option::weighted(0.03, time())), 0..70),
    ) {
        let mut partial = Reducer::new().patch_version(PatchVersion::V2);
        let mut full = Reducer::new();
        let Change::Snapshot { mut session, .. } = partial.drain().remove(0).change else { unreachable!() };
        for (events, now) in steps {
            for reducer in [&mut partial, &mut full] {
                reducer.extend(events.clone());
                now.inspect(|&now| reducer.set_now(now));
            }
            let expected = rebuild_everything(&mut full);
            prop_assert_eq!(&partial.session(), &expected);
            for patch in partial.drain() {
                session.apply(patch)?;
            }
            prop_assert_eq!(&*session, &expected);
        }
    }
}
