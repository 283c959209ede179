//! Tests of how the reducer keeps costs up to date: in the tree, in patches and after a checkpoint.

use offshoot_sdk::event::{AgentInfo, Billing, Link};
use offshoot_sdk::{EventKind, Patch, PatchVersion, Usd};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[test]
fn an_unpriced_child_is_named_in_the_totals_above_it() {
    let mut reducer = Reducer::new().prices(prices());
    reducer.extend([
        of_root(request("a", "flat", MILLION, 0)),
        Event::new("child", Link::new(AgentId::root())),
        Event::new("child", request("b", "other", 5, 5)),
        Event::new("child", request("a", "flat", MILLION, 0)),
    ]);
    let session = reducer.session();
    let costs = [&session.root().usage, &session.root().total_usage, &session.agents[1].usage];
    assert_eq!(costs.map(|usage| text(&usage.cost)), ["1", "≥1 other", "? other"]);
}

#[test]
fn a_request_without_a_model_follows_the_model_of_its_agent() {
    let mut reducer = Reducer::new().prices(prices());
    reducer.apply(of_root(RequestUsage::new("r", Tokens::new(MILLION, 0, 0, 0))));
    for (model, expected) in [(None, "? unknown"), (Some("flat"), "1"), (Some("dated"), "2")] {
        reducer.apply(Event::new(AgentId::root(), AgentInfo::new().model(model)));
        assert_eq!(text(&reducer.session().root().usage.cost), expected);
    }
}

#[test]
fn default_prices_reach_earlier_requests_but_do_not_replace_chosen_ones() {
    for (mut reducer, expected) in [(Reducer::new(), "1"), (Reducer::new().prices(Prices::empty()), "? flat")] {
        reducer.apply(of_root(request("r", "flat", MILLION, 0)));
        let mut session = reducer.session();
        reducer.drain();
        reducer.set_default_prices(&prices());
        reducer.drain().into_iter().for_each(|patch| session.apply(patch).unwrap());
        assert_eq!(text(&session.root().usage.cost), expected);
        reducer.extend([Event::new(AgentId::root(), EventKind::Reset), of_root(request("r", "flat", MILLION, 0))]);
        assert_eq!(text(&reducer.session().root().usage.cost), expected);
    }
}

fn accounted(mut event: Event) -> Event {
    event.accounted = true;
    event
}

#[test]
fn the_rest_of_a_large_request_keeps_its_price_after_a_checkpoint() {
    let begun = of_root(request("r", "sized", 2000, 1).partial(true));
    let ended = of_root(request("r", "sized", 2000, 101));
    assert_eq!(cost_after([begun.clone()]), "≥0.00402");
    assert_eq!(cost_after([accounted(begun), ended.clone()]), "0.002");
    assert_eq!(cost_after([accounted(ended)]), "0");
}

/// Records of a few requests of a few agents, whose counts grow from one record to the next.
fn any_records() -> impl Strategy<Value = Vec<Event>> {
    proptest::collection::vec((0..6usize, 0..900u64, 0..3u64, any::<bool>()), 1..14).prop_map(|records| {
        let record = |(number, input, searches, partial): (usize, u64, u64, bool)| {
            let model = ["flat", "sized", "other"][number % 3];
            let usage = request(&number.to_string(), model, 2 * input, input).partial(partial);
            Event::new(["root", "child"][number % 2], usage.billing(Billing::new().web_searches(searches))).at(at(0))
        };
        records.into_iter().map(record).collect()
    })
}

fn reducer_with_child() -> Reducer {
    let mut reducer = Reducer::new().prices(prices());
    reducer.apply(Event::new("child", Link::new(AgentId::root())));
    reducer
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

    #[test]
    fn consecutive_checkpoints_add_up_to_the_whole(records in any_records()) {
        let total = |counted: usize, read: usize| {
            let mut reducer = reducer_with_child();
            reducer.extend(records[..counted].iter().cloned().map(accounted));
            reducer.extend(records[counted..read].iter().cloned());
            let total = reducer.session().root().total_usage.cost.usd;
            assert_eq!(reducer.requests().map(|request| request.cost.usd()).sum::<Usd>(), total);
            total
        };
        prop_assert_eq!((0..records.len()).map(|cut| total(cut, cut + 1)).sum::<Usd>(), total(0, records.len()));
    }

    #[test]
    fn patches_that_went_through_json_give_the_same_costs(records in any_records(), is_v2: bool) {
        let mut reducer = reducer_with_child().patch_version(if is_v2 { PatchVersion::V2 } else { PatchVersion::V1 });
        let mut session = Reducer::new().session();
        for record in &records {
            reducer.apply(record.clone());
            for patch in reducer.drain() {
                session.apply(serde_json::from_str::<Patch>(&json!(patch).to_string()).unwrap()).unwrap();
            }
        }
        let mut at_once = reducer_with_child();
        at_once.extend(records.into_iter().rev());
        let usages = |session: &offshoot_sdk::Session| -> Vec<_> {
            session.agents.iter().map(|agent| (agent.usage.clone(), agent.total_usage.clone())).collect()
        };
        prop_assert_eq!(usages(&session), usages(&at_once.session()));
    }
}
