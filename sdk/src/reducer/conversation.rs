//! An agent's calls and blocks.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::call::Call;
use super::lane::{Entry, Lane};
use super::ranked::{LANES, Origin};
use crate::event::{Rank, ToolUpdate};
use crate::ids::{AgentId, ToolCallId};
use crate::model::{Block, Body, Source, ToolStatus};
use crate::present::clip;
use crate::time::Timestamp;

/// Enough of a launch's prompt for a title.
const PROMPT_START_BYTES: usize = 400;

/// How much of an agent's blocks is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Keep {
    Outline,
    Blocks,
    Raw,
}

#[derive(Debug, Default)]
pub(super) struct Conversation {
    pub lanes: [Lane; LANES],
    pub calls: Vec<Call>,
    pub open: BTreeSet<usize>,
    pub launches: BTreeSet<usize>,
    by_id: HashMap<ToolCallId, usize>,
}

impl Conversation {
    pub fn shown_lane(&self) -> usize {
        self.lanes.iter().rposition(|lane| !lane.entries.is_empty()).unwrap_or(0)
    }

    pub fn shown(&self) -> &Lane {
        &self.lanes[self.shown_lane()]
    }

    pub fn find(&self, id: &str) -> Option<usize> {
        self.by_id.get(id).copied()
    }

    /// Returns whether the call is a launch that was not known as one.
    pub fn tool(&mut self, update: ToolUpdate, origin: Origin, arrival: u64, keep: Keep) -> bool {
        let index = self.merge(update, origin, arrival, keep);
        let (call, lane) = (&mut self.calls[index], &mut self.lanes[origin.lane()]);
        if call.places[origin.lane()].is_none() {
            call.places[origin.lane()] = Some(lane.entries.len() as u32);
            lane.entries.push(Entry::Call(index));
            lane.own_calls += usize::from(!call.inherited);
        }
        call.tool().is_launch() && self.launches.insert(index)
    }

    fn merge(&mut self, update: ToolUpdate, origin: Origin, arrival: u64, keep: Keep) -> usize {
        let index = *self.by_id.entry(update.tool_call_id.clone()).or_insert(self.calls.len());
        if index == self.calls.len() {
            // A call is large and most children make few, so the list starts at one and grows by half.
            if self.calls.len() == self.calls.capacity() {
                self.calls.reserve_exact(index / 2 + 1);
            }
            self.calls.push(Call::new(&update, None, arrival));
        }
        if self.calls[index].places[origin.lane()].is_none() && origin.lane() >= self.calls[index].lane {
            let before =
                index.checked_sub(1).map(|before| &self.calls[before]).filter(|call| call.lane == origin.lane());
            self.calls[index].at = origin.at.max(before.and_then(|call| call.at));
        }
        let call = &mut self.calls[index];
        call.update(update, origin);
        let (inherited, tool) = (call.inherited, call.tool_mut());
        if keep < Keep::Blocks {
            (tool.output, tool.preview) = (None, None);
            let prompt = tool.launch.as_mut().and_then(|launch| launch.prompt.as_mut());
            prompt.into_iter().for_each(|prompt| clip(prompt, PROMPT_START_BYTES));
        }
        if keep < Keep::Raw {
            tool.shorten();
        }
        if tool.status.is_terminal() || inherited {
            tool.active = false;
            self.open.remove(&index);
        } else {
            self.open.insert(index);
        }
        if keep < Keep::Blocks {
            call.put_away();
        }
        self.touch(index);
        index
    }

    /// Notes that a call's block has changed.
    pub fn touch(&mut self, index: usize) {
        self.calls[index].changed = true;
        for (lane, place) in self.lanes.iter_mut().zip(self.calls[index].places) {
            place.into_iter().for_each(|place| lane.replaced(place as usize));
        }
    }

    pub fn start_turn(&mut self, origin: Origin) {
        self.lanes[origin.lane()].start_turn();
        for index in self.open_in(origin) {
            self.calls[index].abandoned = true;
            self.calls[index].tool_mut().active = false;
            self.open.remove(&index);
            self.touch(index);
        }
    }

    pub fn cancel_open_calls(&mut self, origin: Origin) {
        for index in self.open_in(origin) {
            let cancel = ToolUpdate::new(&self.calls[index].id).status(ToolStatus::Cancelled);
            self.merge(cancel, origin, 0, Keep::Raw);
        }
    }

    fn open_in(&self, origin: Origin) -> Vec<usize> {
        self.open.iter().copied().filter(|&index| self.calls[index].lane <= origin.lane()).collect()
    }

    pub fn rewind(&mut self, lane: usize, to: Timestamp) {
        let lane = &mut self.lanes[lane];
        for place in (0..lane.entries.len()).rev() {
            let (at, rewound) = match &mut lane.entries[place] {
                Entry::Call(index) => (self.calls[*index].at, &mut self.calls[*index].rewound),
                Entry::Block(block) => (block.at, &mut block.rewound),
            };
            if at <= Some(to) {
                break;
            }
            if !std::mem::replace(rewound, true) {
                lane.replaced(place);
            }
        }
    }

    pub fn absorb(&mut self, other: Self, keep: Keep) {
        let mut moved = Vec::new();
        for call in other.calls {
            let source = [Source::Hook, Source::Acp, Source::Transcript][call.lane];
            let (origin, arrival) = (Origin { rank: Rank::Normal, source, at: call.at }, call.arrival);
            let index = self.merge(call.into_update(), origin, arrival, keep);
            self.launches.extend(self.calls[index].tool().is_launch().then_some(index));
            moved.push(index);
        }
        for (lane, theirs) in other.lanes.into_iter().enumerate() {
            let mut own_calls = 0;
            self.lanes[lane].absorb(theirs, |old, place| {
                let call = &mut self.calls[moved[old]];
                call.places[lane].is_none().then(|| {
                    call.places[lane] = Some(place as u32);
                    own_calls += usize::from(!call.inherited);
                    moved[old]
                })
            });
            self.lanes[lane].own_calls += own_calls;
        }
    }

    /// The blocks that are shown, moved out.
    pub fn into_blocks(mut self, owner: &AgentId) -> Vec<Block> {
        let entries = std::mem::take(&mut self.lanes[self.shown_lane()].entries);
        let block = |entry| match entry {
            Entry::Call(index) => self.calls[index].take_block(),
            Entry::Block(block) => owned_by(*block, owner),
        };
        entries.into_iter().map(block).collect()
    }

    pub fn block(&self, entry: &Entry, owner: &AgentId) -> Block {
        match entry {
            Entry::Call(index) => self.calls[*index].block(),
            Entry::Block(block) => owned_by(Block::clone(block), owner),
        }
    }
}

/// A request for permission names its agent by whatever id its source had.
fn owned_by(mut block: Block, owner: &AgentId) -> Block {
    if let Body::Permission(permission) = &mut block.body {
        permission.agent_id = owner.clone();
    }
    block
}
