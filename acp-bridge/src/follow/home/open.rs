//! Opens a session of a followed home: finds which session an id means, loads what is needed of it, and gives it a thread.

use std::sync::Arc;

use offshoot_sdk::Scope;

use super::shared_home::SharedHome;
use super::table::SessionTable;
use crate::follow::loading::Demand;
use crate::follow::{Follower, poll_thread};
use crate::session::SessionKey;
use crate::{Error, SessionFile};

impl SharedHome {
    pub fn open(&self, id: &str, scope: &Scope, demand: Demand) -> Result<Follower, Error> {
        let (key, file) = self.resolve(id)?;
        self.open_key(&key, file, scope, demand)
    }

    pub fn open_file(&self, file: SessionFile, scope: &Scope) -> Result<Follower, Error> {
        self.open_key(&file.key(), Some(file), scope, Demand::Blocks)
    }

    /// Whether this file is the one that its key stands for in this home, and not a log or a copy.
    pub fn is_own_file(&self, file: &SessionFile) -> bool {
        let folders = file.stored_by().map(|harness| harness.folders(self.bridge.home())).unwrap_or_default();
        folders.iter().any(|folder| file.path().starts_with(folder))
            && self.table().index.file(&file.key()).is_none_or(|listed| listed.path() == file.path())
    }

    /// Whether events were pushed to a session whose id begins with `prefix`.
    pub fn has_pushed_session(&self, prefix: &str) -> bool {
        let (harness, prefix) = self.split_target(prefix);
        !self.table().pushed_keys(harness, prefix).is_empty()
    }

    /// Splits `HARNESS:ID` into its parts. A bare id has no harness.
    fn split_target<'a>(&self, target: &'a str) -> (Option<&'a str>, &'a str) {
        // A session's own id may begin with a harness's name and a colon.
        let is_whole_id = || self.table().listed_keys(target).next().is_some();
        match self.bridge.split_harness(target) {
            Some((harness, id)) if !is_whole_id() => (Some(harness), id),
            _ => (None, target),
        }
    }

    /// Decides which session an id, a prefix or `HARNESS:ID` means.
    ///
    /// An exact id comes before a prefix, and among exact ids a stored session comes before one that was only pushed.
    /// For example, with a stored session `s11` and a pushed session `s1`, the id `s1` opens the pushed one. The id of
    /// a teammate that has a transcript of its own opens the session of its lead.
    fn resolve(&self, target: &str) -> Result<(SessionKey, Option<SessionFile>), Error> {
        let (harness, id) = self.split_target(target);
        let table = self.table();
        if let Some(key) = table.listed_or_open_key(harness, id) {
            return Ok((key, None));
        }
        let mut pushed = table.pushed_keys(harness, id);
        drop(table);
        if let Some(key) = pushed.iter().find(|key| key.id == id) {
            let stored = self.bridge.list_sessions().take_files(self.bridge.home(), |stored_id| stored_id == id);
            let file = stored.into_iter().find(|file| harness.is_none_or(|name| name == file.harness()));
            let root = file.map(|file| file.root().unwrap_or(file));
            return Ok((root.as_ref().map_or_else(|| key.clone(), SessionFile::key), root));
        }
        match self.bridge.find_id_or_child(target) {
            Ok(file) => Ok((file.key(), Some(file))),
            Err(Error::NotFound { .. }) if pushed.len() == 1 => Ok((pushed.remove(0), None)),
            Err(Error::NotFound { .. }) if pushed.len() > 1 => {
                let candidates = pushed.into_iter().map(|key| key.id).collect();
                Err(Error::Ambiguous { prefix: id.to_owned(), candidates })
            }
            Err(error) => Err(error),
        }
    }

    fn open_key(
        &self,
        key: &SessionKey,
        file: Option<SessionFile>,
        scope: &Scope,
        demand: Demand,
    ) -> Result<Follower, Error> {
        let mut table = self.table();
        // An unknown harness may have become known since the key was resolved.
        let key = table.key_for(&key.harness, &key.id);
        let session = table.follow(&key);
        let mut info = session.info();
        info.opened_at = Some(self.now());
        let is_first = info.poll_thread.is_none();
        // After a decoder's panic the session still takes pushed events, so its thread goes on.
        let thread =
            info.poll_thread.get_or_insert_with(|| poll_thread::start(session.shared.clone(), || true)).clone();
        drop(info);
        drop(table);
        if let Some(file) = file {
            session.shared.set_listed_file(file);
        }
        session.open(scope, demand)?;
        if is_first {
            // The thread starts to watch the session's folders, and the list thread closes unused sessions.
            thread.0.notify(|request| request.entries_changed = true);
            self.notifier.signal.wake();
        }
        Ok(Follower::of_shared(session.shared.clone(), thread))
    }
}

impl SessionTable {
    /// The sessions with exactly this id that a list may show. There are several if harnesses share the id.
    pub fn listed_keys(&self, id: &str) -> impl Iterator<Item = SessionKey> {
        self.possible_keys(id).filter(|key| {
            self.index.file(key).is_some() || self.held.get(key).is_some_and(|session| session.info().has_pushed_events)
        })
    }

    /// The session with exactly this id, if it can be found without searching the home.
    fn listed_or_open_key(&self, harness: Option<&str>, id: &str) -> Option<SessionKey> {
        let keys = || self.possible_keys(id).filter(|key| harness.is_none_or(|name| name == key.harness));
        let listed = keys().filter_map(|key| self.index.file(&key)).max_by_key(|file| file.updated_at());
        let is_open = |key: &SessionKey| {
            let session = self.held.get(key).map(Arc::as_ref);
            session.is_some_and(|session| session.info().poll_thread.is_some()) && !self.is_child(key)
        };
        listed.map(|file| file.key()).or_else(|| keys().find(is_open))
    }

    /// The sessions with pushed events whose id begins with `prefix`, the most recently active first.
    fn pushed_keys(&self, harness: Option<&str>, prefix: &str) -> Vec<SessionKey> {
        let mut found = Vec::new();
        for (key, session) in &self.held {
            if !prefix.is_empty() && key.id.starts_with(prefix) && harness.is_none_or(|name| name == key.harness) {
                let info = session.info();
                if info.has_pushed_events {
                    found.push((info.active_at, key.clone()));
                }
            }
        }
        found.sort();
        found.into_iter().rev().map(|(_, key)| key).collect()
    }
}
