//! The one helper that decides whether a child can be opened, and the guard that obeys it.

use super::Catalog;
use crate::ids::AgentId;
use crate::model::{Agent, Detail, DisabledReason, Session, Status, Tool, ToolStatus};

/// Why a launch cannot be opened, going by the call alone. The first rule that matches decides.
pub(crate) fn launch_reason(tool: &Tool) -> Option<DisabledReason> {
    let background = tool.launch.as_ref().is_some_and(|launch| launch.background);
    if tool.subagent_session_ready.get() != Some(false) {
        None
    } else if tool.status == ToolStatus::Cancelled || tool.outcome == Some(Status::Cancelled) {
        Some(DisabledReason::Cancelled)
    } else if tool.status == ToolStatus::Failed || tool.outcome == Some(Status::Failed) {
        Some(DisabledReason::Failed)
    } else if tool.status == ToolStatus::Completed && !background {
        None
    } else {
        Some(DisabledReason::Creating)
    }
}

impl DisabledReason {
    /// Ends "Creating…" when the agent that would finish the job has this status and so never will.
    pub(crate) fn unless_over(self, status: Status) -> Self {
        match (self, status) {
            (Self::Creating, Status::Cancelled) => Self::Cancelled,
            (Self::Creating, Status::Failed) => Self::Failed,
            (Self::Creating, Status::Completed | Status::Lost) => Self::Lost,
            _ => self,
        }
    }
}

impl Detail {
    /// The helper's answer for a launch of any sort: single, parallel, plan or workflow.
    ///
    /// The reducer has already put this on every launch and child, where it also knows whether the launching agent is
    /// alive. Call it for a [`Tool`] that you merged yourself.
    pub fn of(tool: &Tool, catalog: &Catalog) -> Self {
        Self::new(launch_reason(tool), catalog)
    }

    pub(crate) fn new(reason: Option<DisabledReason>, catalog: &Catalog) -> Self {
        let key = match reason {
            None => "detail.open",
            Some(DisabledReason::Creating) => "detail.creating",
            Some(DisabledReason::Failed) => "detail.failed",
            Some(DisabledReason::Cancelled) => "detail.cancelled",
            Some(DisabledReason::Lost | DisabledReason::Unknown) => "detail.lost",
        };
        Self { enabled: reason.is_none(), reason, label: catalog.get(key).to_owned() }
    }
}

impl Agent {
    /// Whether its conversation may be opened. The root's always may.
    pub fn can_open(&self) -> bool {
        self.detail.as_ref().is_none_or(|detail| detail.enabled)
    }
}

impl Tool {
    /// The children to open for this call: none while its entry is disabled.
    pub fn targets(&self) -> &[AgentId] {
        if self.detail.as_ref().is_some_and(|detail| detail.enabled) { &self.child_ids } else { &[] }
    }
}

impl Session {
    /// The agent with this id or alias, unless its entry is disabled. Route every click, key and deep link through here.
    pub fn open(&self, id: &str) -> Option<&Agent> {
        self.agent(id).filter(|agent| agent.can_open())
    }

    /// The first child of a launch that can be opened. This needs no blocks.
    pub fn open_launch(&self, parent: &str, call: &str) -> Option<&Agent> {
        let launched = |child: &&Agent| child.tool_call_id.as_deref() == Some(call) && child.can_open();
        self.children(self.agent(parent)?).find(launched)
    }
}
