//! One agent's conversation: its tool calls, its other blocks, and the order in which each lane has them.
//!
//! All lanes share the calls, which are merged by id. Other blocks belong to one lane. `merge` combines the lanes into
//! the list that is shown.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::blocks::{Blocks, Entry};
use super::call::Call;
use super::lane::Lane;
use super::plan_links::link_launch;
use super::ranked::{EARLIER_LANE, EventOrigin, FILE_LANE, HOOK_LANE, LANES, LANES_BEST_FIRST, LIVE_LANE};
use super::replay::ReplayState;
use super::waits::Waits;
use crate::event::{Field, Rank, ToolUpdate};
use crate::ids::{AgentId, ToolCallId};
use crate::limits::MAX_PREVIEW_BYTES;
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
    pub blocks: Blocks,
    pub calls: Vec<Call>,
    pub waits: Waits,
    /// The indexes of the agent's own calls that have neither ended nor been abandoned.
    pub open: BTreeSet<usize>,
    /// The indexes of the calls that launch children.
    pub launches: BTreeSet<usize>,
    /// The launches that have changed since the last refresh. Their children's statuses and views depend on them.
    pub changed_launches: BTreeSet<usize>,
    /// The calls that have a `sent_form`.
    pub edited_calls: Vec<u32>,
    /// The session's replays and resumes that the live lane has taken into account.
    pub replay: ReplayState,
    by_id: HashMap<ToolCallId, usize>,
}

impl Conversation {
    pub fn find(&self, id: &str) -> Option<usize> {
        self.by_id.get(id).copied()
    }

    /// Applies a tool update, and adds the call to the update's lane if it is not there yet. Returns whether the
    /// call was added.
    pub fn apply_tool(&mut self, update: ToolUpdate, origin: EventOrigin, arrival: u64, retention: Retention) -> bool {
        let lane = origin.lane();
        let describes =
            update.launch.is_some() || [&update.name, &update.title].iter().any(|field| **field != Field::Keep);
        let may_change_kind = update.tool_kind != Field::Keep;
        if let Some(step_id) = update.launch.as_ref().and_then(|launch| launch.step_id.as_deref())
            && let Some(plan) = self.lanes[lane].latest_plan
        {
            link_launch(&mut self.blocks, plan, step_id, &update.tool_call_id);
        }
        let index = self.find_or_add(&update, arrival);
        let is_new = self.calls[index].lane_positions[lane].is_none();
        if is_new {
            let at = origin.at.max(self.lanes[lane].last_call_at);
            self.lanes[lane].last_call_at = at;
            let call = self.edit_call(index);
            let was_seen_live = lane == LIVE_LANE && call.lane_positions[EARLIER_LANE].is_some();
            if lane >= call.lane && !was_seen_live {
                call.at = at;
            }
        }
        self.merge(index, update, origin, retention);
        let call = &mut self.calls[index];
        if is_new {
            call.lane_positions[lane] = Some(self.lanes[lane].entries.len() as u32);
            self.lanes[lane].push(Entry::Call(index as u32));
            self.lanes[lane].own_calls += usize::from(!call.inherited);
        }
        if is_new || describes || may_change_kind {
            call.described_in[lane] |= describes;
            // The call may now match one in another lane, so each lane that has it must be merged again from there.
            for (lane, position) in self.lanes.iter_mut().zip(call.lane_positions) {
                if let Some(position) = position {
                    lane.mark_changed(position as usize);
                }
            }
        }
        if call.tool().is_launch() && self.launches.insert(index) {
            self.changed_launches.insert(index);
        }
        is_new
    }

    fn find_or_add(&mut self, update: &ToolUpdate, arrival: u64) -> usize {
        let index = *self.by_id.entry(update.tool_call_id.clone()).or_insert(self.calls.len());
        if index == self.calls.len() {
            // A `Call` is large and most children make few calls, so the capacity starts at one and grows by half.
            if self.calls.len() == self.calls.capacity() {
                self.calls.reserve_exact(index / 2 + 1);
            }
            self.calls.push(Call::new(update, arrival));
        }
        index
    }

    /// Merges an update into its call, and then drops the data that `retention` does not keep.
    fn merge(&mut self, index: usize, update: ToolUpdate, origin: EventOrigin, retention: Retention) {
        self.waits.has_question_calls |= update.questions.value().is_some();
        let call = self.edit_call(index);
        call.update(update, origin);
        if retention == Retention::Blocks
            && let Some(output) = call.tool().output.as_ref().filter(|output| output.len() > MAX_PREVIEW_BYTES)
        {
            let mut shortened = output.clone();
            clip(&mut shortened, MAX_PREVIEW_BYTES);
            call.replace_output(Some(shortened));
        }
        let tool = call.tool_mut();
        if retention < Retention::Blocks {
            tool.output = None;
            tool.output_bytes = None;
            tool.preview = None;
            tool.attachments = Vec::new();
            if let Some(launch) = &mut tool.launch
                && let Some(prompt) = &mut launch.prompt
            {
                clip(prompt, PROMPT_START_BYTES);
            }
        }
        if retention < Retention::Raw {
            tool.shorten();
        }
        self.index_call(index);
        if retention < Retention::Blocks {
            self.calls[index].compact();
        }
    }

