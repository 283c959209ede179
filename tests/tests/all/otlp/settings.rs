//! Tests of OpenTelemetry's environment variables.

use offshoot_otlp::{Exporter, Options, Variables};

use super::collector::{Collector, Received, answer};
use super::{attribute, json_of, named, spans, trace, trace_with, two_turns};

/// Variables whose names are given without the `OTEL_EXPORTER_OTLP_` that they begin with.
fn exporter_variables(settings: &[(&str, &str)]) -> Variables {
    settings.iter().map(|(name, value)| (format!("OTEL_EXPORTER_OTLP_{name}"), *value)).collect()
}

/// The request that arrives with these settings, in which `URL` stands for the collector's.
fn received(endpoint: Option<&str>, settings: &[(&str, &str)]) -> Received {
    let collector = Collector::start(Vec::new());
    let expand = |text: &str| text.replace("URL", &collector.url);
    let named = |(name, value): &(&str, &str)| (format!("OTEL_EXPORTER_OTLP_{name}"), expand(value));
    let exporter = Exporter::new(endpoint.map(expand).as_deref(), &mut settings.iter().map(named).collect());
    exporter.unwrap().send(&trace(two_turns())).unwrap();
    collector.requests().remove(0)
}

#[test]
fn the_path_is_added_to_the_general_endpoint_only() {
    assert_eq!(received(None, &[("ENDPOINT", "URL"), ("TRACES_ENDPOINT", "")]).path, "/v1/traces");
    assert_eq!(received(None, &[("ENDPOINT", "URL/otlp/?team=1")]).path, "/otlp/v1/traces?team=1");
    assert_eq!(received(None, &[("ENDPOINT", "URL/other"), ("TRACES_ENDPOINT", "URL/exact/")]).path, "/exact/");
    assert_eq!(received(None, &[("TRACES_ENDPOINT", "URL")]).path, "/");
    assert_eq!(received(Some("URL/otlp"), &[("TRACES_ENDPOINT", "URL/other")]).path, "/otlp/v1/traces");
    assert_eq!(received(Some("URL/v1/traces"), &[]).path, "/v1/traces");
}

#[test]
fn protobuf_is_the_default_and_can_be_compressed() {
    let plain = received(Some("URL"), &[]);
    assert_eq!(plain.headers["content-type"], "application/x-protobuf");
    let trace_id = u128::from_str_radix(&trace(two_turns()).id(), 16).unwrap().to_be_bytes();
    assert_eq!(plain.body.windows(16).filter(|bytes| *bytes == trace_id).count(), 10);
    let compressed = received(Some("URL"), &[("COMPRESSION", "GZIP")]);
    assert_eq!(compressed.headers["content-encoding"], "gzip");
    // A gzip file ends with the size of what it holds.
    assert!(compressed.body.ends_with(&u32::try_from(plain.body.len()).unwrap().to_le_bytes()));
}

#[test]
fn headers_are_decoded_and_those_for_traces_replace_the_general_ones() {
    let settings = [("HEADERS", "general=1"), ("TRACES_HEADERS", " Authorization = Basic%20a+b== , team=a%2Cb,")];
    let headers = received(Some("URL"), &settings).headers;
    assert_eq!([&headers["authorization"], &headers["team"]], ["Basic a+b==", "a,b"]);
    assert!(!headers.contains_key("general"));
}

#[test]
fn no_message_has_a_secret() {
    let collector = Collector::start(vec![answer("401 X", "bad SECRET1 SECRET2 SECRET3 SECRET4 dTpTRUNSRVQx\x1b[2J")]);
    let url = format!("{}/SECRET2?key=SECRET3", collector.url.replace("//", "//u:SECRET%31@"));
    let mut variables = exporter_variables(&[("ENDPOINT", &url), ("HEADERS", "key=Bearer SECRET4")]);
    let exporter = Exporter::new(None, &mut variables).unwrap();
    let reason = "answered 401 Unauthorized: bad … … … … … [2J; check OTEL_EXPORTER_OTLP_HEADERS";
    let error = exporter.send(&trace(two_turns())).unwrap_err();
    assert_eq!(error.to_string(), format!("{}/…/v1/traces {reason}", collector.url));
    assert!(!format!("{exporter:?} {variables:?}").contains("SECRET"));
    assert_eq!(collector.requests()[0].headers["authorization"], "Basic dTpTRUNSRVQx");
}

#[test]
fn a_setting_that_cannot_work_is_refused_by_its_name() {
    let refusal = |settings: &[_]| Exporter::new(None, &mut exporter_variables(settings)).unwrap_err().to_string();
    assert!(refusal(&[("ENDPOINT", " ")]).starts_with("no endpoint is named"));
    for url in ["localhost:4318", "ftp://localhost", "http://localhost:99999", "http://u:SECRET@", "http://a b"] {
        let expected = "OTEL_EXPORTER_OTLP_ENDPOINT is not a URL such as http://localhost:4318";
        assert_eq!(refusal(&[("ENDPOINT", url)]), expected);
    }
    let invalid = [
        ("PROTOCOL", "grpc"),
        ("HEADERS", "Authorization: SECRET"),
        ("HEADERS", "key=SECRET%0Aother: 1"),
        ("CERTIFICATE", "SECRET"),
        ("CLIENT_KEY", "SECRET"),
    ];
    for (name, value) in invalid {
        let message = refusal(&[("ENDPOINT", "https://localhost"), (name, value)]);
        assert!(message.contains(&format!("OTEL_EXPORTER_OTLP_{name}")) && !message.contains("SECRET"), "{message}");
    }
}

#[test]
fn the_resource_the_length_limit_content_and_the_link_come_from_variables() {
    let mut variables = Variables::from_iter([
        ("OTEL_RESOURCE_ATTRIBUTES", "service.name=replaced,job=nightly%20build"),
        ("OTEL_SERVICE_NAME", "continuous-integration"),
        ("OTEL_SPAN_ATTRIBUTE_VALUE_LENGTH_LIMIT", "many"),
        ("OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT", "12"),
        ("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "SPAN_ONLY"),
        ("TRACEPARENT", "00-000000000000000000000000000000ab-00000000000000cd-01"),
    ]);
    let trace = trace_with(two_turns(), &Options::from_variables(&mut variables));
    let warning = "OTEL_SPAN_ATTRIBUTE_VALUE_LENGTH_LIMIT is ignored, because it is not a whole number";
    assert_eq!(variables.warnings(), [warning]);
    let resource = &json_of(&trace)["resourceSpans"][0]["resource"];
    assert_eq!(
        ["service.name", "job"].map(|key| attribute(resource, key)),
        ["continuous-integration", "nightly build"]
    );
    let spans = spans(&trace);
    assert_eq!(attribute(named(&spans, "execute_tool Bash"), "gen_ai.tool.call.result"), "PRIVATE erro");
    assert_eq!([&spans[0]["links"][0]["spanId"], &spans[0]["parentSpanId"]], ["00000000000000cd", ""]);
}
