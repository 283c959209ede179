//! Stores what sources have said about results and queued input that may wake an idle agent.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::ranked::EventOrigin;
use crate::event::WakeFact;
use crate::limits::MAX_AGENTS;
use crate::time::Timestamp;

/// Only the newest entries of the root's queue can matter, and a person or a harness rarely queues more than a few.
const MAX_QUEUED: usize = 256;

#[derive(Debug, Default)]
pub(in crate::reducer) struct WakeFacts {
    /// Whether a child's result wakes its parent. `None` if no source has said, and then none reports deliveries.
    pub results_wake: Option<bool>,
    /// The time of the latest delivery, by the id of the child or of its launch.
    pub delivered: HashMap<String, Timestamp>,
    /// When the entries of the root's queue were added, oldest first. Entries that a turn has taken are still here.
    pub queued: VecDeque<Timestamp>,
    /// The root's latest end that its source was not sure of, and for how many seconds.
    pub doubtful_end: Option<(EventOrigin, u32)>,
    pub exited_at: Option<Timestamp>,
}

impl WakeFacts {
    pub fn record(&mut self, fact: WakeFact, is_about_root: bool, origin: EventOrigin) {
        let at = origin.at;
        match (fact, at) {
            (WakeFact::ResultsWakeParents, _) => self.results_wake = Some(true),
            (WakeFact::ResultsNeverWake, _) => self.results_wake = self.results_wake.or(Some(false)),
            // Shell commands have results too, and one result can be named by two ids.
            (WakeFact::ResultDelivered { of }, Some(at)) if self.delivered.len() < 4 * MAX_AGENTS => {
                let latest = self.delivered.entry(of).or_insert(at);
                *latest = at.max(*latest);
            }
            (WakeFact::Queued, Some(at)) if is_about_root => {
                if self.queued.len() == MAX_QUEUED {
                    self.queued.pop_front();
                }
                self.queued.push_back(at);
            }
            (WakeFact::Unqueued, _) if is_about_root => _ = self.queued.pop_back(),
            (WakeFact::EndInDoubt { seconds }, _) if is_about_root => self.doubtful_end = Some((origin, seconds)),
            (WakeFact::EndConfirmed, _) if is_about_root => self.doubtful_end = None,
            (WakeFact::Exited, _) if is_about_root => self.exited_at = self.exited_at.max(at),
            _ => {}
        }
    }
}
