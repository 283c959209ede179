//! Tests of `export --format otlp`.

#[path = "../../../tests/tests/all/otlp/collector.rs"]
mod collector;

use self::collector::{Collector, answer, spans_of};
use crate::support::Sandbox;

const TRANSCRIPT: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../tests/fixtures/claude/nested/.claude/projects/-srv-shop/c1a0de00-0000-4000-8000-000000000001.jsonl"
);

/// Exports the fixture, and returns the exit status, standard output and standard error.
fn export(sandbox: &Sandbox, args: &[&str], variables: &[(&str, &str)]) -> (i32, String, String) {
    let mut command = sandbox.command(&[&["export", TRANSCRIPT, "--format", "otlp"], args].concat());
    let output = command.envs(variables.iter().copied()).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, err)
}

#[test]
fn the_printed_trace_is_the_same_in_any_language_and_has_text_only_on_request() {
    let sandbox = Sandbox::new();
    let (_, trace, _) = export(&sandbox, &[], &[]);
    assert_eq!(export(&sandbox, &["--lang", "zh-CN"], &[("TZ", "Asia/Tokyo")]).1, trace);
    assert!(!trace.contains("gen_ai.input.messages"));
    let capture = [("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "true")];
    let with_text = export(&sandbox, &["--content"], &[]).1;
    assert!(with_text.contains("gen_ai.input.messages"));
    assert_eq!(export(&sandbox, &[], &capture).1, with_text);
    assert_eq!(export(&sandbox, &["--no-content"], &capture).1, trace);
}

#[test]
fn an_endpoint_in_a_variable_is_used_only_with_send_and_gets_each_span_once() {
    let sandbox = Sandbox::new();
    let collector = Collector::start(Vec::new());
    let variables = [("OTEL_EXPORTER_OTLP_ENDPOINT", &*collector.url), ("OTEL_EXPORTER_OTLP_PROTOCOL", "http/json")];
    let (_, printed, note) = export(&sandbox, &[], &variables);
    assert!(note.contains("add --send") && collector.requests().is_empty());

    let printed = spans_of(&serde_json::from_str(&printed).unwrap());
    let (status, out, note) = export(&sandbox, &["--send"], &variables);
    assert_eq!((status, out.as_str()), (0, ""));
    assert!(note.starts_with(&format!("offshoot: sent {} spans of trace ", printed.len())), "{note}");
    assert_eq!(collector.spans(), printed);

    assert!(export(&sandbox, &["--send"], &variables).2.contains("were sent before"));
    assert!(collector.requests().is_empty());
    export(&sandbox, &["--send", "--resend"], &variables);
    assert_eq!(collector.spans(), printed);
}

#[test]
fn nothing_is_sent_without_an_endpoint_or_when_tracing_is_off() {
    let sandbox = Sandbox::new();
    let (status, _, error) = export(&sandbox, &["--send"], &[]);
    assert!(status == 1 && error.contains("no endpoint is named"), "{error}");
    assert_eq!(export(&sandbox, &["--resend"], &[]).0, 2);

    let collector = Collector::start(Vec::new());
    let (status, _, note) = export(&sandbox, &["--endpoint", &collector.url], &[("OTEL_SDK_DISABLED", "TRUE")]);
    assert!(status == 0 && note.contains("OTEL_SDK_DISABLED") && collector.requests().is_empty(), "{note}");
}

#[test]
fn a_failure_and_a_partial_success_exit_with_1() {
    let sandbox = Sandbox::new();
    let partial = answer("200 OK", r#"{"partialSuccess": {"rejectedSpans": 2}}"#);
    let collector = Collector::start(vec![answer("403 Forbidden", ""), partial]);
    for reason in ["answered 403 Forbidden", "rejected 2 of"] {
        let (status, _, error) = export(&sandbox, &["--endpoint", &collector.url], &[]);
        assert!(status == 1 && error.contains(reason), "{error}");
    }
}
