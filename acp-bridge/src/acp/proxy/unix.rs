//! Supervises the agent on Unix. The agent runs in a new process group, to which the proxy forwards signals. A watchdog
//! shell in that group kills the group when the proxy ends.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process_group};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXFSZ};
use signal_hook::iterator::Signals;

/// The script of the group's first process. It blocks on a pipe from the proxy, and kills the group when the pipe
/// closes. This works even if the proxy gets `SIGKILL`, which is how some editors stop their agents.
const WATCHDOG_SCRIPT: &str =
    "trap '' HUP INT QUIT TERM USR1 USR2; echo; read _; kill -s TERM 0; sleep 1; kill -s KILL 0";

/// How long the agent gets to exit by itself before `SIGTERM`, and then again before `SIGKILL`.
const GRACE_PERIOD: Duration = Duration::from_secs(2);

pub(super) struct Supervisor(Arc<AgentProcessGroup>);

struct AgentProcessGroup {
    /// The group's id is the watchdog's process id. The system cannot reuse it until the watchdog has been reaped.
    watchdog: Mutex<Option<Child>>,
    signalled: AtomicBool,
}

impl Supervisor {
    pub fn spawn(agent: &mut Command) -> io::Result<(Self, Child)> {
        // `SIGXFSZ` is caught but not forwarded, so a recording that reaches the file size limit gets a normal error.
        let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXFSZ])?;
        let mut watchdog = Command::new("/bin/sh");
        watchdog.args(["-c", WATCHDOG_SCRIPT]).env_clear().current_dir("/").process_group(0);
        let mut watchdog = watchdog.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        // Wait for the watchdog's first byte, which shows that it has started to ignore the forwarded signals.
        if let Some(mut ready) = watchdog.stdout.take() {
            io::Read::read_exact(&mut ready, &mut [0])?;
        }
        agent.process_group(Pid::from_child(&watchdog).as_raw_nonzero().get());
        let group =
            Arc::new(AgentProcessGroup { watchdog: Mutex::new(Some(watchdog)), signalled: AtomicBool::new(false) });
        let supervisor = Self(group.clone());
        let agent = agent.spawn().inspect_err(|_| supervisor.kill())?;
        thread::spawn(move || {
            for signal in signals.forever().filter(|&signal| signal != SIGXFSZ) {
                group.signalled.fetch_or(!matches!(signal, SIGUSR1 | SIGUSR2), Ordering::Relaxed);
                if let Some(signal) = Signal::from_named_raw(signal) {
                    group.send(signal);
                }
            }
        });
        Ok((supervisor, agent))
    }

    /// Whether the proxy has received a signal that asks it to exit.
    pub fn was_signalled(&self) -> bool {
        self.0.signalled.load(Ordering::Relaxed)
    }

    /// Waits until the editor has also closed the proxy's output, and then stops the agent if it is still running.
    /// Called after the input from the editor has ended.
    pub fn stop_when_editor_exits(&self) {
        let stdout_has_reader = || {
            let mut output = [PollFd::from_borrowed_fd(rustix::stdio::stdout(), PollFlags::OUT)];
            let _ = poll(&mut output, Some(&Timespec::default()));
            !output[0].revents().intersects(PollFlags::ERR | PollFlags::HUP)
        };
        while stdout_has_reader() {
            thread::sleep(Duration::from_millis(200));
        }
        for signal in [Signal::TERM, Signal::KILL] {
            thread::sleep(GRACE_PERIOD);
            self.0.send(signal);
        }
    }

    pub fn terminate(&self) {
        self.0.send(Signal::TERM);
    }

    pub fn kill(&self) {
        self.0.send(Signal::KILL);
        let watchdog = self.0.watchdog.lock().unwrap_or_else(PoisonError::into_inner).take();
        if let Some(mut watchdog) = watchdog {
            let _ = watchdog.wait();
        }
    }
}

impl AgentProcessGroup {
    fn send(&self, signal: Signal) {
        if let Some(watchdog) = &*self.watchdog.lock().unwrap_or_else(PoisonError::into_inner) {
            let _ = kill_process_group(Pid::from_child(watchdog), signal);
        }
    }
}

/// Raises the signal that ended the agent. If this process survives it, returns the exit code that a shell would use.
pub(super) fn raise_same_signal(status: ExitStatus) -> i32 {
    let signal = status.signal().unwrap_or_default();
    let _ = signal_hook::low_level::emulate_default_handler(signal);
    128 + signal
}