    /// Records whether a call is open.
    fn index_call(&mut self, index: usize) {
        let call = &mut self.calls[index];
        if call.tool().status.is_terminal() || call.inherited || call.abandoned {
            call.tool_mut().active = false;
            self.open.remove(&index);
            self.waits.last_call_ended_at = self.waits.last_call_ended_at.max(call.ended_at);
        } else {
            self.open.insert(index);
        }
    }

    /// Returns a call in order to change it. The change is then sent, and the views of the call's children are rebuilt.
    pub fn edit_call(&mut self, index: usize) -> &mut Call {
        if self.launches.contains(&index) {
            self.changed_launches.insert(index);
        }
        let call = &mut self.calls[index];
        if call.save_sent_form() {
            self.edited_calls.push(index as u32);
        }
        call
    }

    /// Starts a turn. Calls that are still open from an earlier turn are marked as abandoned, and keep their status.
    pub fn start_turn(&mut self, origin: EventOrigin) {
        self.lanes[origin.lane()].start_turn();
        for index in self.open_calls_for(origin) {
            self.edit_call(index).abandoned = true;
            self.index_call(index);
        }
    }

    pub fn cancel_open_calls(&mut self, origin: EventOrigin) {
        for index in self.open_calls_for(origin) {
            let cancel = ToolUpdate::new(&self.calls[index].id).status(ToolStatus::Cancelled);
            self.merge(index, cancel, origin, Retention::Raw);
        }
    }

    /// The open calls that an event from `origin` may close. A source cannot close a call that a better lane has. Nor
    /// can it close a later call that only a worse lane has, because that lane is ahead of it.
    fn open_calls_for(&self, origin: EventOrigin) -> Vec<usize> {
        let may_close = |&index: &usize| {
            let call = &self.calls[index];
            let is_later = call.at.zip(origin.at).is_some_and(|(started_at, at)| started_at >= at);
            call.lane == origin.lane() || (call.lane < origin.lane() && !is_later)
        };
        self.open.iter().copied().filter(may_close).collect()
    }

    /// Marks the blocks at the end of a lane that are later than `to` as rewound.
    pub fn rewind_to_time(&mut self, lane: usize, to: Timestamp) {
        let last_kept = self.lanes[lane].entries.iter().rposition(|&entry| self.time_of(entry) <= Some(to));
        self.rewind_from(lane, last_kept.map_or(0, |position| position + 1));
    }

    pub fn rewind_to_mark(&mut self, lane: usize, mark: u64) {
        if let Some(first) = self.lanes[lane].position_after(mark) {
            self.rewind_from(lane, first);
        }
    }

    /// Marks the blocks of a lane from the position `first` on as rewound. They stay in the list.
    fn rewind_from(&mut self, lane: usize, first: usize) {
        for position in self.lanes[lane].rewind(first) {
            match self.lanes[lane].entries[position] {
                Entry::Call(index) if self.calls[index as usize].rewound => {}
                Entry::Call(index) => self.edit_call(index as usize).rewound = true,
                Entry::Block(index) if self.blocks[index].block.rewound => {}
                Entry::Block(index) => self.blocks.edit(index).rewound = true,
            }
        }
    }

    /// Appends the conversation of another node that turned out to be the same agent. Calls with the same id merge.
    pub fn absorb(&mut self, mut other: Self, retention: Retention) {
        self.align_replays(&mut other);
        let mut moved = Vec::new();
        for mut call in other.calls {
            let described_in = call.described_in;
            let index = match self.find(&call.id) {
                Some(index) => {
                    self.absorb_call(index, call, retention);
                    index
                }
                None => {
                    call.lane_positions = [None; LANES];
                    call.sent_index = None;
                    call.sent_form = None;
                    self.by_id.insert(call.id.clone(), self.calls.len());
                    self.calls.push(call);
                    self.index_call(self.calls.len() - 1);
                    self.calls.len() - 1
                }
            };
            let call = &mut self.calls[index];
            call.described_in = std::array::from_fn(|lane| call.described_in[lane] || described_in[lane]);
            if call.tool().is_launch() {
                self.launches.insert(index);
                self.changed_launches.insert(index);
            }
            moved.push(index);
        }
        let first_block = self.blocks.items.len() as u32;
        for stored in other.blocks.items {
            self.blocks.add(stored.block, stored.replayed, stored.is_guess);
        }
        self.waits.absorb(other.waits, first_block);
        for (lane, theirs) in other.lanes.into_iter().enumerate() {
            let mut own_calls = 0;
            self.lanes[lane].absorb(theirs, first_block, |old, position| {
                let call = &mut self.calls[moved[old as usize]];
                if call.lane_positions[lane].is_some() {
                    return None;
                }
                call.lane_positions[lane] = Some(position as u32);
                own_calls += usize::from(!call.inherited);
                Some(moved[old as usize] as u32)
            });
            self.lanes[lane].own_calls += own_calls;
            self.lanes[lane].mark_changed(0);
        }
    }

