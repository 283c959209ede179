//! Supervises the agent on Windows with a job object, which kills the agent when the proxy ends. No signals are
//! forwarded, because the console sends Ctrl+C to the agent directly.

use std::io;
use std::os::windows::io::AsRawHandle;
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use win32job::{ExtendedLimitInfo, Job};

use super::streams::EditorStreams;

pub(super) struct Supervisor {
    /// The system kills the job's processes when this handle closes, which happens however the proxy ends.
    _job: Job,
    signalled: Arc<AtomicBool>,
}

impl Supervisor {
    pub fn spawn(agent: &mut Command) -> io::Result<(Arc<Self>, Child)> {
        let signalled = Arc::<AtomicBool>::default();
        signal_hook::flag::register(signal_hook::consts::SIGINT, signalled.clone())?;
        let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
        let agent = agent.spawn()?;
        // This fails if the agent has already exited, and then there is nothing to supervise.
        let _ = job.assign_process(agent.as_raw_handle() as isize);
        Ok((Arc::new(Self { _job: job, signalled }), agent))
    }

    /// The time of a Ctrl+C is not known, so any earlier one counts.
    pub fn was_signalled_within(&self, _: Duration) -> bool {
        self.signalled.load(Ordering::Relaxed)
    }

    pub fn stop_when_editor_exits(&self, _: EditorStreams) {}

    pub fn terminate(&self) {}

    pub fn kill(&self) {}
}

/// Never called in practice, because every exit status on Windows has a code.
pub(super) fn raise_same_signal(_: ExitStatus) -> i32 {
    1
}
