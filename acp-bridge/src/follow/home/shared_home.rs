//! `SharedHome`: what the handles and threads of a followed home share. It takes pushed events, and has sessions read
//! in a pool of threads, so that one large session holds up no other.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Once, OnceLock};
use std::time::Instant;

use offshoot_sdk::{AgentId, Event, EventKind, Timestamp};
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::changes::ChangeNotifier;
use super::held_session::HeldSession;
use super::table::SessionTable;
use crate::Bridge;
use crate::follow::lock;
use crate::follow::wake::WakeSignal;
use crate::harness::catch_panic;
use crate::live::PollRequest;

/// More threads than most machines have cores, so that a few long reads still leave some for all the short ones.
const READING_THREADS: usize = 8;

#[derive(Debug)]
pub(in crate::follow) struct SharedHome {
    pub bridge: Bridge,
    pub(super) notifier: Arc<ChangeNotifier>,
    /// Never held while a file is read.
    table: Mutex<SessionTable>,
    /// Started when the first session is read.
    pool: OnceLock<ThreadPool>,
    pub(super) poll_results: Arc<PollResults>,
    pub(super) has_read_silent_sessions: Once,
}

/// What the reading pool reports to the scan thread.
#[derive(Debug, Default)]
pub(super) struct PollResults {
    /// Wakes the scan thread.
    pub signal: Arc<WakeSignal>,
    pub found_anything: AtomicBool,
    pub folders_changed: AtomicBool,
    /// The time taken by full polls that found nothing.
    pub idle_micros: AtomicU64,
}

impl SharedHome {
    pub(super) fn new(bridge: Bridge) -> Self {
        let notifier = Arc::<ChangeNotifier>::default();
        let table = Mutex::new(SessionTable::new(bridge.clone(), notifier.clone()));
        Self {
            bridge,
            notifier,
            table,
            pool: OnceLock::new(),
            poll_results: Arc::default(),
            has_read_silent_sessions: Once::new(),
        }
    }

    /// Notifies the readers of lists of a change that is in no session.
    #[cfg(feature = "hooks")]
    pub fn mark_changed(&self) {
        self.notifier.mark_changed();
    }

    pub fn now(&self) -> Timestamp {
        self.bridge.home().now()
    }

    pub(super) fn table(&self) -> MutexGuard<'_, SessionTable> {
        lock(&self.table)
    }

    pub(super) fn held_sessions(&self) -> Vec<Arc<HeldSession>> {
        self.table().held.values().cloned().collect()
    }

    pub(super) fn release_idle(&self) {
        let released = self.table().release_idle(self.now());
        drop(released);
    }

    /// Adds events to a session. Any later read of the session or its row includes them. This never waits for a file.
    pub fn push(&self, harness: &str, id: &str, events: Vec<Event>, transcript: Option<PathBuf>) {
        // A session with an empty id could be listed, but never opened.
        if id.is_empty() {
            return;
        }
        let is_about_root = |event: &Event| event.agent == AgentId::root() || event.agent == id;
        let starts_turn = |event: &&Event| matches!(event.kind, EventKind::TurnStarted) && !event.copied;
        let turn_at = events.iter().filter(starts_turn).rfind(|event| is_about_root(event)).and_then(|event| event.at);
        let mut table = self.table();
        let key = table.key_for(harness, id);
        let session = table.follow(&key);
        // The table stays locked until the events are in, or the session could be released in between.
        session.shared.push(events, transcript);
        let is_scanned = table.is_scanned;
        let mut info = session.info();
        let is_first = !std::mem::replace(&mut info.has_pushed_events, true);
        info.active_at = Some(self.now());
        info.pushed_turn_at = turn_at.or(info.pushed_turn_at);
        // A session from the cache must be read before it can take its first events.
        let must_read = !info.is_loaded || is_first;
        info.needs_full_poll |= must_read;
        info.is_unreadable = false;
        let must_load = is_scanned && must_read;
        if let Some(thread) = &info.poll_thread {
            thread.0.wake();
        }
        drop(info);
        drop(table);
        if must_load {
            self.schedule_poll(session, &PollRequest::default());
        }
        if is_first {
            self.notifier.mark_changed();
        }
        self.notifier.signal.wake();
    }

    /// A copy of the events that were pushed to the sessions with this id. `None` if another thread is using one of
    /// them.
    pub fn try_pushed_events(&self, id: &str) -> Option<Vec<Event>> {
        let table = self.table();
        let sessions: Vec<_> = table.possible_keys(id).filter_map(|key| table.held.get(&key).cloned()).collect();
        drop(table);
        let mut events = Vec::new();
        for session in sessions {
            session.shared.try_with(|state| events.extend(state.live.pushed().replay(true)))?;
        }
        Some(events)
    }

    /// Has the pool load or poll a session. Requests that come before the pool gets to it are merged into one.
    pub(super) fn schedule_poll(&self, session: Arc<HeldSession>, request: &PollRequest) {
        let mut info = session.info();
        let queued = info.queued_poll.get_or_insert_default();
        queued.poll_all |= request.poll_all;
        queued.entries_changed |= request.entries_changed;
        if !queued.poll_all {
            queued.paths.extend(request.paths.iter().cloned());
        }
        if std::mem::replace(&mut info.has_job, true) {
            return;
        }
        drop(info);
        let results = self.poll_results.clone();
        let pool = self.pool.get_or_init(|| {
            let builder = ThreadPoolBuilder::new().num_threads(READING_THREADS).thread_name(|_| "offshoot-read".into());
            builder.build().expect("the system can start a thread")
        });
        pool.spawn_fifo(move || run_polls(&session, &results));
    }
}

fn run_polls(session: &HeldSession, results: &PollResults) {
    loop {
        let mut info = session.info();
        let Some(request) = info.queued_poll.take() else {
            info.has_job = false;
            return;
        };
        let was_loaded = info.is_loaded;
        drop(info);
        let began = Instant::now();
        // A panic that reached the pool would abort the process.
        let outcome = catch_panic(|| session.poll(&request)).unwrap_or_default();
        if let Some(path) = outcome.written {
            results.found_anything.store(true, Ordering::Relaxed);
            // There may have been no file event, and the index needs the file's new time.
            results.signal.notify(|request| request.paths.extend([path]));
        } else if was_loaded && request.poll_all {
            results.idle_micros.fetch_add(began.elapsed().as_micros() as u64, Ordering::Relaxed);
        }
        if outcome.folders_changed {
            results.folders_changed.store(true, Ordering::Relaxed);
            results.signal.wake();
        }
    }
}
