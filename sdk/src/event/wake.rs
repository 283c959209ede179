//! The payload of the events that show whether an idle agent is about to start another turn.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A fact from which the reducer derives [`Subtree::wake_pending`](crate::Subtree::wake_pending).
///
/// A source need not give any. The reducer then expects, for a few seconds, that a background child which ends after
/// its parent's turn will wake that parent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
#[non_exhaustive]
pub enum WakeFact {
    /// The harness wakes an idle parent with a background child's result, and this source reports each delivery with
    /// [`ResultDelivered`](Self::ResultDelivered).
    ResultsWakeParents,
    /// The harness never starts a turn for a child's result.
    ResultsNeverWake,
    /// A parent has been given the result of every turn that a child began before the time of this event.
    ResultDelivered {
        /// The child's id or alias, or the id of the tool call that launched it.
        of: String,
    },
    /// A prompt or a notification was queued for the event's agent. The agent's next turn takes it.
    Queued,
    /// Something has left the queue of the event's agent without starting a turn.
    Unqueued,
    /// The turn of the event's agent looks ended at this time, but may go on. For example, some harnesses write a
    /// reply's tool calls only when they have ended. An end that another source reports settles the doubt, unless the
    /// doubt comes from the harness's process.
    EndInDoubt {
        /// How long the turn may take to show that it goes on.
        seconds: u32,
    },
    /// The end that was in doubt is a true one.
    EndConfirmed,
    /// The harness has left the session, so nothing that happened before will wake an agent.
    Exited,
    /// A fact that a later release added. The reducer ignores it.
    #[serde(other)]
    Unknown,
}

impl WakeFact {
    /// Creates a [`ResultDelivered`](Self::ResultDelivered).
    pub fn delivered(of: impl Into<String>) -> Self {
        Self::ResultDelivered { of: of.into() }
    }
}
