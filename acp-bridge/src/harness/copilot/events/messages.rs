//! Handles the events that carry text: prompts, replies, thoughts and notices.

use offshoot_sdk::event::{Role, TextUpdate, WakeFact};
use offshoot_sdk::{AgentId, Status};

use super::agent::{Agent, Turn};
use super::attachments::{read_list, take_pasted_files};
use super::{Entry, EventDecoder};
use crate::harness::Output;
use crate::harness::copilot::records::RecordKind;
use crate::harness::kit::{fast_hash, tagged};

/// Headless output has each thought up to three times: in deltas, in the reply, and in an event of its own.
#[derive(Default)]
pub(super) struct ThoughtState {
    /// The key of the block that has the thought of the coming reply.
    key: Option<String>,
    /// The hash of the latest reply's thought.
    latest: Option<u64>,
}

records! {
    NotificationKind { agent_id }
}

impl Agent {
    fn text(&self, role: Role, text: impl Into<String>, key: &str) -> TextUpdate {
        TextUpdate::new(role, text).key(key).inherited(self.context.copied)
    }

    /// Handles `user.message`. One that arrives while the agent works is added to the running turn if it steers that
    /// turn or is not a person's, and otherwise starts the next.
    pub fn on_prompt(&mut self, entry: &Entry<'_>, out: &mut Output<'_>) {
        let is_first = std::mem::take(&mut self.awaits_prompt);
        if !is_first && !entry.data.delivery.is("steering") && self.role_read_list(entry) == Some(Role::User) {
            self.turn = Turn::NotStarted;
        }
        self.usage.start_request();
        if !is_first {
            self.ensure_working(out);
        }
        self.emit_prompt(entry, out);
    }

    /// A message has a `source` if the user did not type it. What another agent sends is a prompt only for a child.
    /// The text of a skill is hidden from the user, and gives `None`.
    fn role_read_list(&self, entry: &Entry<'_>) -> Option<Role> {
        let is_child = self.context.agent != AgentId::root();
        let is_automatic = entry.data.is_autopilot_continuation.bool() == Some(true)
            || entry.data.content.json().starts_with("\"<system_notification>");
        match entry.data.source.filled().as_deref() {
            _ if is_automatic => Some(Role::Notice),
            None | Some("user") => Some(Role::User),
            Some(source) if source.starts_with("skill") => None,
            Some(source) if is_child && source.starts_with("agent") => Some(Role::User),
            Some(_) => Some(Role::Notice),
        }
    }

    pub fn emit_prompt(&self, entry: &Entry<'_>, out: &mut Output<'_>) {
        let Some(role) = self.role_read_list(entry) else { return };
        let mut text = entry.data.content.str().unwrap_or_default().into_owned();
        if role == Role::Notice {
            return self.emit(self.text(role, without_tag(&text), entry.id), out);
        }
        let mut attachments = take_pasted_files(&mut text);
        if out.scope().wants_blocks(&self.context.agent) {
            attachments.extend(read_list(entry.data.attachments));
        }
        self.emit(self.text(role, text, entry.id).attachments(attachments), out);
    }

    pub fn emit_reply(&mut self, entry: &Entry<'_>, out: &mut Output<'_>) {
        if !out.scope().wants_tree() {
            return;
        }
        let data = &entry.data;
        let thought_key = self.thoughts.key.take();
        if let Some(thought) = data.reasoning_text.filled() {
            self.thoughts.latest = Some(fast_hash(thought.as_bytes()));
            self.emit(self.text(Role::Thought, thought, thought_key.as_deref().unwrap_or(entry.id)), out);
        }
        if let Some(text) = data.content.filled() {
            // The reply replaces its deltas, which know only the message's id.
            let is_first_part = data.chunk_index.u64().unwrap_or(0) == 0;
            let key = data.message_id.filled().filter(|id| is_first_part || self.streamed_reply.as_deref() == Some(id));
            self.emit(self.text(Role::Assistant, text, key.as_deref().unwrap_or(entry.id)), out);
        }
        self.streamed_reply = None;
    }

