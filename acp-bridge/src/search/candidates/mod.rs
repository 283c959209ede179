//! `Candidates`: the sessions that may have a text, newest first.
//!
//! Finding the session that a file belongs to means opening it, which costs about as much as the raw filter does for a
//! small file. So there are two orders of work, with the same result:
//!
//! - If all sessions are wanted, every file is filtered first. Only those that pass are assigned to their sessions.
//! - Otherwise all files are assigned first. A session's files are then filtered when the search reaches the time at
//!   which the last of them was written, and only if its project and time may be selected.
//!
//! In both, only the sessions that pass are dated.

mod transcripts;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use offshoot_sdk::Timestamp;
use rayon::prelude::*;

use self::transcripts::{AgentTranscripts, root_of};
use super::Selection;
use super::problems::Problems;
use crate::session::SessionKey;
use crate::{Bridge, SessionFile};

/// How many sessions are filtered at once, on all cores.
const BATCH: usize = 64;

pub(super) struct Candidates {
    selection: Selection,
    /// The sessions that have not been filtered, with the most recently written last.
    unchecked: Vec<UncheckedSession>,
    passed: BTreeMap<(Reverse<Timestamp>, SessionKey), SessionFile>,
}

struct UncheckedSession {
    root: SessionFile,
    agents: Vec<Arc<AgentTranscripts>>,
    /// A time after which none of these agents' files was written. The session's date cannot be later.
    latest_write: Timestamp,
}

impl Candidates {
    pub fn new(bridge: &Bridge, text: &str, selection: &Selection, stops_early: bool, problems: &Problems) -> Self {
        let all = transcripts::list(bridge, text);
        let _scan: Vec<_> = bridge.harnesses().iter().filter_map(|harness| harness.store()?.begin_scan()).collect();
        let filters_first = !stops_early && selection.filter.selects_all();
        let is_kept =
            |agent: &&Arc<AgentTranscripts>| !selection.is_cancelled() && (!filters_first || agent.may_match(problems));
        let kept: Vec<_> = all.values().collect::<Vec<_>>().into_par_iter().filter(is_kept).collect();
        let unchecked = if kept.is_empty() { Vec::new() } else { sessions_of(kept, &all, bridge, selection) };
        let mut candidates = Self { selection: selection.clone(), unchecked, passed: BTreeMap::new() };
        if filters_first {
            // The files that did not pass may have been written later, so `latest_write` says nothing here.
            candidates.check(usize::MAX, problems);
        }
        candidates
    }

    /// Removes up to `count` of the newest sessions. It does not look further once it has one that is certain to be
    /// next, so that a rare hit is shown at once. The result is empty only at the end.
    pub fn take(&mut self, count: usize, problems: &Problems) -> Vec<SessionFile> {
        let mut files = Vec::new();
        while files.len() < count && !self.selection.is_cancelled() {
            let newest = self.passed.first_key_value().map(|((Reverse(date), _), _)| *date);
            let may_be_newer = self.unchecked.last().is_some_and(|next| Some(next.latest_write) >= newest);
            if !may_be_newer {
                let Some((_, file)) = self.passed.pop_first() else { break };
                files.push(file);
            } else if files.is_empty() {
                self.check(BATCH, problems);
            } else {
                break;
            }
        }
        files
    }

    /// Filters and dates the `count` sessions that were written last.
    fn check(&mut self, count: usize, problems: &Problems) {
        let batch = self.unchecked.split_off(self.unchecked.len().saturating_sub(count));
        let _scan = SessionFile::begin_scan(batch.iter().map(|session| &session.root));
        let filter = &self.selection.filter;
        let passes = |session: &UncheckedSession| {
            !self.selection.is_cancelled()
                && filter.matches_project_of(&session.root)
                && session.agents.iter().any(|agent| agent.may_match(problems))
                && filter.matches_time(session.root.updated_at())
        };
        let passed: Vec<_> = batch.into_par_iter().filter(passes).map(|session| session.root).collect();
        self.passed.extend(passed.into_iter().map(|root| ((Reverse(root.updated_at()), root.key()), root)));
    }
}

/// Assigns the agents' files to their sessions, and returns those with the most recently written last.
fn sessions_of(
    agents: Vec<&Arc<AgentTranscripts>>,
    all: &HashMap<SessionKey, Arc<AgentTranscripts>>,
    bridge: &Bridge,
    selection: &Selection,
) -> Vec<UncheckedSession> {
    // A store may learn from its list of sessions which files continue others.
    bridge.list_sessions();
    let home = bridge.home();
    let files = agents
        .into_par_iter()
        .filter(|_| !selection.is_cancelled())
        .flat_map_iter(|agent| agent.files(home).map(move |file| (agent, file.latest_possible_write(), root_of(file))));
    let mut sessions: HashMap<SessionKey, UncheckedSession> = HashMap::default();
    for (agent, written, root) in files.collect::<Vec<_>>() {
        let session = sessions.entry(root.key()).or_insert_with_key(|key| {
            let root = all.get(key).and_then(|own| own.preferred_copy(home)).unwrap_or(root);
            UncheckedSession { latest_write: root.latest_possible_write(), root, agents: Vec::new() }
        });
        session.agents.push(agent.clone());
        session.latest_write = session.latest_write.max(written);
    }
    let mut sessions: Vec<_> = sessions.into_values().collect();
    sessions.retain(|session| selection.filter.may_match_until(session.latest_write));
    sessions.sort_by_key(|session| session.latest_write);
    sessions
}
