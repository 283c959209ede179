//! `HeldSession`: one session of a home that is in memory, with its row in the list.
//!
//! The row is always made from the same reducer that the session's followers read. That is why the list and an opened
//! session agree.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use offshoot_sdk::{Reducer, Scope, Timestamp};

use super::changes::ChangeNotifier;
use super::rows::CachedRow;
use crate::follow::loading::{DeferredConversation, Demand, load_for_opening};
use crate::follow::lock;
use crate::follow::shared_session::{SessionState, SharedSession};
use crate::follow::wake::StopOnDrop;
use crate::live::{FileTail, LiveSession, PollRequest};
use crate::{Error, SessionSummary};

#[derive(Debug)]
pub(super) struct HeldSession {
    pub shared: Arc<SharedSession>,
    id: String,
    notifier: Arc<ChangeNotifier>,
    /// No other lock is taken while this one is held, so it can be read while the session's files are being read.
    info: Mutex<HeldInfo>,
}

#[derive(Debug, Default)]
pub(super) struct HeldInfo {
    /// The latest row. It is out of date while the session is followed but not loaded.
    pub row: Option<Arc<CachedRow>>,
    /// The `tree_version` of the session that `row` was made from.
    row_version: u64,
    /// The tracker of attention events that has been given `row`.
    tracker_id: u64,
    /// Whether the session should be loaded and polled. If not, it is held only for the events that were pushed to it.
    pub is_followed: bool,
    pub is_loaded: bool,
    /// The session's file could not be read, so it has no row.
    pub is_unreadable: bool,
    /// The session was not in the index when it was first held, so no list has shown it yet.
    pub is_new: bool,
    /// A list has waited in vain for the current read, so further lists do not wait for it.
    pub is_slow: bool,
    pub has_pushed_events: bool,
    /// The session was read from a file that has since been deleted.
    pub is_deleted: bool,
    /// The session was in the index when it was last unfollowed.
    pub was_indexed: bool,
    /// The files may have something that has not been read, so the row must not be cached yet.
    pub needs_full_poll: bool,
    /// When the session was last written or pushed to.
    pub active_at: Option<Timestamp>,
    /// When the root's latest turn started, according to pushed events.
    pub pushed_turn_at: Option<Timestamp>,
    /// Present while the session is open. Each follower holds a clone of this `Arc`.
    pub poll_thread: Option<Arc<StopOnDrop>>,
    /// When a follower of the session was last seen to exist.
    pub opened_at: Option<Timestamp>,
    /// The poll that the reading pool has been asked for, and whether a job has been started for it.
    pub queued_poll: Option<PollRequest>,
    pub has_job: bool,
    /// The folders to watch for this session.
    pub folders: HashSet<PathBuf>,
}

impl HeldInfo {
    pub fn is_at_work(&self) -> bool {
        self.row.as_ref().is_some_and(|row| row.is_at_work())
    }
}

/// What a poll in the reading pool found.
#[derive(Default)]
pub(super) struct PollOutcome {
    /// The session's own file, if anything was new.
    pub written: Option<PathBuf>,
    pub folders_changed: bool,
}

impl HeldSession {
    pub fn new(id: &str, files: FileTail, notifier: Arc<ChangeNotifier>, info: HeldInfo) -> Self {
        let shared = Arc::new(SharedSession::of_home(LiveSession::unloaded(files), notifier.signal.clone()));
        Self { shared, id: id.to_owned(), notifier, info: Mutex::new(info) }
    }

