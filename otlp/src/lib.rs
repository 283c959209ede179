//! Turns a coding agent's session, with all of its subagents, into an OpenTelemetry trace.
//!
//! A [`Trace`] has a span for each turn, request and tool call, named by OpenTelemetry's conventions for generative
//! AI. It can be written as OTLP/JSON. With the feature `send`, an `Exporter` sends it over OTLP/HTTP.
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
