//! What `sessions/<pid>.json` shows of the process that runs a session.

mod system;

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use offshoot_sdk::event::{ProcessInfo, StatusReport};
use offshoot_sdk::{AgentId, Event, EventKind, Source, Status, Timestamp};

use super::shared::Shared;
use crate::harness::Output;

/// Real ones have under a kilobyte.
const LARGEST_FILE: u64 = 64 << 10;
/// A call's record may be stamped this much later than the dialog that it causes.
const DIALOG_LAG: Duration = Duration::from_millis(500);

records! {
    ProcessFile { pid, session_id, started_at, proc_start, pid_domain, status, status_updated_at, waiting_for }
}

/// What one file and the operating system say together.
struct Sighting {
    process: ProcessInfo,
    /// Since when it waits for a person, and for what.
    waiting: Option<(Timestamp, Option<String>)>,
}

pub(super) struct Watch {
    folder: PathBuf,
    session: String,
    shared: Shared,
    requests_seen: usize,
    process: Option<ProcessInfo>,
    /// The live process's file, which spares a look at the others.
    file: Option<PathBuf>,
    waiter: Option<(AgentId, Timestamp)>,
}

impl Watch {
    pub fn start(config: &Path, session: &str, shared: &Shared, out: &mut Output<'_>) {
        let (folder, session, shared) = (config.join("sessions"), session.to_owned(), shared.clone());
        Self { folder, session, shared, requests_seen: 0, process: None, file: None, waiter: None }.enqueue(out);
    }

    /// It goes to the back of the queue whenever more files are asked for, since it must know every agent's open calls.
    fn enqueue(self, out: &mut Output<'_>) {
        let mut slot = Some(self);
        out.probe(move |out| {
            let Some(mut watch) = slot.take() else { return false };
            let requests = watch.shared.lock().requests;
            if std::mem::replace(&mut watch.requests_seen, requests) == requests {
                watch.look(out);
                slot = Some(watch);
            } else {
                watch.enqueue(out);
            }
            slot.is_some()
        });
    }

    fn look(&mut self, out: &mut Output<'_>) {
        let sighting = self.best_sighting();
        // A clean exit removes the file.
        let process = sighting.as_ref().map(|seen| seen.process).or(self.process.map(|_| ProcessInfo::new(false)));
        if let Some(process) = process.filter(|_| process != self.process) {
            self.process = Some(process);
            emit(&AgentId::root(), process, SystemTime::now().into(), out);
        }
        let (since, reason) = sighting.and_then(|seen| seen.waiting).unzip();
        let waiter = since.and_then(|since| Some((self.asker(since)?, since)));
        if waiter != self.waiter {
            if let Some((agent, since)) = self.waiter.take() {
                emit(&agent, Status::Running, since.plus(Duration::from_millis(1)), out);
            }
            if let Some((agent, since)) = &waiter {
                emit(agent, StatusReport::new(Status::Waiting).message(reason.flatten()), *since, out);
            }
            self.waiter = waiter;
        }
    }

    /// The file does not say who asks. It is the agent that made the last call before the wait began.
    fn asker(&self, since: Timestamp) -> Option<AgentId> {
        let facts = self.shared.lock();
        let calls = facts.open_calls.iter().flat_map(|(agent, times)| times.iter().map(move |&at| (at, agent)));
        calls.filter(|&(at, _)| at <= since.plus(DIALOG_LAG)).max().map(|(_, agent)| agent.clone())
    }

    /// A killed process leaves its file, so a resumed session can have several.
    fn best_sighting(&mut self) -> Option<Sighting> {
        let others = std::iter::once(&self.folder).flat_map(|folder| folder.read_dir().into_iter().flatten().flatten());
        let mut best = None;
        for path in self.file.take().into_iter().chain(others.map(|entry| entry.path())) {
            best = sight(&path, &self.session).or(best);
            if best.as_ref().is_some_and(|seen| seen.process.alive) {
                self.file = Some(path);
                break;
            }
        }
        best
    }
}

fn emit(agent: &AgentId, kind: impl Into<EventKind>, at: Timestamp, out: &mut Output<'_>) {
    out.emit(Event::new(agent, kind).source(Source::Process).at(at));
}

/// `None` if the file is another session's, or is about a process that cannot be seen from here.
fn sight(path: &Path, session: &str) -> Option<Sighting> {
    path.metadata().ok().filter(|metadata| metadata.is_file() && metadata.len() <= LARGEST_FILE)?;
    let bytes = std::fs::read(path).ok()?;
    let file = serde_json::from_slice::<ProcessFile<'_>>(&bytes).ok().filter(|file| file.session_id.is(session))?;
    if file.pid_domain.filled().is_some_and(|domain| !system::is_own_domain(&domain)) {
        return None;
    }
    let (pid, started_at) = (file.pid.u64()?.try_into().ok()?, file.started_at.time());
    let alive = system::is_running(pid, file.proc_start.filled().as_deref(), started_at)?;
    let since = file.status_updated_at.time().filter(|_| alive && file.status.is("waiting"));
    let waiting = since.map(|since| (since, file.waiting_for.filled().map(String::from)));
    Some(Sighting { process: ProcessInfo::new(alive).since(started_at.filter(|_| alive)), waiting })
}
