//! [`Proxy`] runs an ACP agent as a child process, and forwards all bytes between it and the editor. A copy of the
//! traffic can go to listeners and to a recording file.

#[cfg(unix)]
mod agent_processes;
mod forwarder;
mod observer;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "windows.rs")]
mod process;
mod recorder;
mod recording_file;
#[cfg_attr(unix, path = "unix_streams.rs")]
#[cfg_attr(not(unix), path = "windows_streams.rs")]
mod streams;

use std::io;
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use offshoot_sdk::Side;

use self::forwarder::Forwarder;
use self::observer::ObserverQueue;
use self::process::Supervisor;
use self::recorder::Recorder;
use self::streams::EditorStreams;
use crate::Home;
use crate::hooks::AcpTap;

/// After the agent has exited, how long the proxy waits for the output pipe to close, and then for the observers.
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);

/// More than a pipe and a forwarder can hold together. Whatever follows was written after the agent had exited.
const MAX_REMAINING_BYTES: usize = 2 << 20;

/// Runs an ACP agent on this process's standard input and output, and forwards every byte unchanged.
///
/// A copy of the traffic goes to other threads through bounded queues, so neither a listener nor a recording can slow
/// or break the connection. The agent shares this process's standard error.
///
/// ```no_run
/// use offshoot_acp_bridge::Home;
/// use offshoot_acp_bridge::acp::Proxy;
///
/// let status = Proxy::new(std::process::Command::new("codex-acp")).notify(Home::from_env()).run()?;
/// Proxy::exit_with(status);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct Proxy {
    agent: Command,
    home: Option<Home>,
    record: Option<PathBuf>,
}

impl Proxy {
    /// Creates a proxy for the agent that this command starts.
    pub fn new(agent: Command) -> Self {
        Self { agent, home: None, record: None }
    }

    /// Sends the agent's sessions to the [`Listener`](crate::hooks::Listener)s of this home.
    #[must_use]
    pub fn notify(mut self, home: Home) -> Self {
        self.home = Some(home);
        self
    }

    /// Records the traffic to this file, replacing its contents. [`Bridge::find`](crate::Bridge::find) can open the
    /// recording.
    ///
    /// On Unix, only the file's owner can read it. A failure to write is reported once on standard error. If another
    /// proxy is recording to the file, this one says so there, and records to a new file with a number in its name.
    #[must_use]
    pub fn record(mut self, file: impl Into<PathBuf>) -> Self {
        self.record = Some(file.into());
        self
    }

    /// Runs the agent until it exits, and returns its exit status. Fails only if the agent cannot be started.
    ///
    /// This permanently takes over the process's standard streams and signal handlers, so it should be the last thing
    /// that a program does. On Unix, standard input and output are closed when it returns, and the agent's
    /// processes are terminated when the agent exits, and also when the proxy ends for any reason.
    pub fn run(mut self) -> io::Result<ExitStatus> {
        let (supervisor, mut agent) = Supervisor::spawn(self.agent.stdin(Stdio::piped()).stdout(Stdio::piped()))?;
        let (to_agent, from_agent) = agent.stdin.take().zip(agent.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let listeners = self.home.map(|home| ObserverQueue::start(move || AcpTap::new(&home)));
        let recorder = self.record.map(|file| ObserverQueue::start(move || Recorder::create(file)));
        let observers: Vec<Arc<ObserverQueue>> = listeners.into_iter().chain(recorder).collect();

        let editor_to_agent = Forwarder::new(Side::Client, &observers);
        let agent_to_editor = Arc::new(Forwarder::new(Side::Agent, &observers));
        let editor = EditorStreams::take().inspect_err(|_| supervisor.kill())?;
        supervisor.stop_when_editor_exits(editor.clone());
        let input_editor = editor.clone();
        thread::spawn(move || input_editor.forward_to_agent(&editor_to_agent, to_agent));
        let forwarder = agent_to_editor.clone();
        let output = thread::spawn(move || editor.forward_from_agent(&forwarder, from_agent));

        let status = agent.wait().inspect_err(|_| supervisor.kill())?;
        supervisor.terminate();
        wait_for_remaining_output(&output, &agent_to_editor, &supervisor);
        let deadline = Instant::now() + EXIT_TIMEOUT;
        for observer in &observers {
            observer.end(status);
        }
        for observer in &observers {
            observer.wait(deadline);
        }
        supervisor.kill();
        Ok(status)
    }

    /// Exits this process in the same way as the agent exited: with the same code, or by the same signal.
    pub fn exit_with(status: ExitStatus) -> ! {
        std::process::exit(status.code().unwrap_or_else(|| process::raise_same_signal(status)))
    }
}

/// Waits until the editor has what the agent wrote before it exited, however slowly the editor reads.
///
/// The agent's children may keep the pipe open, so they are killed after the timeout. One that has left the agent's
/// group survives that. So the wait also ends when no data flows, when more has flowed than the agent can have left
/// behind, or when the proxy is asked to exit.
fn wait_for_remaining_output(output: &JoinHandle<()>, forwarder: &Forwarder, supervisor: &Supervisor) {
    let exited_at = Instant::now();
    let forwarded_at_exit = forwarder.forwarded_bytes();
    while !output.is_finished() {
        if exited_at.elapsed() > EXIT_TIMEOUT {
            supervisor.kill();
            if forwarder.is_idle()
                || forwarder.forwarded_bytes().wrapping_sub(forwarded_at_exit) > MAX_REMAINING_BYTES
                || supervisor.was_signalled_within(exited_at.elapsed() + EXIT_TIMEOUT)
            {
                return;
            }
        }
        thread::sleep(Duration::from_millis(1));
    }
}
