//! Tests of the arithmetic and the JSON of amounts and costs.

use offshoot_sdk::{RequestCost, Usage, Usd};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn usd(dollars: f64) -> Usd {
    Usd::from_f64(dollars).unwrap()
}

fn any_cost() -> impl Strategy<Value = Cost> {
    proptest::collection::vec((0..3u8, 0..3u128, "[abc]"), 0..3).prop_map(|requests| {
        let mut cost = Cost::default();
        for (kind, amount, model) in requests {
            let amount = Usd::from_picodollars(amount);
            let kinds = [RequestCost::Exact(amount), RequestCost::LowerBound(amount), RequestCost::Unpriced];
            cost.add_request(Some(&model), kinds[usize::from(kind)]);
        }
        cost
    })
}

fn plus(a: &Cost, b: &Cost) -> Cost {
    let mut sum = a.clone();
    sum += b;
    sum
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_sum_depends_on_neither_order_nor_grouping(a in any_cost(), b in any_cost(), c in any_cost()) {
        prop_assert_eq!(plus(&plus(&a, &b), &c), plus(&a, &plus(&c, &b)));
        prop_assert_eq!(plus(&Cost::default(), &a), a);
    }

    #[test]
    fn an_amount_of_fifteen_digits_survives_json(digits in 0..10u128.pow(15), zeros in 0..12u32) {
        let amount = Usd::from_picodollars(digits * 10u128.pow(zeros));
        prop_assert_eq!(serde_json::from_str::<Usd>(&json!(amount).to_string()).unwrap(), amount);
    }
}

#[test]
fn amounts_add_up_exactly_and_are_rounded_only_for_display() {
    assert_eq!(std::iter::repeat_n(usd(0.1), 1000).sum::<Usd>(), usd(100.0));
    let shown = format!("{} {} {:.2} {:.0} {:>6.1}", usd(12.0), usd(1e-12), usd(0.995), usd(2.5), usd(0.04));
    assert_eq!(shown, "12 0.000000000001 1.00 3    0.0");
    assert_eq!([-0.01, f64::NAN, f64::INFINITY].map(Usd::from_f64), [None; 3]);
    assert_eq!(usd(f64::MAX) + usd(1.0), Usd::from_picodollars(u128::MAX));
}

#[test]
fn usage_of_the_first_release_does_not_look_free() {
    let read = |output: u64, certainty: &str| {
        let old = json!({
            "input": 0, "cacheWrite": 0, "cacheRead": 0, "output": output, "apiCalls": output, "certainty": certainty,
        });
        text(&serde_json::from_value::<Usage>(old).unwrap().cost)
    };
    assert_eq!([read(5, "exact"), read(0, "unknown"), read(0, "exact")], ["?", "?", "0"]);

    let mut usage = Usage::default();
    usage.add_request(Some("old"), Tokens::new(1, 0, 0, 1), true);
    assert_eq!(text(&usage.cost), "? old");
    usage.add_priced_request(Some("new"), Tokens::new(1, 0, 0, 1), true, RequestCost::Exact(usd(2.0)));
    assert_eq!((text(&usage.cost), usage.certainty), ("≥2 old".to_owned(), Certainty::Exact));
}

#[test]
fn a_small_cost_does_not_look_free_and_a_lower_bound_is_rounded_down() {
    use offshoot_sdk::RequestCost;

    let shown = |request: RequestCost| {
        let mut cost = Cost::default();
        cost.add_request(None, request);
        cost.to_string()
    };
    let amounts = [0.0, 1e-12, 0.000_012_36, 0.016, 1234.565].map(|usd| offshoot_sdk::Usd::from_f64(usd).unwrap());
    assert_eq!(
        amounts.map(RequestCost::Exact).map(shown),
        ["$0.00", "$0.0000000000010", "$0.000012", "$0.02", "$1234.57"]
    );
    assert_eq!(
        amounts.map(RequestCost::LowerBound).map(shown),
        ["–", "≥$0.0000000000010", "≥$0.000012", "≥$0.01", "≥$1234.56"]
    );
}
