//! Defines `Turn`, one period in which an agent works.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Status;
use crate::time::Timestamp;

/// One period of an agent's work, from a prompt or a wake-up to its outcome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Turn {
    /// When the turn started. Absent if the source gives no times.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub started_at: Option<Timestamp>,
    /// When the turn ended. If its end was never recorded, this is the time of its last activity.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ended_at: Option<Timestamp>,
    /// How the turn ended: an outcome, or `lost` if none was recorded. Absent while the turn is in progress.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
}

impl Turn {
    /// Creates a turn that is in progress, and has no times.
    pub fn new() -> Self {
        Self::default()
    }

    /// The time from the start to the end, if both are known.
    pub fn duration(&self) -> Option<Duration> {
        Some(self.ended_at?.since(self.started_at?))
    }
}

setters!(Turn { started_at: Timestamp, ended_at: Timestamp, status: Status });
