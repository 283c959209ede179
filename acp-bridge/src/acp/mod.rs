//! Speaks the Agent Client Protocol outward.
//!
//! - [`Encoder`] turns a session into the updates that a client negotiated.
//! - [`ReplayAgent`] is a read-only agent that lists, replays and follows the sessions of a home.
//! - [`Proxy`] stands between an editor and any agent, and shows listeners what passes.

mod agent;
mod encoder;
mod form;
mod json;
mod proxy;

pub use agent::ReplayAgent;
pub use encoder::Encoder;
pub use form::Form;
pub use proxy::Proxy;
