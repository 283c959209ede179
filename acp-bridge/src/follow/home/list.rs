//! Builds one page of a home's list of sessions, reading no more sessions than the page needs.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::{Duration, Instant};

use offshoot_sdk::limits::MAX_ACTIVE_SESSIONS;
use offshoot_sdk::{Diagnostic, DiagnosticKind, Timestamp};
use rayon::prelude::*;

use super::list_query::ListQuery;
use super::rows::{CachedRow, SessionPage};
use super::shared_home::SharedHome;
use crate::SessionFile;
use crate::live::PollRequest;
use crate::session::SessionKey;

/// How many sessions a search reads before it checks whether its page is full.
const SEARCH_BATCH: usize = 64;

/// How long one request waits, in all, for sessions that other threads are reading. After that it shows their previous
/// rows, so that a large read does not hide the news of other sessions. Readers are notified when the read ends.
const READ_WAIT: Duration = Duration::from_millis(200);
const READ_CHECK_INTERVAL: Duration = Duration::from_millis(1);

/// A session's place in the list.
struct ListItem {
    key: SessionKey,
    updated_at: Timestamp,
}

impl ListItem {
    fn of_file(file: &SessionFile) -> Self {
        Self { key: file.key(), updated_at: file.updated_at() }
    }
}

pub(super) fn page(home: &SharedHome, query: &str, offset: usize, limit: usize) -> SessionPage {
    home.release_idle();
    let rows = RowSource::new(home);
    let query = ListQuery::new(query, &home.bridge);
    let (files, mut unstored) = rows.all_sessions();
    unstored = rows.matching(unstored, &query);

    let stored = files.chunks(SEARCH_BATCH).map(|batch| batch.iter().map(|file| ListItem::of_file(file)).collect());
    let mut stored = stored.flat_map(|batch| rows.matching(batch, &query)).peekable();
    let newest = || {
        let next_stored = stored.peek().map(|item| item.updated_at);
        unstored.pop_if(|item| Some(item.updated_at) >= next_stored).or_else(|| stored.next())
    };
    let mut items = std::iter::from_fn(newest).skip(offset);
    let shown: Vec<_> = items.by_ref().take(limit).collect();

    let mut sessions = Vec::new();
    for (item, cached) in shown.iter().zip(rows.get(shown.iter().map(|item| &item.key))) {
        if let Some(cached) = cached {
            let mut row = cached.row.clone();
            row.summary.updated_at = item.updated_at;
            row.target = home.target_of(&item.key);
            sessions.push(row);
        }
    }
    SessionPage { sessions, more: items.next().is_some(), diagnostics: diagnostics(home) }
}

pub(super) fn diagnostics(home: &SharedHome) -> Vec<Diagnostic> {
    let dropped = home.table().dropped;
    if dropped == 0 {
        return Vec::new();
    }
    let message =
        format!("with more than {MAX_ACTIVE_SESSIONS} sessions, what hooks or a proxy said of the oldest was dropped");
    let mut diagnostic = Diagnostic::new(DiagnosticKind::Limit, message);
    diagnostic.count = dropped;
    vec![diagnostic]
}

/// Gets the rows for one request.
pub(super) struct RowSource<'a> {
    home: &'a SharedHome,
    deadline: Instant,
}

/// What can be had of a session without reading its files on this thread.
enum Lookup {
    Found(Arc<CachedRow>),
    LeaveOut,
    MustRead,
}

impl<'a> RowSource<'a> {
    pub fn new(home: &'a SharedHome) -> Self {
        Self { home, deadline: Instant::now() + READ_WAIT }
    }

