//! Watches the process that runs a Claude Code session, through the file `sessions/<pid>.json` that each process keeps.
//! It emits whether the process is alive, which agent is waiting for a person, and whether the turn may go on.

use std::path::{Path, PathBuf};
use std::time::Duration;

use offshoot_sdk::event::{ProcessInfo, StatusReport, WakeFact};
use offshoot_sdk::{AgentId, Event, EventKind, Source, Status, Timestamp};

use super::queries::Query;
use super::session_state::SharedSessionState;
use crate::harness::Output;
use crate::harness::inputs;
use crate::harness::kit::{process, read_small_file};
use crate::harness::process_files::{self, MAX_FILE_BYTES};

/// The timestamp of a call's record can be this much later than the start of the dialog that the call causes.
const DIALOG_LAG: Duration = Duration::from_millis(500);
/// How long a process file may be incomplete, because it is being rewritten, before it counts as gone.
const MAX_REWRITE_TIME: Duration = Duration::from_secs(2);
/// Claude Code's default time limit for a hook.
const STOP_HOOK_SECONDS: u32 = 600;

records! {
    ProcessFile { pid, session_id, started_at, proc_start, pid_domain, status, status_updated_at, waiting_for }
}

/// The state of a process, combined from its file and from the operating system.
#[derive(Hash)]
pub(super) struct ProcessObservation {
    process: ProcessInfo,
    /// If the process is waiting for a person: since when, and for what reason.
    waiting: Option<(Timestamp, Option<String>)>,
    /// If the process is running a turn: since when.
    busy_since: Option<Timestamp>,
}

pub(super) struct ProcessWatcher {
    folder: PathBuf,
    session: String,
    shared: SharedSessionState,
    /// The process state that was last emitted.
    process: Option<ProcessInfo>,
    /// The live process's file. It is checked first, so that the other files usually need not be read.
    file: Option<PathBuf>,
    /// The agent that was last emitted as waiting, and since when.
    waiting_agent: Option<(AgentId, Timestamp)>,
    /// Since when the live process's file has been incomplete.
    incomplete_since: Option<Timestamp>,
    /// The end of a turn that was last emitted as being in doubt.
    doubtful_end: Option<Timestamp>,
}

impl ProcessWatcher {
    /// Checks the process at the end of every read. The check comes after all files, because it needs every agent's
    /// open calls to decide which agent is waiting.
    pub fn start(config: &Path, session: &str, shared: &SharedSessionState, out: &mut Output<'_>) {
        let folder = config.join("sessions");
        let session = session.to_owned();
        let shared = shared.clone();
        let mut watcher = Self {
            folder,
            session,
            shared,
            process: None,
            file: None,
            waiting_agent: None,
            incomplete_since: None,
            doubtful_end: None,
        };
        out.after_files(move |out| {
            watcher.poll(out);
            true
        });
    }

    /// Checks the process, and emits what has changed since the last poll.
    fn poll(&mut self, out: &mut Output<'_>) {
        if let Some(session) = self.shared.lock().continued_as.take() {
            self.session = session;
        }
        let known = self.file.as_deref().and_then(|path| read_small_file(path, MAX_FILE_BYTES));
        if self.is_being_rewritten(known.as_deref(), out.home().now()) {
            return;
        }
        let observation = self.best_observation(known.as_deref());
        // A clean exit removes the file, so a process whose file has disappeared has ended.
        let process = match &observation {
            Some(observed) => Some(observed.process),
            None if self.process.is_some() => Some(ProcessInfo::new(false)),
            None => None,
        };
        if process != self.process
            && let Some(process) = process
        {
            self.process = Some(process);
            emit(&AgentId::root(), process, out.home().now(), out);
        }
        self.watch_stop(observation.as_ref().and_then(|observed| observed.busy_since), out);
        let (since, reason) = observation.and_then(|observed| observed.waiting).unzip();
        let waiting_agent = since.and_then(|since| Some((self.waiting_agent_at(since)?, since)));
        if waiting_agent != self.waiting_agent {
            if let Some((agent, since)) = self.waiting_agent.take() {
                emit(&agent, Status::Running, since.plus(Duration::from_millis(1)), out);
            }
            if let Some((agent, since)) = &waiting_agent {
                emit(agent, StatusReport::new(Status::Waiting).message(reason.flatten()), *since, out);
            }
            self.waiting_agent = waiting_agent;
        }
    }

    /// Doubts the end of a turn while the process is still busy with that turn. It is then running the `Stop` hooks,
    /// and any of them can make the model go on.
    fn watch_stop(&mut self, busy_since: Option<Timestamp>, out: &mut Output<'_>) {
        let end = self.shared.lock().unconfirmed_end.filter(|&end| busy_since.is_some_and(|since| since <= end));
        match (std::mem::replace(&mut self.doubtful_end, end), end) {
            (known, Some(at)) if known != end => {
                emit(&AgentId::root(), WakeFact::EndInDoubt { seconds: STOP_HOOK_SECONDS }, at, out)
            }
            (Some(at), None) => emit(&AgentId::root(), WakeFact::EndConfirmed, at, out),
            _ => {}
        }
        let now = out.home().now();
        if out.is_following() && end.is_some_and(|end| now.since(end).as_secs() < STOP_HOOK_SECONDS.into()) {
            out.poll_again();
        }
    }

