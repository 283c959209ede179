//! Lists the sessions of a home that are at work, and answers what an event about a session needs to know of the home.

use std::cmp::Reverse;
use std::time::Duration;

use offshoot_sdk::Timestamp;
use offshoot_sdk::limits::MAX_CACHED_ROWS;
use offshoot_sdk::liveness::SessionState;

use super::list::RowSource;
use super::rows::SessionRow;
use super::shared_home::SharedHome;
use crate::session::SessionKey;
use crate::{SessionFilter, SessionSummary};

/// A session writes nothing while it waits for a person, who may be away for days. So the newest sessions are read
/// once, if they are no older than `MAX_SILENCE`: this many, and more for as long as their roots' files together stay
/// within `MAX_SILENT_BYTES`.
const MIN_SILENT_SESSIONS: usize = 100;
const MAX_SILENT_BYTES: u64 = 64 << 20;
const MAX_SILENCE: Duration = Duration::from_secs(7 * 24 * 3600);

impl SharedHome {
    /// Reads the sessions that may be at work although they have long been silent. Those that are stay followed.
    pub(super) fn find_silent_sessions(&self) {
        self.has_read_silent_sessions.call_once(|| {
            let now = self.now();
            let files = self.table().index.newest_first();
            let recent = files.iter().take_while(|file| now.since(file.updated_at()) < MAX_SILENCE);
            let mut keys = Vec::new();
            let mut bytes = 0;
            for file in recent.take(MAX_CACHED_ROWS) {
                let (_, length) = file.stamp();
                bytes = length.saturating_add(bytes);
                if keys.len() >= MIN_SILENT_SESSIONS && bytes > MAX_SILENT_BYTES {
                    break;
                }
                keys.push(file.key());
            }
            RowSource::new(self).get(keys.iter());
        });
    }

    /// The sessions that need input, and then those that work. Within each group, the one that began last is first.
    pub(super) fn at_work(&self) -> Vec<SessionRow> {
        let table = self.table();
        let mut keys = Vec::new();
        for (key, session) in &table.held {
            let info = session.info();
            let may_be_at_work = info.is_at_work() || (info.is_followed && !info.is_loaded && !info.is_unreadable);
            let is_listed = table.index.file(key).is_some() || info.has_pushed_events;
            // A teammate in its own pane has hooks under its own id, and only they may know of its requests. Its other
            // work is part of its lead's.
            let asks = info.row.as_ref().is_some_and(|row| row.progress.state == SessionState::NeedsInput);
            if may_be_at_work && is_listed && (asks || !table.is_child(key)) {
                keys.push(key.clone());
            }
        }
        drop(table);
        let mut rows = Vec::new();
        for (key, cached) in keys.iter().zip(RowSource::new(self).get(keys.iter())) {
            let Some(cached) = cached.filter(|cached| cached.progress.state.is_at_work()) else { continue };
            let mut row = cached.row.clone();
            row.summary.updated_at = self.updated_at(key).unwrap_or_else(|| self.now());
            row.target = self.target_of(key);
            // The order does not use the latest activity, or busy sessions would change places all the time.
            let needs_input = cached.progress.state == SessionState::NeedsInput;
            rows.push(((!needs_input, Reverse(cached.began_at), key), row));
        }
        rows.sort_by_key(|(order, _)| *order);
        rows.into_iter().map(|(_, row)| row).collect()
    }

    pub(in crate::follow) fn key_for(&self, harness: &str, id: &str) -> SessionKey {
        self.table().key_for(harness, id)
    }

    pub(in crate::follow) fn is_child(&self, key: &SessionKey) -> bool {
        self.table().is_child(key)
    }

    /// The time that the session has in the list of all sessions.
    pub(in crate::follow) fn updated_at(&self, key: &SessionKey) -> Option<Timestamp> {
        let table = self.table();
        table.index.file(key).map(|file| file.updated_at()).or_else(|| table.held.get(key)?.info().active_at)
    }

    /// `HARNESS:ID`, if the id alone does not identify the session.
    pub(in crate::follow) fn target_of(&self, key: &SessionKey) -> Option<String> {
        (self.table().listed_keys(&key.id).count() > 1).then(|| format!("{}:{}", key.harness, key.id))
    }
}

impl SessionFilter {
    /// Whether the project and the date of a row, or of an event's session, are selected.
    pub fn matches_summary(&self, session: &SessionSummary) -> bool {
        self.matches_time(session.updated_at) && self.matches_project(session.project.as_deref())
    }
}
