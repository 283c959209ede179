//! Finds the rollouts of each of a session's threads, and asks for each to be read once. All rollouts of a thread go
//! through one [`RolloutDecoder`], in the order in which they were written.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use offshoot_sdk::DiagnosticKind;

use super::RolloutDecoder;
use super::writer_lock::LockWatcher;
use crate::harness::codex::file_names::{likely_paths, thread_id_of};
use crate::harness::codex::history::{in_order, rollout_id};
use crate::harness::codex::index::RolloutIndex;
use crate::harness::codex::layout::{RolloutFolder, rollout_folders_near};
use crate::harness::codex::titles::TitleCache;
use crate::harness::{Decoder, Output};

const MISSING_ROLLOUT: &str = "a subagent's rollout is gone";

type SharedDecoder = Arc<Mutex<RolloutDecoder>>;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What all files of one session share.
struct SessionFiles {
    index: RolloutIndex,
    folders: Vec<RolloutFolder>,
    root_rollout: PathBuf,
    /// The threads that are being read. A damaged rollout can name a thread twice, or name its own ancestor.
    threads: Mutex<HashSet<String>>,
    locks: LockWatcher,
}

/// The decoder of one rollout file.
pub(in crate::harness::codex) struct RolloutFile {
    decoder: SharedDecoder,
    /// The file's place among its thread's rollouts, counted from 0.
    position: usize,
    /// `None` for input from a pipe, which has no path, so that no other file can be found.
    session: Option<Arc<SessionFiles>>,
    /// Set only for the session's first file, until that file is started.
    index: Option<RolloutIndex>,
}

impl RolloutFile {
    pub fn of_root(rollout: &Path, index: RolloutIndex, titles: TitleCache) -> Self {
        let decoder = Arc::new(Mutex::new(RolloutDecoder::of_root(thread_id_of(rollout), titles)));
        Self { decoder, position: 0, session: None, index: Some(index) }
    }

    fn start_session(&mut self, index: RolloutIndex, out: &mut Output<'_>) {
        let root_rollout = out.path().to_owned();
        let thread = thread_id_of(&root_rollout).map(str::to_owned);
        let session = Arc::new(SessionFiles {
            index,
            folders: rollout_folders_near(&root_rollout, Some(out.home())),
            threads: Mutex::new(thread.iter().cloned().collect()),
            locks: LockWatcher::start(out),
            root_rollout,
        });
        self.session = Some(session.clone());
        let mut search = thread.map(|thread| {
            let requested = vec![rollout_id(&session.root_rollout).to_owned()];
            RolloutSearch { requested, ..RolloutSearch::new(thread, self.decoder.clone(), &session) }
        });
        // This probe runs before those of the children, so they need not update the index themselves.
        out.probe(move |out| {
            session.index.update(&session.folders);
            if let Some(search) = &mut search {
                search.run(out);
            }
            true
        });
    }
}

impl Decoder for RolloutFile {
    fn start(&mut self, out: &mut Output<'_>) {
        if let Some(index) = self.index.take()
            && !out.path().as_os_str().is_empty()
        {
            self.start_session(index, out);
        }
    }

    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let mut decoder = lock(&self.decoder);
        if self.position < decoder.rollout_position {
            // A follower has read a later rollout before the end of this one.
            out.read_again();
        }
        decoder.decode(record, self.position, out)?;
        let Some(session) = &self.session else { return Ok(()) };
        for child in decoder.children.take_new() {
            if lock(&session.threads).insert(child.to_string()) {
                let child_decoder = Arc::new(Mutex::new(decoder.of_child(child.clone())));
                let mut search = RolloutSearch::new(child.to_string(), child_decoder, session);
                out.probe(move |out| search.run(out));
            }
        }
        Ok(())
    }

    fn caught_up(&mut self, out: &mut Output<'_>) {
        let mut decoder = lock(&self.decoder);
        decoder.caught_up(self.position, out);
        if let Some(session) = &self.session
            && let Some(thread) = thread_id_of(out.path())
        {
            session.locks.set_working(&decoder.agent, thread, decoder.turns.is_open());
        }
    }

    fn missing(&mut self, out: &mut Output<'_>) {
        out.report(DiagnosticKind::Missing, MISSING_ROLLOUT);
    }
}

/// The search for the rollouts of one thread, which runs on every read.
struct RolloutSearch {
    thread: String,
    decoder: SharedDecoder,
    session: Arc<SessionFiles>,
    /// The ids of the rollouts that have been asked for, in order.
    requested: Vec<String>,
    /// The version of the index at the last search.
    searched_version: Option<u64>,
}

impl RolloutSearch {
    fn new(thread: String, decoder: SharedDecoder, session: &Arc<SessionFiles>) -> Self {
        Self { thread, decoder, session: session.clone(), requested: Vec::new(), searched_version: None }
    }

    /// Asks for the rollouts that are new, and returns whether to search again on the next read.
    fn run(&mut self, out: &mut Output<'_>) -> bool {
        let version = Some(self.session.index.version());
        if version != self.searched_version {
            self.searched_version = version;
            self.request_new(self.session.index.rollouts_of(&self.thread, &self.session.folders), out);
        }
        if self.requested.is_empty() {
            // The index of a large home can be a moment late, and a new child should appear at once.
            let found = likely_paths(&self.thread, &self.session.root_rollout, &self.session.folders);
            self.request_new(found.into_iter().filter(|path| path.is_file()).take(1).collect(), out);
        }
        if self.requested.is_empty() && !out.is_following() {
            out.report(DiagnosticKind::Missing, MISSING_ROLLOUT);
            return false;
        }
        true
    }

    fn request_new(&mut self, rollouts: Vec<PathBuf>, out: &mut Output<'_>) {
        let is_requested = |requested: &[String], path: &Path| requested.iter().any(|id| id == rollout_id(path));
        if rollouts.iter().all(|path| is_requested(&self.requested, path)) {
            return;
        }
        let mut rollouts = in_order(rollouts);
        if thread_id_of(&self.session.root_rollout) == Some(&self.thread) {
            // The session's own file is always read first, so no rollout before it can be read.
            let own = rollouts.iter().position(|path| rollout_id(path) == rollout_id(&self.session.root_rollout));
            rollouts.drain(..own.unwrap_or(0));
        }
        let mut new_ones = rollouts.iter().skip_while(|path| is_requested(&self.requested, path));
        if new_ones.any(|path| is_requested(&self.requested, path)) {
            // A rollout has appeared that belongs before one that was already read.
            out.read_again();
        }
        for path in rollouts {
            if !is_requested(&self.requested, &path) {
                let position = self.requested.len();
                self.requested.push(rollout_id(&path).to_owned());
                let session = Some(self.session.clone());
                out.read_lines(path, RolloutFile { decoder: self.decoder.clone(), position, session, index: None });
            }
        }
    }
}
