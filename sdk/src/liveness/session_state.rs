//! Defines `SessionState`, which sums up all agents of a session in one word.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::{Session, Status, Subtree};
use crate::present::Catalog;

/// The state of a whole session. The root's [`Status`] is not enough for this, because children can work or ask for
/// input after the root's turn has ended.
///
/// The first variant that fits decides. Housekeeping agents and idle teammates do not count as working.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum SessionState {
    /// An agent waits for a person. Other agents may be working.
    NeedsInput,
    /// An agent works, or is about to be woken.
    Working,
    /// The session was opened, but has had no prompt.
    Idle,
    /// No agent works, and the root's last turn completed.
    Done,
    /// No agent works, and the root's last turn ended in an error.
    Failed,
    /// No agent works, and the root's last turn was stopped.
    Cancelled,
    /// No agent works, and the root's last turn has no recorded end. For example, its process was killed.
    Lost,
    /// A state that a later release added.
    #[default]
    #[serde(other)]
    Unknown,
}

impl SessionState {
    /// The state of a session whose root has this status and this subtree. These do not show whether the session has
    /// had a prompt, so the result is never `Idle`. [`Session::state`] tells that too.
    fn of(root_status: Status, subtree: &Subtree) -> Self {
        match root_status {
            _ if !subtree.needs_input.is_empty() => Self::NeedsInput,
            Status::Waiting => Self::NeedsInput,
            _ if subtree.working > 0 || subtree.wake_pending => Self::Working,
            Status::Running => Self::Working,
            Status::Completed => Self::Done,
            Status::Failed => Self::Failed,
            Status::Cancelled => Self::Cancelled,
            Status::Lost => Self::Lost,
            Status::Unknown => Self::Unknown,
        }
    }

    /// Whether the session works or needs input.
    pub fn is_at_work(self) -> bool {
        matches!(self, Self::NeedsInput | Self::Working)
    }

    /// The agent's status that has the same meaning, so that a frontend can use the same symbol and colour.
    pub fn status(self) -> Status {
        match self {
            Self::NeedsInput => Status::Waiting,
            Self::Working => Status::Running,
            Self::Idle | Self::Done => Status::Completed,
            Self::Failed => Status::Failed,
            Self::Cancelled => Status::Cancelled,
            Self::Lost => Status::Lost,
            Self::Unknown => Status::Unknown,
        }
    }

    /// The state as it is written in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::NeedsInput => "needsInput",
            Self::Working => "working",
            Self::Idle => "idle",
            Self::Done => "done",
            _ => self.status().as_str(),
        }
    }

    /// The state as text in the catalog's language.
    pub fn label(self, catalog: &Catalog) -> String {
        match self {
            Self::Idle => catalog.get("state.idle").to_owned(),
            _ => catalog.status(self.status()),
        }
    }
}

impl Session {
    /// Returns the state of the whole session: whether it needs input, works, is done or has failed.
    #[doc(alias("is_done", "needs_input"))]
    pub fn state(&self) -> SessionState {
        let root = self.root();
        let has_had_prompt = !root.turns.is_empty() || root.message_count > 0 || root.subtree.agents > 0;
        match SessionState::of(root.status, &root.subtree) {
            SessionState::Done if !has_had_prompt => SessionState::Idle,
            state => state,
        }
    }
}
