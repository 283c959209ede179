//! Supervises the agent on Unix: forwards signals to it, and stops it when the editor has gone.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use nix::libc::siginfo_t;
use nix::sys::signal::SigSet;
use nix::sys::signal::Signal::{self, SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXFSZ};
use rustix::process::{Resource, Rlimit, setrlimit};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use super::agent_processes::AgentProcesses;
use super::streams::EditorStreams;

/// `SIGXFSZ` is caught but not forwarded, so a recording that reaches the file size limit gets a normal error.
const CAUGHT_SIGNALS: [Signal; 7] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXFSZ];

/// How long the agent gets to exit by itself before `SIGTERM`, and then again before `SIGKILL`.
const GRACE_PERIOD: Duration = Duration::from_secs(2);

const EDITOR_CHECK_INTERVAL: Duration = Duration::from_millis(200);

pub(super) struct Supervisor {
    processes: AgentProcesses,
    /// When the proxy last received a signal that asks it to exit.
    signalled_at: Mutex<Option<Instant>>,
}

impl Supervisor {
    pub fn spawn(agent: &mut Command) -> io::Result<(Arc<Self>, Child)> {
        // If `SIGCHLD` was inherited as ignored, the system would discard the agent's exit status.
        signal_hook::flag::register(signal_hook::consts::SIGCHLD, Arc::default())?;
        // The agent starts before the other handlers are installed, so that it inherits the signals that were ignored,
        // as by `nohup`. A signal that has a handler would be reset to its default action.
        let (processes, agent) = AgentProcesses::spawn(agent)?;
        let signals = SignalsInfo::<WithRawSiginfo>::new(CAUGHT_SIGNALS.map(|signal| signal as i32));
        let mut signals = signals.inspect_err(|_| processes.kill())?;
        let supervisor = Arc::new(Self { processes, signalled_at: Mutex::new(None) });
        let forwarding = supervisor.clone();
        thread::spawn(move || {
            // The agent has inherited the mask of blocked signals, and decides for itself when to take them.
            let _ = SigSet::from_iter(CAUGHT_SIGNALS).thread_unblock();
            for info in signals.forever() {
                forwarding.forward(&info);
            }
        });
        Ok((supervisor, agent))
    }

    fn forward(&self, info: &siginfo_t) {
        match Signal::try_from(info.si_signo) {
            Ok(SIGXFSZ) | Err(_) => {}
            Ok(signal @ (SIGUSR1 | SIGUSR2)) => self.processes.send(signal),
            Ok(signal) => {
                *self.signalled_at.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
                // The terminal sends Ctrl-C and Ctrl-\ to the whole group. Many agents exit at a second Ctrl-C.
                let has_arrived =
                    self.processes.shares_group && matches!(signal, SIGINT | SIGQUIT) && is_from_kernel(info);
                if !has_arrived {
                    self.processes.ask_to_exit(signal);
                }
            }
        }
    }

    /// Whether the proxy has been asked to exit within this time.
    pub fn was_signalled_within(&self, time: Duration) -> bool {
        self.signalled_at.lock().unwrap_or_else(PoisonError::into_inner).is_some_and(|at| at.elapsed() <= time)
    }

    /// Starts a thread that waits until the editor has gone, and then stops the agent if it is still running.
    pub fn stop_when_editor_exits(self: &Arc<Self>, editor: EditorStreams) {
        let supervisor = self.clone();
        thread::spawn(move || {
            while !editor.has_gone() {
                thread::sleep(EDITOR_CHECK_INTERVAL);
            }
            thread::sleep(GRACE_PERIOD);
            supervisor.terminate();
            thread::sleep(GRACE_PERIOD);
            supervisor.processes.send(SIGKILL);
        });
    }

    pub fn terminate(&self) {
        self.processes.ask_to_exit(SIGTERM);
    }

    pub fn kill(&self) {
        self.processes.kill();
    }
}

#[cfg(not(target_vendor = "apple"))]
fn is_from_kernel(info: &siginfo_t) -> bool {
    cfg!(target_os = "linux") && info.si_code > 0
}

#[cfg(target_vendor = "apple")]
fn is_from_kernel(info: &siginfo_t) -> bool {
    info.si_pid == 0
}

/// Raises the signal that ended the agent. If this process survives it, returns the exit code that a shell would use.
pub(super) fn raise_same_signal(status: ExitStatus) -> i32 {
    let signal = status.signal().unwrap_or_default();
    // A core dump of the proxy would replace the agent's.
    let _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    if signal_hook::low_level::emulate_default_handler(signal).is_err() {
        // The signal is one that the proxy has no handler for, such as a real-time signal.
        let _ = signal_hook::low_level::raise(signal);
    }
    128 + signal
}