    /// The sessions of the index, newest first, and those that are known only from pushed events, oldest first.
    fn all_sessions(&self) -> (Arc<Vec<Arc<SessionFile>>>, Vec<ListItem>) {
        let mut table = self.home.table();
        let mut unstored = Vec::new();
        for (key, session) in &table.held {
            let info = session.info();
            // A deleted session stays in the list only for as long as hooks say that it works.
            let is_over = info.is_deleted && !info.is_at_work();
            if let Some(updated_at) = info.active_at
                && info.has_pushed_events
                && !is_over
                && table.index.file(key).is_none()
                && !table.is_child(key)
            {
                unstored.push(ListItem { key: key.clone(), updated_at });
            }
        }
        unstored.sort_by(|a, b| (a.updated_at, Reverse(&a.key)).cmp(&(b.updated_at, Reverse(&b.key))));
        (table.index.newest_first(), unstored)
    }

    /// The items that match a search, in the same order.
    fn matching(&self, items: Vec<ListItem>, query: &ListQuery<'_>) -> Vec<ListItem> {
        if query.is_empty() {
            return items;
        }
        let table = self.home.table();
        let known: Vec<_> = items.iter().map(|item| table.index.matches(&item.key, query)).collect();
        drop(table);
        let unknown = items.iter().zip(&known).filter(|(_, known)| known.is_none());
        let mut rows = self.get(unknown.map(|(item, _)| &item.key)).into_iter();
        let mut matching = Vec::new();
        for (item, known) in items.into_iter().zip(known) {
            let is_match = match known {
                Some(is_match) => is_match,
                None => {
                    rows.next().flatten().is_some_and(|row| query.matches(&row.row.summary.harness, &row.search_text()))
                }
            };
            if is_match {
                matching.push(item);
            }
        }
        matching
    }

    /// The row of each session, in the same order, or `None` for one that cannot be shown. The sessions that have to be
    /// read are read on all cores.
    pub fn get<'k>(&self, keys: impl Iterator<Item = &'k SessionKey>) -> Vec<Option<Arc<CachedRow>>> {
        let mut rows = Vec::new();
        let mut unread = Vec::new();
        for (position, key) in keys.enumerate() {
            rows.push(None);
            match self.look_up(key) {
                Lookup::Found(row) => rows[position] = Some(row),
                Lookup::LeaveOut => {}
                Lookup::MustRead => unread.push((position, key)),
            }
        }
        if !unread.is_empty() {
            let read: Vec<_> = unread.into_par_iter().map(|(position, key)| (position, self.read(key))).collect();
            for (position, row) in read {
                rows[position] = row;
            }
        }
        rows
    }

    fn look_up(&self, key: &SessionKey) -> Lookup {
        let mut table = self.home.table();
        let Some(session) = table.held.get(key).cloned() else {
            return table.index.row(key).map_or(Lookup::MustRead, Lookup::Found);
        };
        let info = session.info();
        if !info.is_followed {
            return info.row.clone().map_or(Lookup::MustRead, Lookup::Found);
        }
        drop(info);
        drop(table);
        let began = Instant::now();
        loop {
            if let Some(row) = session.try_row() {
                return Lookup::Found(row);
            }
            let mut info = session.info();
            if info.is_unreadable || (info.row.is_none() && !info.is_new) {
                return Lookup::MustRead;
            } else if info.is_slow || Instant::now() >= self.deadline {
                info.is_slow |= began.elapsed() >= READ_WAIT / 2;
                // A session that no list has shown yet appears when it has been read.
                return info.row.clone().map_or(Lookup::LeaveOut, Lookup::Found);
            }
            let needs_job = !info.is_loaded && !info.has_job;
            drop(info);
            if needs_job {
                self.home.schedule_poll(session.clone(), &PollRequest::default());
            }
            std::thread::sleep(READ_CHECK_INTERVAL);
        }
    }

    fn read(&self, key: &SessionKey) -> Option<Arc<CachedRow>> {
        let mut table = self.home.table();
        // The session may have been deleted or dropped since the request began.
        if table.index.file(key).is_none() && !table.held.contains_key(key) {
            return None;
        }
        let session = table.follow(key);
        drop(table);
        let row = session.read_row();
        drop(session);
        let released = self.home.table().unfollow_if_only_listed(key);
        drop(released);
        row
    }
}
