//! The thread of a home follower.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use offshoot_sdk::Timestamp;
use offshoot_sdk::limits::MAX_ACTIVE_SESSIONS;

use super::followed_session::FollowedSession;
use super::scanner::HomeScanner;
use super::shared_home::SharedHome;
use crate::SessionFile;
use crate::follow::scheduler::PollScheduler;
use crate::follow::wake::PollRequest;
use crate::follow::{lock, now};

/// The time between sweeps of the followed sessions: just after a change, and at rest.
const POLL_INTERVAL: RangeInclusive<Duration> = Duration::from_millis(250)..=Duration::from_secs(1);
/// Each of the two walks through the home takes one part in this many of a core, within the bounds below.
const SCAN_CPU_DIVISOR: u32 = 500;
const SCAN_INTERVAL: RangeInclusive<Duration> = Duration::from_secs(1)..=Duration::from_secs(300);
/// The share of listing when a hint asks for it.
const URGENT_SCAN_CPU_DIVISOR: u32 = 20;
/// A session that was last written longer ago is taken to be quiet until it is shown. This outlasts most builds.
const RECENT: Duration = Duration::from_secs(3600);
/// Readers fetch the lists again after each change, so changes are told no more often than this.
const NOTIFY_INTERVAL: Duration = Duration::from_millis(100);

/// When a walk last ended, and what it took.
#[derive(Clone, Copy)]
struct LastScan(Instant, Duration);

impl LastScan {
    fn timed(walk: impl FnOnce()) -> Self {
        let began = Instant::now();
        walk();
        Self(Instant::now(), began.elapsed())
    }

    fn is_due(self, urgent: bool) -> bool {
        let pause = (self.1 * SCAN_CPU_DIVISOR).clamp(*SCAN_INTERVAL.start(), *SCAN_INTERVAL.end());
        self.0.elapsed() >= if urgent { pause.min(self.1 * URGENT_SCAN_CPU_DIVISOR) } else { pause }
    }
}

pub(super) struct HomeThread {
    home: Arc<SharedHome>,
    scanner: HomeScanner,
    /// By id.
    active: HashMap<String, FollowedSession>,
    listed: LastScan,
    last_full_scan: Option<LastScan>,
    must_list: bool,
    /// Those that the scout wants watched. Absent when they may have changed.
    folders: Option<HashSet<PathBuf>>,
}

impl HomeThread {
    pub fn new(home: Arc<SharedHome>) -> Self {
        let mut scanner = HomeScanner::new(home.bridge.clone());
        let listed = LastScan::timed(|| scanner.list(&home.index));
        home.wake_signal.notify(|_| ());
        // Once more, for sessions that appear before their folders are watched.
        Self { home, scanner, active: HashMap::new(), listed, last_full_scan: None, must_list: true, folders: None }
    }

    pub fn run(mut self) {
        let mut scheduler = PollScheduler::new(self.home.wake_signal.clone(), POLL_INTERVAL);
        while let Some(request) = scheduler.next() {
            let found = self.read(&request);
            scheduler.record_poll(&request, found || self.must_list);
            self.rescan(&request);
            let set_changed = self.update_followed_set();
            let applied = self.apply_injected();
            if set_changed
                || request.entries_changed
                || self.folders.is_none()
                || self.active.values().any(|one| one.tail.tracks_new_files())
            {
                let mut folders = self.folders.get_or_insert_with(|| self.scanner.folders(&self.home.index)).clone();
                folders.extend(self.active.values_mut().flat_map(|one| one.tail.folders()));
                scheduler.watch(folders);
            }
            let posted =
                self.active.iter_mut().filter_map(|(id, one)| one.publish_row(id, &self.home).then_some(())).count();
            self.home.mark_applied(&applied);
            let teams =
                request.paths.iter().any(|path| path.ancestors().take(2).any(|folder| folder.ends_with("teams")));
            if std::mem::take(&mut self.scanner.changed) || posted > 0 || teams {
                self.home.notify_changed();
                std::thread::sleep(NOTIFY_INTERVAL);
            }
        }
    }

