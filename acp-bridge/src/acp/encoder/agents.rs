//! Encodes the updates about agents themselves: the announcement of a child, and changes of metadata and status.

use offshoot_sdk::{Agent, AgentKind, DisabledReason, Status};
use serde_json::{Value, json};

use super::pass::{EncodePass, ReplayPhase, metadata_only_update};
use crate::acp::json::{true_or_none, without_nulls};

const INTERNAL_ERROR: i32 = -32603;

impl<'a> EncodePass<'a> {
    /// Sends what must precede an agent's blocks. The first time, that is the agent's announcement, followed by an
    /// update of its launch if the agent can be opened.
    pub fn announce(&mut self, agent: &'a Agent) {
        if self.sent(agent).announced_on.is_some() {
            // A resumed agent must be reported as running before its new messages are sent.
            if agent.status.is_active() {
                self.send_agent_update(agent, ReplayPhase::Current);
            }
            return;
        }
        let parent = self.parent(agent);
        self.sent(agent).announced_on = Some(self.wire_id(parent.unwrap_or(agent)));
        let phase = if self.sent(agent).skipped { ReplayPhase::Current } else { ReplayPhase::Started };
        self.send_agent_update(agent, phase);
        if let (Some(parent), Some((call, block))) = (parent, self.launch_of(agent))
            && agent.can_open()
            && !self.sent.calls[call].ready
        {
            self.sent.calls[call].ready = true;
            self.send_call(parent, call, Some(block), ReplayPhase::Started);
        }
    }

    /// Sends an agent's metadata and state, if they have changed.
    pub fn send_agent_update(&mut self, agent: &'a Agent, phase: ReplayPhase) {
        let parent = self.parent(agent);
        if let Some(parent) = parent
            && !self.form.native
        {
            return self.send_agent_as_launch(parent, agent, phase);
        }
        let metadata = self.agent_metadata(agent, phase);
        let state = state(agent, phase);
        let id = self.wire_id(agent);
        let session = self.session;
        if self.sent(agent).metadata.update((&metadata, parent.is_none().then_some(&session.title))) {
            let mut update = match parent {
                None => json!({"sessionUpdate": "session_info_update", "title": session.title}),
                Some(_) => json!({
                    "sessionUpdate": "subagent_update", "sessionId": id, "title": agent.title,
                    "description": agent.agent_type, "cwd": agent.cwd, "state": state,
                }),
            };
            update["_meta"]["offshoot"]["agent"] = metadata;
            let on = self.sent(agent).announced_on.clone().unwrap_or(id);
            self.send_on(&on, update);
        }
        if self.form.v2 && self.sent(agent).state.update(&state) {
            let mut update = state;
            update["sessionUpdate"] = json!("state_update");
            self.send(agent, update, json!({}), None);
        }
    }

    /// Sends a child's state in the flat form, where a child appears only as the tool call that launched it.
    ///
    /// A call can represent only one child. For example, if one call starts two children, the first uses that call and
    /// the second gets a synthetic call with the id `launch-<child id>`. So does a child with no known launch.
    fn send_agent_as_launch(&mut self, parent: &'a Agent, agent: &'a Agent, phase: ReplayPhase) {
        let id = self.wire_id(agent);
        let has_synthetic_launch = self.sent(agent).synthetic_launch.is_some();
        let is_free =
            |call: usize| self.sent.calls[call].child.as_ref().is_none_or(|child| *child == id || *child == agent.id);
        let (call, block) = match self.launch_of(agent).filter(|(call, _)| !has_synthetic_launch && is_free(*call)) {
            Some((call, block)) => (call, Some(block)),
            None => {
                let call = self
                    .sent(agent)
                    .synthetic_launch
                    .unwrap_or_else(|| self.sent.add_call(&format!("launch-{id}"), true));
                self.sent(agent).synthetic_launch = Some(call);
                (call, None)
            }
        };
        self.sent(agent).parent_call = Some(call);
        self.sent.calls[call].child = Some(agent.id.clone());
        self.send_call(parent, call, block, ReplayPhase::Launching);
        self.sent.calls[call].ready |= agent.can_open();
        self.send_call(parent, call, block, phase);
    }

    /// Sends the metadata of a child that is still being created. It goes in `_meta` only, so other clients ignore it.
    pub fn send_unannounced_agent(&mut self, agent: &Agent) {
        let metadata = self.agent_metadata(agent, ReplayPhase::Current);
        let is_changed = self.sent(agent).metadata.update(&metadata);
        if let Some(parent) = self.parent(agent)
            && is_changed
        {
            self.send(parent, metadata_only_update(), json!({"agent": metadata}), None);
        }
    }

    /// Builds the value of `_meta.offshoot.agent`. The outcome and totals are included only in the `Current` phase.
    pub fn agent_metadata(&mut self, agent: &Agent, phase: ReplayPhase) -> Value {
        let parent_id = self.parent(agent).map(|parent| self.wire_id(parent));
        let status = phase.status(agent);
        let mut metadata = json!({
            "id": self.wire_id(agent), "parentId": parent_id, "toolCallId": agent.tool_call_id, "order": agent.order,
            "kind": agent.kind, "agentType": agent.agent_type, "description": agent.description, "name": agent.name,
            "model": agent.model, "cwd": agent.cwd, "background": true_or_none(agent.background),
            "ready": agent.can_open(), "startedAt": agent.started_at, "status": status,
            "aliases": Some(&agent.aliases).filter(|aliases| !aliases.is_empty()),
            "harness": (agent.kind == AgentKind::Root).then_some(&self.session.harness),
        });
        if phase == ReplayPhase::Current {
            let has_lost_launch =
                agent.launches.iter().any(|launch| launch.detail.reason == Some(DisabledReason::Lost));
            let outcome = json!({
                "message": agent.evidence.as_ref().and_then(|evidence| evidence.message.as_ref()),
                "gone": true_or_none(status == Status::Lost || (has_lost_launch && !status.is_active())),
                "report": agent.report, "endedAt": agent.ended_at, "lastActivityAt": agent.last_activity_at,
                "usage": agent.usage, "totalUsage": agent.total_usage, "filesModified": agent.files_modified,
            });
            if let (Some(metadata), Value::Object(outcome)) = (metadata.as_object_mut(), outcome) {
                metadata.extend(outcome);
            }
        }
        without_nulls(metadata)
    }
}

/// Maps an agent's status to ACP's `state` and `stopReason`.
fn state(agent: &Agent, phase: ReplayPhase) -> Value {
    match phase.status(agent) {
        Status::Running => json!({"state": "running"}),
        Status::Waiting => json!({"state": "requires_action"}),
        Status::Completed => json!({"state": "idle", "stopReason": "end_turn"}),
        Status::Cancelled => json!({"state": "idle", "stopReason": "cancelled"}),
        Status::Failed => {
            let message = agent.evidence.as_ref().and_then(|evidence| evidence.message.as_ref());
            let error = message.map(|message| json!({"code": INTERNAL_ERROR, "message": message}));
            without_nulls(json!({"state": "idle", "stopReason": "error", "error": error}))
        }
        _ => json!({"state": "unknown"}),
    }
}
