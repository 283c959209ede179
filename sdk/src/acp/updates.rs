//! Dispatches each ACP `session/update` by its kind, which is the `sessionUpdate` tag. Text, titles and notices are
//! read here. The other kinds are passed to the other files of this module.

use super::Normalizer;
use super::content::Content;
use super::dialect::{self, UpdateReader};
use super::wire::{Meta, RpcResult, Update, WireState};
use crate::decode::Lazy;
use crate::event::{AgentState, Role, SessionInfo, TextUpdate};
use crate::ids::AgentId;
use crate::model::DiagnosticKind;

/// The kinds of update that are skipped without a diagnostic, because they say nothing about agents or their
/// conversations.
const IGNORED_UPDATES: &[&str] =
    &["available_commands_update", "compaction_summary_chunk", "cursor_update", "prompt_suggestions_update"];

/// A session update, together with its parsed `_meta`.
pub(super) struct ParsedUpdate<'a> {
    pub update: Update<'a>,
    pub meta: Meta<'a>,
}

impl<'a> From<&Update<'a>> for ParsedUpdate<'a> {
    fn from(update: &Update<'a>) -> Self {
        let mut parsed = Self { meta: update.meta.object(), update: update.clone() };
        parsed.meta.dialects.parse_nested();
        parsed
    }
}

impl Normalizer {
    /// Handles one session update. `session` is the agent on whose session the update arrived. For a flat child's
    /// update, that is an ancestor of the child.
    pub(super) fn on_update(&mut self, session: &AgentId, update: &Update<'_>) {
        let Some(tag) = update.session_update.str() else {
            return self.emit_diagnostic(DiagnosticKind::Damaged, "an update has no sessionUpdate tag");
        };
        if IGNORED_UPDATES.contains(&&*tag) || dialect::is_ignored_update(&tag) {
            return;
        }
        let parsed = ParsedUpdate::from(update);
        self.set_own_time(parsed.meta.timestamp.time());
        self.detect_unseen_replay();
        if parsed.meta.offshoot.is_some() && self.read_ext_update(&tag, &parsed) {
            return;
        }
        let agent = &self.target_agent(session, &parsed);
        if parsed.meta.dialects.on_update(self, agent, &tag, &parsed) {
            return;
        }
        let update = &parsed.update;
        match &*tag {
            "user_message_chunk" | "user_message" => self.on_text(agent, Role::User, &tag, &parsed),
            "agent_message_chunk" | "agent_message" => self.on_text(agent, Role::Assistant, &tag, &parsed),
            "agent_thought_chunk" | "agent_thought" => self.on_text(agent, Role::Thought, &tag, &parsed),
            "tool_call" | "tool_call_update" | "tool_call_content_chunk" => {
                self.on_tool_update(session, agent, &parsed, true)
            }
            "terminal_update" | "terminal_output_chunk" => {
                self.on_terminal_update(session, update, tag.ends_with("chunk"))
            }
            "plan" => self.on_plan(agent, update.entries),
            "plan_update" => self.on_plan_update(agent, update.plan),
            "plan_removed" => self.on_plan_removed(agent, update.plan_id),
            "usage_update" => self.on_usage_update(agent, update),
            "current_mode_update" => self.emit_state(agent, AgentState::new().mode(update.current_mode_id.filled())),
            "config_option_update" => {
                self.read_settings(agent, &RpcResult { config_options: update.config_options, ..RpcResult::default() })
            }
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
            "replay_complete" if *session == AgentId::root() => self.on_replay_complete(),
            "compaction_update" | "replay_complete" => {}
            "state_update" => {
                self.read_state_usage(agent, update.usage);
                self.on_state(
                    agent,
                    WireState { state: update.state, stop_reason: update.stop_reason, error: update.error },
                );
            }
            "subagent_update" => self.on_subagent_update(session, &parsed),
            "session_message" | "session_message_chunk" => {
                self.on_session_message(session, update, tag.ends_with("chunk"))
            }
            _ if dialect::is_subagent_update(&tag) => self.on_subagent_update(session, &parsed),
            _ => self.emit_diagnostic(DiagnosticKind::Newer, format!("unknown session update `{tag}`")),
        }
    }

    /// Emits a prompt, a reply or a thought, or a chunk of one. The agent's echo of the client's prompt is skipped,
    /// because `on_prompt` has already emitted that text.
    pub(super) fn on_text(&mut self, agent: &AgentId, role: Role, tag: &str, parsed: &ParsedUpdate<'_>) {
        let chunk = tag.ends_with("chunk");
        let content = parsed.update.content;
        if chunk && !content.json().starts_with('{') {
            return self.emit_diagnostic(DiagnosticKind::Damaged, format!("`{tag}` has no content block"));
        }
        if let Some(tokens) = parsed.meta.dialects.request_tokens() {
            self.emit_message_usage(agent, tokens, false);
        }
        let Content { text, attachments, .. } = Content::read(content);
        let key = parsed.update.message_id.filled();
        if role == Role::User {
            let is_replaying = self.replay.is_replaying();
            let prompts = &mut self.turn(agent).prompts;
            if prompts.take_task_echo(&text, chunk)
                || (!is_replaying && prompts.take_echo(&text, key.as_deref(), chunk))
            {
                return;
            }
        }
        let has_text = !text.is_empty();
        let update = TextUpdate::new(role, text).attachments(attachments).key(key).chunk(chunk);
        if has_text && role != Role::User && self.is_text_outside_turn(agent) {
            // The reducer shows a `copied` text, but does not count it as work.
            return self.events.push(self.event(agent, update).copied(true));
        }
        if has_text {
            self.mark_active(agent);
            self.turn(agent).ended_with_reply = role == Role::Assistant;
        }
        if has_text || (!chunk && content.is_some()) {
            self.emit(agent, update);
        }
    }
}
