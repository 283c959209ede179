//! Finds a thread's children in its rollout, links them to their launches, and emits the outcomes that the thread was
//! given for them.
//!
//! A child's own rollout is the best source for its status. Outcomes from the parent are therefore mostly `Rank::Weak`,
//! and matter when the child's rollout has none.

use std::collections::{HashMap, HashSet};

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{AgentInfo, Rank, Role};
use offshoot_sdk::{AgentId, DiagnosticKind, ToolCallId};

use super::calls::{AgentCallResult, RolloutCalls};
use crate::harness::codex::child_state::{ChildState, error_message};
use crate::harness::codex::emitter::RecordEmitter;
use crate::harness::codex::records::{AgentToolResult, Payload, object_entries, parse_embedded};
use crate::harness::codex::tools::SPAWN;
use crate::harness::kit::{is_safe_name, tagged};

#[derive(Default)]
pub(super) struct KnownChildren {
    known: HashSet<AgentId>,
    by_path: HashMap<String, AgentId>,
    /// Launches that returned a path, but whose record with the child's id is missing. The key is the path.
    unlinked: HashMap<String, ToolCallId>,
    new: Vec<AgentId>,
}

impl KnownChildren {
    /// The children that were launched since the last call.
    pub fn take_new(&mut self) -> Vec<AgentId> {
        std::mem::take(&mut self.new)
    }

    /// Links a child to this thread and queues its rollout for reading. Only the first launch of an id counts. An id
    /// that is not safe as part of a file name, or that is the root's, gives a diagnostic and `None`.
    fn register_child(
        &mut self,
        id: Lazy<'_>,
        call: Option<ToolCallId>,
        emitter: &mut RecordEmitter<'_, '_>,
    ) -> Option<AgentId> {
        let child = AgentId::from(id.filled()?);
        if !is_safe_name(&child) || child == AgentId::root() {
            emitter.out.report(DiagnosticKind::Damaged, "a subagent's id cannot be a thread's");
            return None;
        }
        if self.known.insert(child.clone()) {
            // Use `Strong` to override the link from hooks, which use a different call id for a launch inside a script.
            emitter.link_child(&child, call, Rank::Strong);
            emitter.emit_about(&child, Rank::Normal, AgentInfo::new().position(self.known.len() as u64));
            self.new.push(child.clone());
        }
        Some(child)
    }

    fn find_child(&self, id_or_path: &str) -> Option<&AgentId> {
        self.known.get(id_or_path).or_else(|| self.by_path.get(id_or_path))
    }

    /// Emits the outcome of a known child, if `state` has one.
    fn apply_child_state(&self, id_or_path: &str, state: &ChildState, emitter: &mut RecordEmitter<'_, '_>) {
        let Some((child, outcome)) = self.find_child(id_or_path).zip(state.outcome()) else { return };
        // Early releases write a child's error only in the parent's rollout, so an error gets a higher rank.
        let rank = if matches!(state, ChildState::Errored(_)) { Rank::Normal } else { Rank::Weak };
        emitter.emit_about(child, rank, outcome);
    }

    /// Handles an activity item of the v2 agent tools.
    ///
    /// A message from a sibling is also an activity, so only the kind `started` proves that the agent is a child. If
    /// that record is missing, a later activity links the child, provided that a launch returned its path.
    pub fn on_activity(&mut self, item: &Payload<'_>, calls: &mut RolloutCalls, emitter: &mut RecordEmitter<'_, '_>) {
        let path = item.agent_path.str().unwrap_or_default();
        let launch = if item.kind.is("started") {
            Some(calls.find_launch_call(item, emitter))
        } else {
            self.unlinked.remove(&*path).map(Some)
        };
        if let Some(call) = launch
            && let Some(child) = self.register_child(item.agent_thread_id, call, emitter)
        {
            self.by_path.insert(path.into(), child);
        }
        let id = item.agent_thread_id.str().unwrap_or_default();
        if item.kind.is("completed") {
            self.apply_child_state(&id, &ChildState::Completed(String::new()), emitter);
        }
    }

