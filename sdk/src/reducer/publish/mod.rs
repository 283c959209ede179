//! The reducer's last stage: returns the derived state to the caller, as a whole session or as patches.
//!
//! Each method first lets `derive` bring the state up to date. This stage writes only the record of what was sent:
//! `Node::sent`, each lane's count of sent blocks and list of edits, and the session's sent fields and sequence number.

mod patches;
mod snapshot;

/// The part of a node that records what the client has received.
#[derive(Debug, Default)]
pub(super) struct Sent {
    /// The lane that was shown at the last drain. `None` if the client has not received this agent.
    pub lane: Option<u8>,
    /// Whether the view has changed since the last drain.
    pub view_outdated: bool,
}
