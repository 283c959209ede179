//! Starts the agent on Unix so that it and its children can be signalled together, also after the proxy was killed.
//!
//! Usually they get a process group of their own. But only one group at a time may use a terminal, and a process of
//! any other group is stopped when it asks for a password. So if the proxy has a terminal, the agent stays in the
//! proxy's group, as it would be without a proxy. It then gets a variable by which `watchdog.sh` tells its processes
//! from the editor's.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

pub(super) struct AgentProcesses {
    /// Whether the agent is in the proxy's process group.
    pub shares_group: bool,
    /// `None` once everything has been killed.
    watchdog: Mutex<Option<Watchdog>>,
}

struct Watchdog {
    /// Its id is also the id of the agent's own group. The system cannot reuse it until the watchdog has been reaped.
    process: Child,
    agent: Option<Pid>,
}

impl AgentProcesses {
    pub fn spawn(agent: &mut Command) -> io::Result<(Self, Child)> {
        let shares_group = File::open("/dev/tty").is_ok();
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", include_str!("watchdog.sh"), "offshoot-watchdog"]).current_dir("/").process_group(0);
        shell.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        if shares_group {
            let variable = format!("OFFSHOOT_PROXY_{}", uuid::Uuid::new_v4().simple());
            shell.arg(rustix::process::getpgrp().as_raw_nonzero().to_string()).arg(&variable);
            agent.env(variable, "1");
        }
        let mut process = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        // Wait for the watchdog's first byte, which shows that it has started to ignore the forwarded signals.
        if let Some(mut ready) = process.stdout.take() {
            ready.read_exact(&mut [0])?;
        }
        if !shares_group {
            agent.process_group(pid_of(&process).as_raw());
        }
        let processes = Self { shares_group, watchdog: Mutex::new(Some(Watchdog { process, agent: None })) };
        let agent = agent.spawn().inspect_err(|_| processes.kill())?;
        if let Some(watchdog) = &mut *processes.lock() {
            watchdog.agent = Some(pid_of(&agent));
            watchdog.tell(&format!("agent {}", agent.id()));
        }
        Ok((processes, agent))
    }

    pub fn send(&self, signal: Signal) {
        let Some(watchdog) = &mut *self.lock() else { return };
        // The agent may have started a process group of its own, which has the agent's id.
        if let Some(agent) = watchdog.agent {
            let _ = killpg(agent, signal);
        }
        if self.shares_group {
            watchdog.tell(&format!("send {}", signal.as_str().trim_start_matches("SIG")));
        } else {
            let _ = killpg(pid_of(&watchdog.process), signal);
        }
    }

    /// Sends a signal that asks the processes to exit. A stopped process acts on it only after it is continued.
    pub fn ask_to_exit(&self, signal: Signal) {
        self.send(signal);
        self.send(Signal::SIGCONT);
    }

    /// Kills the processes and ends the watchdog. Later calls of any method do nothing.
    pub fn kill(&self) {
        self.send(Signal::SIGKILL);
        // The lock is held while waiting, so that no other caller returns before the signal has been sent.
        let mut locked = self.lock();
        if let Some(mut watchdog) = locked.take() {
            watchdog.tell("exit");
            let _ = watchdog.process.wait();
        }
    }

    fn lock(&self) -> MutexGuard<'_, Option<Watchdog>> {
        self.watchdog.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Watchdog {
    fn tell(&mut self, command: &str) {
        // This fails if the watchdog was killed together with the agent's group, and then nothing is left to do.
        if let Some(commands) = &mut self.process.stdin {
            let _ = commands.write_all(format!("{command}\n").as_bytes());
        }
    }
}

fn pid_of(child: &Child) -> Pid {
    Pid::from_raw(child.id().cast_signed())
}
