//! `SharedSession`: a live session behind a lock, shared by the threads that poll it, push events to it and read it.
//! It turns the session's changes into patches, and wakes the subscribers.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, TryLockError};
use std::task::Waker;
use std::time::UNIX_EPOCH;

use offshoot_sdk::liveness::Pulse;
use offshoot_sdk::{Catalog, Change, Event, Patch, PatchVersion, Reducer, Scope, Timestamp};

use super::backlog::{Backlog, EntryMaker};
use super::loading::{DeferredConversation, Demand};
use super::lock;
use super::wake::WakeSignal;
use crate::SessionFile;
use crate::live::{LiveSession, PushedLog};

#[derive(Debug)]
pub(super) struct SharedSession {
    /// Held while files are read, which can take long. Take it before the other two locks.
    state: Mutex<SessionState>,
    /// What arrived while `state` was locked. The next thread that locks `state` applies it.
    mailbox: Mutex<Mailbox>,
    pub backlog: Mutex<Backlog>,
    /// The language of the reducer's labels.
    pub catalog: Catalog,
    /// A random number that distinguishes this session's patch numbers from those of any other, in any process.
    pub epoch: u64,
    /// The size of the pushed events, readable without the lock.
    pushed_bytes: AtomicUsize,
    /// Notified when the tree changes, so that a list can update its row.
    on_tree_change: Option<Arc<WakeSignal>>,
    /// The list found `state` locked, and must be notified when it is released.
    is_list_waiting: AtomicBool,
}

#[derive(Debug)]
pub(super) struct SessionState {
    pub live: LiveSession,
    /// Patches are kept, and heartbeats are made, only while the session is open.
    pub is_open: bool,
    /// Present while the session is open and its conversation has not been read.
    pub deferred: Option<DeferredConversation>,
    /// The session has just been opened, so its patches must begin with a snapshot.
    pub needs_snapshot: bool,
    /// Rises whenever anything but the blocks changes.
    pub tree_version: u64,
    /// One for each of the backlog's languages, in the same order.
    pulses: Vec<Pulse>,
    entry_maker: EntryMaker,
}

#[derive(Debug, Default)]
struct Mailbox {
    events: PushedLog,
    announced_path: Option<PathBuf>,
    listed_file: Option<SessionFile>,
    demand: Demand,
}

impl SharedSession {
    /// A session that belongs to one follower, and so is always open.
    pub fn standalone(live: LiveSession) -> Self {
        Self::new(live, true, None)
    }

    /// A session of a home, which is not open yet.
    pub fn of_home(live: LiveSession, on_tree_change: Arc<WakeSignal>) -> Self {
        Self::new(live, false, Some(on_tree_change))
    }

    fn new(mut live: LiveSession, is_open: bool, on_tree_change: Option<Arc<WakeSignal>>) -> Self {
        let catalog = live.reducer().labels().clone();
        // Numbers start from the system's time, so that a number from an earlier follower is never taken for one of
        // these. No patch is made in less than a microsecond.
        let mut backlog = Backlog::after(UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64);
        backlog.language_index(&catalog);
        Self {
            state: Mutex::new(SessionState {
                live,
                is_open,
                deferred: None,
                needs_snapshot: false,
                tree_version: 0,
                pulses: Vec::new(),
                entry_maker: EntryMaker::default(),
            }),
            mailbox: Mutex::default(),
            backlog: Mutex::new(backlog),
            catalog,
            epoch: uuid::Uuid::new_v4().as_u64_pair().1,
            pushed_bytes: AtomicUsize::new(0),
            on_tree_change,
            is_list_waiting: AtomicBool::new(false),
        }
    }

    /// Adds events without waiting, even while the session's files are being read. `transcript` is where the sender
    /// says that the session's transcript is.
    pub fn push(&self, events: Vec<Event>, transcript: Option<PathBuf>) {
        if transcript.is_some() {
            lock(&self.mailbox).announced_path = transcript;
        }
        match self.try_lock() {
            Some(state) => self.run(state, |state| state.live.push(events)),
            None => {
                let mut mailbox = lock(&self.mailbox);
                for event in events {
                    mailbox.events.push(event);
                }
            }
        }
    }

    /// Tells the session, without waiting, where the home's list has its file.
    pub fn set_listed_file(&self, file: SessionFile) {
        lock(&self.mailbox).listed_file = Some(file);
    }

    /// Tells the session, without waiting, what a subscriber needs. The next poll reads it.
    pub fn request(&self, demand: Demand) {
        let mut mailbox = lock(&self.mailbox);
        mailbox.demand = mailbox.demand.max(demand);
    }

    pub fn is_standalone(&self) -> bool {
        self.on_tree_change.is_none()
    }

    pub fn pushed_bytes(&self) -> usize {
        self.pushed_bytes.load(Ordering::Relaxed)
    }

    /// Runs `work` on the session. Its changes are sent to the subscribers by the next [`publish`](Self::publish).
    pub fn with<T>(&self, work: impl FnOnce(&mut SessionState) -> T) -> T {
        self.run(lock(&self.state), work)
    }

    /// Like [`with`](Self::with), but returns `None` at once if another thread is using the session.
    pub fn try_with<T>(&self, work: impl FnOnce(&mut SessionState) -> T) -> Option<T> {
        Some(self.run(self.try_lock()?, work))
    }

    /// Like [`try_with`](Self::try_with), for the thread that updates the list. If the session is in use, that thread
    /// is woken when the session is free, so that a change does not have to wait for its timer.
    pub fn try_with_or_wake_list(&self, work: impl FnOnce(&mut SessionState)) {
        self.is_list_waiting.store(true, Ordering::SeqCst);
        self.try_with(|state| {
            self.is_list_waiting.store(false, Ordering::SeqCst);
            work(state);
        });
    }

