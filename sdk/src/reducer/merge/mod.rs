//! Merges the lanes of one agent's conversation into the list of blocks that is shown.
//!
//! The best lane is the *base*, and each worse lane is laid over it as an *overlay*. A block that both have is shown
//! once, in the base's words. A block that only one has is shown too, at its place. For example, the transcript has a
//! prompt and a call. ACP has the same two, then a request for permission and half a reply. All four are shown, and
//! when the transcript gets the reply, its copy takes the place of the streamed one.
//!
//! The result depends only on what the lanes hold, and not on when they got it. `start` finds where the overlay begins
//! in the base, `step` decides on one block at a time, and `matching` says whether two blocks are the same. This file
//! keeps the steps, so that a change repeats only those that looked at the changed part.

mod matching;
mod start;
mod step;

use foldhash::{HashMap, HashSet};

use self::start::Start;
use self::step::{Position, Step};
use super::input::blocks::Entry;
use super::input::conversation::Conversation;
use super::input::lane::Lane;
use super::input::ranked::{FILE_LANE, LANES_BEST_FIRST};

/// The merged list of one agent's blocks.
#[derive(Debug, Default)]
pub(super) struct Shown {
    /// The best lane that has any blocks.
    base_lane: usize,
    /// One for each further lane that has any. The output of each is the base of the next.
    merges: Vec<Merge>,
    /// The first index that may have changed since the last drain.
    pub changed_from: Option<usize>,
}

impl Shown {
    pub fn entries<'a>(&'a self, conversation: &'a Conversation) -> &'a [Entry] {
        self.merges.last().map_or(&conversation.lanes[self.base_lane].entries, |merge| &merge.output)
    }

    /// Brings the list up to date with the lanes.
    pub fn update(&mut self, conversation: &mut Conversation) {
        let mut lane_changes = conversation.lanes.each_mut().map(|lane| lane.changed_from.take());
        if lane_changes.iter().all(Option::is_none) {
            return;
        }
        let mut overlays = LANES_BEST_FIRST.into_iter().filter(|&lane| !conversation.lanes[lane].entries.is_empty());
        let base_lane = overlays.next().unwrap_or_default();
        if base_lane != self.base_lane || !overlays.clone().eq(self.merges.iter().map(|merge| merge.lane)) {
            self.base_lane = base_lane;
            self.merges = overlays.map(Merge::new).collect();
            lane_changes.fill(Some(0));
        }
        let mut base = &conversation.lanes[base_lane].entries[..];
        let mut changed_from = lane_changes[base_lane];
        for merge in &mut self.merges {
            let changes = Changes { base: changed_from, overlay: lane_changes[merge.lane] };
            changed_from = merge.update(conversation, base, changes);
            base = &merge.output;
        }
        self.changed_from = self.changed_from.into_iter().chain(changed_from).min();
    }
}

/// Merges two lanes from their start.
pub(super) fn merge_once(conversation: &Conversation, base: usize, overlay: usize) -> Vec<Entry> {
    let mut merge = Merge::new(overlay);
    merge.update(conversation, &conversation.lanes[base].entries, Changes { base: Some(0), overlay: Some(0) });
    merge.output
}

/// The first position in each list that was added or changed.
#[derive(Clone, Copy)]
struct Changes {
    base: Option<usize>,
    overlay: Option<usize>,
}

impl Changes {
    /// Whether a decision must be made again, given the furthest positions that it looked at.
    fn affect(self, seen: Position) -> bool {
        self.base.is_some_and(|base| base <= seen.base) || self.overlay.is_some_and(|overlay| overlay <= seen.overlay)
    }
}

/// The merge of one overlay into a base.
#[derive(Debug)]
struct Merge {
    lane: usize,
    start: Option<Start>,
    steps: Vec<Step>,
    output: Vec<Entry>,
    /// The position in the base of each call.
    call_positions: HashMap<u32, usize>,
    /// The same calls, in order.
    base_calls: Vec<u32>,
}