    /// Handles a delta of a reply or a thought, or a whole thought.
    pub fn on_streamed(&mut self, entry: &Entry<'_>, out: &mut Output<'_>) {
        let data = &entry.data;
        let is_delta = entry.kind != RecordKind::Thought;
        let text = if is_delta { data.delta_content } else { data.content };
        let Some(text) = text.filled() else { return };
        let update = if entry.kind == RecordKind::ReplyDelta {
            let key = self.streamed_reply.insert(data.message_id.str().unwrap_or_default().into());
            TextUpdate::assistant(text).key(key.as_str())
        } else if is_delta || self.thoughts.latest.take() != Some(fast_hash(text.as_bytes())) {
            let key = self.thoughts.key.insert(data.reasoning_id.filled().as_deref().unwrap_or(entry.id).to_owned());
            TextUpdate::new(Role::Thought, text).key(key.as_str())
        } else {
            return;
        };
        self.emit(update.chunk(is_delta), out);
    }

    /// Handles a notification to the model, or a message to the user. Of the latter, only those that change the
    /// conversation are shown. The others are about logins, servers and the like.
    pub fn on_notice(&self, entry: &Entry<'_>, out: &mut Output<'_>) {
        let data = &entry.data;
        if entry.kind == RecordKind::Notification {
            if let Some(child) = data.kind.object::<NotificationKind<'_>>().agent_id.filled() {
                out.emit(self.context.event(WakeFact::delivered(child)));
            }
            self.emit(self.text(Role::Notice, without_tag(&data.content.str().unwrap_or_default()), entry.id), out);
        } else if data.info_type.is("rewind") || data.info_type.is("fork") {
            self.emit_setting(self.text(Role::Notice, data.message.str().unwrap_or_default(), entry.id), out);
        }
    }

    pub fn on_compaction(&self, entry: &Entry<'_>, out: &mut Output<'_>) {
        if entry.data.success.bool() == Some(true) {
            self.emit(self.text(Role::Notice, "Context compacted", entry.id), out);
        }
    }

    /// Handles the end of a task in autopilot mode, where the last reply has a call.
    pub fn on_task_complete(&mut self, entry: &Entry<'_>, out: &mut Output<'_>) {
        let goes_on = entry.data.success.bool() == Some(false) || entry.data.outcome.is("continue");
        if self.turn == Turn::Working && !goes_on {
            self.emit(self.text(Role::Assistant, entry.data.summary.str().unwrap_or_default(), entry.id), out);
            self.end_turn(Status::Completed.into(), out);
        }
    }
}

impl EventDecoder {
    /// Handles `assistant.message`, which is a reply or one of several parts of a reply.
    pub(super) fn on_reply(&mut self, index: usize, entry: &Entry<'_>, out: &mut Output<'_>) {
        let agent = &mut self.agents[index];
        let data = &entry.data;
        // Copilot itself writes a reply with only a call, to fetch the answer of a child.
        let is_from_model = data.model.is_some()
            || data.api_call_id.is_some()
            || data.output_tokens.is_some()
            || data.content.filled().is_some();
        if !is_from_model || !agent.is_cancelled() {
            agent.ensure_working(out);
        }
        if is_from_model {
            agent.awaits_prompt = false;
            agent.count_reply(entry, out);
        }
        agent.emit_reply(entry, out);
        self.on_requested_calls(index, entry, out);
        let agent = &mut self.agents[index];
        if agent.is_cancelled() {
            // This cancels the calls of a reply that was written late.
            agent.emit_setting(Status::Cancelled, out);
        }
        let has_later_part =
            data.chunk_index.u64().unwrap_or(0).saturating_add(1) < data.chunk_count.u64().unwrap_or(1);
        let is_last = !has_later_part && !data.phase.is("commentary") && !agent.has_calls_in_request;
        if is_last && agent.turn == Turn::Working {
            agent.end_turn(Status::Completed.into(), out);
        }
        if !has_later_part {
            agent.has_calls_in_request = false;
        }
    }
}

fn without_tag(text: &str) -> &str {
    tagged(text, "system_notification").unwrap_or(text)
}
