//! [`Proxy`] runs an ACP agent as a child process, and forwards all bytes between it and the editor. A copy of the
//! traffic can go to listeners and to a recording file.

mod forwarder;
mod observer;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "windows.rs")]
mod process;
mod recorder;

use std::io;
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use offshoot_sdk::Side;

use self::forwarder::Forwarder;
use self::observer::ObserverQueue;
use self::process::Supervisor;
use self::recorder::Recorder;
use crate::Home;
use crate::hooks::AcpTap;

/// After the agent has exited, how long the proxy waits for the output pipe to close, and then for the observers.
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);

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
    /// On Unix, only the file's owner can read it. A failure to write is reported once on standard error.
    #[must_use]
    pub fn record(mut self, file: impl Into<PathBuf>) -> Self {
        self.record = Some(file.into());
        self
    }

    /// Runs the agent until it exits, and returns its exit status. Fails only if the agent cannot be started.
    ///
    /// This permanently takes over the process's standard streams and signal handlers, so it should be the last thing
    /// that a program does. On Unix, the agent's process group is terminated when the agent exits, and also when the
    /// proxy ends for any reason.
    pub fn run(mut self) -> io::Result<ExitStatus> {
        let (supervisor, mut agent) = Supervisor::spawn(self.agent.stdin(Stdio::piped()).stdout(Stdio::piped()))?;
        let (to_agent, from_agent) = agent.stdin.take().zip(agent.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let listeners = self.home.map(|home| ObserverQueue::start(move || AcpTap::new(&home)));
        let recorder = self.record.map(|file| ObserverQueue::start(move || Recorder::create(file)));
        let observers: Vec<Arc<ObserverQueue>> = listeners.into_iter().chain(recorder).collect();

        let editor_to_agent = Forwarder::new(Side::Client, &observers);
        let agent_to_editor = Arc::new(Forwarder::new(Side::Agent, &observers));
        let supervisor = Arc::new(supervisor);
        let forwarder = agent_to_editor.clone();
        let editor_supervisor = supervisor.clone();
        thread::spawn(move || {
            editor_to_agent.run(io::stdin().lock(), to_agent);
            editor_supervisor.stop_when_editor_exits();
        });
        let output = thread::spawn(move || forwarder.run(from_agent, io::stdout().lock()));

        let status = agent.wait()?;
        supervisor.terminate();
        // Wait for the remaining output, however slowly the editor reads it. But a process that left the agent's group
        // may keep the pipe open forever, so stop after the timeout if no data flows or a signal has arrived.
        let ended = Instant::now();
        while !output.is_finished() {
            if ended.elapsed() > EXIT_TIMEOUT && (agent_to_editor.is_idle() || supervisor.was_signalled()) {
                break;
            }
            thread::sleep(Duration::from_millis(1));
        }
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
