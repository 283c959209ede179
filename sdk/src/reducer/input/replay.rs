//! Keeps a live source's replay of history apart from what that source sent earlier.
//!
//! When a connection loads a session, the agent repeats the conversation. Appending that to the live lane would show it
//! twice. So the lane's blocks move to the earlier lane first, and the two are merged like any other lanes.

use super::blocks::Entry;
use super::conversation::Conversation;
use super::lane::Lane;
use super::ranked::{EARLIER_LANE, LIVE_LANE};
use crate::model::{Block, Body};
use crate::reducer::merge::merge_once;
use crate::time::Timestamp;

/// The replays and resumes of a session. They concern all its agents, and each agent catches up with them when it next
/// gets a block from a live source.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::reducer) struct ReplayState {
    pub replays: u32,
    resumes: u32,
    resumed_at: Option<Timestamp>,
    pub is_replaying: bool,
}

impl ReplayState {
    pub fn start_replay(&mut self) {
        self.replays = self.replays.wrapping_add(1);
        self.is_replaying = true;
    }

    pub fn resume(&mut self, at: Option<Timestamp>) {
        self.resumes = self.resumes.wrapping_add(1);
        self.resumed_at = at;
        self.is_replaying = false;
    }
}

impl Conversation {
    /// Prepares the live lane for its next block.
    pub fn catch_up(&mut self, session: ReplayState) {
        if session.is_replaying && session.replays != self.replay.replays {
            self.set_live_lane_aside();
        } else if !session.is_replaying && session.resumes != self.replay.resumes {
            self.lanes[LIVE_LANE].resume(session.resumed_at);
        }
        self.lanes[LIVE_LANE].is_replaying = session.is_replaying;
        self.replay = session;
    }

    /// Prepares two conversations of one agent to be joined, if only one of them has the latest replay.
    pub fn align_replays(&mut self, other: &mut Self) {
        if self.replay.replays < other.replay.replays {
            self.set_live_lane_aside();
            self.replay = other.replay;
        } else if other.replay.replays < self.replay.replays {
            other.set_live_lane_aside();
        }
    }

    /// Merges the live lane into the earlier lane, and starts an empty live lane.
    fn set_live_lane_aside(&mut self) {
        if self.lanes[LIVE_LANE].entries.is_empty() {
            return;
        }
        let merged = merge_once(self, EARLIER_LANE, LIVE_LANE);
        let live = std::mem::take(&mut self.lanes[LIVE_LANE]);
        let earlier = std::mem::take(&mut self.lanes[EARLIER_LANE]);
        let last_reply = live.last_reply.or(earlier.last_reply);
        self.free_duplicates(&live, &merged, last_reply);
        for call in &mut self.calls {
            call.lane_positions[LIVE_LANE] = None;
            call.lane_positions[EARLIER_LANE] = None;
            call.described_in[EARLIER_LANE] |= std::mem::take(&mut call.described_in[LIVE_LANE]);
            call.output_restarts = true;
        }
        let lane = &mut self.lanes[EARLIER_LANE];
        lane.resumes = if earlier.entries.is_empty() { live.resumes } else { earlier.resumes };
        for entry in merged {
            if let Entry::Call(index) = entry {
                self.calls[index as usize].lane_positions[EARLIER_LANE] = Some(lane.entries.len() as u32);
            }
            lane.push(entry);
        }
        lane.messages = earlier.messages.max(live.messages);
        lane.own_calls = earlier.own_calls.max(live.own_calls);
        lane.first_prompt = earlier.first_prompt.or(live.first_prompt);
        lane.last_reply = last_reply;
        self.lanes[LIVE_LANE].mark_changed(0);
    }

    /// Frees the blocks of `lane` that are not in `kept`, so that each reload does not keep another copy of the text.
    fn free_duplicates(&mut self, lane: &Lane, kept: &[Entry], last_reply: Option<u32>) {
        let mut kept = kept.to_vec();
        kept.sort_unstable();
        for &entry in &lane.entries {
            if let Entry::Block(index) = entry
                && Some(index) != last_reply
                && kept.binary_search(&entry).is_err()
            {
                *self.blocks.edit(index) = Block::new(Body::Unknown, None);
            }
        }
    }
}
