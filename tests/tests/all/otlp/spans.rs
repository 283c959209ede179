//! Tests of a trace's spans: their tree, times, numbers and ids.

use std::collections::BTreeSet;

use offshoot_acp_bridge::{Bridge, Home, Reader};
use offshoot_otlp::{Options, Trace};
use offshoot_sdk::event::{Link, RequestUsage, TextUpdate, ToolUpdate};
use offshoot_sdk::{Event, EventKind, Reducer, Scope, Status, Timestamp, Tokens, ToolStatus};
use serde_json::Value;

use super::{attribute, fact, json_of, named, request, spans, trace, two_turns};
use crate::support::{at, fixture_folder};

fn number(value: &Value) -> u64 {
    value.as_str().map_or(0, |digits| digits.parse().unwrap())
}

/// One line for each span: its name, its start and end in units of `unit` milliseconds, and its type of error.
fn outline(trace: &Trace, unit: u64) -> String {
    fn below(spans: &[Value], parent: &Value, indent: &str, unit: u64) -> String {
        let time = |span: &Value, key| (number(&span[key]) - number(&spans[0]["startTimeUnixNano"])) / 1_000_000 / unit;
        let mut children: Vec<_> = spans.iter().filter(|span| span["parentSpanId"] == *parent).collect();
        children.sort_by_key(|span| time(span, "startTimeUnixNano"));
        let lines = children.into_iter().map(|span| {
            let [start, end] = ["startTimeUnixNano", "endTimeUnixNano"].map(|key| time(span, key));
            let error = attribute(span, "error.type").as_str();
            assert_eq!(span["status"]["code"], if error.is_some() { 2 } else { 0 });
            let line =
                format!("{indent}{} {start}-{end} {}", span["name"].as_str().unwrap(), error.unwrap_or_default());
            format!("{}\n{}", line.trim_end(), below(spans, &span["spanId"], &format!("{indent}  "), unit))
        });
        lines.collect()
    }
    below(&spans(trace), &"".into(), "", unit)
}

#[test]
fn each_turn_request_and_call_is_a_span_and_a_child_is_below_its_launch() {
    let expected = "\
invoke_workflow acp 0-21 cancelled
  invoke_agent acp 0-12
    chat claude-sonnet-4-5 0-3
    execute_tool Agent 3-10
      invoke_agent Explore 4-9
        chat claude-sonnet-4-5 4-6
        execute_tool Bash 6-8 failed
        chat claude-sonnet-4-5 8-9
    chat claude-sonnet-4-5 10-12
  invoke_agent acp 20-21 cancelled
";
    assert_eq!(outline(&trace(two_turns()), 1000), expected);
}

#[test]
fn a_source_without_times_keeps_its_order_and_nesting() {
    let untimed = two_turns().into_iter().map(|event| event.at(None::<Timestamp>));
    let expected = "\
invoke_workflow acp 0-7 cancelled
  invoke_agent acp 0-6
    chat claude-sonnet-4-5 0-2
    execute_tool Agent 2-5
      invoke_agent Explore 2-4
        chat claude-sonnet-4-5 2-2
        execute_tool Bash 2-3 failed
        chat claude-sonnet-4-5 3-3
    chat claude-sonnet-4-5 5-5
  invoke_agent acp 6-7 cancelled
";
    assert_eq!(outline(&trace(untimed), 1), expected);
}

#[test]
fn a_request_has_the_same_period_wherever_the_harness_records_it() {
    // Before the response, with its first block, and after its tool has run.
    for (first, second) in [(1, 7), (2, 8), (6, 9)] {
        let events = [
            fact("root", 0, EventKind::TurnStarted),
            fact("root", 2, TextUpdate::assistant("one")),
            fact("root", 3, ToolUpdate::new("c").name("Read")),
            fact("root", 5, ToolUpdate::new("c").status(ToolStatus::Completed)),
            fact("root", 8, TextUpdate::assistant("two")),
            fact("root", first, request("r1", 1)),
            fact("root", second, request("r2", 1)),
            fact("root", 9, Status::Completed),
        ];
        let outline = outline(&trace(events), 1000);
        let periods: Vec<_> = outline.lines().filter_map(|line| line.split_once("chat claude-sonnet-4-5 ")).collect();
        assert_eq!([periods[0].1, periods[1].1], ["0-3", "5-8"]);
    }
}

