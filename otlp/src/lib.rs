//! Turns a coding agent's session, with all of its subagents, into an OpenTelemetry trace.
//!
//! A [`Trace`] has a span for each turn, each request to a model and each tool call. The spans are named by
//! OpenTelemetry's conventions for generative AI. Build it from a [`Reducer`](offshoot_sdk::Reducer), which you fill
//! with ACP messages or, through `offshoot-acp-bridge`, with a stored session.
//!
//! ```
//! use offshoot_otlp::{Options, Trace};
//! use offshoot_sdk::{Normalizer, Reducer};
//!
//! let mut reducer = Reducer::new();
//! reducer.extend(Normalizer::new().push(r#"{"sessionUpdate": "tool_call", "toolCallId": "c1"}"#));
//!
//! let trace = Trace::new(&reducer.session(), reducer.requests(), &Options::new());
//! trace.write_json(std::io::stdout())?;
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! # Where to start
//!
//! | You want to | Use |
//! | --- | --- |
//! | build the trace of a session | [`Trace::new`] |
//! | write it as OTLP/JSON | [`Trace::write_json`] |
//! | send it to a collector over OTLP/HTTP | `Exporter`, with the feature `send` |
//! | include prompts, replies and tool output, which are left out by default | [`Options::content`] |
//! | take the settings from the `OTEL_*` environment variables | [`Variables::from_env`] and [`Options::from_variables`] |
//!
//! The cargo feature `send` is off by default, and needs a C compiler. Without it, this crate uses no network.
//! `Exporter::send` blocks until the collector has answered, and needs no async runtime.

mod options;
#[cfg(feature = "send")]
mod send;
mod trace;
mod variables;

pub use options::Options;
#[cfg(feature = "send")]
pub use send::{Error, Exporter, Report};
pub use trace::Trace;
pub use variables::Variables;
