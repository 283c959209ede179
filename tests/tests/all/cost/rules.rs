//! Tests of the rules by which one request gets its cost.

use offshoot_sdk::event::Billing;
use offshoot_sdk::{RequestCost, Usd};

use super::*;

fn cost_of(request: RequestUsage) -> String {
    cost_after([of_root(request)])
}

fn billed(model: &str, billing: Billing) -> String {
    cost_of(request("r", model, MILLION, 0).billing(billing))
}

#[test]
fn each_kind_of_token_has_its_own_price() {
    let all = RequestUsage::new("r", Tokens::new(MILLION, 3 * MILLION, MILLION, MILLION)).model("flat");
    assert_eq!(cost_of(all.clone()), "17.1");
    assert_eq!(cost_of(all.clone().billing(Billing::new().cache_write_1h(MILLION))), "19.1");
    assert_eq!(cost_of(all.billing(Billing::new().cache_write_1h(9 * MILLION))), "23.1");
}

#[test]
fn a_request_above_the_threshold_pays_more_for_all_its_tokens() {
    assert_eq!(cost_of(request("r", "sized", 1000, 100)), "0.002");
    assert_eq!(cost_of(RequestUsage::new("r", Tokens::new(1, 0, 1000, 100)).model("sized")), "0.004002");
    assert_eq!(cost_after(["a", "b"].map(|id| of_root(request(id, "sized", 1000, 0)))), "0.002");
}

#[test]
fn a_sum_of_requests_is_exact_only_if_none_of_them_can_be_large() {
    assert_eq!(cost_of(request("r", "sized", 1000, 0).summed()), "0.001");
    assert_eq!(cost_of(request("r", "sized", 2000, 0).summed()), "≥0.002");
    let of_parts = |inputs: [u64; 2]| {
        let parts = inputs.map(|input| Tokens::new(input, 0, 0, 0)).to_vec();
        cost_of(request("r", "sized", 2000, 0).billing(Billing::new().parts(parts)))
    };
    assert_eq!([[1000, 1000], [500, 1500], [500, u64::MAX]].map(of_parts), ["0.002", "0.0035", "≥0.002"]);
    assert_eq!(billed("flat", Billing::new().summed(true)), "1");
    let mut counted = request("r", "sized", 2000, 0);
    counted.tokens.api_calls = 2;
    assert_eq!(cost_of(counted), "≥0.002");
}

#[test]
fn a_price_changes_at_midnight_and_an_undated_request_gets_the_lowest() {
    let on = |time: Option<&str>, input| {
        let time = time.map(|time| time.parse::<offshoot_sdk::Timestamp>().unwrap());
        cost_after([Event::new(AgentId::root(), request("r", "dated", input, MILLION)).at(time)])
    };
    assert_eq!(on(Some("2026-03-01T23:59:59Z"), MILLION), "22");
    assert_eq!(on(Some("2026-03-02T00:00:00Z"), MILLION), "21");
    assert_eq!([on(None, MILLION), on(None, 0)], ["≥21", "20"]);
}

#[test]
fn a_tier_without_a_price_is_never_exact() {
    let in_tier = |tier: &str| billed("flat", Billing::new().tier(tier));
    assert_eq!(["standard", "batch", "fast"].map(in_tier), ["1", "0.5", "3"]);
    assert_eq!(["priority", "flex", "novel"].map(in_tier), ["≥1", "? flat", "? flat"]);
}

#[test]
fn searches_and_regions_are_charged_or_make_a_lower_bound() {
    let extras = Billing::new().web_searches(3).regional(true);
    assert_eq!(billed("flat", extras.clone()), "1.13");
    assert_eq!(billed("dated", Billing::new().web_searches(3)), "≥2");
    assert_eq!(billed("dated", Billing::new().regional(true)), "≥2");
    assert_eq!(billed("flat", Billing::new().other_charges(true)), "≥1");
}

#[test]
fn only_a_price_of_zero_is_free() {
    let cached = |model| cost_of(RequestUsage::new("r", Tokens::new(MILLION, 5, 5, 0)).model(model));
    assert_eq!(["free", "dated", "other"].map(cached), ["0", "≥2", "? other"]);
    assert_eq!(cost_of(RequestUsage::new("r", Tokens::new(1, 0, 0, 1))), "? unknown");
    assert_eq!(cost_of(request("r", "flat", MILLION, 0).partial(true)), "≥1");
}

#[test]
fn a_stated_cost_outranks_the_table() {
    let stated = Billing::new().stated_cost(Usd::from_f64(0.25).map(RequestCost::Exact));
    assert_eq!([billed("flat", stated.clone()), billed("other", stated)], ["0.25", "0.25"]);
}

#[test]
fn absurd_counts_and_prices_do_not_overflow() {
    let price = json!({
        "input": 1e6, "cacheWrite": 1e6, "cacheRead": 1e6, "output": 1e6, "webSearches": 1e6, "regionalPercent": 1000,
    });
    let mut reducer = Reducer::new().prices(prices().with_json(&json!({"models": {"m": price}}).to_string()).unwrap());
    let huge = RequestUsage::new("r", Tokens::new(u64::MAX, u64::MAX, u64::MAX, u64::MAX)).model("m");
    reducer.apply(of_root(huge.billing(Billing::new().web_searches(u64::MAX).regional(true))));
    let stated = Billing::new().stated_cost(RequestCost::Exact(Usd::from_picodollars(u128::MAX)));
    reducer.apply(of_root(request("s", "m", 1, 1).billing(stated)));
    let cost = reducer.session().root().usage.cost.clone();
    assert!(cost.usd.as_f64() > 1e12 && cost.certainty == Certainty::LowerBound, "{cost:?}");
}
