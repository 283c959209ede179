//! Opens the source of the session that `watch` follows: transcript files, a log on standard input, or only the
//! messages of hooks and proxies.

use std::io::{self, BufRead};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::Result;
use offshoot_acp_bridge::follow::{Follower, Monitor};
use offshoot_acp_bridge::{Error, Log};
use offshoot_sdk::Scope;

use crate::context::{Context, Target, clock};

/// An idle proxy looks for new listeners once a second.
const PROXY_TIMEOUT: Duration = Duration::from_millis(1500);

pub struct WatchInput {
    pub follower: Follower,
    pipe: Option<JoinHandle<Result<()>>>,
    monitor: Monitor,
}

impl WatchInput {
    /// Starts following the target.
    ///
    /// A target that matches no file may be the id of a session that has no files, such as one behind `offshoot proxy`.
    /// So this waits briefly for a hook or a proxy to mention that id before it fails.
    pub fn open(context: &Context, target: &Target, scope: Scope) -> Result<Self> {
        let monitor = Monitor::with_scope(&context.bridge, scope.clone()).in_language(&context.catalog);
        // Hooks only deliver updates earlier than the files do, so continue if the listener cannot be created.
        monitor.listen().ok();
        let mut pipe = None;
        let follower = if target.is_stdin() {
            let follower = monitor.add_follower(Follower::without_files(context.reducer(scope.clone(), None)));
            pipe = Some(spawn_pipe(context.log(target, scope), follower.clone()));
            follower
        } else {
            match (context.find(target), &target.target) {
                (Ok(file), _) => monitor.open_file(file)?,
                (Err(error), Some(id)) if matches!(error.downcast_ref(), Some(Error::NotFound { .. })) => {
                    monitor.open_within(&id.to_string_lossy(), PROXY_TIMEOUT)?
                }
                (Err(error), _) => return Err(error),
            }
        };
        Ok(Self { follower, pipe, monitor })
    }

    pub fn is_pipe(&self) -> bool {
        self.pipe.is_some()
    }

    /// Returns the result of reading standard input. Call this after the subscription has ended.
    pub fn finish(&mut self) -> Result<()> {
        self.pipe.take().map_or(Ok(()), |pipe| pipe.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    }
}

impl Drop for WatchInput {
    fn drop(&mut self) {
        // The thread that reads standard input keeps the monitor alive, and may still run when the process exits.
        self.monitor.stop_listening();
    }
}

fn spawn_pipe(log: Log, follower: Follower) -> JoinHandle<Result<()>> {
    thread::spawn(move || {
        let outcome = read_pipe(log, &follower);
        follower.close();
        outcome
    })
}

fn read_pipe(mut log: Log, follower: &Follower) -> Result<()> {
    let mut input = io::stdin().lock();
    loop {
        let bytes = input.fill_buf()?;
        let mut events = Vec::new();
        let length = bytes.len();
        if length == 0 {
            let outcome = log.finish(&mut events);
            follower.inject(events);
            return Ok(outcome?);
        }
        log.feed(bytes, Some(clock()), &mut events);
        follower.inject(events);
        input.consume(length);
    }
}