#[test]
fn a_request_counts_cached_tokens_as_input_and_has_a_cost_only_if_it_is_priced() {
    let unpriced = RequestUsage::new("r9", Tokens::new(1, 0, 0, 1)).model("homemade").partial(true);
    let spans = spans(&trace([two_turns(), vec![fact("root", 11, unpriced)]].concat()));
    let priced = named(&spans, "chat claude-sonnet-4-5");
    let counts = ["input_tokens", "cache_write.input_tokens", "cache_read.input_tokens", "output_tokens"];
    assert_eq!(counts.map(|key| number(attribute(priced, &format!("gen_ai.usage.{key}")))), [321, 20, 300, 10]);
    assert_eq!(attribute(priced, "gen_ai.provider.name"), "anthropic");
    assert_eq!(attribute(priced, "offshoot.cost.usd"), 0.000318);
    let unpriced = named(&spans, "chat homemade");
    assert!(attribute(unpriced, "offshoot.cost.usd").is_null());
    assert_eq!(attribute(unpriced, "offshoot.cost.certainty"), "unknown");
    assert_eq!(attribute(unpriced, "offshoot.usage.certainty"), "lowerBound");
}

#[test]
fn the_sums_over_all_spans_are_those_of_the_tree() {
    for (fixture, id) in [("claude/nested", "c1a0de00"), ("codex/nested", "019ca8d7-2d00"), ("qwen/nested", "90e4")] {
        let file = Bridge::new(Home::at(fixture_folder(fixture))).find(id).unwrap();
        let mut reducer = Reducer::new();
        Reader::new(&file, Scope::full()).read_to_end(&mut reducer).unwrap();
        let session = reducer.session();
        let spans = spans(&Trace::new(&session, reducer.requests(), &Options::new()));
        let sum = |key| spans.iter().map(|span| number(attribute(span, key))).sum::<u64>();
        let total = session.root().total_usage.tokens;
        assert_eq!(sum("gen_ai.usage.input_tokens") + sum("gen_ai.usage.output_tokens"), total.total());
        assert_eq!(sum("offshoot.usage.api_calls"), total.api_calls);
        let agents: BTreeSet<_> = spans.iter().filter_map(|span| attribute(span, "gen_ai.agent.id").as_str()).collect();
        assert_eq!(agents, session.agents.iter().map(|agent| agent.id.as_str()).collect());
    }
}

#[test]
fn a_root_with_no_turn_and_a_child_with_no_launch_appear() {
    let events = [fact("a", 1, Link::new("root")), fact("a", 1, EventKind::TurnStarted), fact("a", 3, Status::Failed)];
    let expected = "\
invoke_workflow acp 0-2 unfinished
  invoke_agent acp 0-2 unfinished
    invoke_agent subagent 0-2 failed
";
    assert_eq!(outline(&trace(events), 1000), expected);
}

#[test]
fn a_session_at_work_and_a_lost_one_have_the_same_trace() {
    let at_time = |now: Timestamp, events: &[Event]| {
        let mut reducer = Reducer::new();
        reducer.extend(events.to_vec());
        reducer.set_now(now);
        json_of(&Trace::new(&reducer.session(), reducer.requests(), &Options::new()))
    };
    let events = two_turns();
    for count in 0..events.len() {
        assert_eq!(at_time(at(30), &events[..count]), at_time(at(9000), &events[..count]), "after {count} events");
    }
}

/// Back ends and histories hold the ids that earlier releases sent.
#[test]
fn ids_never_change() {
    let trace = trace(two_turns());
    let spans = spans(&trace);
    let ids = ["invoke_workflow acp", "invoke_agent Explore", "chat claude-sonnet-4-5", "execute_tool Bash"]
        .map(|name| named(&spans, name)["spanId"].as_str().unwrap());
    assert_eq!(trace.id(), "9da7abc312efb155456083f6f18fb409");
    assert_eq!(ids, ["babd8b231c5c80ab", "05b2d0a2fd72450d", "98cce7e7eade8f8f", "c542141d205a30d1"]);
}

#[test]
fn sessions_with_the_same_short_id_and_requests_at_the_same_time_stay_apart() {
    let starting_at = |second| trace([fact("root", second, EventKind::TurnStarted)]).id();
    assert_ne!(starting_at(1), starting_at(2));
    let spans = spans(&trace([fact("root", 1, request("r1", 1)), fact("root", 1, request("r2", 1))]));
    assert_eq!(spans.iter().map(|span| span["spanId"].to_string()).collect::<BTreeSet<_>>().len(), 4);
}

#[test]
fn absurd_times_stay_within_what_back_ends_store() {
    let times = [i64::MIN, -1, i64::MAX].map(Timestamp::from_millis);
    let events = times.map(|time| Event::new("root", ToolUpdate::new(time.millis().to_string())).at(time));
    for span in spans(&trace(events)) {
        let [start, end] = ["startTimeUnixNano", "endTimeUnixNano"].map(|key| number(&span[key]));
        assert!(0 < start && start <= end && i64::try_from(end).is_ok(), "{span}");
    }
}
