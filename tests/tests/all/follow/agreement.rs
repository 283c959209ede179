//! A property test: after any story of writes, hooks, opens and waits, a session's row and the opened session agree
//! with each other and with a plain reducer.

use offshoot_acp_bridge::Reader;
use offshoot_acp_bridge::follow::SessionRow;
use offshoot_acp_bridge::hooks::Router;
use offshoot_sdk::{Event, Reducer, Scope, Session, Status};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use super::eventually;
use super::scripted::*;

#[derive(Clone, Debug)]
enum Step {
    Append(Value),
    Hook(Value),
    Replace(Value),
    Open,
    Close,
    Wait(u64),
}

fn record() -> impl Strategy<Value = Value> {
    let status = || prop::sample::select(vec![Status::Running, Status::Waiting, Status::Completed, Status::Failed]);
    prop_oneof![
        status().prop_map(root),
        ("[ab]", status()).prop_map(|(id, status)| child(&id, status)),
        "r[1-3]".prop_map(|id| request(&id)),
    ]
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        2 => record().prop_map(Step::Append),
        3 => record().prop_map(Step::Hook),
        1 => record().prop_map(Step::Replace),
        1 => Just(Step::Open),
        1 => Just(Step::Close),
        // Just past the limits for an open session, a followed one, and a recent one.
        2 => prop::sample::select(vec![31, 601, 3601]).prop_map(Step::Wait),
    ]
}

/// What a new reducer makes of the session's file, if it has one, and of all hooks so far.
fn expected(home: &ScriptedHome, hooks: &[Event]) -> Session {
    let mut reducer = Reducer::with_scope(Scope::tree());
    if let Ok(file) = home.bridge.find_id("s1") {
        Reader::new(&file, Scope::tree()).read_to_end(&mut reducer).unwrap();
    }
    reducer.extend(hooks.iter().cloned());
    reducer.set_now(home.now());
    reducer.into_session()
}

fn is_row_of(row: &SessionRow, session: &Session) -> bool {
    let (summary, root) = (&row.summary, session.root());
    let running = session.agents[1..].iter().filter(|child| child.status.is_active());
    (summary.status, &summary.title, &summary.subtree, &summary.total_usage)
        == (root.status, &session.title, &root.subtree, &root.total_usage)
        && row.running.iter().eq(running)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_row_and_the_opened_session_agree_after_each_step(steps in prop::collection::vec(step(), 14)) {
        let home = ScriptedHome::new();
        let monitor = home.monitor();
        let mut router = Router::new(&home.bridge);
        let mut hooks = Vec::new();
        let mut follower = None;
        for step in [Step::Hook(prompt("Go"))].into_iter().chain(steps).chain([Step::Open]) {
            home.advance(1);
            match step {
                Step::Append(record) => home.append("s1", &[record]),
                Step::Replace(record) => home.write("s1", &[record]),
                Step::Hook(record) => {
                    let delivery = home.hook("s1", &[record]);
                    hooks.extend(router.route(&delivery, home.now()).unwrap().events);
                    monitor.deliver(&delivery);
                }
                Step::Open => follower = Some(monitor.open("s1").unwrap()),
                Step::Close => follower = None,
                Step::Wait(seconds) => home.advance(seconds),
            }
            let expected = expected(&home, &hooks);
            until_row(&monitor, "s1", |row| is_row_of(row, &expected));
            if let Some(follower) = &follower {
                eventually(|| follower.session(&Scope::tree()).agents == expected.agents);
            }
        }
    }
}
