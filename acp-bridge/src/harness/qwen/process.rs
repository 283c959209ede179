//! Finds out whether a Qwen Code process is running a session.
//!
//! A process with a terminal or an editor writes two files. `sessions/<pid>.json` in the home folder is removed when
//! the process exits, but left behind if it is killed. `<session>.runtime.json` beside the transcript stays in either
//! case. A headless run writes neither. The first file also holds a secret token, which is never read.

use std::path::{Path, PathBuf};
use std::time::Duration;

use offshoot_sdk::event::ProcessInfo;
use offshoot_sdk::{AgentId, Event, Source, Timestamp};

use super::layout::children_folder;
use super::settings::home_folder;
use crate::harness::Output;
use crate::harness::inputs;
use crate::harness::kit::{process, read_small_file};
use crate::harness::process_files::{self, MAX_FILE_BYTES};

/// In a session that has been silent for this long, unfinished agents are lost whatever became of the process.
const SILENCE: Duration = Duration::from_secs(600);

records! {
    RegistryFile { pid, session_id, started_at, proc_start, pid_ns }
}

records! {
    "snake_case";
    RuntimeFile { pid, session_id, started_at, hostname, work_dir }
}

pub(super) struct ProcessWatcher {
    session: String,
    registry: Option<PathBuf>,
    runtime_file: PathBuf,
    /// The state that was last emitted.
    emitted: Option<ProcessInfo>,
    /// How many files named a process at the last check. The costly search for a headless run is repeated only when
    /// there are more.
    process_count: usize,
}

impl ProcessWatcher {
    /// Checks the process of the root transcript that is being read, at the end of every read.
    pub fn start(out: &mut Output<'_>) {
        let Some(session) = out.path().file_stem().and_then(|stem| stem.to_str()) else { return };
        let mut watcher = Self {
            session: session.to_owned(),
            registry: home_folder(out.home()).map(|folder| folder.join("sessions")),
            runtime_file: out.path().with_extension("runtime.json"),
            emitted: None,
            process_count: 0,
        };
        out.after_files(move |out| {
            watcher.check(out);
            true
        });
    }

    fn check(&mut self, out: &mut Output<'_>) {
        let runtime = read_small_file(&self.runtime_file, MAX_FILE_BYTES).unwrap_or_default();
        let runtime: RuntimeFile<'_> = serde_json::from_slice(&runtime).unwrap_or_default();
        let registered = self.registry.iter().flat_map(|registry| registered(registry, &self.session));
        let processes: Vec<_> = registered.chain(self.of_runtime_file(&runtime)).collect();
        let has_new_file = std::mem::replace(&mut self.process_count, processes.len()) < processes.len();
        let current = match processes.iter().find(|process| process.alive) {
            Some(alive) => *alive,
            None if self.emitted.is_some() => ProcessInfo::new(false),
            None if has_new_file && is_abandoned(&runtime, out) => ProcessInfo::new(false),
            None => return,
        };
        if self.emitted.replace(current) != Some(current) {
            out.emit(Event::new(AgentId::root(), current).source(Source::Process).at(out.home().now()));
        }
    }

    fn of_runtime_file(&self, file: &RuntimeFile<'_>) -> Option<ProcessInfo> {
        let is_other_host = |host: &str| differs_from_system_file(host, "/proc/sys/kernel/hostname");
        if !file.session_id.is(&self.session) || file.hostname.filled().is_some_and(|host| is_other_host(&host)) {
            return None;
        }
        let started_at = file.started_at.f64().map(|seconds| Timestamp::from_millis((seconds * 1000.0) as i64));
        observe(file.pid.u64()?, None, started_at)
    }
}

/// The processes that the files in the registry name for this session.
pub(super) fn registered(registry: &Path, session: &str) -> Vec<ProcessInfo> {
    let search = || {
        let paths = process_files::of_session(registry, session);
        let files = paths.iter().filter_map(|path| read_small_file(path, MAX_FILE_BYTES));
        files.filter_map(|bytes| of_registry_file(&serde_json::from_slice(&bytes).ok()?, session)).collect()
    };
    inputs::query(|| (registry, session), search)
}

/// `None` if the file is another session's, or names a process that cannot be checked from here.
fn of_registry_file(file: &RegistryFile<'_>, session: &str) -> Option<ProcessInfo> {
    let is_own_namespace = |namespace| process::is_own_domain(&format!("linux::pid:[{namespace}]"));
    if !file.session_id.is(session) || !file.pid_ns.u64().is_none_or(is_own_namespace) {
        return None;
    }
    // The start has the form `<boot id>:<clock ticks since boot>`.
    let start = file.proc_start.filled();
    let ticks = match start.as_deref().and_then(|start| start.rsplit_once(':')) {
        Some((boot, _)) if differs_from_system_file(boot, "/proc/sys/kernel/random/boot_id") => return None,
        Some((_, ticks)) => Some(ticks),
        None => start.as_deref(),
    };
    observe(file.pid.u64()?, ticks, file.started_at.time())
}

fn observe(pid: u64, start_ticks: Option<&str>, started_at: Option<Timestamp>) -> Option<ProcessInfo> {
    let alive = process::is_running(pid.try_into().ok()?, start_ticks, started_at)?;
    Some(if alive { ProcessInfo::new(true).since(started_at) } else { ProcessInfo::new(false) })
}

/// Whether the end of the process that wrote the files shows that nothing runs the session. It does not if a headless
/// run may have resumed the session since. The search for such a run is made only for a recent session, because it
/// looks at every process.
fn is_abandoned(runtime: &RuntimeFile<'_>, out: &Output<'_>) -> bool {
    if !has_recent_file(out) {
        return false;
    }
    inputs::note_volatile();
    runtime.work_dir.filled().is_none_or(|folder| is_qwen_running_in(Path::new(&*folder)) == Some(false))
}

/// Whether any agent has written lately. The root writes nothing while it waits for a child.
fn has_recent_file(out: &Output<'_>) -> bool {
    let is_recent = |path: &Path| {
        let modified = path.metadata().and_then(|metadata| metadata.modified());
        modified.is_ok_and(|modified| out.home().now().since(modified.into()) < SILENCE)
    };
    let children = || children_folder(out.path()).and_then(|folder| folder.read_dir().ok()).into_iter().flatten();
    is_recent(out.path()) || children().flatten().any(|entry| is_recent(&entry.path()))
}

/// `None` on a system that does not show its processes in `/proc`.
fn is_qwen_running_in(folder: &Path) -> Option<bool> {
    let runs_qwen = |process: &Path| {
        let command = std::fs::read_to_string(process.join("cmdline")).unwrap_or_default();
        // The program is `qwen` itself, or Node.js with options and then Qwen Code's script.
        command.split('\0').filter(|word| !word.starts_with('-')).take(2).any(|word| word.contains("qwen"))
    };
    let mut processes = Path::new("/proc").read_dir().ok()?.flatten().map(|entry| entry.path());
    Some(processes.any(|process| process.join("cwd").read_link().is_ok_and(|cwd| cwd == folder) && runs_qwen(&process)))
}

fn differs_from_system_file(value: &str, path: &str) -> bool {
    std::fs::read_to_string(path).is_ok_and(|own| own.trim() != value)
}