    /// Handles an item of the v1 agent tools. For a call inside a script, this item is the only record.
    pub fn on_agent_tool(&mut self, item: &Payload<'_>, calls: &mut RolloutCalls, emitter: &mut RecordEmitter<'_, '_>) {
        let spawned = if item.tool.is(SPAWN) { item.receiver_thread_ids.items() } else { Vec::new() };
        for id in spawned.into_iter().chain([item.new_thread_id]).filter(|id| id.is_some()) {
            let call = calls.find_launch_call(item, emitter);
            self.register_child(id, call, emitter);
        }
        // A launch that made a child is shown as its script. One that was refused is shown by itself.
        if !item.tool.is(SPAWN) || item.status.is("failed") {
            calls.on_agent_tool_in_script(item, emitter);
        }
        if item.tool.is("wait") {
            self.apply_child_states(item.agents_states, emitter);
        }
    }

    fn apply_child_states(&self, states: Lazy<'_>, emitter: &mut RecordEmitter<'_, '_>) {
        for (id, state) in object_entries(states) {
            if let Some(state) = ChildState::parse(state) {
                self.apply_child_state(&id, &state, emitter);
            }
        }
    }

    /// Handles the result of an agent tool. A launch gives a child's id or path, and a wait gives children's states. A
    /// close or an interrupt cancels its target only if the target was running before.
    pub fn on_call_result(&mut self, call: &AgentCallResult, emitter: &mut RecordEmitter<'_, '_>) {
        let result: AgentToolResult<'_> = parse_embedded(&call.output).object();
        match &*call.name {
            SPAWN if result.agent_id.is_some() => {
                self.register_child(result.agent_id, Some(call.id.clone()), emitter);
            }
            SPAWN => {
                if let Some(path) = result.task_name.filled()
                    && !self.by_path.contains_key(&*path)
                {
                    self.unlinked.insert(path.into(), call.id.clone());
                }
            }
            "wait" | "wait_agent" => self.apply_child_states(result.status, emitter),
            "close_agent" | "interrupt_agent" => {
                let before = [result.previous_status, result.status].into_iter().find_map(ChildState::parse);
                if let Some(target) = &call.target
                    && before == Some(ChildState::Running)
                {
                    self.apply_child_state(target, &ChildState::Interrupted, emitter);
                }
            }
            _ => {}
        }
    }

    /// If `text` is a `<subagent_notification>`, applies the child's state in it and returns true.
    pub fn apply_notification(&self, text: &str, emitter: &mut RecordEmitter<'_, '_>) -> bool {
        const TAG: &str = "subagent_notification";
        let starts_with_tag = text.trim_start().strip_prefix('<').is_some_and(|rest| rest.starts_with(TAG));
        if !starts_with_tag {
            return false;
        }
        let Some(json) = tagged(text, TAG) else { return false };
        let notice: AgentToolResult<'_> = parse_embedded(json).object();
        let name = notice.agent_path.filled().or_else(|| notice.agent_id.filled());
        if let Some((name, state)) = name.zip(ChildState::parse(notice.status)) {
            self.apply_child_state(&name, &state, emitter);
            // Show the text only for a v2 child, which is named by its path. With v1, the result of a wait has just
            // shown the same text.
            if let ChildState::Completed(text) | ChildState::Errored(text) = &state
                && name.starts_with('/')
            {
                emitter.emit_text(Role::Notice, format!("{name}: {text}"));
            }
        }
        true
    }

    /// Marks a v2 child as failed if its final answer starts with `Agent errored: `. Codex writes no activity item for
    /// a failure, so this message is the only sign of it.
    pub fn apply_final_answer(&self, author: Lazy<'_>, text: Option<&str>, emitter: &mut RecordEmitter<'_, '_>) {
        let Some((author, text)) = author.filled().zip(text) else { return };
        let Some(error) = text.strip_prefix("Agent errored: ") else { return };
        self.apply_child_state(
            &author,
            &ChildState::Errored(error_message(error.split("\n\n").next().unwrap_or(error))),
            emitter,
        );
    }
}
