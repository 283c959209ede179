//! Tests of the built-in table, of the names that match it, and of tables that are added to it.

use super::*;

/// What 1,000 input tokens of the model cost in the fixtures' time.
fn cost_in(prices: &Prices, model: &str) -> String {
    let mut reducer = Reducer::new().prices(prices.clone());
    reducer.apply(of_root(request("r", model, 1000, 0)));
    text(&reducer.session().root().usage.cost)
}

#[test]
fn the_built_in_table_has_its_date_and_credit() {
    let prices = Prices::built_in().with_json(r#"{"date": "2001-01-01", "models": {}}"#).unwrap();
    assert!(prices.date() > Some("2026") && prices.credit().unwrap().contains("genai-prices"));
}

#[test]
fn a_model_is_found_under_the_names_that_providers_give_it() {
    let prices = Prices::built_in();
    for name in [
        "claude-sonnet-4-5",
        "claude-sonnet-4-5-20250929",
        "claude-sonnet-4-5-20250929[1m]",
        "Claude-Sonnet-4.5",
        "claude-sonnet-4-5@20250929",
        "openrouter/anthropic/claude-sonnet-4.5",
        "global.anthropic.claude-sonnet-4-5-20250929-v1:0",
        "claude-sonnet-4-20250514",
        "claude-3-5-sonnet-v2@20241022",
    ] {
        assert_eq!(cost_in(&prices, name), "0.003", "{name}");
    }
    let profile = "arn:aws:bedrock:eu-west-1:1:inference-profile/eu.anthropic.claude-sonnet-4-5-20250929-v1:0";
    assert_eq!(cost_in(&prices, profile), "0.0033");
    for name in
        ["gpt-5.1-codex", "gpt-5.5-2026-04-23", "models/gemini-2.5-pro", "qwen3-coder-plus", "codex-mini-latest"]
    {
        assert!(prices.has_model(name), "{name}");
    }
}

#[test]
fn a_new_model_does_not_get_the_price_of_an_older_one() {
    let names = "claude-opus-4-99 claude-opus-4-5-1 claude-haiku-4-5-turbo gpt-5.99 gpt-5-ultra gemini-2.5-pro-max \
        gpt-5:free gpt-5-v2 opus 模型 [] /";
    for name in names.split(' ').chain([""]) {
        assert!(!Prices::built_in().has_model(name), "{name}");
    }
}

#[test]
fn added_prices_replace_those_of_a_model_under_all_its_names() {
    let added = json!({"models": {
        "claude-sonnet-4.5": {"input": 7, "output": 7},
        "gpt-5": {"input": 8, "output": 8},
        "ours": "gpt-5-codex",
        "claude-haiku-4-5": {"from": "2026-03-02", "input": 9, "output": 9},
        "unreleased": {"from": "2026-03-02", "input": 9, "output": 9},
    }});
    let prices = Prices::built_in().with_json(&added.to_string()).unwrap();
    let names = ["claude-sonnet-4-5-20250929", "ours", "claude-haiku-4-5", "unreleased"];
    assert_eq!(names.map(|name| cost_in(&prices, name)), ["0.007", "0.008", "0.001", "? unreleased"]);
}

#[test]
fn an_invalid_table_says_what_is_wrong() {
    let price = r#""input": 1, "output": 2"#;
    for (models, problem) in [
        (format!(r#""m": {{{price}, "cache_read": 1}}"#), "unknown field `cache_read`, expected one of"),
        (r#""m": {"input": 1}"#.to_owned(), "missing field `output` at line 1"),
        (r#""m": {"input": -1, "output": 1}"#.to_owned(), "cannot be negative"),
        (r#""m": {"input": 1e30, "output": 1}"#.to_owned(), "`m` has a price above"),
        (r#""m": 3"#.to_owned(), "expected a model's prices"),
        (r#""m": []"#.to_owned(), "`m` has an empty list"),
        (format!(r#""m": {{{price}, "from": "March"}}"#), "`from` must be a day"),
        (format!(r#""m": {{{price}, "above": 5}}"#), "none for smaller requests"),
        (format!(r#""m": [{{{price}}}, {{{price}}}]"#), "`m` has two prices"),
        (format!(r#""m.1": {{{price}}}, "M-1": {{{price}}}"#), "`M-1` is listed twice"),
        (r#""m": "nothing""#.to_owned(), "`m` stands for `nothing`"),
        (r#""m": "n", "n": "m""#.to_owned(), "`m` stands for `n`"),
    ] {
        let error = Prices::built_in().with_json(&format!(r#"{{"models": {{{models}}}}}"#)).unwrap_err().to_string();
        assert!(error.contains(problem), "{error}");
    }
}
