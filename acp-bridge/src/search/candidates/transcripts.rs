//! `AgentTranscripts`: the stored transcripts that have the same id, on which the raw filter is tried together.

use std::cmp::Reverse;
use std::io;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use crate::harness::{Harness, StoredSession, catch_panic};
use crate::search::problems::Problems;
use crate::search::raw::RawFilter;
use crate::session::SessionKey;
use crate::{Bridge, Home, SessionFile};

/// Far more steps than there are from any file to its session's first. A longer chain is a cycle.
const MAX_STEPS_TO_ROOT: usize = 16;

/// Usually this is one file. But an agent can go on in another file, which may even lie in another session's folder.
/// A match in any of the files then counts for the sessions of all.
pub(super) struct AgentTranscripts {
    harness: Arc<dyn Harness>,
    filter: Arc<RawFilter>,
    stored: Vec<StoredSession>,
    may_match: OnceLock<bool>,
}

/// Lists every transcript of the home, without opening any.
pub(super) fn list(bridge: &Bridge, text: &str) -> HashMap<SessionKey, Arc<AgentTranscripts>> {
    let listing = bridge.list_with_children();
    let mut filters: HashMap<&str, Arc<RawFilter>> = HashMap::default();
    let mut agents: HashMap<SessionKey, AgentTranscripts> = HashMap::default();
    agents.reserve(listing.entries.len());
    for (harness, stored) in listing.entries {
        let filter = filters.entry(harness.name()).or_insert_with(|| Arc::new(RawFilter::new(text, harness.as_ref())));
        let agent = agents.entry(SessionKey::new(harness.name(), stored.id())).or_insert_with(|| AgentTranscripts {
            harness: harness.clone(),
            filter: filter.clone(),
            stored: Vec::with_capacity(1),
            may_match: OnceLock::new(),
        });
        agent.stored.push(stored);
    }
    agents.into_iter().map(|(key, agent)| (key, Arc::new(agent))).collect()
}

impl AgentTranscripts {
    /// Runs the raw filter, unless it has been run.
    pub fn may_match(&self, problems: &Problems) -> bool {
        let on_error = |stored: &StoredSession, error: io::Error| problems.add_unreadable(stored.path(), error);
        let run = || self.filter.may_match(self.harness.as_ref(), &self.stored, on_error);
        *self.may_match.get_or_init(|| catch_panic(run).unwrap_or(true))
    }

    pub fn files<'a>(&'a self, home: &'a Home) -> impl Iterator<Item = SessionFile> + 'a {
        let file = |stored: &StoredSession| SessionFile::of_stored(&self.harness, stored.clone(), home).ok();
        self.stored.iter().filter_map(file).filter(|file| !file.is_empty())
    }

    /// The session that this id opens, if it is stored more than once. As in `Bridge::find_id`, the copy that was
    /// written last counts, so that a hit's index fits what the id shows.
    pub fn preferred_copy(&self, home: &Home) -> Option<SessionFile> {
        if self.stored.len() < 2 {
            return None;
        }
        self.files(home).min_by_key(|file| (Reverse(file.modified()), file.path().to_owned())).map(root_of)
    }
}

/// The first file of the session that this one belongs to. That is the file itself for a child whose session is gone.
pub(super) fn root_of(file: SessionFile) -> SessionFile {
    let ancestors = std::iter::successors(file.root(), SessionFile::root);
    ancestors.take(MAX_STEPS_TO_ROOT).last().unwrap_or(file)
}