impl Merge {
    fn new(lane: usize) -> Self {
        Self {
            lane,
            start: None,
            steps: Vec::new(),
            output: Vec::new(),
            call_positions: HashMap::default(),
            base_calls: Vec::new(),
        }
    }

    /// Repeats the steps that the changes affect. Returns the first index of the output that may have changed.
    fn update(&mut self, conversation: &Conversation, base: &[Entry], mut changes: Changes) -> Option<usize> {
        changes.base.or(changes.overlay)?;
        if let Some(changed_from) = changes.base {
            // Whether the overlay's copy of a call is shown depends on whether the base has the call anywhere.
            let calls = self.index_calls(base, changed_from).into_iter();
            let in_overlay = calls.filter_map(|call| conversation.calls[call as usize].lane_positions[self.lane]);
            changes.overlay = in_overlay.map(|position| position as usize).chain(changes.overlay).min();
        }
        let overlay = &conversation.lanes[self.lane];
        let lists = Lists { conversation, base, overlay, lane: self.lane, call_positions: &self.call_positions };
        let start = match self.start {
            Some(start) if !start.is_affected(&lists, changes) => start,
            _ => Start::find(&lists),
        };
        // The part of the base before the start is shown as it is.
        let known_start = self.start.replace(start).map_or(0, |known| known.position);
        let unchanged = start.position.min(known_start).min(changes.base.unwrap_or(usize::MAX));
        let kept_steps = if unchanged == start.position && unchanged == known_start {
            self.steps.partition_point(|step| !changes.affect(step.seen))
        } else {
            0
        };
        self.steps.truncate(kept_steps);
        let changed_from = self.steps.last().map_or(unchanged, |step| step.output_length);
        self.output.truncate(changed_from);
        if self.steps.is_empty() {
            self.output.extend(&base[unchanged..start.position]);
        }
        while let Some((mut step, shown)) = step::next(&lists, &self.steps, start.position) {
            self.output.extend(shown);
            step.output_length = self.output.len();
            self.steps.push(step);
        }
        Some(changed_from)
    }

    /// Updates the positions of the base's calls. Returns the calls that the base has gained or lost.
    fn index_calls(&mut self, base: &[Entry], changed_from: usize) -> HashSet<u32> {
        let unchanged = self.base_calls.partition_point(|call| self.call_positions[call] < changed_from);
        let mut differing: HashSet<u32> = self.base_calls.drain(unchanged..).collect();
        for call in &differing {
            self.call_positions.remove(call);
        }
        for (position, &entry) in base.iter().enumerate().skip(changed_from) {
            if let Entry::Call(call) = entry {
                self.call_positions.insert(call, position);
                self.base_calls.push(call);
                if !differing.remove(&call) {
                    differing.insert(call);
                }
            }
        }
        differing
    }
}

/// The two lists of a merge, and the conversation that holds their blocks.
struct Lists<'a> {
    conversation: &'a Conversation,
    base: &'a [Entry],
    overlay: &'a Lane,
    /// The index of the overlay among the conversation's lanes.
    lane: usize,
    call_positions: &'a HashMap<u32, usize>,
}

impl Lists<'_> {
    /// The position of a call in the base.
    fn in_base(&self, entry: Entry) -> Option<usize> {
        let Entry::Call(call) = entry else { return None };
        self.call_positions.get(&call).copied()
    }

    /// The position of a call in the overlay, if the overlay knows where the call belongs.
    fn in_overlay(&self, entry: Entry) -> Option<usize> {
        let Entry::Call(call) = entry else { return None };
        let call = &self.conversation.calls[call as usize];
        if call.described_in[self.lane] { Some(call.lane_positions[self.lane]? as usize) } else { None }
    }

    /// The position of a call in both lists.
    fn in_both(&self, entry: Entry) -> Option<Position> {
        Some(Position { overlay: self.in_overlay(entry)?, base: self.in_base(entry)? })
    }

    fn is_guess(&self, entry: Entry) -> bool {
        matches!(entry, Entry::Block(index) if self.conversation.blocks[index].is_guess)
    }

    fn has_transcript(&self) -> bool {
        !self.conversation.lanes[FILE_LANE].entries.is_empty()
    }
}
