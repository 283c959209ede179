//! What a thread's records say of its children: who they are, and how they fared.
//!
//! A child's own rollout knows its status best. Its parent's word is weak, and counts where that file is silent.

use std::collections::{HashMap, HashSet};

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{AgentInfo, Rank, Role};
use offshoot_sdk::{AgentId, DiagnosticKind, ToolCallId};

use super::calls::{Calls, Ended};
use crate::harness::codex::agent_state::{AgentState, explain};
use crate::harness::codex::records::{Answer, Payload, embedded, entries};
use crate::harness::codex::tools::SPAWN;
use crate::harness::codex::voice::Voice;
use crate::harness::is_safe_name;
use crate::harness::tools::tagged;

#[derive(Default)]
pub(super) struct Children {
    known: HashSet<AgentId>,
    by_path: HashMap<String, AgentId>,
    /// Launches that answered with a path, and whose line with the child's id was lost.
    unlinked: HashMap<String, ToolCallId>,
    new: Vec<AgentId>,
}

impl Children {
    /// The children that were launched since the last call.
    pub fn take_new(&mut self) -> Vec<AgentId> {
        std::mem::take(&mut self.new)
    }

    fn launched(&mut self, id: Lazy<'_>, call: Option<ToolCallId>, voice: &mut Voice<'_, '_>) -> Option<AgentId> {
        let child = AgentId::from(id.filled()?);
        if !is_safe_name(&child) || child == AgentId::root() {
            voice.out.report(DiagnosticKind::Damaged, "a subagent's id cannot be a thread's");
            return None;
        }
        if self.known.insert(child.clone()) {
            // Hooks know a script's launch by another id.
            voice.claim(&child, call, Rank::Strong);
            voice.tell(&child, Rank::Normal, AgentInfo::new().position(self.known.len() as u64));
            self.new.push(child.clone());
        }
        Some(child)
    }

    fn named(&self, id_or_path: &str) -> Option<&AgentId> {
        self.known.get(id_or_path).or_else(|| self.by_path.get(id_or_path))
    }

    fn fared(&self, id_or_path: &str, state: &AgentState, voice: &mut Voice<'_, '_>) {
        let Some((child, outcome)) = self.named(id_or_path).zip(state.outcome()) else { return };
        // Early releases write a child's error in its parent's rollout alone.
        let rank = if matches!(state, AgentState::Errored(_)) { Rank::Normal } else { Rank::Weak };
        voice.tell(child, rank, outcome);
    }

    /// The second generation of tools. A sibling's message is an activity too, so only a start is parentage.
    pub fn activity(&mut self, item: &Payload<'_>, calls: &mut Calls, voice: &mut Voice<'_, '_>) {
        let path = item.agent_path.str().unwrap_or_default();
        let launch = if item.kind.is("started") {
            Some(calls.launcher(item, voice))
        } else {
            self.unlinked.remove(&*path).map(Some)
        };
        if let Some(child) = launch.and_then(|call| self.launched(item.agent_thread_id, call, voice)) {
            self.by_path.insert(path.into(), child);
        }
        let id = item.agent_thread_id.str().unwrap_or_default();
        if item.kind.is("completed") {
            self.fared(&id, &AgentState::Answered(String::new()), voice);
        }
    }

    /// The first generation, whose items are all that a script's calls leave.
    pub fn collab(&mut self, item: &Payload<'_>, calls: &mut Calls, voice: &mut Voice<'_, '_>) {
        let spawned = item.receiver_thread_ids.items().into_iter().filter(|_| item.tool.is(SPAWN));
        for id in spawned.chain([item.new_thread_id]).filter(|id| id.is_some()) {
            let call = calls.launcher(item, voice);
            self.launched(id, call, voice);
        }
        if item.tool.is("wait") {
            self.states(item.agents_states, voice);
        }
    }

    fn states(&self, states: Lazy<'_>, voice: &mut Voice<'_, '_>) {
        for (id, state) in entries(states) {
            AgentState::of(state).into_iter().for_each(|state| self.fared(&id, &state, voice));
        }
    }

    pub fn answer(&mut self, call: &Ended, voice: &mut Voice<'_, '_>) {
        let answer: Answer<'_> = embedded(&call.output).object();
        match &*call.name {
            SPAWN if answer.agent_id.is_some() => drop(self.launched(answer.agent_id, Some(call.id.clone()), voice)),
            SPAWN => {
                let path = answer.task_name.filled().filter(|path| !self.by_path.contains_key(&**path));
                self.unlinked.extend(path.map(|path| (path.into(), call.id.clone())));
            }
            "wait" | "wait_agent" => self.states(answer.status, voice),
            "close_agent" | "interrupt_agent" => {
                let before = [answer.previous_status, answer.status].into_iter().find_map(AgentState::of);
                if let Some(target) = call.target.as_deref().filter(|_| before == Some(AgentState::Working)) {
                    self.fared(target, &AgentState::Interrupted, voice);
                }
            }
            _ => {}
        }
    }

    /// Returns whether the text is a notification.
    pub fn notification(&self, text: &str, voice: &mut Voice<'_, '_>) -> bool {
        const TAG: &str = "subagent_notification";
        let is_one = text.trim_start().strip_prefix('<').is_some_and(|rest| rest.starts_with(TAG));
        let Some(json) = tagged(text, TAG).filter(|_| is_one) else { return false };
        let notice: Answer<'_> = embedded(json).object();
        let name = notice.agent_path.filled().or_else(|| notice.agent_id.filled());
        if let Some((name, state)) = name.zip(AgentState::of(notice.status)) {
            self.fared(&name, &state, voice);
            // The first generation names a child by id, and has just shown the same text as a wait's result.
            if let (AgentState::Answered(text) | AgentState::Errored(text), true) = (&state, name.starts_with('/')) {
                voice.text(Role::Notice, format!("{name}: {text}"));
            }
        }
        true
    }

    /// A failure of a second-generation child is no activity, only this mail.
    pub fn final_answer(&self, author: Lazy<'_>, text: Option<&str>, voice: &mut Voice<'_, '_>) {
        let Some((author, text)) = author.filled().zip(text) else { return };
        let Some(error) = text.strip_prefix("Agent errored: ") else { return };
        self.fared(&author, &AgentState::Errored(explain(error.split("\n\n").next().unwrap_or(error))), voice);
    }
}
