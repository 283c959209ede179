//! Children with sessions of their own: ACP's native form, and JetBrains' earlier draft of it.

use super::Normalizer;
use super::wire::{ContentItem, Update, text_of};
use crate::decode::Lazy;
use crate::event::{AgentInfo, EventKind, Role, TextUpdate, ToolUpdate};
use crate::ids::{AgentId, ToolCallId};
use crate::model::{DiagnosticKind, Launch, Status, ToolStatus};

impl Normalizer {
    pub(super) fn on_subagent_update(&mut self, parent: &AgentId, update: &Update<'_>) {
        let Some(session) = update.session_id.filled().or_else(|| update.subagent_session_id.filled()) else {
            return self.emit_diagnostic(DiagnosticKind::Damaged, "a subagent update names no session");
        };
        // With bare updates the root's id is never seen, and the child's must not be taken for it.
        let child = if self.root_session.is_some() { self.agent_of(&session) } else { AgentId::from(&*session) };
        if child == AgentId::root() {
            return self.emit_diagnostic(DiagnosticKind::Damaged, "the root is announced as a subagent");
        }
        if !std::mem::replace(&mut self.turn(&child).has_explicit_state, true)
            || !self.launches.parents.contains_key(&child)
        {
            if !self.launches.parents.contains_key(&child) {
                self.link_child(parent, None, &child);
            }
            self.emit(&child, EventKind::Ready);
            // Nothing says that a native child ends with its parent's turn, and its own state will tell.
            self.emit(&child, AgentInfo::new().background(true));
            if child != &*session {
                self.emit(&child, EventKind::Alias { alias: session.into() });
            }
        }
        // Both official adapters put the agent's type in `description`, where others put a sentence.
        let (agent_type, sentence) = match update.description.filled() {
            Some(text) if text.contains(char::is_whitespace) => (None, Some(text)),
            word => (word, None),
        };
        let description = update.title.filled().or_else(|| update.name.filled()).or(sentence);
        let info = AgentInfo::new().description(description).agent_type(agent_type).cwd(update.cwd.filled());
        if info != AgentInfo::new() {
            self.emit(&child, info);
        }
        if let Some(task) = update.prompt.filled().or_else(|| update.task.filled()) {
            self.emit(&child, TextUpdate::user(task).key("task"));
        }
        match update.state.str().as_deref() {
            Some("completed") => self.on_stop_reason(&child, Some("end_turn"), None),
            Some("failed") => self.on_stop_reason(&child, Some("error"), None),
            Some("cancelled") => self.on_stop_reason(&child, Some("cancelled"), None),
            Some("disconnected") if self.turn(&child).status.is_none_or(Status::is_active) => {
                self.set_status(&child, Status::Lost, None)
            }
            _ => self.on_state(&child, update.state.object()),
        }
    }

    pub(super) fn on_session_message(&mut self, agent: &AgentId, update: &Update<'_>, chunk: bool) {
        let Some(id) = update.message_id.filled() else {
            return self.emit_diagnostic(DiagnosticKind::Damaged, "a session message has no messageId");
        };
        let [sender, recipient] = [update.sender_session_id, update.recipient_session_id]
            .map(|session| Some(self.agent_of(&session.filled()?)));
        let text = text_of(update.content);
        let is_child = |other: &AgentId| self.launches.parents.get(other).filter(|(parent, _)| parent == agent);
        // The first message to a child is its task, and has the id of the launching call in front.
        let call = ToolCallId::from(id.split_once(":to:").map_or(&*id, |(call, _)| call));
        if let Some(child) =
            recipient.as_ref().filter(|child| is_child(child).is_some_and(|(_, launch)| launch.is_none()))
        {
            self.open_native_launch(agent, &call, child);
        }
        if self.launches.get(agent, &call).is_some_and(|launch| launch.native) {
            let launch = Launch::new().prompt(Some(text).filter(|text| !text.is_empty() && !chunk));
            return self.emit(agent, ToolUpdate::new(call).launch(launch));
        }
        let from_child = sender
            .as_ref()
            .is_some_and(|sender| self.launches.parents.get(sender).is_some_and(|(parent, _)| parent == agent));
        let role = if from_child || sender.as_ref() == Some(agent) || *agent == AgentId::root() {
            Role::Notice
        } else {
            Role::User
        };
        if !text.is_empty() {
            self.emit(agent, TextUpdate::new(role, text).key(id).chunk(chunk));
        }
    }

    /// A launch that shows the session of a child with no launch yet is that child's.
    pub(super) fn link_referenced_children(&mut self, parent: &AgentId, call: &ToolCallId, content: Lazy<'_>) {
        for item in content.items().into_iter().map(Lazy::object::<ContentItem<'_>>) {
            let session = item.session_id.filled().filter(|_| item.r#type.is("session") && self.root_session.is_some());
            if let Some(child) = session.map(|session| self.agent_of(&session))
                && self.launches.parents.get(&child) == Some(&(parent.clone(), None))
            {
                self.link_child(parent, Some(call), &child);
                // The child's own state ends it, and the call's end does not.
                self.launches.entry(parent, call).background = true;
            }
        }
    }

    /// The launching call is not sent, so one is made, for the parent's conversation to show.
    fn open_native_launch(&mut self, parent: &AgentId, call: &ToolCallId, child: &AgentId) {
        self.link_child(parent, Some(call), child);
        self.launches.entry(parent, call).native = true;
        self.emit(parent, ToolUpdate::new(call).status(ToolStatus::InProgress).launch(Launch::new()).ready(true));
        if let Some(status) = self.turn(child).status {
            self.close_native_launch(child, status);
        }
    }

    pub(super) fn close_native_launch(&mut self, child: &AgentId, status: Status) {
        if let Some((parent, Some(call))) = self.launches.parents.get(child).cloned()
            && status.is_outcome()
            && self.launches.get(&parent, &call).is_some_and(|launch| launch.native)
        {
            self.emit(&parent, ToolUpdate::new(call).status(ToolStatus::from(status.as_str())));
        }
    }
}
