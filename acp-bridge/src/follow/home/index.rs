//! `SessionIndex`: where each of a home's stored sessions is, and the cached rows of those that were shown lately.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use offshoot_sdk::limits::MAX_CACHED_ROWS;

use super::list_query::ListQuery;
use super::rows::CachedRow;
use crate::SessionFile;
use crate::session::SessionKey;

#[derive(Debug, Default)]
pub(super) struct SessionIndex {
    entries: HashMap<SessionKey, IndexEntry>,
    /// The sessions, newest first. They are sorted when the order is first asked for, and then kept in order.
    order: Option<Arc<Vec<Arc<SessionFile>>>>,
    /// The rows of sessions that are not held in memory, each with the value of `uses` when it was last used.
    rows: HashMap<SessionKey, (Arc<CachedRow>, u64)>,
    uses: u64,
    /// The keys of transcripts that belong to another session.
    children: HashSet<ChildId>,
    hasher: RandomState,
}

/// The hash of a child's key, which keeps a large home small in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct ChildId(u64);

#[derive(Debug)]
struct IndexEntry {
    file: Arc<SessionFile>,
    /// Kept after the row has left the cache, so that a second search reads nothing.
    search_text: Option<Box<str>>,
    /// Whether the session may have a team, or `None` if nobody has looked since its files last changed.
    may_have_team: Option<bool>,
}

impl SessionIndex {
    pub fn file(&self, key: &SessionKey) -> Option<&Arc<SessionFile>> {
        self.entries.get(key).map(|entry| &entry.file)
    }

    /// Adds a session, or records that one of its files has changed. Its date must have been read already, since
    /// the index is used under a lock.
    pub fn put(&mut self, file: SessionFile) {
        let key = file.key();
        self.rows.remove(&key);
        let file = Arc::new(file);
        let old = self.entries.insert(key, IndexEntry { file: file.clone(), search_text: None, may_have_team: None });
        let Some(order) = self.order.as_mut().map(Arc::make_mut) else { return };
        if let Some(old) = old
            && let Ok(position) = order.binary_search_by(|other| newer_first(other, &old.file))
        {
            order.remove(position);
        }
        order.insert(order.partition_point(|other| newer_first(other, &file).is_lt()), file);
    }

    /// Removes the sessions that `keep` refuses, and returns whether there were any.
    pub fn retain(&mut self, keep: impl Fn(&SessionKey) -> bool) -> bool {
        let before = self.entries.len();
        self.entries.retain(|key, _| keep(key));
        self.rows.retain(|key, _| keep(key));
        let has_shrunk = self.entries.len() < before;
        if has_shrunk {
            self.order = None;
        }
        has_shrunk
    }

    pub fn child_id(&self, key: &SessionKey) -> ChildId {
        ChildId(self.hasher.hash_one(key))
    }

    /// Records that a key is a child's, and returns whether that is new.
    pub fn add_child(&mut self, child: ChildId) -> bool {
        self.children.insert(child)
    }

    /// Replaces the known children, so that those whose files are gone are forgotten.
    pub fn set_children(&mut self, children: HashSet<ChildId>) {
        self.children = children;
    }

    /// Whether this key is known to be a child's. Hooks of a teammate in its own pane give its id as the session's id.
    pub fn is_child(&self, key: &SessionKey) -> bool {
        self.children.contains(&self.child_id(key))
    }

    pub fn newest_first(&mut self) -> Arc<Vec<Arc<SessionFile>>> {
        let sorted = || {
            let mut files: Vec<_> = self.entries.values().map(|entry| entry.file.clone()).collect();
            files.sort_unstable_by(|a, b| newer_first(a, b));
            files.into()
        };
        self.order.get_or_insert_with(sorted).clone()
    }

    pub fn row(&mut self, key: &SessionKey) -> Option<Arc<CachedRow>> {
        self.uses += 1;
        let (row, last_use) = self.rows.get_mut(key)?;
        *last_use = self.uses;
        Some(row.clone())
    }

    /// Removes and returns what is cached of a session that is about to be held in memory.
    pub fn take_row(&mut self, key: &SessionKey) -> Option<Arc<CachedRow>> {
        self.entries.get_mut(key)?.search_text = None;
        self.rows.remove(key).map(|(row, _)| row)
    }

    /// Whether a session matches a search, if that is known without reading the session.
    pub fn matches(&self, key: &SessionKey, query: &ListQuery<'_>) -> Option<bool> {
        Some(query.matches(&key.harness, self.entries.get(key)?.search_text.as_ref()?))
    }

    pub fn may_have_team(&self, key: &SessionKey) -> Option<bool> {
        self.entries.get(key)?.may_have_team
    }

    /// Records what a search of this version of the session's file has found.
    pub fn set_may_have_team(&mut self, file: &Arc<SessionFile>, may_have_team: bool) {
        if let Some(entry) = self.entries.get_mut(&file.key())
            && Arc::ptr_eq(&entry.file, file)
        {
            entry.may_have_team.get_or_insert(may_have_team);
        }
    }

    pub fn cached_rows(&self) -> impl Iterator<Item = &Arc<CachedRow>> {
        self.rows.values().map(|(row, _)| row)
    }

    /// Drops the cached rows that are out of date. Their sessions are read again when they are shown.
    pub fn drop_rows(&mut self, is_stale: impl Fn(&CachedRow) -> bool) {
        self.rows.retain(|_, (row, _)| !is_stale(row));
    }

    /// Caches the row of a session that is leaving memory. When the cache is full, its less recently used half goes.
    pub fn cache_row(&mut self, key: &SessionKey, row: Arc<CachedRow>) {
        let Some(entry) = self.entries.get_mut(key) else { return };
        entry.search_text = Some(row.search_text());
        entry.may_have_team = Some(!row.teams.is_empty());
        if self.rows.len() >= MAX_CACHED_ROWS {
            let mut last_uses: Vec<_> = self.rows.values().map(|(_, last_use)| *last_use).collect();
            let median = *last_uses.select_nth_unstable(MAX_CACHED_ROWS / 2).1;
            self.rows.retain(|_, (_, last_use)| *last_use > median);
        }
        self.uses += 1;
        self.rows.insert(key.clone(), (row, self.uses));
    }
}

fn newer_first(a: &SessionFile, b: &SessionFile) -> Ordering {
    let by_name = || (a.id(), a.path(), a.harness()).cmp(&(b.id(), b.path(), b.harness()));
    b.updated_at().cmp(&a.updated_at()).then_with(by_name)
}
