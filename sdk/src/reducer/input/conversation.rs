//! One agent's conversation: its tool calls, and a list of blocks for each lane.
//!
//! All lanes share the calls, which are merged by id. Other blocks belong to one lane, and only the best lane that has
//! any blocks is shown.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::call::Call;
use super::lane::{Lane, LaneEntry};
use super::ranked::{EventOrigin, LANES};
use crate::event::{Rank, ToolUpdate};
use crate::ids::{AgentId, ToolCallId};
use crate::model::{Block, Body, Source, ToolStatus};
use crate::present::clip;
use crate::time::Timestamp;

/// How much of a launch's prompt is kept when blocks are not. This is enough to make a title.
const PROMPT_START_BYTES: usize = 400;

/// How much of an agent's conversation is kept in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::reducer) enum Retention {
    /// Only what the tree shows.
    Outline,
    /// All blocks, but with long tool output cut and without raw tool input and output.
    Blocks,
    /// Everything.
    Raw,
}

#[derive(Debug, Default)]
pub(in crate::reducer) struct Conversation {
    pub lanes: [Lane; LANES],
    pub calls: Vec<Call>,
    /// The indexes of the agent's own calls that have neither ended nor been abandoned.
    pub open: BTreeSet<usize>,
    /// The indexes of the calls that launch children.
    pub launches: BTreeSet<usize>,
    by_id: HashMap<ToolCallId, usize>,
}

impl Conversation {
    /// The best lane that has any blocks. For example, an agent's blocks come from hooks until its transcript has one,
    /// and from then on only from the transcript.
    pub fn shown_lane(&self) -> usize {
        self.lanes.iter().rposition(|lane| !lane.entries.is_empty()).unwrap_or(0)
    }

    pub fn shown(&self) -> &Lane {
        &self.lanes[self.shown_lane()]
    }

    pub fn find(&self, id: &str) -> Option<usize> {
        self.by_id.get(id).copied()
    }

    /// Applies a tool update, and adds the call to the update's lane if it is not there yet. Returns true if this
    /// update is the first to show that the call is a launch.
    pub fn apply_tool(&mut self, update: ToolUpdate, origin: EventOrigin, arrival: u64, retention: Retention) -> bool {
        let index = self.merge(update, origin, arrival, retention);
        let call = &mut self.calls[index];
        let lane = &mut self.lanes[origin.lane()];
        if call.lane_positions[origin.lane()].is_none() {
            call.lane_positions[origin.lane()] = Some(lane.entries.len() as u32);
            lane.entries.push(LaneEntry::Call(index));
            lane.own_calls += usize::from(!call.inherited);
        }
        if !call.tool().is_launch() {
            return false;
        }
        self.launches.insert(index)
    }

    /// Merges an update into its call, creating the call if needed, and then drops the data that `retention` does not
    /// keep. Returns the call's index.
    fn merge(&mut self, update: ToolUpdate, origin: EventOrigin, arrival: u64, retention: Retention) -> usize {
        let index = *self.by_id.entry(update.tool_call_id.clone()).or_insert(self.calls.len());
        if index == self.calls.len() {
            // A `Call` is large and most children make few calls, so the capacity starts at one and grows by half.
            if self.calls.len() == self.calls.capacity() {
                self.calls.reserve_exact(index / 2 + 1);
            }
            self.calls.push(Call::new(&update, None, arrival));
        }
        if self.calls[index].lane_positions[origin.lane()].is_none() && origin.lane() >= self.calls[index].lane {
            let before =
                index.checked_sub(1).map(|before| &self.calls[before]).filter(|call| call.lane == origin.lane());
            self.calls[index].at = origin.at.max(before.and_then(|call| call.at));
        }
        let call = &mut self.calls[index];
        call.update(update, origin);
        let inherited = call.inherited;
        let tool = call.tool_mut();
        if retention < Retention::Blocks {
            tool.output = None;
            tool.preview = None;
            if let Some(launch) = &mut tool.launch
                && let Some(prompt) = &mut launch.prompt
            {
                clip(prompt, PROMPT_START_BYTES);
            }
        }
        if retention < Retention::Raw {
            tool.shorten();
        }
        if tool.status.is_terminal() || inherited {
            tool.active = false;
            self.open.remove(&index);
        } else {
            self.open.insert(index);
        }
        if retention < Retention::Blocks {
            call.compact();
        }
        self.mark_changed(index);
        index
    }

