//! The agent's process group: signals go to it, and it never outlives the proxy.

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

/// The group's first member. It waits on a pipe that closes when the proxy ends, even by `SIGKILL`, which is how some
/// editors end their agents.
const WARDEN: &str = "trap '' HUP INT QUIT TERM USR1 USR2; echo; read _; kill -s TERM 0; sleep 1; kill -s KILL 0";

/// How long an agent has to end by itself, and then to obey `SIGTERM`.
const GRACE: Duration = Duration::from_secs(2);

pub(super) struct Supervisor(Arc<Group>);

struct Group {
    /// Until it has been reaped, the group's id cannot pass to strangers.
    warden: Mutex<Option<Child>>,
    signalled: AtomicBool,
}

impl Supervisor {
    pub fn spawn(agent: &mut Command) -> io::Result<(Self, Child)> {
        // `SIGXFSZ` is only caught, so that a recording which reaches the size limit fails like any other.
        let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXFSZ])?;
        let mut warden = Command::new("/bin/sh");
        warden.args(["-c", WARDEN]).env_clear().current_dir("/").process_group(0);
        let mut warden = warden.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        // Its first byte says that it now ignores the signals that are passed on.
        warden.stdout.take().map(|mut ready| io::Read::read_exact(&mut ready, &mut [0])).transpose()?;
        agent.process_group(Pid::from_child(&warden).as_raw_nonzero().get());
        let group = Arc::new(Group { warden: Mutex::new(Some(warden)), signalled: AtomicBool::new(false) });
        let supervisor = Self(group.clone());
        let agent = agent.spawn().inspect_err(|_| supervisor.kill())?;
        thread::spawn(move || {
            for signal in signals.forever().filter(|&signal| signal != SIGXFSZ) {
                group.signalled.fetch_or(!matches!(signal, SIGUSR1 | SIGUSR2), Ordering::Relaxed);
                Signal::from_named_raw(signal).into_iter().for_each(|signal| group.send(signal));
            }
        });
        Ok((supervisor, agent))
    }

    /// Whether someone has asked the proxy to end.
    pub fn was_signalled(&self) -> bool {
        self.0.signalled.load(Ordering::Relaxed)
    }

    /// Once the editor's input has ended: waits until nobody reads the output either, and ends an agent that stays.
    pub fn end_with_editor(&self) {
        let is_read = || {
            let mut output = [PollFd::from_borrowed_fd(rustix::stdio::stdout(), PollFlags::OUT)];
            let _ = poll(&mut output, Some(&Timespec::default()));
            !output[0].revents().intersects(PollFlags::ERR | PollFlags::HUP)
        };
        while is_read() {
            thread::sleep(Duration::from_millis(200));
        }
        for signal in [Signal::TERM, Signal::KILL] {
            thread::sleep(GRACE);
            self.0.send(signal);
        }
    }

    pub fn terminate(&self) {
        self.0.send(Signal::TERM);
    }

    pub fn kill(&self) {
        self.0.send(Signal::KILL);
        let warden = self.0.warden.lock().unwrap_or_else(PoisonError::into_inner).take();
        drop(warden.map(|mut warden| warden.wait()));
    }
}

impl Group {
    fn send(&self, signal: Signal) {
        if let Some(warden) = &*self.warden.lock().unwrap_or_else(PoisonError::into_inner) {
            let _ = kill_process_group(Pid::from_child(warden), signal);
        }
    }
}

/// Raises the signal that ended the agent. If this process survives it, gives the code that a shell would.
pub(super) fn die_likewise(status: ExitStatus) -> i32 {
    let signal = status.signal().unwrap_or_default();
    let _ = signal_hook::low_level::emulate_default_handler(signal);
    128 + signal
}
