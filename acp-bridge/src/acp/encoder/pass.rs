//! Defines [`EncodePass`], the context for encoding one batch of changes. It also decides which ACP session an update
//! is sent on, and adds the update's `_meta`.

use std::collections::HashMap;

use offshoot_sdk::{Agent, AgentId, AgentKind, Block, Session, Status, Timestamp, ToolCallId};
use serde_json::{Value, json};

use super::attachments::FetchAttachment;
use super::sent::{SentAgent, SentState};
use crate::acp::Form;
use crate::acp::json::{notification, without_nulls};

/// The stage of an agent or a launch that an update describes. A replay sends all three in order, even for an agent
/// that has already finished, so the client sees the same sequence as in a live session.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ReplayPhase {
    /// The launching tool call exists, but the child has not started.
    Launching,
    /// The child has started, and its outcome is not sent yet.
    Started,
    /// The actual current state, including any outcome.
    Current,
}

impl ReplayPhase {
    pub fn status(self, agent: &Agent) -> Status {
        if self == Self::Current { agent.status } else { Status::Running }
    }
}

pub(super) struct EncodePass<'a> {
    pub form: Form,
    pub session: &'a Session,
    pub sent: &'a mut SentState,
    /// The agents that the client may see: all except housekeeping agents and their descendants.
    pub agents: HashMap<&'a AgentId, &'a Agent>,
    pub fetch: FetchAttachment<'a>,
    out: &'a mut dyn FnMut(Value),
}

impl<'a> EncodePass<'a> {
    pub fn new(
        form: Form,
        session: &'a Session,
        sent: &'a mut SentState,
        fetch: FetchAttachment<'a>,
        out: &'a mut dyn FnMut(Value),
    ) -> Self {
        let mut agents = HashMap::new();
        for agent in session.agents.iter().filter(|agent| agent.kind != AgentKind::Housekeeping) {
            if agent.parent_id.as_ref().is_none_or(|parent| agents.contains_key(parent)) {
                agents.insert(&agent.id, agent);
            }
        }
        Self { form, session, sent, agents, fetch, out }
    }

    pub fn sent(&mut self, agent: &Agent) -> &mut SentAgent {
        self.sent.agent(&agent.id)
    }

    pub fn parent(&self, agent: &Agent) -> Option<&'a Agent> {
        self.agents.get(agent.parent_id.as_ref()?).copied()
    }

    /// The id by which the client knows an agent. It is fixed at first use. In the native forms it is also the id of
    /// the agent's ACP session.
    pub fn wire_id(&mut self, agent: &Agent) -> AgentId {
        let first = if agent.parent_id.is_none() { &self.sent.session_id } else { &agent.id }.clone();
        self.sent(agent).id.get_or_insert(first).clone()
    }

    /// Finds the parent's tool call that launched an agent. Returns its index in [`SentState::calls`] and its block.
    pub fn launch_of(&self, agent: &Agent) -> Option<(usize, &'a Block)> {
        self.sent_call(self.parent(agent)?, agent.tool_call_id.as_ref()?)
    }

    pub fn sent_call(&self, owner: &'a Agent, id: &ToolCallId) -> Option<(usize, &'a Block)> {
        let call = *self.sent.agents.get(&owner.id)?.calls.get(id)?;
        let block = owner.blocks().get(self.sent.calls[call].block_index)?;
        block.tool().is_some_and(|tool| tool.tool_call_id == *id).then_some((call, block))
    }

    /// Sends an update on behalf of this agent. `extension` becomes `_meta.offshoot`.
    ///
    /// In the native forms the update goes on the agent's own session. In the flat form it goes on the root's session,
    /// and a child's update has its launch's id in `_meta.parentToolCallId`.
    pub fn send(&mut self, agent: &Agent, mut update: Value, mut extension: Value, at: Option<Timestamp>) {
        let id = self.wire_id(agent);
        let is_child = agent.parent_id.is_some();
        let mut meta = update["_meta"].take();
        meta["timestamp"] = json!(at);
        extension["agentId"] = json!(is_child.then_some(&id));
        meta["offshoot"] = without_nulls(extension);
        if let Some(tag) = self.sent(agent).parent_call {
            meta["parentToolCallId"] = json!(self.sent.calls[tag].id);
            meta["subagentType"] = json!(agent.agent_type);
        }
        update["_meta"] = without_nulls(meta);
        let session = if self.form.native { id } else { self.sent.session_id.clone() };
        self.send_on(&session, update);
    }

    pub fn send_on(&mut self, session: &str, update: Value) {
        (self.out)(notification(session, without_nulls(update)));
    }
}

/// An update that changes nothing in the client. Its `_meta` carries data for which the form has no update.
pub(super) fn metadata_only_update() -> Value {
    json!({"sessionUpdate": "session_info_update"})
}
