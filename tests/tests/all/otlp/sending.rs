//! Tests of sending: each span once, in batches, with retries, and with clear failures.

use offshoot_otlp::{Exporter, Options, Variables};
use offshoot_sdk::event::ToolUpdate;
use offshoot_sdk::{Status, ToolStatus};
use serde_json::Value;

use super::collector::{Collector, answer};
use super::{fact, spans, trace, trace_with, two_turns};
use crate::support::Scratch;

fn exporter(collector: &Collector) -> Exporter {
    let mut variables = Variables::from_iter([("OTEL_EXPORTER_OTLP_PROTOCOL", "http/json")]);
    Exporter::new(Some(&collector.url), &mut variables).unwrap()
}

fn sorted(mut spans: Vec<Value>) -> Vec<Value> {
    spans.sort_by_key(|span| span["spanId"].to_string());
    spans
}

/// The events of a finished turn with many tool calls.
fn calls(count: u64, output: &str) -> Vec<offshoot_sdk::Event> {
    let call = |index: u64| ToolUpdate::new(index.to_string()).status(ToolStatus::Completed).output(output);
    (0..count).map(|index| fact("root", index, call(index))).chain([fact("root", count, Status::Completed)]).collect()
}

#[test]
fn a_growing_session_sends_each_span_once_and_as_it_finally_is() {
    let collector = Collector::start(Vec::new());
    let history = Scratch::new();
    let exporter = exporter(&collector).history(history.path());
    let events = two_turns();
    for count in 0..=events.len() {
        exporter.send(&trace(events[..count].to_vec())).unwrap();
    }
    // The session's own span is the exception. It was sent after the first turn, and ends there.
    let without_session = |spans: Vec<Value>| spans.into_iter().filter(|span| span["parentSpanId"] != "").collect();
    let received = collector.spans();
    let whole = spans(&trace(events));
    assert_eq!(received.len(), whole.len());
    assert_eq!(sorted(without_session(received)), sorted(without_session(whole)));
}

#[test]
fn open_spans_are_held_back_unless_they_are_asked_for() {
    let collector = Collector::start(Vec::new());
    let at_work = trace(two_turns().into_iter().take(13));
    let report = exporter(&collector).send(&at_work).unwrap();
    let names: Vec<_> = collector.spans().iter().map(|span| span["name"].clone()).collect();
    assert_eq!(names, ["chat claude-sonnet-4-5", "execute_tool Bash"]);
    assert_eq!((report.sent, report.held_back), (2, 6));
    assert_eq!(exporter(&collector).unfinished(true).send(&at_work).unwrap().sent, 8);
}

#[test]
fn a_session_that_has_had_no_prompt_is_held_back() {
    let collector = Collector::start(Vec::new());
    let report = exporter(&collector).send(&trace([fact("root", 0, Status::Completed)])).unwrap();
    assert_eq!((report.sent, report.held_back), (0, 2));
}

#[test]
fn the_history_belongs_to_one_endpoint_and_can_be_overridden() {
    let [first, second] = [Vec::new(), Vec::new()].map(Collector::start);
    let history = Scratch::new();
    let counts = |collector, resend| {
        let report = exporter(collector).history(history.path()).resend(resend).send(&trace(two_turns())).unwrap();
        (report.sent, report.sent_before)
    };
    assert_eq!(counts(&first, false), (10, 0));
    assert_eq!(counts(&first, false), (0, 10));
    assert_eq!(counts(&second, false), (10, 0));
    assert_eq!(counts(&first, true), (10, 0));
}

#[test]
fn a_history_that_cannot_be_written_is_a_warning() {
    let collector = Collector::start(Vec::new());
    let scratch = Scratch::new();
    let report = exporter(&collector).history(scratch.write("file", "")).send(&trace(two_turns())).unwrap();
    assert_eq!(report.sent, 10);
    assert!(report.warnings[0].contains("cannot be remembered"));
}

#[test]
fn after_a_failure_the_next_sending_continues_with_the_failed_batch() {
    let collector = Collector::start(vec![answer("200 OK", ""), answer("400 Bad Request", r#"{"message": "no"}"#)]);
    let history = Scratch::new();
    let exporter = exporter(&collector).history(history.path());
    let trace = trace(calls(598, ""));
    let expected = format!("after 512 of 600 spans, {}/v1/traces answered 400 Bad Request: no", collector.url);
    assert_eq!(exporter.send(&trace).unwrap_err().to_string(), expected);
    let report = exporter.send(&trace).unwrap();
    assert_eq!((report.sent_before, report.sent), (512, 88));
}

#[test]
fn a_batch_is_split_if_it_is_large_or_the_endpoint_says_so() {
    let collector = Collector::start(Vec::new());
    let large = trace_with(calls(80, &"x".repeat(16_000)), &Options::new().content(true));
    assert_eq!(exporter(&collector).send(&large).unwrap().sent, 82);
    assert_eq!(
        collector.requests().iter().map(|request| request.body.len() <= 1_000_000).collect::<Vec<_>>(),
        [true; 2]
    );

    let collector = Collector::start(vec![answer("413 Payload Too Large", "")]);
    assert_eq!(exporter(&collector).send(&trace(two_turns())).unwrap().sent, 10);
    assert_eq!(collector.requests().len(), 3);
}

#[test]
fn only_temporary_failures_are_retried_and_not_for_ever() {
    let send = |heads: &[&str]| {
        let collector = Collector::start(heads.iter().map(|head| answer(head, "")).collect());
        let error = exporter(&collector).send(&trace(two_turns())).err().map(|error| error.to_string());
        (collector.requests().len(), error.unwrap_or_default().replace(&collector.url, ""))
    };
    let past = "504 X\nRetry-After: Sun, 06 Nov 1994 08:49:37 GMT";
    assert_eq!(send(&["429 X\nRetry-After: 0", "502 X\nRetry-After: 0", past]), (4, String::new()));
    let unavailable = "/v1/traces answered 503 Service Unavailable";
    assert_eq!(send(&["503 X\nRetry-After: 0"; 9]), (5, format!("{unavailable} (tried 5 times)")));
    assert_eq!(send(&["503 X\nRetry-After: 3600"]), (1, format!("{unavailable} (try again in 3600 s)")));
    assert_eq!(send(&["500 X"]), (1, "/v1/traces answered 500 Internal Server Error".to_owned()));
}

#[test]
fn a_partial_success_is_reported_in_either_encoding() {
    let json: &[u8] = br#"{"partialSuccess": {"rejectedSpans": "3", "errorMessage": "old"}}"#;
    for body in [json, b"\x0a\x07\x08\x03\x12\x03old"] {
        let collector = Collector::start(vec![answer("200 OK", body)]);
        let report = exporter(&collector).send(&trace(two_turns())).unwrap();
        assert_eq!((report.sent, report.rejected), (7, 3));
        assert_eq!(report.warnings, [format!("{}/v1/traces says: old", collector.url)]);
    }
}

#[test]
fn a_redirect_is_not_followed_and_a_web_page_is_no_success() {
    let other = Collector::start(Vec::new());
    let redirect = answer(&format!("307 X\nLocation: {}/v1/traces", other.url), "");
    let collector = Collector::start(vec![redirect, answer("200 OK\nContent-Type: text/html", "<html>Log in")]);
    for reason in ["redirects are not followed", "a web page"] {
        assert!(exporter(&collector).send(&trace(two_turns())).unwrap_err().to_string().contains(reason));
    }
    assert!(other.requests().is_empty());
}
