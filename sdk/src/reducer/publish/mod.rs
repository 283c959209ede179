//! The reducer's last stage: returns the derived state to the caller, as a whole session or as patches.
//!
//! Each method first lets `derive` bring the state up to date. This stage writes only the record of what was sent:
//! `Node::sent`, the sent form of each block and list, and the session's sent fields and sequence number.

mod blocks;
mod expand;
mod patches;
mod snapshot;

use super::input::blocks::Entry;
use crate::model::Agent;

/// The part of a node that records what the client has received.
#[derive(Debug, Default)]
pub(super) struct Sent {
    /// Whether the client has the agent.
    pub is_known: bool,
    /// The view that the client has, if the node has had another since then.
    pub outdated_view: Option<Box<Agent>>,
    /// The blocks that the client has.
    pub blocks: Vec<Entry>,
}
