//! Stands between an editor and an agent.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "windows.rs")]
mod process;
mod pump;
mod recorder;
mod tap;

use std::io;
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use self::process::Supervisor;
use self::pump::Pump;
use self::recorder::Recorder;
use self::tap::Tap;
use crate::Home;
use crate::hooks::AcpTap;
use crate::recording::Side;

/// How long anything that is not the agent may hold up the proxy's exit.
const PATIENCE: Duration = Duration::from_secs(2);

/// Runs an ACP agent on this process's standard input and output, and passes every byte on unchanged.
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
    /// A proxy for the agent that this command starts.
    pub fn new(agent: Command) -> Self {
        Self { agent, home: None, record: None }
    }

    /// Shows the agent's sessions to the [`Listener`](crate::hooks::Listener)s of this home.
    #[must_use]
    pub fn notify(mut self, home: Home) -> Self {
        self.home = Some(home);
        self
    }

    /// Replaces this file with a log, for its owner's eyes alone, that [`Bridge::find`](crate::Bridge::find) opens.
    /// A failure to write it is reported once on standard error.
    #[must_use]
    pub fn record(mut self, file: impl Into<PathBuf>) -> Self {
        self.record = Some(file.into());
        self
    }

    /// Runs the agent to its end, and gives its exit status. It fails only if the agent cannot be started.
    ///
    /// This takes over the process's standard streams and its signals for good, so it should be the last thing that a
    /// program does. On Unix the agent's process group ends with the agent, and with the proxy however that ends.
    pub fn run(mut self) -> io::Result<ExitStatus> {
        let (supervisor, mut agent) = Supervisor::spawn(self.agent.stdin(Stdio::piped()).stdout(Stdio::piped()))?;
        let (to_agent, from_agent) = agent.stdin.take().zip(agent.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let listeners = self.home.map(|home| Tap::start(move || AcpTap::new(&home)));
        let recorder = self.record.map(|file| Tap::start(move || Recorder::create(file)));
        let taps: Vec<Arc<Tap>> = listeners.into_iter().chain(recorder).collect();

        let (inward, outward) = (Pump::new(Side::Client, &taps), Arc::new(Pump::new(Side::Agent, &taps)));
        let (supervisor, pump) = (Arc::new(supervisor), outward.clone());
        let watch = supervisor.clone();
        thread::spawn(move || {
            inward.run(io::stdin().lock(), to_agent);
            watch.end_with_editor();
        });
        let output = thread::spawn(move || pump.run(from_agent, io::stdout().lock()));

        let status = agent.wait()?;
        supervisor.terminate();
        // An editor may take its time over the last bytes, but a process that has escaped with the pipe may not.
        let ended = Instant::now();
        while !(output.is_finished()
            || (ended.elapsed() > PATIENCE && (outward.is_idle() || supervisor.was_signalled())))
        {
            thread::sleep(Duration::from_millis(1));
        }
        let deadline = Instant::now() + PATIENCE;
        taps.iter().for_each(|tap| tap.end(status));
        taps.iter().for_each(|tap| tap.wait(deadline));
        supervisor.kill();
        Ok(status)
    }

    /// Ends this process as the agent ended: with the same code, or by the same signal.
    pub fn exit_with(status: ExitStatus) -> ! {
        std::process::exit(status.code().unwrap_or_else(|| process::die_likewise(status)))
    }
}