    pub fn info(&self) -> MutexGuard<'_, HeldInfo> {
        lock(&self.info)
    }

    /// The current row. This reads the session's files if it is not loaded, and waits if another thread is reading
    /// them.
    pub fn read_row(&self) -> Option<Arc<CachedRow>> {
        self.shared.with(|state| {
            if !state.live.is_loaded() {
                self.load_tree(state).ok()?;
            }
            self.shared.meet(state, Demand::Tree);
            self.refresh_row(state)
        })
    }

    /// The current row, if that can be had without reading a file or waiting for another thread.
    pub fn try_row(&self) -> Option<Arc<CachedRow>> {
        self.shared.try_with(|state| {
            if !state.live.is_loaded() && state.live.files().is_some_and(|files| !files.has_known_file()) {
                self.load_tree(state).ok()?;
            }
            if state.meets(Demand::Tree) { self.refresh_row(state) } else { None }
        })?
    }

    /// Opens the session, unless it is open already, and loads what `demand` needs. `scope` is the most that it will
    /// ever keep.
    pub fn open(&self, scope: &Scope, demand: Demand) -> Result<(), Error> {
        self.shared.publish(|state| {
            if !state.is_open {
                state.is_open = true;
                let outcome = self.load(state, |live| load_for_opening(live, scope, demand));
                outcome.inspect_err(|_| state.is_open = false)?;
                state.needs_snapshot = true;
                if state.live.reducer().scope() != scope {
                    state.deferred = DeferredConversation::of(scope);
                }
            }
            self.shared.meet(state, demand);
            Ok(())
        })
    }

    /// Loads the session or reads what is new. The reading pool calls this for sessions that are not open.
    pub fn poll(&self, request: &PollRequest) -> PollOutcome {
        self.shared.with(|state| {
            let mut outcome = PollOutcome::default();
            let mut found = false;
            if state.is_open {
                return outcome;
            } else if state.live.is_loaded() {
                self.info().needs_full_poll &= !request.poll_all;
                found = self.shared.poll(state, request);
            } else if self.load_tree(state).is_ok() {
                // A list that was asked for during the load may have left this session out.
                self.notifier.mark_changed();
            }
            self.refresh_row(state);
            let Some(files) = state.live.files() else { return outcome };
            if let Some(folders) = files.changed_folders(request) {
                let mut info = self.info();
                outcome.folders_changed = info.folders != folders;
                info.folders = folders;
            }
            if found {
                self.info().active_at = Some(files.home().now());
                outcome.written = files.file().map(|file| file.path().to_owned());
            }
            outcome
        })
    }

    /// Frees the session's reducer and decoders, and keeps its last row. Returns the reducer for the caller to drop, or
    /// `None` if another thread is using the session or `may_unload` refuses.
    pub fn try_unload(&self, may_unload: impl FnOnce(&HeldInfo) -> bool) -> Option<Reducer> {
        self.shared.try_with(|state| {
            self.refresh_row(state);
            let mut info = self.info();
            if !may_unload(&info) {
                return None;
            }
            info.is_loaded = false;
            info.folders = HashSet::new();
            drop(info);
            self.shared.close(state);
            Some(state.live.unload())
        })?
    }

    fn load_tree(&self, state: &mut SessionState) -> Result<(), Error> {
        self.load(state, |live| if live.load_from_cache() { Ok(()) } else { live.load_and_store(Scope::tree()) })
    }

    /// Loads the session with `load`, and records the outcome.
    fn load(
        &self,
        state: &mut SessionState,
        load: impl FnOnce(&mut LiveSession) -> Result<(), Error>,
    ) -> Result<(), Error> {
        if let Some(files) = state.live.files() {
            // An open session must find its files even if the home is not being scanned. The others are told by the
            // scan.
            files.set_searching(state.is_open);
        }
        self.info().needs_full_poll = false;
        let outcome = load(&mut state.live);
        let mut info = self.info();
        info.is_loaded = outcome.is_ok();
        info.is_unreadable = outcome.is_err();
        if info.is_unreadable && info.row.take().is_some() {
            drop(info);
            self.notifier.mark_changed();
        }
        outcome
    }

    /// Brings the row up to date, and marks the lists as changed if it differs. `None` if the session is not loaded.
    pub fn refresh_row(&self, state: &mut SessionState) -> Option<Arc<CachedRow>> {
        if !state.live.is_loaded() {
            return None;
        }
        self.shared.send(state);
        let has_pushed_events = !state.live.pushed().is_empty();
        let files = state.live.files()?;
        let path = files.file().map(|file| file.path().display().to_string());
        let is_deleted = files.is_deleted();
        let is_waiting = files.is_waiting();

        let mut info = self.info();
        info.is_slow = false;
        info.needs_full_poll |= is_waiting;
        // `Follower::inject` pushes to the session directly, and its events must outlast the follower too.
        info.has_pushed_events |= has_pushed_events;
        let was_deleted = std::mem::replace(&mut info.is_deleted, is_deleted);
        let previous = info.row.clone();
        let tracker_id = self.notifier.attention.tracker_id();
        let is_tracked = std::mem::replace(&mut info.tracker_id, tracker_id) == tracker_id;
        let is_current = is_tracked && info.row_version == state.tree_version;
        drop(info);
        if was_deleted != is_deleted {
            self.notifier.mark_changed();
        }
        if is_current && previous.as_ref().is_some_and(|row| row.row.summary.path == path) {
            return previous;
        }

        let session = state.live.reducer().session_in(&Scope::tree());
        let mut summary = SessionSummary::without_file(&self.id, Timestamp::from_millis(0), &session);
        summary.path = path;
        let mut row = CachedRow::new(summary, session);
        let mut info = self.info();
        row.progress.add_turn_start(info.pushed_turn_at);
        let row = Arc::new(row);
        info.row = Some(row.clone());
        info.row_version = state.tree_version;
        // A list leaves out a new session while it is being read, so its first row is a change too.
        let has_changed = previous.map_or(info.is_new, |previous| previous != row);
        drop(info);
        if self.notifier.attention.offer(&row) {
            self.notifier.signal.wake();
        }
        if has_changed {
            self.notifier.mark_changed();
        }
        Some(row)
    }
}
