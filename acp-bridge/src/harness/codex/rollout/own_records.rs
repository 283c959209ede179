//! Passes each of a thread's own records to the module for its subject: turns, token usage, tool calls, messages or
//! children.

use offshoot_sdk::AgentId;
use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::Role;

use super::{RolloutDecoder, kinds, messages};
use crate::harness::codex::emitter::RecordEmitter;
use crate::harness::codex::items;
use crate::harness::codex::records::{Payload, ThreadSettings, text_of};

impl RolloutDecoder {
    pub(super) fn on_own_record(&mut self, kind: &str, payload: &Payload<'_>, emitter: &mut RecordEmitter<'_, '_>) {
        match kind {
            "response_item" => self.on_response_item(payload, emitter),
            "event_msg" => self.on_event(payload, emitter),
            "turn_context" => {
                self.usage.set_model(payload.model, emitter);
                if payload.service_tier.is_some() {
                    self.usage.set_service_tier(payload.service_tier);
                }
                self.calls.set_cwd(payload.cwd);
                self.state.read_mode(payload, emitter);
            }
            "token_usage_record" => self.usage.on_usage_record(payload, emitter),
            "inter_agent_communication" => self.on_agent_message(payload, emitter),
            "compacted" => emitter.emit_text(Role::Notice, "The conversation was compacted."),
            _ => {}
        }
    }

    /// Handles an item of the model's input or output. Prompts and replies are taken from events instead, because
    /// events leave out the context that Codex injects.
    fn on_response_item(&mut self, item: &Payload<'_>, emitter: &mut RecordEmitter<'_, '_>) {
        let kind = item.r#type.str().unwrap_or_default();
        if kinds::is_model_output(&kind) || item.role.is("assistant") {
            self.usage.expect_usage();
            self.turns.on_model_output();
        }
        self.usage.count_server_tool(&kind, item);
        match &*kind {
            "function_call" | "custom_tool_call" | "tool_search_call" | "local_shell_call" => {
                self.turns.emit_running(emitter);
                self.calls.begin(&kind, item, emitter);
            }
            "function_call_output" | "custom_tool_call_output" | "tool_search_output" => {
                self.turns.on_tool_output(emitter);
                if let Some(ended) = self.calls.end(item, emitter) {
                    self.children.on_call_result(&ended, emitter);
                }
            }
            "message" if item.role.is("user") && item.content.json().contains("<subagent_notification>") => {
                self.children.apply_notification(&text_of(item.content), emitter);
            }
            "agent_message" => self.on_agent_message(item, emitter),
            other if kinds::is_ignored_item(other) => {}
            other => self.on_whole_call(other, item, "response item", emitter),
        }
    }

    /// Handles an `event_msg`. Codex's paginated history mode writes `item_completed` with an item where the legacy
    /// mode writes an event. Both have the same keys, so one branch handles both, as in `user_message` and
    /// `UserMessage`.
    fn on_event(&mut self, event: &Payload<'_>, emitter: &mut RecordEmitter<'_, '_>) {
        match &*event.r#type.str().unwrap_or_default() {
            "item_completed" if event.item.is_some() => {
                self.on_event(&Payload { item: Lazy::default(), ..event.item.object() }, emitter);
            }
            "task_started" | "turn_started" => {
                self.usage.end_turn(emitter);
                self.rewinds.add(self.ordinal, true, self.usage.totals(), emitter);
                self.calls.scripts.start_turn();
                self.turns.start(emitter);
                self.state.read_mode(event, emitter);
            }
            "task_complete" | "turn_complete" => {
                self.turns.complete(event, self.usage.has_records(), emitter);
                self.usage.end_turn(emitter);
            }
            "turn_aborted" => {
                self.turns.abort(emitter);
                self.usage.end_turn(emitter);
            }
            "thread_settings_applied" => {
                self.usage.set_service_tier(event.thread_settings.object::<ThreadSettings<'_>>().service_tier);
            }
            "thread_rolled_back" => self.rewinds.roll_back(event.num_turns, emitter),
            "error" => self.turns.error(event.message, emitter),
            "token_count" => {
                self.usage.on_token_count(event.info, &self.fork_filter, emitter);
                self.state.read_context_window(event.info, emitter);
            }
            "user_message" | "UserMessage" => {
                self.rewinds.add(self.ordinal, self.turns.prompt_starts_turn(), self.usage.totals(), emitter);
                self.turns.on_prompt(emitter);
                let gives_title = self.rewinds.note_prompt() && self.agent == AgentId::root();
                messages::emit_prompt(event, gives_title, emitter);
            }
            "agent_message" | "AgentMessage" => {
                self.turns.on_reply(emitter);
                messages::emit_reply(event, emitter);
            }
            "agent_reasoning" | "agent_reasoning_raw_content" | "Reasoning" => messages::emit_thought(event, emitter),
            "Plan" => messages::emit_proposed_plan(event, emitter),
            "exec_command_end" | "CommandExecution" => self.calls.on_command_end(event, emitter),
            "patch_apply_end" | "FileChange" => self.calls.on_edit_end(event, emitter),
            "sub_agent_activity" | "SubAgentActivity" => self.children.on_activity(event, &mut self.calls, emitter),
            "collab_agent_spawn_end" | "CollabAgentToolCall" => {
                self.children.on_agent_tool(event, &mut self.calls, emitter)
            }
            other if kinds::is_ignored_event(other) => {}
            other => self.on_whole_call(other, event, "event", emitter),
        }
    }

    /// Handles a record that has both a call's input and its outcome. A record of any other kind is unknown.
    fn on_whole_call(&mut self, kind: &str, item: &Payload<'_>, what: &str, emitter: &mut RecordEmitter<'_, '_>) {
        match items::tool_of(kind, item) {
            Some(tool) => self.calls.on_whole_call(kind, &tool, item, emitter),
            None => emitter.report_unknown(what, kind),
        }
    }

    fn on_agent_message(&mut self, message: &Payload<'_>, emitter: &mut RecordEmitter<'_, '_>) {
        // Some releases interrupt a response when a message arrives, and never write its token usage.
        self.usage.emit_gap_if_pending(emitter);
        let text = text_of(message.content);
        if !self.children.apply_notification(&text, emitter) {
            let final_answer = messages::emit_agent_message(message, &text, emitter);
            self.children.apply_final_answer(message.author, final_answer, emitter);
        }
    }
}
