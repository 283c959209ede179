//! Where a home's sessions are, and the digests of the few that are shown or active.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use offshoot_sdk::limits::MAX_CACHED_ROWS;

use super::rows::CachedRow;
use crate::SessionFile;

#[derive(Debug, Default)]
pub(super) struct SessionIndex {
    /// By id.
    entries: HashMap<String, IndexEntry>,
    /// Newest first. It is sorted when it is asked for.
    order: Option<Arc<[Arc<SessionFile>]>>,
    /// Of the sessions that are being followed, by id.
    pub live: HashMap<String, Arc<CachedRow>>,
    /// Of quiet sessions, each with the tick of its last use.
    cached: HashMap<String, (Arc<CachedRow>, u64)>,
    tick: u64,
}

#[derive(Debug)]
struct IndexEntry {
    file: Arc<SessionFile>,
    /// The tick of its last change. What was read before then is out of date.
    changed: u64,
    search_text: Option<Box<str>>,
}

impl SessionIndex {
    pub fn tick(&mut self) -> u64 {
        self.tick += 1;
        self.tick
    }

    pub fn file(&self, id: &str) -> Option<&Arc<SessionFile>> {
        self.entries.get(id).map(|entry| &entry.file)
    }

    pub fn lists(&self, id: &str) -> bool {
        self.entries.contains_key(id) || self.live.contains_key(id)
    }

    /// Adds a session, or says that one of its files has changed.
    pub fn put(&mut self, file: SessionFile) {
        let (id, changed) = (file.id().to_owned(), self.tick());
        self.cached.remove(&id);
        self.entries.insert(id, IndexEntry { file: Arc::new(file), changed, search_text: None });
        self.order = None;
    }

    /// Returns whether any was dropped.
    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) -> bool {
        let before = self.entries.len();
        self.entries.retain(|id, _| keep(id));
        self.cached.retain(|id, _| keep(id));
        self.order.take_if(|_| self.entries.len() < before);
        self.entries.len() < before
    }

    pub fn newest_first(&mut self) -> Arc<[Arc<SessionFile>]> {
        let sorted = || {
            let mut files: Vec<_> = self.entries.values().map(|entry| entry.file.clone()).collect();
            files.sort_unstable_by(|a, b| (Reverse(a.modified()), a.id()).cmp(&(Reverse(b.modified()), b.id())));
            files.into()
        };
        self.order.get_or_insert_with(sorted).clone()
    }

    /// The followed sessions that have no file, oldest first.
    pub fn without_files(&self) -> Vec<Arc<CachedRow>> {
        let unlisted =
            self.live.iter().filter(|(id, digest)| digest.row.summary.path.is_none() && self.file(id).is_none());
        let mut digests: Vec<_> = unlisted.collect();
        digests.sort_by_key(|(id, digest)| (digest.row.summary.updated_at, *id));
        digests.into_iter().map(|(_, digest)| digest.clone()).collect()
    }

    pub fn digest(&mut self, id: &str) -> Option<Arc<CachedRow>> {
        let tick = self.tick();
        let used = |(digest, used): &mut (Arc<CachedRow>, u64)| {
            *used = tick;
            digest.clone()
        };
        self.live.get(id).cloned().or_else(|| self.cached.get_mut(id).map(used))
    }

    /// Whether a session fits a search, if that is known without reading it.
    pub fn fits(&self, id: &str, query: &str) -> Option<bool> {
        Some(self.entries.get(id)?.search_text.as_ref()?.contains(query))
    }

    /// Keeps what was read of a quiet session, unless that has changed since the tick at which the reading began.
    pub fn remember(&mut self, digest: &Arc<CachedRow>, began: u64) {
        let id = &digest.row.summary.id;
        let Some(entry) = self.entries.get_mut(id).filter(|entry| entry.changed < began) else { return };
        entry.search_text = Some(digest.search_text());
        if self.cached.len() >= MAX_CACHED_ROWS {
            let mut ticks: Vec<_> = self.cached.values().map(|(_, used)| *used).collect();
            let median = *ticks.select_nth_unstable(MAX_CACHED_ROWS / 2).1;
            self.cached.retain(|_, (_, used)| *used > median);
        }
        self.cached.insert(id.clone(), (digest.clone(), began));
    }
}