    /// Returns whether any followed session had something new.
    fn read(&mut self, request: &PollRequest) -> bool {
        let mut found = false;
        for (id, one) in &mut self.active {
            one.tail.set_path(lock(&self.home.index).file(id).map(|file| file.path()));
            if one.poll(request) {
                found = true;
                self.must_list |= one.tail.file().is_some_and(|file| self.scanner.check(file.path(), &self.home.index));
            }
        }
        found
    }

    fn rescan(&mut self, request: &PollRequest) {
        let index = &self.home.index;
        for path in &request.paths {
            self.must_list |= self.scanner.check(path, index) && request.entries_changed;
        }
        if self.listed.is_due(self.must_list) {
            self.listed = LastScan::timed(|| self.scanner.list(index));
            self.must_list = false;
            self.folders.take_if(|_| self.scanner.changed);
        }
        if self.last_full_scan.is_none_or(|walk| walk.is_due(false)) {
            // At first every child is new, and only the recent ones are worth tracing to their roots.
            let since = self.last_full_scan.map_or(now().millis() - RECENT.as_millis() as i64, |_| i64::MIN);
            self.last_full_scan =
                Some(LastScan::timed(|| self.scanner.scan_all_transcripts(index, Timestamp::from_millis(since))));
        }
    }

    /// Lets go of settled sessions and takes up stirred ones. Returns whether there were any.
    fn update_followed_set(&mut self) -> bool {
        let (now, before) = (now(), self.active.len());
        let mut index = lock(&self.home.index);
        let is_session = |id: &str, one: &FollowedSession| {
            index.file(id).is_some() || (one.has_injected_events && !self.scanner.is_child(id))
        };
        self.active.retain(|id, one| !one.has_settled() && is_session(id, one));
        let mut set_changed = self.active.len() < before;
        let recent =
            std::mem::take(&mut self.scanner.recently_written).into_iter().filter(|(_, at)| now.since(*at) < RECENT);
        let wanted = std::mem::take(&mut *lock(&self.home.wanted)).into_iter().map(|id| (id, now));
        let mut newcomers: Vec<_> =
            recent.chain(wanted).filter_map(|(id, at)| Some((index.file(&id)?.clone(), at))).collect();
        let rows_without_files = index.without_files().len();
        index.live.retain(|id, _| self.active.contains_key(id));
        self.scanner.changed |= index.without_files().len() < rows_without_files;
        drop(index);
        newcomers.sort_by_key(|(_, at)| Reverse(*at));
        for (file, at) in newcomers.into_iter().take(MAX_ACTIVE_SESSIONS) {
            if !self.active.contains_key(file.id()) && self.make_room(at) {
                let opened = FollowedSession::open(&self.home, SessionFile::clone(&file), at);
                self.active.extend(opened.map(|one| (file.id().to_owned(), one)));
                set_changed = true;
            }
        }
        set_changed
    }

    /// Applies what was injected, and takes up the sessions that it is about. Returns their ids.
    fn apply_injected(&mut self) -> HashSet<String> {
        let injected = std::mem::take(&mut *lock(&self.home.injected));
        let applied = injected.iter().map(|(id, _)| id.clone()).collect();
        for (id, events) in injected {
            if !self.active.contains_key(&id) && !self.scanner.is_child(&id) && self.make_room(now()) {
                let file = lock(&self.home.index).file(&id).map(|file| SessionFile::clone(file));
                let opened = file.and_then(|file| FollowedSession::open(&self.home, file, now()));
                self.active.insert(id.clone(), opened.unwrap_or_else(|| FollowedSession::awaiting(&self.home, &id)));
            }
            if let Some(one) = self.active.get_mut(&id) {
                one.inject(events);
            }
        }
        applied
    }

    /// Whether there is room for a session that was written to at this time, if need be in place of an idler one.
    fn make_room(&mut self, at: Timestamp) -> bool {
        if self.active.len() >= MAX_ACTIVE_SESSIONS {
            let idle = self.active.iter().filter(|(_, one)| !one.is_at_work && one.active_at < at);
            let Some(id) = idle.min_by_key(|(_, one)| one.active_at).map(|(id, _)| id.clone()) else { return false };
            self.active.remove(&id);
            lock(&self.home.index).live.remove(&id);
        }
        true
    }
}
