//! Defines `Trace`, the spans of one session, and writes it as OTLP/JSON.
//!
//! `timeline` and `request_times` decide when each thing happened and in which turn. `builder` makes the tree of
//! spans from that, and `attributes` and `content` say what each span holds.

mod attributes;
mod builder;
mod content;
mod ids;
mod request_times;
mod span;
mod timeline;

use std::io::{self, Write};

use offshoot_sdk::{Request, Session};
use opentelemetry_proto::tonic::common::v1::{InstrumentationScope, any_value::Value};
use opentelemetry_proto::tonic::resource::v1::Resource;
use opentelemetry_proto::tonic::trace::v1 as proto;

#[cfg(feature = "send")]
pub(crate) use self::ids::hash;
pub(crate) use self::span::Span;
use crate::options::Options;

/// One session as an OpenTelemetry trace.
///
/// ```text
/// invoke_workflow claude            the session
/// └─ invoke_agent claude            a turn of the root agent
///    ├─ chat claude-opus-4-5        a request, with its tokens and cost
///    └─ execute_tool Agent          a tool call
///       └─ invoke_agent Explore     a turn of the child that the call launched
/// ```
///
/// The ids of the trace and of its spans are hashes of the session's own ids. So they are the same on every machine,
/// and stay the same when the session grows.
#[derive(Clone, Debug)]
pub struct Trace {
    pub(crate) id: u128,
    resource: Resource,
    /// Each span comes after its parent.
    pub(crate) spans: Vec<Span>,
}

impl Trace {
    /// Builds the trace of a session. `requests` are those of the same reducer, from `Reducer::requests`.
    ///
    /// Tool calls are taken from the agents' blocks, so the session's scope must be `Scope::conversation()` or larger.
    pub fn new<'a>(session: &Session, requests: impl IntoIterator<Item = Request<'a>>, options: &Options) -> Self {
        let id = ids::trace_id(session);
        let mut resource = options.resource.clone();
        resource.entry("service.name".into()).or_insert_with(|| session.harness.clone());
        let attributes =
            resource.into_iter().map(|(key, value)| span::key_value(key, Value::StringValue(value))).collect();
        let spans = builder::spans(id, session, requests.into_iter().collect(), options);
        Self { id, resource: Resource { attributes, ..Resource::default() }, spans }
    }

    /// The trace's id as 32 hexadecimal digits, by which a back end finds it.
    pub fn id(&self) -> String {
        format!("{:032x}", self.id)
    }

    /// Writes all spans as one line of OTLP/JSON, which is the body of one export request.
    pub fn write_json(&self, mut out: impl Write) -> io::Result<()> {
        serde_json::to_writer(&mut out, &self.message(&self.spans))?;
        writeln!(out)
    }

    /// The message that holds these spans. `TracesData` is encoded in the same way as an export request.
    pub(crate) fn message<'a>(&self, spans: impl IntoIterator<Item = &'a Span>) -> proto::TracesData {
        let scope = InstrumentationScope {
            name: "offshoot".into(),
            version: env!("CARGO_PKG_VERSION").into(),
            ..InstrumentationScope::default()
        };
        let spans = spans.into_iter().map(|span| span.to_proto(self.id)).collect();
        let resource_spans = proto::ResourceSpans {
            resource: Some(self.resource.clone()),
            scope_spans: vec![proto::ScopeSpans { scope: Some(scope), spans, ..proto::ScopeSpans::default() }],
            ..proto::ResourceSpans::default()
        };
        proto::TracesData { resource_spans: vec![resource_spans] }
    }
}