    /// Runs `work` on the session, and then sends all changes to the subscribers.
    pub fn publish<T>(&self, work: impl FnOnce(&mut SessionState) -> T) -> T {
        self.with(|state| {
            let result = work(state);
            self.send(state);
            result
        })
    }

    /// Reads the session as it is after the last patch, and returns that patch's number too. The files are read
    /// first if the session does not meet `demand`.
    pub fn numbered<T>(&self, demand: Demand, read: impl FnOnce(&mut Reducer) -> T) -> (u64, T) {
        self.with(|state| {
            self.meet(state, demand);
            self.read_numbered(state, read)
        })
    }

    fn read_numbered<T>(&self, state: &mut SessionState, read: impl FnOnce(&mut Reducer) -> T) -> (u64, T) {
        self.send(state);
        let seq = lock(&self.backlog).seq;
        (seq, read(state.live.reducer()))
    }

    /// The session as a snapshot with the number of the last patch. If another thread is using the session, or has
    /// yet to read what `demand` needs, this returns `None`, and `waker` is woken afterwards.
    pub fn snapshot(&self, scope: &Scope, demand: Demand, waker: &Waker) -> Option<Patch> {
        let mut backlog = lock(&self.backlog);
        let Some(state) = self.try_lock() else {
            backlog.must_wake = true;
            backlog.wake_later(waker);
            return None;
        };
        drop(backlog);
        self.run(state, |state| {
            if !state.meets(demand) {
                lock(&self.backlog).wake_later(waker);
                return None;
            }
            let (seq, session) = self.read_numbered(state, |reducer| reducer.session_in(scope));
            Some(Patch::new(seq, session.into()))
        })
    }

    /// Moves the reducer's changes to the backlog. The subscribers are woken when the lock is released.
    pub fn send(&self, state: &mut SessionState) {
        if !state.live.is_loaded() {
            return;
        }
        let now = state.live.now();
        let reducer = state.live.reducer();
        reducer.set_now(now);
        // Each subscriber takes a snapshot of its own, so a snapshot among these patches only has to name the agents.
        let mut patches = reducer.drain_as(PatchVersion::V2, &Scope::tree());
        let has_snapshot = patches.first().is_some_and(|patch| matches!(patch.change, Change::Snapshot { .. }));
        if std::mem::take(&mut state.needs_snapshot) && !has_snapshot {
            patches = vec![Patch::new(0, reducer.session_in(&Scope::tree()).into())];
        }
        if patches.iter().any(|patch| patch.change.changed_block().is_none()) {
            state.tree_version += 1;
            if let Some(signal) = &self.on_tree_change {
                signal.wake();
            }
        }
        if state.is_open {
            self.record(state, patches, now);
        }
    }

    /// Frees the patches of a session that nobody has open any more.
    pub fn close(&self, state: &mut SessionState) {
        state.is_open = false;
        state.deferred = None;
        state.entry_maker = EntryMaker::default();
        lock(&self.backlog).clear();
    }

    fn record(&self, state: &mut SessionState, patches: Vec<Patch>, now: Timestamp) {
        for pulse in &mut state.pulses {
            for patch in &patches {
                pulse.observe(patch, now);
            }
        }
        let v1_scopes = lock(&self.backlog).v1_subscribers.scopes(now);
        let changes = patches.into_iter().map(|patch| patch.change);
        let batch = state.entry_maker.batch(changes, state.live.reducer(), &v1_scopes);
        let new_languages = lock(&self.backlog).languages_from(state.pulses.len());
        for catalog in new_languages {
            let mut pulse = Pulse::new(catalog);
            pulse.observe(&Patch::new(0, state.live.reducer().session_in(&Scope::tree()).into()), now);
            state.pulses.push(pulse);
        }
        let mut backlog = lock(&self.backlog);
        backlog.push(batch, now);
        for (language, pulse) in state.pulses.iter_mut().enumerate() {
            if let Some(heartbeat) = pulse.poll(now) {
                backlog.push_heartbeat(language, heartbeat);
            }
        }
    }

    pub fn wake_subscribers(&self) {
        let wakers = lock(&self.backlog).take_wakers();
        for waker in wakers {
            waker.wake();
        }
    }

    fn try_lock(&self) -> Option<MutexGuard<'_, SessionState>> {
        match self.state.try_lock() {
            Ok(state) => Some(state),
            Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        }
    }

    fn run<T>(&self, mut state: MutexGuard<'_, SessionState>, work: impl FnOnce(&mut SessionState) -> T) -> T {
        self.apply_mailbox(&mut state);
        let result = work(&mut state);
        self.release(state);
        result
    }

    fn apply_mailbox(&self, state: &mut SessionState) {
        let mailbox = std::mem::take(&mut *lock(&self.mailbox));
        state.live.push(mailbox.events.replay(false));
        state.raise_demand(mailbox.demand);
        let Some(files) = state.live.files() else { return };
        if let Some(path) = mailbox.announced_path {
            files.set_announced_path(path);
        }
        if let Some(file) = mailbox.listed_file {
            files.set_listed_file(file);
        }
    }

    fn release(&self, mut state: MutexGuard<'_, SessionState>) {
        self.pushed_bytes.store(state.live.pushed().bytes(), Ordering::Relaxed);
        drop(state);
        if self.is_list_waiting.swap(false, Ordering::SeqCst)
            && let Some(signal) = &self.on_tree_change
        {
            signal.wake();
        }
        let must_wake = lock(&self.backlog).must_wake;
        if must_wake {
            self.wake_subscribers();
        }
    }
}
