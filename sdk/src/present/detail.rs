//! Decides whether a child agent's conversation can be opened, and builds the `Detail` that says so. The lookup methods
//! here return only agents that can be opened, so that all frontends apply the same rule.

use super::Catalog;
use crate::ids::AgentId;
use crate::model::{Agent, Detail, DisabledReason, Session, Status, Tool, ToolStatus};

/// Returns why a launch cannot be opened, or `None` if it can. Only the call itself is considered.
///
/// The first rule that matches decides:
///
/// 1. If the readiness flag is true or unset, the launch can be opened, even if it failed later.
/// 2. If the call or its work was cancelled, the reason is `Cancelled`.
/// 3. If the call or its work failed, the reason is `Failed`.
/// 4. If a foreground call has completed, its child has run, so the launch can be opened.
/// 5. Otherwise the reason is `Creating`.
///
/// For example, a background call completes at once, possibly before its child exists. While its flag is false, it
/// stays `Creating`.
pub(crate) fn launch_disabled_reason(tool: &Tool) -> Option<DisabledReason> {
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
    /// Replaces `Creating` with a final reason if the agent that would finish creating the child has stopped.
    ///
    /// `status` is that agent's status. For example, if a parent is cancelled while its launch shows "Creating…", no
    /// child will appear, and the reason becomes `Cancelled`. Other reasons are returned unchanged.
    pub(crate) fn unless_ended(self, status: Status) -> Self {
        match (self, status) {
            (Self::Creating, Status::Cancelled) => Self::Cancelled,
            (Self::Creating, Status::Failed) => Self::Failed,
            (Self::Creating, Status::Completed | Status::Lost) => Self::Lost,
            _ => self,
        }
    }
}

impl Detail {
    /// Computes whether the child of a launch can be opened. The same rules apply to every kind of launch: single,
    /// parallel, plan or workflow.
    ///
    /// The reducer already sets a `Detail` on every launch and every child, and also considers whether the launching
    /// agent is alive. Call this function only for a [`Tool`] that you merged yourself.
    pub fn of(tool: &Tool, catalog: &Catalog) -> Self {
        Self::new(launch_disabled_reason(tool), catalog)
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
    /// Whether the agent's conversation can be opened. This is always true for the root.
    pub fn can_open(&self) -> bool {
        self.detail.as_ref().is_none_or(|detail| detail.enabled)
    }
}

impl Tool {
    /// Returns the ids of the children that this call's control opens. The list is empty while
    /// [`detail`](#structfield.detail) is disabled or absent.
    pub fn targets(&self) -> &[AgentId] {
        if self.detail.as_ref().is_some_and(|detail| detail.enabled) { &self.child_ids } else { &[] }
    }
}

impl Session {
    /// Returns the agent with this id or alias, if its conversation can be opened.
    ///
    /// Use this method for every click, key press and deep link, so that none of them opens a child that is not ready.
    pub fn open(&self, id: &str) -> Option<&Agent> {
        self.agent(id).filter(|agent| agent.can_open())
    }

    /// Returns the first child that can be opened among those that `parent` launched with the tool call `call`. This
    /// also works on a session without blocks.
    pub fn open_launch(&self, parent: &str, call: &str) -> Option<&Agent> {
        let launched = |child: &&Agent| child.tool_call_id.as_deref() == Some(call) && child.can_open();
        self.children(self.agent(parent)?).find(launched)
    }
}
