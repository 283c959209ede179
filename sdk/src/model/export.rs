//! Defines `Export`, a session in a form that can be stored or sent to someone, and opened without its transcripts.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{AttachmentData, RequestCost, Session, Tokens};
use crate::ids::AgentId;
use crate::time::Timestamp;

/// A whole session as it was at one moment, with its requests and the content of its attachments.
///
/// Its JSON is that of a session with a few more fields, and every later release opens it. Nothing in it is computed
/// again when it is opened, so statuses and costs stay as they were.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Export {
    /// Marks the document as an export.
    #[schemars(extend("const" = Self::FORMAT))]
    pub(crate) format: &'static str,
    /// The version of the export's format. A release refuses a version that is higher than its own. New fields and
    /// values do not increase it.
    pub(crate) version: u32,
    /// When the export was made. Present only if an agent was still at work. Use it as the current time for timers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub as_of: Option<Timestamp>,
    /// False if all content was left out, so that only the structure and the numbers remain.
    pub has_content: bool,
    /// The session, with every agent's blocks.
    #[serde(flatten)]
    pub session: Session,
    /// Every request to a model that counts toward the session's usage, oldest first.
    pub requests: Vec<ExportedRequest>,
    /// The content of the large attachments, by their `dataId`.
    pub attachments: BTreeMap<String, AttachmentData>,
}

/// `Export` does not implement `Deserialize`, because a file from elsewhere must be checked. To open one, give its
/// path to `Bridge::read` in `offshoot-acp-bridge`, or to `Bridge::find` and then call `SessionFile::export`.
impl Export {
    /// The value of the `format` field in JSON.
    pub const FORMAT: &'static str = "offshoot-export";
    /// The value of the `version` field in the JSON that this release writes.
    pub const VERSION: u32 = 1;

    /// Creates an export that has only the session. [`Reducer::export`](crate::Reducer::export) makes a
    /// complete one.
    ///
    /// `now` is the time at which the session had this state. Without it, the time of the latest activity is used.
    pub fn new(session: Session, now: Option<Timestamp>) -> Self {
        let is_at_work = session.agents.iter().any(|agent| agent.status.is_active() || agent.subtree.wake_pending);
        let latest_activity = || session.agents.iter().filter_map(|agent| agent.last_activity_at).max();
        Self {
            format: Self::FORMAT,
            version: Self::VERSION,
            as_of: if is_at_work { now.or_else(latest_activity) } else { None },
            has_content: true,
            session,
            requests: Vec::new(),
            attachments: BTreeMap::new(),
        }
    }
}

/// One request to a model, as an export stores it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ExportedRequest {
    /// The request's id.
    pub id: String,
    /// The agent that made the request.
    pub agent_id: AgentId,
    /// The model that answered.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// When the model answered.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Timestamp>,
    /// The tokens that the request used.
    pub tokens: Tokens,
    /// False if the token counts may be too low.
    pub exact: bool,
    /// What the request cost, at the prices that were known when the export was made.
    pub cost: RequestCost,
}