    fn absorb_call(&mut self, index: usize, other: Call, retention: Retention) {
        let source = [Source::Hook, Source::Acp, Source::Transcript][other.lane];
        let origin = EventOrigin { rank: Rank::Normal, source, at: other.ended_at };
        let call = self.edit_call(index);
        if other.lane > call.lane {
            call.at = other.at;
        }
        call.arrival = call.arrival.min(other.arrival);
        call.rewound |= other.rewound;
        // The update below repeats the other call's derived flag, which must not count as a live source's.
        let has_live_flag = call.has_live_flag || other.has_live_flag;
        let is_live_launch = call.is_live_launch || other.is_live_launch;
        // The other call's output may be cut already, and then the update does not have its size.
        let output_size = other.output_size;
        let cut_output = other.tool().output_bytes.and_then(|_| other.tool().output.clone());
        self.merge(index, other.into_update(), origin, retention);
        let call = &mut self.calls[index];
        if cut_output.is_some() && call.tool().output == cut_output {
            call.output_size = output_size;
            call.tool_mut().record_output_size(output_size);
        }
        self.calls[index].has_live_flag = has_live_flag;
        self.calls[index].is_live_launch = is_live_launch;
    }

    pub fn time_of(&self, entry: Entry) -> Option<Timestamp> {
        match entry {
            Entry::Call(index) => self.calls[index as usize].at,
            Entry::Block(index) => self.blocks[index].block.at,
        }
    }

    pub fn block(&self, entry: Entry, owner: &AgentId) -> Block {
        match entry {
            Entry::Call(index) => self.calls[index as usize].block(),
            Entry::Block(index) => owned_by(self.blocks[index].block.clone(), owner),
        }
    }

    /// Returns a block without copying it. The conversation must not be used for that block again.
    pub fn take_block(&mut self, entry: Entry, owner: &AgentId) -> Block {
        match entry {
            Entry::Call(index) => self.calls[index as usize].take_block(),
            Entry::Block(index) => {
                let block = &mut self.blocks.items[index as usize].block;
                owned_by(std::mem::replace(block, Block::new(Body::Unknown, None)), owner)
            }
        }
    }

    /// The best group of sources that has given any blocks.
    pub fn best_lane(&self) -> usize {
        match LANES_BEST_FIRST.into_iter().find(|&lane| !self.lanes[lane].entries.is_empty()) {
            Some(EARLIER_LANE) => LIVE_LANE,
            lane => lane.unwrap_or(HOOK_LANE),
        }
    }

    pub fn first_prompt(&self) -> Option<&String> {
        LANES_BEST_FIRST.into_iter().find_map(|lane| self.lanes[lane].first_prompt.as_ref())
    }

    /// The latest reply in the files or from a live source, since either may be ahead. Hooks are the last resort.
    pub fn last_reply(&self) -> Option<&str> {
        let reply = |lane: usize| Some(&self.blocks[self.lanes[lane].last_reply?].block);
        let latest = [EARLIER_LANE, LIVE_LANE, FILE_LANE].into_iter().filter_map(reply).max_by_key(|block| block.at);
        latest.or_else(|| reply(HOOK_LANE))?.text()
    }

    /// One of the lanes' counts, from the best source. The merged list is not used, because it does not exist without
    /// the blocks, and the tree must be the same at every scope.
    pub fn count(&self, count: impl Fn(&Lane) -> usize) -> usize {
        match self.best_lane() {
            LIVE_LANE => count(&self.lanes[EARLIER_LANE]).max(count(&self.lanes[LIVE_LANE])),
            lane => count(&self.lanes[lane]),
        }
    }
}

/// Puts the agent's main id on a request, because the source may have used an alias.
pub(in crate::reducer) fn owned_by(mut block: Block, owner: &AgentId) -> Block {
    match &mut block.body {
        Body::Permission(permission) => permission.agent_id = owner.clone(),
        Body::Question(question) => question.agent_id = owner.clone(),
        _ => {}
    }
    block
}
