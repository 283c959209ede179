//! Builds one typed, live tree of a coding agent and its subagents.
//!
//! A *harness* is a program that runs coding agents, such as Claude Code, Codex or Qwen Code. A *launch* is a tool call
//! with which one agent starts another, its *child*.
//!
//! Every source of data is first converted into [`Event`]s. For example, a [`Connection`] converts messages of the
//! Agent Client Protocol (ACP). A [`Reducer`] combines the events into a [`Session`], and describes each change as a
//! [`Patch`].
//!
//! This crate opens no file or socket and reads no clock. Use `offshoot-acp-bridge` to read transcripts and hooks.
//!
//! ```
//! use offshoot_sdk::{Normalizer, Reducer};
//!
//! let mut normalizer = Normalizer::new();
//! let mut reducer = Reducer::new();
//! reducer.extend(normalizer.push(
//!     r#"{"sessionUpdate": "tool_call", "toolCallId": "c1", "_meta": {"subagentSessionReady": false}}"#,
//! ));
//! let session = reducer.session();
//! assert_eq!(session.root().launches[0].detail.label, "Creating…");
//! ```

#[macro_use]
mod builder;
mod acp;
pub mod decode;
pub mod event;
mod ids;
pub mod limits;
pub mod liveness;
#[cfg(feature = "markdown")]
mod markdown;
mod model;
mod patch;
mod present;
mod prices;
mod reducer;
mod roster;
pub mod schema;
mod scope;
pub mod source;
mod time;

pub use acp::{AcpMessage, Connection, Normalizer, Serialized, SessionEvents, Side};
pub use builder::Optional;
pub use event::{Event, EventKind};
pub use ids::{AgentId, ToolCallId};
pub use model::*;
pub use patch::{Change, Heartbeat, KeptField, ListEdit, Patch, PatchError, PatchVersion};
pub use present::{Catalog, Row, Translation};
pub use prices::{InvalidPrices, Prices};
pub use reducer::{Reducer, Request};
pub use roster::{Roster, RunningChildren, TerminalState};
pub use scope::Scope;
pub use time::{InvalidTimestamp, Timestamp};
