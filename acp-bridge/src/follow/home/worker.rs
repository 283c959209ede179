//! The thread of a home follower.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use offshoot_sdk::Timestamp;
use offshoot_sdk::limits::MAX_ACTIVE_SESSIONS;

use super::active::Active;
use super::board::Board;
use super::scout::Scout;
use crate::SessionFile;
use crate::follow::bell::Look;
use crate::follow::lookout::Lookout;
use crate::follow::{lock, now};

/// The time between sweeps of the followed sessions: just after a change, and at rest.
const PACE: RangeInclusive<Duration> = Duration::from_millis(250)..=Duration::from_secs(1);
/// Each of the two walks through the home takes one part in this many of a core, within the bounds below.
const WALK_SHARE: u32 = 500;
const WALK_PACE: RangeInclusive<Duration> = Duration::from_secs(1)..=Duration::from_secs(300);
/// The share of listing when a hint asks for it.
const HURRIED_SHARE: u32 = 20;
/// A session that was last written longer ago is taken to be quiet until it is shown. This outlasts most builds.
const RECENT: Duration = Duration::from_secs(3600);
/// Readers fetch the lists again after each change, so changes are told no more often than this.
const ANNOUNCEMENT_GAP: Duration = Duration::from_millis(100);

/// When a walk last ended, and what it took.
#[derive(Clone, Copy)]
struct Walk(Instant, Duration);

impl Walk {
    fn timed(walk: impl FnOnce()) -> Self {
        let began = Instant::now();
        walk();
        Self(Instant::now(), began.elapsed())
    }

    fn is_due(self, hurried: bool) -> bool {
        let pause = (self.1 * WALK_SHARE).clamp(*WALK_PACE.start(), *WALK_PACE.end());
        self.0.elapsed() >= if hurried { pause.min(self.1 * HURRIED_SHARE) } else { pause }
    }
}

pub(super) struct Worker {
    board: Arc<Board>,
    scout: Scout,
    /// By id.
    active: HashMap<String, Active>,
    listed: Walk,
    surveyed: Option<Walk>,
    must_list: bool,
    /// Those that the scout wants watched. Absent when they may have changed.
    folders: Option<HashSet<PathBuf>>,
}

impl Worker {
    pub fn new(board: Arc<Board>) -> Self {
        let mut scout = Scout::new(board.bridge.clone());
        let listed = Walk::timed(|| scout.list(&board.index));
        board.bell.ring(|_| ());
        // Once more, for sessions that appear before their folders are watched.
        Self { board, scout, active: HashMap::new(), listed, surveyed: None, must_list: true, folders: None }
    }

    pub fn run(mut self) {
        let mut lookout = Lookout::new(self.board.bell.clone(), PACE);
        while let Some(look) = lookout.next() {
            let found = self.read(&look);
            lookout.looked(&look, found || self.must_list);
            self.explore(&look);
            let regrouped = self.regroup();
            let heard = self.hear();
            if regrouped
                || look.rearranged
                || self.folders.is_none()
                || self.active.values().any(|one| one.tail.has_spread())
            {
                let mut folders = self.folders.get_or_insert_with(|| self.scout.folders(&self.board.index)).clone();
                folders.extend(self.active.values_mut().flat_map(|one| one.tail.folders()));
                lookout.watch(folders);
            }
            let posted = self.active.iter_mut().filter_map(|(id, one)| one.post(id, &self.board).then_some(())).count();
            self.board.welcome(&heard);
            let teams = look.paths.iter().any(|path| path.ancestors().take(2).any(|folder| folder.ends_with("teams")));
            if std::mem::take(&mut self.scout.changed) || posted > 0 || teams {
                self.board.announce();
                std::thread::sleep(ANNOUNCEMENT_GAP);
            }
        }
    }

