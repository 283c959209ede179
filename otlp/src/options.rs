//! Defines `Options`, which says what a trace contains besides the session's structure and numbers.

use std::collections::BTreeMap;

use offshoot_sdk::Timestamp;

use crate::variables::{Variables, key_value_list};

/// The most characters in an attribute. Even at six bytes a character, as in escaped JSON, a span with all of its text
/// then fits in one request to a collector.
const MAX_ATTRIBUTE_LENGTH: usize = 16_384;

/// The settings of a [`Trace`](crate::Trace). The default has no conversation text, and reads no variable.
#[derive(Clone, Debug)]
pub struct Options {
    pub(crate) content: bool,
    pub(crate) length_limit: usize,
    pub(crate) resource: BTreeMap<String, String>,
    pub(crate) link: Option<TraceParent>,
    pub(crate) untimed_start: Timestamp,
}

/// A span of another trace, such as that of a CI job.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TraceParent {
    pub trace_id: u128,
    pub span_id: u64,
}

impl Options {
    /// Creates the default settings.
    pub fn new() -> Self {
        Self {
            content: false,
            length_limit: MAX_ATTRIBUTE_LENGTH,
            resource: BTreeMap::new(),
            link: None,
            // In OTLP the time 0 means that there is no time.
            untimed_start: Timestamp::from_millis(1000),
        }
    }

    /// Takes the settings from `OTEL_SERVICE_NAME`, `OTEL_RESOURCE_ATTRIBUTES`,
    /// `OTEL_[SPAN_]ATTRIBUTE_VALUE_LENGTH_LIMIT`, `OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT` and
    /// `TRACEPARENT`.
    pub fn from_variables(variables: &mut Variables) -> Self {
        let mut options = Self::new();
        let attributes = variables.parse(&["OTEL_RESOURCE_ATTRIBUTES"], "a list of key=value", key_value_list);
        options.resource.extend(attributes.unwrap_or_default());
        if let Some(name) = variables.get("OTEL_SERVICE_NAME") {
            options = options.resource_attribute("service.name", name);
        }
        let limits = ["OTEL_SPAN_ATTRIBUTE_VALUE_LENGTH_LIMIT", "OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT"];
        if let Some(limit) = variables.parse(&limits, "a whole number", |text| text.parse().ok()) {
            options = options.length_limit(limit);
        }
        let capture = ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"];
        options.content = variables.parse(&capture, "true or false", captures_in_spans).unwrap_or(false);
        options.link = variables.parse(&["TRACEPARENT"], "a W3C trace context", TraceParent::parse);
        options
    }

    /// Sets whether spans have conversation text: prompts, replies, titles, tools' input and output, and error
    /// messages. Nothing in that text is redacted. Tools' input needs a session at `Scope::full()`.
    #[must_use]
    pub fn content(mut self, content: bool) -> Self {
        self.content = content;
        self
    }

    /// Lowers the number of characters that a span's attribute may have. The default and maximum is 16,384.
    #[must_use]
    pub fn length_limit(mut self, characters: usize) -> Self {
        self.length_limit = characters.min(MAX_ATTRIBUTE_LENGTH);
        self
    }

    /// Sets an attribute of the trace's resource. `service.name` is the harness's name unless it is set here.
    #[must_use]
    pub fn resource_attribute(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.resource.insert(key.into(), value.into());
        self
    }

    /// Sets when a session starts whose source has no times at all. The default is one second into 1970, which keeps
    /// the trace independent of the clock, but is too old for most back ends to show.
    #[must_use]
    pub fn untimed_start(mut self, start: Timestamp) -> Self {
        self.untimed_start = start;
        self
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}

/// Older instrumentations take a boolean for the capture of content, and newer ones take the place where it goes.
fn captures_in_spans(value: &str) -> Option<bool> {
    match value.to_ascii_lowercase().as_str() {
        "true" | "span_only" | "span_and_event" => Some(true),
        "false" | "no_content" | "event_only" => Some(false),
        _ => None,
    }
}

impl TraceParent {
    /// Parses `VERSION-TRACE-SPAN-FLAGS`. A later version may add further fields.
    fn parse(text: &str) -> Option<Self> {
        let mut fields = text.split('-');
        let mut next_number = |digits: usize| {
            let field = fields.next().filter(|field| field.len() == digits && !field.starts_with('+'))?;
            u128::from_str_radix(field, 16).ok()
        };
        let [version, trace_id, span_id, _flags] =
            [next_number(2)?, next_number(32)?, next_number(16)?, next_number(2)?];
        let span_id = u64::try_from(span_id).ok()?;
        (version != 0xff && trace_id != 0 && span_id != 0).then_some(Self { trace_id, span_id })
    }
}