    /// Whether the live process's file, which has these bytes, has just become incomplete. Its last state then holds.
    fn is_being_rewritten(&mut self, bytes: Option<&[u8]>, now: Timestamp) -> bool {
        if bytes.is_none_or(|bytes| serde_json::from_slice::<ProcessFile<'_>>(bytes).is_ok()) {
            self.incomplete_since = None;
            return false;
        }
        now.since(*self.incomplete_since.get_or_insert(now)) < MAX_REWRITE_TIME
    }

    /// Decides which agent is waiting, since the process file does not say. It is the agent with the latest open call
    /// from before the wait began. For example, if the main agent's launch is open since 10:00 and its child's `Bash`
    /// call since 10:02, a dialog at 10:02 belongs to the child.
    ///
    /// If all such calls have ended, the dialog is for a later call, and the earliest of those decides.
    fn waiting_agent_at(&self, since: Timestamp) -> Option<AgentId> {
        let facts = self.shared.lock();
        let calls = facts.open_calls.iter().flat_map(|(agent, times)| times.iter().map(move |&at| (at, agent)));
        let latest_before = calls.clone().filter(|&(at, _)| at <= since.plus(DIALOG_LAG)).max();
        latest_before.or_else(|| calls.min()).map(|(_, agent)| agent.clone())
    }

    /// Finds the session's live process or, if there is none, a dead one. A killed process leaves its file behind, so a
    /// resumed session can have several files. `known` is the content of the file that was the live process's.
    fn best_observation(&mut self, known: Option<&[u8]>) -> Option<ProcessObservation> {
        let last = known.and_then(|bytes| observe_process(bytes, &self.session));
        if last.as_ref().is_some_and(|observed| observed.process.alive) {
            return last;
        }
        let (path, found) = find_process(&self.folder, &self.session).unzip();
        self.file = path.filter(|_| found.as_ref().is_some_and(|observed| observed.process.alive));
        found.or(last)
    }
}

/// The file and the state of the session's live process or, if there is none, of a dead one.
pub(super) fn find_process(folder: &Path, session: &str) -> Option<(PathBuf, ProcessObservation)> {
    let search = || {
        let mut dead = None;
        for path in process_files::of_session(folder, session) {
            match read_small_file(&path, MAX_FILE_BYTES).and_then(|bytes| observe_process(&bytes, session)) {
                Some(observed) if observed.process.alive => return Some((path, observed)),
                Some(observed) => dead = Some((path, observed)),
                None => {}
            }
        }
        dead
    };
    inputs::query(|| Query::Process(folder.to_owned(), session.to_owned()), search)
}

/// Whether a live process that began before `at` runs a session other than this one.
pub(super) fn other_session_runs_since(config: &Path, session: &str, at: Timestamp) -> bool {
    let is_other = |bytes: Vec<u8>| {
        let other = serde_json::from_slice::<ProcessFile<'_>>(&bytes).ok()?.session_id.filled()?;
        let process = observe_process(&bytes, &other)?.process;
        Some(other != session && process.alive && process.since <= Some(at))
    };
    let search = || {
        let files = process_files::of_live_processes(&config.join("sessions")).into_iter();
        files.filter_map(|path| is_other(read_small_file(&path, MAX_FILE_BYTES)?)).any(|is_other| is_other)
    };
    inputs::query(|| Query::OtherSessionRuns(config.to_owned(), session.to_owned(), at), search)
}

fn emit(agent: &AgentId, kind: impl Into<EventKind>, at: Timestamp, out: &mut Output<'_>) {
    out.emit(Event::new(agent, kind).source(Source::Process).at(at));
}

/// Parses one process file and checks its pid. Returns `None` if the file is malformed, belongs to another session, or
/// describes a process that cannot be checked from here, such as one in a container.
fn observe_process(bytes: &[u8], session: &str) -> Option<ProcessObservation> {
    let file = serde_json::from_slice::<ProcessFile<'_>>(bytes).ok().filter(|file| file.session_id.is(session))?;
    if file.pid_domain.filled().is_some_and(|domain| !process::is_own_domain(&domain)) {
        return None;
    }
    let pid = file.pid.u64()?.try_into().ok()?;
    let started_at = file.started_at.time();
    let alive = process::is_running(pid, file.proc_start.filled().as_deref(), started_at)?;
    if !alive {
        return Some(ProcessObservation { process: ProcessInfo::new(false), waiting: None, busy_since: None });
    }
    let since = if file.status.is("waiting") { file.status_updated_at.time() } else { None };
    let waiting = since.map(|since| (since, file.waiting_for.filled().map(String::from)));
    let busy_since = if file.status.is("busy") { file.status_updated_at.time() } else { None };
    Some(ProcessObservation { process: ProcessInfo::new(true).since(started_at), waiting, busy_since })
}
