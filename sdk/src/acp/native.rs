//! Reads *native* children, which are subagents that have ACP sessions of their own. This covers ACP's
//! `subagent_update` and `session_message` updates, and the forms that dialects have for them.

use std::borrow::Cow;

use super::Normalizer;
use super::dialect::{self, UpdateReader};
use super::updates::ParsedUpdate;
use super::wire::{ContentItem, Update, text_of};
use crate::decode::Lazy;
use crate::event::{AgentInfo, EventKind, Rank, Role, TextUpdate, ToolUpdate};
use crate::ids::{AgentId, ToolCallId};
use crate::model::{DiagnosticKind, Launch, Status, ToolStatus};

/// Returns the id of the child's session, if the update is about a native child.
pub(super) fn announced_session<'a>(update: &Update<'a>) -> Option<Cow<'a, str>> {
    let tag = update.session_update.str()?;
    if tag != "subagent_update" && !dialect::is_subagent_update(&tag) {
        return None;
    }
    update.session_id.filled().or_else(|| ParsedUpdate::from(update).meta.dialects.subagent_facts(update)?.session)
}

impl Normalizer {
    /// Handles an update that announces a native child of `parent`, or changes the child's description or state.
    pub(super) fn on_subagent_update(&mut self, parent: &AgentId, parsed: &ParsedUpdate<'_>) {
        let update = &parsed.update;
        let facts = parsed.meta.dialects.subagent_facts(update).unwrap_or_default();
        let Some(session) = update.session_id.filled().or(facts.session) else {
            return self.emit_diagnostic(DiagnosticKind::Damaged, "a subagent update names no session");
        };
        // Bare updates never name the root's session. In that case `agent_of` would take the child's id for the root's.
        let child = if self.root_session.is_some() { self.agent_of(&session) } else { AgentId::from(&*session) };
        if child == AgentId::root() {
            return self.emit_diagnostic(DiagnosticKind::Damaged, "the root is announced as a subagent");
        }
        if !std::mem::replace(&mut self.turn(&child).has_explicit_state, true)
            || !self.launches.parents.contains_key(&child)
        {
            if !self.launches.parents.contains_key(&child) {
                let call = dialect::launch_of_session(&session).map(ToolCallId::from);
                if call.is_some() {
                    // The reducer merges a placeholder with the child that has the same launch.
                    self.emit_ranked(&child, AgentInfo::new().provisional(true).into(), Rank::Weak);
                }
                self.link_child(parent, call.as_ref(), &child);
            }
            self.emit(&child, EventKind::Ready);
            // ACP does not say that a native child ends with its parent's turn. Mark the child as a background agent,
            // so that only its own state ends it.
            self.emit(&child, AgentInfo::new().background(true));
            if child != &*session {
                self.emit(&child, EventKind::Alias { alias: session.into() });
            }
        }
        // Some agents, such as Claude Code's adapter, put the agent's type in `description`. Others put a sentence
        // there. A single word is taken as a type.
        let (agent_type, sentence) = match update.description.filled() {
            Some(text) if text.contains(char::is_whitespace) => (None, Some(text)),
            word => (word, None),
        };
        let description = update.title.filled().or(facts.title).or(sentence);
        let info = AgentInfo::new().description(description).agent_type(agent_type).cwd(update.cwd.filled());
        if info != AgentInfo::new() {
            self.emit(&child, info);
        }
        if let Some(task) = update.prompt.filled().or(facts.prompt) {
            self.turn(&child).prompts.set_task(&task);
            self.emit(&child, TextUpdate::user(task).key("task"));
        }
        if facts.stop_reason.is_some() {
            self.on_stop_reason(&child, facts.stop_reason, None);
        } else if facts.disconnected && self.turn(&child).status.is_none_or(Status::is_active) {
            self.set_status(&child, Status::Lost, None);
        } else {
            self.on_state(&child, update.state.object());
        }
    }

    /// Handles a message between two agents, which arrived on the session of `agent`.
    ///
    /// The first message to a child with no known launch becomes that launch, with the text as its prompt, and the
    /// child's reply to it becomes the launch's output. Any other message is shown as a notice if `agent` is the root,
    /// sent the message, or got it from one of its children. The remaining messages, such as one that a child gets from
    /// its parent, are shown as prompts.
    pub(super) fn on_session_message(&mut self, agent: &AgentId, update: &Update<'_>, chunk: bool) {
        let Some(id) = update.message_id.filled() else {
            return self.emit_diagnostic(DiagnosticKind::Damaged, "a session message has no messageId");
        };
        let [sender, recipient] = [update.sender_session_id, update.recipient_session_id]
            .map(|session| Some(self.agent_of(&session.filled()?)));
        let text = text_of(update.content);
        let is_child = |other: &AgentId| self.launches.parents.get(other).filter(|(parent, _)| parent == agent);
        // The first message to a child is its task. The id of that message gives the id of the launching call.
        let call = ToolCallId::from(dialect::launch_of_message(&id));
        if let Some(child) =
            recipient.as_ref().filter(|child| is_child(child).is_some_and(|(_, launch)| launch.is_none()))
        {
            self.open_native_launch(agent, &call, child);
        }
        if self.launches.get(agent, &call).is_some_and(|launch| launch.native) {
            let launch = Launch::new().prompt(Some(text).filter(|text| !text.is_empty() && !chunk));
            return self.emit(agent, ToolUpdate::new(call).launch(launch));
        }
        if let Some(call) = dialect::launch_of_reply(&id).map(ToolCallId::from)
            && self.launches.get(agent, &call).is_some_and(|launch| launch.native)
        {
            let mut result = ToolUpdate::new(call).output(text);
            result.chunk = chunk;
            return self.emit(agent, result);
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

    /// Links a launch to each child whose session is named in the launch's content, if that child has no launch yet.
    pub(super) fn link_referenced_children(&mut self, parent: &AgentId, call: &ToolCallId, content: Lazy<'_>) {
        for item in content.items().into_iter().map(Lazy::object::<ContentItem<'_>>) {
            if !item.r#type.is("session") || self.root_session.is_none() {
                continue;
            }
            if let Some(child) = item.session_id.filled().map(|session| self.agent_of(&session))
                && self.launches.parents.get(&child) == Some(&(parent.clone(), None))
            {
                self.link_child(parent, Some(call), &child);
                // Only the child's own state ends the child. The end of the call does not.
                self.launches.entry(parent, call).background = true;
            }
        }
    }

    /// Makes up a launching call for a native child. The agent does not send one, and the parent's conversation needs a
    /// call at which to show the child.
    fn open_native_launch(&mut self, parent: &AgentId, call: &ToolCallId, child: &AgentId) {
        self.link_child(parent, Some(call), child);
        self.launches.entry(parent, call).native = true;
        self.emit(parent, ToolUpdate::new(call).status(ToolStatus::InProgress).launch(Launch::new()).ready(true));
        if let Some(status) = self.turn(child).status {
            self.close_native_launch(child, status);
        }
    }

    /// Ends the call that `open_native_launch` made up for `child`, if `status` says that the child's turn has ended.
    pub(super) fn close_native_launch(&mut self, child: &AgentId, status: Status) {
        if let Some((parent, Some(call))) = self.launches.parents.get(child).cloned()
            && status.is_outcome()
            && self.launches.get(&parent, &call).is_some_and(|launch| launch.native)
        {
            self.emit(&parent, ToolUpdate::new(call).status(ToolStatus::from(status.as_str())));
        }
    }
}
