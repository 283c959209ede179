//! Remembers tool calls. An ACP update holds only the fields that changed, so later updates need facts from earlier
//! ones. Updates also arrive after a call has ended, for example an edit that completes after a cancel.

use foldhash::HashMap;

use super::edits::EditState;
use super::recent::RecentMap;
use super::terminals::OutputState;
use crate::ids::{AgentId, ToolCallId};
use crate::model::{Status, ToolStatus};

/// The facts about a call that its later updates do not repeat.
#[derive(Debug, Default)]
pub(super) struct CallState {
    pub title: Option<String>,
    /// The status with which the call ended. `None` while it is open.
    pub ended_as: Option<ToolStatus>,
    /// Whether the call was cancelled because its turn ended, and the agent has not reported its end.
    pub interrupted: bool,
    /// The outcome that the call's latest raw output states.
    pub stated_outcome: Option<Status>,
    pub is_question_tool: bool,
    pub has_attachments: bool,
    pub preview_source: PreviewSource,
    pub edits: EditState,
    pub output: OutputState,
}

/// The field that a call's preview was made from. A later variant says more, and an earlier one does not replace it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum PreviewSource {
    #[default]
    Location,
    Input,
    Content,
}

/// All open calls, and the calls that ended most recently.
#[derive(Debug, Default)]
pub(super) struct CallIndex {
    open: HashMap<AgentId, HashMap<ToolCallId, Box<CallState>>>,
    /// For each id of an open call, the agent that most recently updated it. Two agents can use the same id.
    latest_owner: HashMap<ToolCallId, AgentId>,
    ended: RecentMap<(AgentId, ToolCallId), Box<CallState>>,
}

impl CallIndex {
    pub fn latest_owner(&self, call: &ToolCallId) -> Option<&AgentId> {
        self.latest_owner.get(call)
    }

    pub fn open_call(&self, agent: &AgentId, call: &str) -> Option<&CallState> {
        Some(self.open.get(agent)?.get(call)?)
    }

    pub fn open_ids(&self, agent: &AgentId) -> Vec<ToolCallId> {
        self.open.get(agent).map(sorted_ids).unwrap_or_default()
    }

    /// Removes a call, so that the caller can change its state and `put` it back.
    pub fn take(&mut self, agent: &AgentId, call: &ToolCallId) -> Option<Box<CallState>> {
        let Some(calls) = self.open.get_mut(agent) else { return self.ended.remove(&(agent.clone(), call.clone())) };
        let Some(state) = calls.remove(call) else { return self.ended.remove(&(agent.clone(), call.clone())) };
        if calls.is_empty() {
            // Free the empty map, which would keep its memory. Most children never make another call.
            self.open.remove(agent);
        }
        if self.latest_owner.get(call) == Some(agent) {
            self.latest_owner.remove(call);
        }
        Some(state)
    }

    pub fn put(&mut self, agent: &AgentId, call: &ToolCallId, mut state: Box<CallState>) {
        if state.ended_as.is_some() {
            state.edits.drop_diffs();
            self.ended.insert((agent.clone(), call.clone()), state);
        } else {
            self.latest_owner.insert(call.clone(), agent.clone());
            self.open.entry(agent.clone()).or_default().insert(call.clone(), state);
        }
    }

    /// Records that a call was cancelled together with its turn.
    pub fn interrupt(&mut self, agent: &AgentId, call: &ToolCallId) {
        let mut state = self.take(agent, call).unwrap_or_default();
        state.ended_as = Some(ToolStatus::Cancelled);
        state.interrupted = true;
        self.put(agent, call, state);
    }

    /// Prepares for a replay, which sends every call again from its start.
    pub fn forget_history(&mut self) {
        self.ended = RecentMap::default();
        for state in self.open.values_mut().flat_map(HashMap::values_mut) {
            state.output = OutputState::default();
            state.edits.drop_diffs();
        }
    }
}

/// The keys of a map in a fixed order. A sorted map would make the WebAssembly build larger by some kilobytes.
pub(super) fn sorted_ids<V>(calls: &HashMap<ToolCallId, V>) -> Vec<ToolCallId> {
    let mut ids: Vec<_> = calls.keys().cloned().collect();
    ids.sort_unstable();
    ids
}
