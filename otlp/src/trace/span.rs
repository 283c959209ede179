//! Defines `Span`, this crate's own form of a span, and converts it to OTLP's.

use opentelemetry_proto::tonic::common::v1::any_value::Value;
use opentelemetry_proto::tonic::common::v1::{AnyValue, KeyValue};
use opentelemetry_proto::tonic::trace::v1 as proto;
use opentelemetry_proto::tonic::trace::v1::span::{Link, SpanKind};
use opentelemetry_proto::tonic::trace::v1::status::StatusCode;

use super::timeline::Period;
use crate::options::TraceParent;

/// The most characters of a model's, a tool's or an agent type's name that go into a span's name.
const MAX_NAME_LENGTH: usize = 128;

/// The most characters in the message of a span's status.
const MAX_MESSAGE_LENGTH: usize = 1024;

/// W3C's flag for a span that was recorded.
const SAMPLED: u32 = 1;

/// How a turn or a tool call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Completed,
    Failed,
    Cancelled,
    /// No end is recorded. Whether the work goes on or was killed depends on the clock, so a span does not say which.
    Unfinished,
}

impl Outcome {
    fn as_str(self) -> &'static str {
        match self {
            Self::Completed => "completed",
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
            Self::Unfinished => "unfinished",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Span {
    pub id: u64,
    pub parent_id: Option<u64>,
    pub kind: SpanKind,
    pub period: Period,
    pub outcome: Outcome,
    /// Whether the span is expected to change, because the session is still at work on it.
    #[cfg_attr(not(feature = "send"), allow(dead_code))]
    pub is_open: bool,
    pub link: Option<TraceParent>,
    name: String,
    error_message: String,
    attributes: Vec<(&'static str, Value)>,
    length_limit: usize,
}

impl Span {
    /// Creates a completed span with no parent. The conventions name it by its operation and what that acts on.
    pub fn new(id: u64, operation: &str, subject: Option<&str>, period: Period, length_limit: usize) -> Self {
        let name = match subject {
            Some(subject) => format!("{operation} {}", truncate(subject, MAX_NAME_LENGTH)),
            None => operation.to_owned(),
        };
        let mut span = Self {
            id,
            parent_id: None,
            kind: SpanKind::Internal,
            period,
            outcome: Outcome::Completed,
            is_open: false,
            link: None,
            name,
            error_message: String::new(),
            attributes: Vec::new(),
            length_limit,
        };
        span.text("gen_ai.operation.name", operation);
        span
    }

    pub fn length_limit(&self) -> usize {
        self.length_limit
    }

    /// Adds an attribute, unless its value is absent or empty.
    pub fn text<'a>(&mut self, key: &'static str, value: impl Into<Option<&'a str>>) {
        if let Some(value) = value.into().filter(|value| !value.is_empty()) {
            self.attributes.push((key, Value::StringValue(truncate(value, self.length_limit).to_owned())));
        }
    }

    pub fn count(&mut self, key: &'static str, value: u64) {
        self.attributes.push((key, Value::IntValue(value.try_into().unwrap_or(i64::MAX))));
    }

    pub fn number(&mut self, key: &'static str, value: f64) {
        self.attributes.push((key, Value::DoubleValue(value)));
    }

    /// Adds an attribute only if it is true.
    pub fn flag(&mut self, key: &'static str, value: bool) {
        if value {
            self.attributes.push((key, Value::BoolValue(true)));
        }
    }

    /// Records how the work ended. Anything but completion is an error.
    pub fn set_outcome(&mut self, outcome: Outcome) {
        self.outcome = outcome;
        self.text("offshoot.status", outcome.as_str());
        if outcome != Outcome::Completed {
            self.text("error.type", outcome.as_str());
        }
    }

    /// Sets the text that the status has if the span is an error.
    pub fn set_error_message(&mut self, message: &str) {
        self.error_message = truncate(message, MAX_MESSAGE_LENGTH.min(self.length_limit)).to_owned();
    }

    pub fn to_proto(&self, trace_id: u128) -> proto::Span {
        let status = match self.outcome {
            Outcome::Completed => proto::Status::default(),
            _ => proto::Status { code: StatusCode::Error.into(), message: self.error_message.clone() },
        };
        let link = self.link.map(|link| Link {
            trace_id: link.trace_id.to_be_bytes().into(),
            span_id: link.span_id.to_be_bytes().into(),
            ..Link::default()
        });
        proto::Span {
            trace_id: trace_id.to_be_bytes().into(),
            span_id: self.id.to_be_bytes().into(),
            parent_span_id: self.parent_id.map(|id| id.to_be_bytes().into()).unwrap_or_default(),
            flags: SAMPLED,
            name: self.name.clone(),
            kind: self.kind.into(),
            start_time_unix_nano: nanoseconds(self.period.start),
            end_time_unix_nano: nanoseconds(self.period.end),
            attributes: self.attributes.iter().map(|(key, value)| key_value(*key, value.clone())).collect(),
            links: link.into_iter().collect(),
            status: Some(status),
            ..proto::Span::default()
        }
    }
}

pub(super) fn key_value(key: impl Into<String>, value: Value) -> KeyValue {
    KeyValue { key: key.into(), value: Some(AnyValue { value: Some(value) }), ..KeyValue::default() }
}

pub(super) fn truncate(text: &str, characters: usize) -> &str {
    text.char_indices().nth(characters).map_or(text, |(end, _)| &text[..end])
}

/// Back ends keep nanoseconds in a signed number, and take 0 for no time. A time outside that range is moved into it.
fn nanoseconds(millis: i64) -> u64 {
    const PER_MILLI: i64 = 1_000_000;
    (millis.clamp(1, i64::MAX / PER_MILLI) * PER_MILLI).unsigned_abs()
}
