//! Provides sessions to clients of the Agent Client Protocol (ACP), and observes other agents' ACP connections.
//! This module needs the cargo feature `acp`.
//!
//! - [`Encoder`] turns a session into ACP updates, in the form that a client negotiated.
//! - [`ReplayAgent`] is a read-only agent that lists, replays and follows the sessions of a home.
//! - [`Proxy`] runs between an editor and any agent, and copies their messages to listeners.

mod agent;
mod encoder;
mod form;
mod json;
mod proxy;

pub use agent::ReplayAgent;
pub use encoder::Encoder;
pub use form::Form;
pub use proxy::Proxy;
