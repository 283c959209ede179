//! Builds one typed, live tree of a coding agent and its subagents.
//!
//! Use this crate when you already have an agent's messages in the Agent Client Protocol (ACP). It opens no file or
//! socket, reads no clock and needs no async runtime. To read the sessions that agents store on disk, use
//! `offshoot-acp-bridge`, which gives the same types.
//!
//! ```
//! use offshoot_sdk::{Connection, Reducer, Side};
//!
//! // The agent has begun to start a subagent, which cannot be opened yet.
//! let message = r#"{"method": "session/update", "params": {"sessionId": "s1", "update":
//!     {"sessionUpdate": "tool_call", "toolCallId": "c1", "_meta": {"subagentSessionReady": false}}}}"#;
//!
//! let mut connection = Connection::new();
//! let mut reducer = Reducer::new(); // A reducer holds one session.
//! for update in connection.push(Side::Agent, message, None) {
//!     reducer.extend(update.events);
//! }
//!
//! let session = reducer.session();
//! let labels: Vec<_> = session.rows().map(|row| row.label.to_string()).collect();
//! assert_eq!(labels, ["Running", "Creating…"]);
//! ```
//!
//! A [`Connection`] converts each message into [`Event`]s. A [`Reducer`] combines the events into a [`Session`], which
//! is the tree. It also describes each change as a [`Patch`], so that a frontend can redraw only what has changed.
//!
//! # Where to start
//!
//! | You want to | Use |
//! | --- | --- |
//! | read both sides of an ACP connection, with any number of sessions | [`Connection`] |
//! | read only the agent's updates of one session | [`Normalizer`] |
//! | read such updates from an async reader or stream | [`source::patches`] |
//! | get the tree as it is now | [`Reducer::session`] |
//! | get the changes, and apply them to a copy elsewhere | [`Reducer::drain`] and [`Session::apply`] |
//! | draw the tree, and open a child safely | [`Session::rows`] and [`Session::open`] |
//! | know whether a session works, is done or needs input | [`Session::state`] and [`Agent::pending_permissions`] |
//! | show tokens and cost | [`Agent::total_usage`], and [`Prices`] for your own prices |
//! | keep less in memory | [`Scope`] |
//! | show labels in another language | [`Catalog`] and [`Translation`] |
//! | save a session | [`Reducer::export`] |
//! | convert a format of your own | [`event`] and [`decode`] |
//! | use the JSON in another programming language | [`schema`] |
//!
//! # Terms
//!
//! A *harness* is a program that runs coding agents, such as Claude Code or Codex. A *session* is one conversation
//! with all agents that worked for it. The *root* is the agent that the user talks to. A *launch* is a tool call with
//! which one agent starts another, its *child*. A *block* is one item of an agent's conversation, such as a reply or a
//! tool call.
//!
//! # Bad input
//!
//! A message that cannot be read gives no error and no panic. It becomes a [`Diagnostic`] in the session, and reading
//! continues. The [`limits`] module lists the bounds on input.
//!
//! # Cargo features
//!
//! Both are off by default.
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `diff` | `Diff::compare`, which finds and counts the changed lines of an edit |
//! | `markdown` | `Export::into_markdown` |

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
