//! Announces agents and reports their state.

use offshoot_sdk::{Agent, AgentKind, DisabledReason, Status};
use serde_json::{Value, json};

use super::pass::{Pass, Phase, carrier};
use crate::acp::json::{flag, present};

const INTERNAL_ERROR: i32 = -32603;

impl<'a> Pass<'a> {
    /// Does what must come before an agent's traffic.
    pub fn enter(&mut self, agent: &'a Agent) {
        if self.sent(agent).announced_on.is_some() {
            // One that was woken is running before it speaks.
            if agent.status.is_active() {
                self.describe(agent, Phase::Current);
            }
            return;
        }
        let parent = self.parent(agent);
        self.sent(agent).announced_on = Some(self.id(parent.unwrap_or(agent)));
        let phase = if self.sent(agent).skipped { Phase::Current } else { Phase::Started };
        self.describe(agent, phase);
        if let (Some(parent), Some((call, block))) = (parent, self.launch_of(agent))
            && agent.can_open()
            && !std::mem::replace(&mut self.sent.calls[call].ready, true)
        {
            self.call(parent, call, Some(block), Phase::Started);
        }
    }

    /// Sends an agent's facts and state, where they are news.
    pub fn describe(&mut self, agent: &'a Agent, phase: Phase) {
        let parent = self.parent(agent);
        if let (Some(parent), false) = (parent, self.form.native) {
            return self.describe_by_launch(parent, agent, phase);
        }
        let (facts, state) = (self.facts(agent, phase), state(agent, phase));
        let (id, session) = (self.id(agent), self.session);
        if self.sent(agent).facts.update((&facts, parent.is_none().then_some(&session.title))) {
            let mut update = match parent {
                None => json!({"sessionUpdate": "session_info_update", "title": session.title}),
                Some(_) => json!({
                    "sessionUpdate": "subagent_update", "sessionId": id, "title": agent.title,
                    "description": agent.agent_type, "cwd": agent.cwd, "state": state,
                }),
            };
            update["_meta"]["offshoot"]["agent"] = facts;
            let on = self.sent(agent).announced_on.clone().unwrap_or(id);
            self.send_on(&on, update);
        }
        if self.form.v2 && self.sent(agent).state.update(&state) {
            let mut update = state;
            update["sessionUpdate"] = json!("state_update");
            self.send(agent, update, json!({}), None);
        }
    }

    /// In the flat form a child is its launch. One that has no launch to itself gets a stand-in.
    fn describe_by_launch(&mut self, parent: &'a Agent, agent: &'a Agent, phase: Phase) {
        let (id, has_stand_in) = (self.id(agent), self.sent(agent).stand_in.is_some());
        let is_free =
            |call: usize| self.sent.calls[call].child.as_ref().is_none_or(|child| *child == id || *child == agent.id);
        let (call, block) = match self.launch_of(agent).filter(|(call, _)| !has_stand_in && is_free(*call)) {
            Some((call, block)) => (call, Some(block)),
            None => {
                let call =
                    self.sent(agent).stand_in.unwrap_or_else(|| self.sent.add_call(&format!("launch-{id}"), true));
                self.sent(agent).stand_in = Some(call);
                (call, None)
            }
        };
        self.sent(agent).tag = Some(call);
        self.sent.calls[call].child = Some(agent.id.clone());
        self.call(parent, call, block, Phase::Launching);
        self.sent.calls[call].ready |= agent.can_open();
        self.call(parent, call, block, phase);
    }

    pub fn describe_unannounced(&mut self, agent: &Agent) {
        let facts = self.facts(agent, Phase::Current);
        if let (Some(parent), true) = (self.parent(agent), self.sent(agent).facts.update(&facts)) {
            self.send(parent, carrier(), json!({"agent": facts}), None);
        }
    }

    /// `_meta.offshoot.agent`.
    pub fn facts(&mut self, agent: &Agent, phase: Phase) -> Value {
        let (parent_id, status) = (self.parent(agent).map(|parent| self.id(parent)), phase.status(agent));
        let mut facts = json!({
            "id": self.id(agent), "parentId": parent_id, "toolCallId": agent.tool_call_id, "order": agent.order,
            "kind": agent.kind, "agentType": agent.agent_type, "description": agent.description, "name": agent.name,
            "model": agent.model, "cwd": agent.cwd, "background": flag(agent.background), "ready": agent.can_open(),
            "startedAt": agent.started_at, "status": status,
            "aliases": Some(&agent.aliases).filter(|aliases| !aliases.is_empty()),
            "harness": (agent.kind == AgentKind::Root).then_some(&self.session.harness),
        });
        if phase == Phase::Current {
            let stranded = agent.launches.iter().any(|launch| launch.detail.reason == Some(DisabledReason::Lost));
            let outcome = json!({
                "message": agent.evidence.as_ref().and_then(|evidence| evidence.message.as_ref()),
                "gone": flag(status == Status::Lost || (stranded && !status.is_active())),
                "report": agent.report, "endedAt": agent.ended_at, "lastActivityAt": agent.last_activity_at,
                "usage": agent.usage, "totalUsage": agent.total_usage, "filesModified": agent.files_modified,
            });
            if let (Some(facts), Value::Object(outcome)) = (facts.as_object_mut(), outcome) {
                facts.extend(outcome);
            }
        }
        present(facts)
    }
}

fn state(agent: &Agent, phase: Phase) -> Value {
    match phase.status(agent) {
        Status::Running => json!({"state": "running"}),
        Status::Waiting => json!({"state": "requires_action"}),
        Status::Completed => json!({"state": "idle", "stopReason": "end_turn"}),
        Status::Cancelled => json!({"state": "idle", "stopReason": "cancelled"}),
        Status::Failed => {
            let message = agent.evidence.as_ref().and_then(|evidence| evidence.message.as_ref());
            let error = message.map(|message| json!({"code": INTERNAL_ERROR, "message": message}));
            present(json!({"state": "idle", "stopReason": "error", "error": error}))
        }
        _ => json!({"state": "unknown"}),
    }
}
