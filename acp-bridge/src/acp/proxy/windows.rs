//! The agent's process on Windows, where the console gives Ctrl+C to the agent itself.

use std::io;
use std::os::windows::io::AsRawHandle;
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use win32job::{ExtendedLimitInfo, Job};

pub(super) struct Supervisor {
    /// The system ends every process in it when its handle closes, which it does however the proxy ends.
    _job: Job,
    signalled: Arc<AtomicBool>,
}

impl Supervisor {
    pub fn spawn(agent: &mut Command) -> io::Result<(Self, Child)> {
        let signalled = Arc::<AtomicBool>::default();
        signal_hook::true_or_none::register(signal_hook::consts::SIGINT, signalled.clone())?;
        let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
        let agent = agent.spawn()?;
        // This fails for an agent that has already ended, which leaves nothing to look after.
        let _ = job.assign_process(agent.as_raw_handle() as isize);
        Ok((Self { _job: job, signalled }, agent))
    }

    pub fn was_signalled(&self) -> bool {
        self.signalled.load(Ordering::Relaxed)
    }

    pub fn stop_when_editor_exits(&self) {}

    pub fn terminate(&self) {}

    pub fn kill(&self) {}
}

/// Every exit on Windows has a code, so this is never needed.
pub(super) fn raise_same_signal(_: ExitStatus) -> i32 {
    1
}