    /// Marks a call as changed, so that its block is sent again and its children's views are rebuilt.
    pub fn mark_changed(&mut self, index: usize) {
        self.calls[index].changed = true;
        for (lane, position) in self.lanes.iter_mut().zip(self.calls[index].lane_positions) {
            if let Some(position) = position {
                lane.mark_replaced(position as usize);
            }
        }
    }

    /// Starts a turn. Calls that are still open from an earlier turn are marked as abandoned, and keep their status.
    pub fn start_turn(&mut self, origin: EventOrigin) {
        self.lanes[origin.lane()].start_turn();
        for index in self.open_calls_for(origin) {
            self.calls[index].abandoned = true;
            self.calls[index].tool_mut().active = false;
            self.open.remove(&index);
            self.mark_changed(index);
        }
    }

    pub fn cancel_open_calls(&mut self, origin: EventOrigin) {
        for index in self.open_calls_for(origin) {
            let cancel = ToolUpdate::new(&self.calls[index].id).status(ToolStatus::Cancelled);
            self.merge(cancel, origin, 0, Retention::Raw);
        }
    }

    /// The open calls that an event from `origin` may close. A source cannot close a call that a better lane has.
    fn open_calls_for(&self, origin: EventOrigin) -> Vec<usize> {
        self.open.iter().copied().filter(|&index| self.calls[index].lane <= origin.lane()).collect()
    }

    /// Marks the blocks at the end of a lane that are later than `to` as rewound. They stay in the list.
    pub fn rewind(&mut self, lane: usize, to: Timestamp) {
        let lane = &mut self.lanes[lane];
        for position in (0..lane.entries.len()).rev() {
            let (at, rewound) = match &mut lane.entries[position] {
                LaneEntry::Call(index) => (self.calls[*index].at, &mut self.calls[*index].rewound),
                LaneEntry::Block(block) => (block.at, &mut block.rewound),
            };
            if at <= Some(to) {
                break;
            }
            if !*rewound {
                *rewound = true;
                lane.mark_replaced(position);
            }
        }
    }

    /// Appends the conversation of another node that turned out to be the same agent. Calls with the same id merge.
    pub fn absorb(&mut self, other: Self, retention: Retention) {
        let mut moved = Vec::new();
        for call in other.calls {
            let source = [Source::Hook, Source::Acp, Source::Transcript][call.lane];
            let origin = EventOrigin { rank: Rank::Normal, source, at: call.at };
            let arrival = call.arrival;
            let index = self.merge(call.into_update(), origin, arrival, retention);
            if self.calls[index].tool().is_launch() {
                self.launches.insert(index);
            }
            moved.push(index);
        }
        for (lane, theirs) in other.lanes.into_iter().enumerate() {
            let mut own_calls = 0;
            self.lanes[lane].absorb(theirs, |old, position| {
                let call = &mut self.calls[moved[old]];
                if call.lane_positions[lane].is_some() {
                    return None;
                }
                call.lane_positions[lane] = Some(position as u32);
                own_calls += usize::from(!call.inherited);
                Some(moved[old])
            });
            self.lanes[lane].own_calls += own_calls;
        }
    }

    /// Returns the blocks of the shown lane without copying them.
    pub fn into_blocks(mut self, owner: &AgentId) -> Vec<Block> {
        let entries = std::mem::take(&mut self.lanes[self.shown_lane()].entries);
        let block = |entry| match entry {
            LaneEntry::Call(index) => self.calls[index].take_block(),
            LaneEntry::Block(block) => owned_by(*block, owner),
        };
        entries.into_iter().map(block).collect()
    }

    pub fn block(&self, entry: &LaneEntry, owner: &AgentId) -> Block {
        match entry {
            LaneEntry::Call(index) => self.calls[*index].block(),
            LaneEntry::Block(block) => owned_by(Block::clone(block), owner),
        }
    }
}

/// Puts the agent's main id on a permission request, because the source may have used an alias.
fn owned_by(mut block: Block, owner: &AgentId) -> Block {
    if let Body::Permission(permission) = &mut block.body {
        permission.agent_id = owner.clone();
    }
    block
}