    /// Returns whether any followed session had something new.
    fn read(&mut self, look: &Look) -> bool {
        let mut found = false;
        for (id, one) in &mut self.active {
            one.tail.guide(lock(&self.board.index).file(id).map(|file| file.path()));
            if one.look(look) {
                found = true;
                self.must_list |= one.tail.file().is_some_and(|file| self.scout.check(file.path(), &self.board.index));
            }
        }
        found
    }

    fn explore(&mut self, look: &Look) {
        let index = &self.board.index;
        for path in &look.paths {
            self.must_list |= self.scout.check(path, index) && look.rearranged;
        }
        if self.listed.is_due(self.must_list) {
            self.listed = Walk::timed(|| self.scout.list(index));
            self.must_list = false;
            self.folders.take_if(|_| self.scout.changed);
        }
        if self.surveyed.is_none_or(|walk| walk.is_due(false)) {
            // At first every child is new, and only the recent ones are worth tracing to their roots.
            let since = self.surveyed.map_or(now().millis() - RECENT.as_millis() as i64, |_| i64::MIN);
            self.surveyed = Some(Walk::timed(|| self.scout.survey(index, Timestamp::from_millis(since))));
        }
    }

    /// Lets go of settled sessions and takes up stirred ones. Returns whether there were any.
    fn regroup(&mut self) -> bool {
        let (now, before) = (now(), self.active.len());
        let mut index = lock(&self.board.index);
        let is_session =
            |id: &str, one: &Active| index.file(id).is_some() || (one.was_told && !self.scout.is_child(id));
        self.active.retain(|id, one| !one.has_settled() && is_session(id, one));
        let mut regrouped = self.active.len() < before;
        let recent = std::mem::take(&mut self.scout.stirred).into_iter().filter(|(_, at)| now.since(*at) < RECENT);
        let wanted = std::mem::take(&mut *lock(&self.board.wanted)).into_iter().map(|id| (id, now));
        let mut newcomers: Vec<_> =
            recent.chain(wanted).filter_map(|(id, at)| Some((index.file(&id)?.clone(), at))).collect();
        let rows_without_files = index.without_files().len();
        index.live.retain(|id, _| self.active.contains_key(id));
        self.scout.changed |= index.without_files().len() < rows_without_files;
        drop(index);
        newcomers.sort_by_key(|(_, at)| Reverse(*at));
        for (file, at) in newcomers.into_iter().take(MAX_ACTIVE_SESSIONS) {
            if !self.active.contains_key(file.id()) && self.make_room(at) {
                let opened = Active::open(&self.board, SessionFile::clone(&file), at);
                self.active.extend(opened.map(|one| (file.id().to_owned(), one)));
                regrouped = true;
            }
        }
        regrouped
    }

    /// Applies what was injected, and takes up the sessions that it is about. Returns their ids.
    fn hear(&mut self) -> HashSet<String> {
        let injected = std::mem::take(&mut *lock(&self.board.injected));
        let heard = injected.iter().map(|(id, _)| id.clone()).collect();
        for (id, events) in injected {
            if !self.active.contains_key(&id) && !self.scout.is_child(&id) && self.make_room(now()) {
                let file = lock(&self.board.index).file(&id).map(|file| SessionFile::clone(file));
                let opened = file.and_then(|file| Active::open(&self.board, file, now()));
                self.active.insert(id.clone(), opened.unwrap_or_else(|| Active::awaiting(&self.board, &id)));
            }
            if let Some(one) = self.active.get_mut(&id) {
                one.inject(events);
            }
        }
        heard
    }

    /// Whether there is room for a session that was written to at this time, if need be in place of an idler one.
    fn make_room(&mut self, at: Timestamp) -> bool {
        if self.active.len() >= MAX_ACTIVE_SESSIONS {
            let idle = self.active.iter().filter(|(_, one)| !one.is_at_work && one.stirred_at < at);
            let Some(id) = idle.min_by_key(|(_, one)| one.stirred_at).map(|(id, _)| id.clone()) else { return false };
            self.active.remove(&id);
            lock(&self.board.index).live.remove(&id);
        }
        true
    }
}
