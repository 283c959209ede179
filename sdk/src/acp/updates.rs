//! Sorts `session/update`s by their tag, and reads the simple ones.

use super::Normalizer;
use super::wire::{ClaudeMeta, Content, Meta, State, Update, text_of};
use crate::decode::Lazy;
use crate::event::{Role, SessionInfo, TextUpdate};
use crate::ids::AgentId;
use crate::model::{DiagnosticKind, Plan, PlanEntry};

/// Tags that say nothing about agents or their conversation.
const BOOKKEEPING: &[&str] = &[
    "async_task_progress",
    "async_task_spawned",
    "async_task_state_update",
    "available_commands_update",
    "compaction_summary_chunk",
    "config_option_update",
    "current_mode_update",
    "cursor_update",
    "prompt_suggestions_update",
    "terminal_output_chunk",
    "terminal_update",
    "usage_update",
];

/// An update with its `_meta` opened.
pub(super) struct Frame<'a> {
    pub update: Update<'a>,
    pub meta: Meta<'a>,
    pub claude: ClaudeMeta<'a>,
}

impl<'a> From<Update<'a>> for Frame<'a> {
    fn from(update: Update<'a>) -> Self {
        let meta: Meta<'a> = update.meta.object();
        Self { claude: meta.claude_code.object(), meta, update }
    }
}

impl Normalizer {
    /// `session` is the agent whose session the update came on. A flat child's updates come on its ancestor's.
    pub(super) fn update(&mut self, session: &AgentId, update: Update<'_>) {
        let Some(tag) = update.session_update.str() else {
            return self.report(DiagnosticKind::Damaged, "an update has no sessionUpdate tag");
        };
        if BOOKKEEPING.contains(&&*tag) {
            return;
        }
        let frame = Frame::from(update);
        self.at = frame.meta.timestamp.time().or(self.at);
        if frame.meta.offshoot.is_some() && self.stated_update(&tag, &frame) {
            return;
        }
        let (agent, update) = (&self.speaker(session, &frame), &frame.update);
        match &*tag {
            "user_message_chunk" | "agent_message_chunk" if frame.meta.source.is("background_notification") => {
                self.notice_delivered(agent, &frame)
            }
            "user_message_chunk" | "user_message" => self.text(agent, Role::User, &tag, &frame),
            "agent_message_chunk" if frame.meta.source.is("background_task_completed") => {
                self.background_task_ended(agent, &frame)
            }
            "agent_message_chunk" | "agent_message" => self.text(agent, Role::Assistant, &tag, &frame),
            "agent_thought_chunk" | "agent_thought" => self.text(agent, Role::Thought, &tag, &frame),
            "tool_call" | "tool_call_update" | "tool_call_content_chunk" => self.tool(agent, &frame),
            "plan" => self.emit(agent, plan(update.entries)),
            "plan_update" => {
                let body: Content<'_> = update.plan.object();
                let markdown = body.content.str().or_else(|| body.text.str()).map(Into::into);
                self.emit(agent, Plan { markdown, ..plan(body.entries) });
            }
            "plan_removed" => self.emit(agent, Plan::default()),
            "session_info_update" if *agent == AgentId::root() => {
                self.emit(agent, SessionInfo::new().title(update.title.filled()))
            }
            "session_info_update" => {}
            "notice" => {
                let text: Vec<_> = [update.title, update.description].into_iter().filter_map(Lazy::filled).collect();
                let role = if update.severity.is("error") { Role::Error } else { Role::Notice };
                self.emit(agent, TextUpdate::new(role, text.join("\n")));
            }
            "compaction_update" if update.status.is("completed") => {
                self.emit(agent, TextUpdate::new(Role::Notice, "Context compacted"))
            }
            "replay_complete" if *session == AgentId::root() => self.end_load(),
            "compaction_update" | "replay_complete" => {}
            "state_update" => {
                self.turn_usage(agent, update.usage);
                self.state(agent, State { state: update.state, stop_reason: update.stop_reason, error: update.error });
            }
            "subagent_update" | "subagent_spawned" | "subagent_state_update" => self.subagent(session, update),
            "session_message" | "session_message_chunk" => {
                self.session_message(session, update, tag.ends_with("chunk"))
            }
            _ => self.report(DiagnosticKind::Newer, format!("unknown session update `{tag}`")),
        }
    }

    fn text(&mut self, agent: &AgentId, role: Role, tag: &str, frame: &Frame<'_>) {
        let (chunk, content) = (tag.ends_with("chunk"), frame.update.content);
        if chunk && !content.json().starts_with('{') {
            return self.report(DiagnosticKind::Damaged, format!("`{tag}` has no content block"));
        }
        self.message_usage(agent, frame.meta.usage);
        let text = text_of(content);
        if role == Role::User && self.turn(agent).prompt.take_if(|prompt| *prompt == text).is_some() {
            return;
        }
        if !text.is_empty() {
            self.note_work(agent);
            self.turn(agent).has_last_word = role == Role::Assistant;
        }
        if !text.is_empty() || (!chunk && content.is_some()) {
            self.emit(agent, TextUpdate::new(role, text).key(frame.update.message_id.filled()).chunk(chunk));
        }
    }
}

fn plan(entries: Lazy<'_>) -> Plan {
    let step = |entry: Lazy<'_>| {
        let entry: Content<'_> = entry.object();
        Some(PlanEntry::new(entry.content.str()?, entry.status.str().unwrap_or("pending".into())))
    };
    Plan::new(entries.items().into_iter().filter_map(step))
}
