//! Opens the source of the session that `watch` follows: transcript files, a log on standard input, or only the
//! messages of hooks and proxies.

use std::io::{self, BufRead};
use std::thread::{self, JoinHandle};

use anyhow::Result;
use offshoot_acp_bridge::follow::Follower;
use offshoot_acp_bridge::hooks::Listener;
use offshoot_acp_bridge::{Error, Log};
use offshoot_sdk::Scope;

use super::deliveries::DeliveryListener;
use crate::context::{Context, Target, clock};

pub struct WatchInput {
    pub follower: Follower,
    pipe: Option<JoinHandle<Result<()>>>,
    _deliveries: Option<DeliveryListener>,
}

impl WatchInput {
    /// Starts following the target.
    ///
    /// A target that matches no file may be the id of a session that has no files, such as one behind `offshoot proxy`.
    /// So this waits briefly for a hook or a proxy to mention that id before it fails.
    pub fn open(context: &Context, target: &Target, scope: Scope) -> Result<Self> {
        // Hooks only deliver updates earlier than the files do, so continue if the listener cannot be created.
        let listener = Listener::bind(context.bridge.home()).ok();
        let reducer = context.reducer(scope.clone(), None);
        let mut pipe = None;
        let mut not_found = None;
        let found = if target.is_stdin() { None } else { Some(context.find(target)) };
        let follower = match found {
            Some(Ok(file)) => Follower::start(&context.bridge, file, reducer)?,
            Some(Err(error))
                if target.target.is_some() && matches!(error.downcast_ref(), Some(Error::NotFound { .. })) =>
            {
                not_found = Some(error);
                Follower::without_files(reducer)
            }
            Some(Err(error)) => return Err(error),
            None => {
                let follower = Follower::without_files(reducer);
                let log = Log::new(&context.bridge, scope.clone());
                pipe = Some(spawn_pipe(log, follower.clone()));
                follower
            }
        };
        let prefix = not_found.as_ref().and(target.target.as_ref()).map(|id| id.to_string_lossy().into_owned());
        let deliveries =
            listener.map(|listener| DeliveryListener::start(&context.bridge, listener, &follower, scope, prefix));
        if let Some(error) = not_found {
            let session_appeared = deliveries.as_ref().is_some_and(DeliveryListener::wait_for_session);
            if !session_appeared {
                return Err(error);
            }
        }
        Ok(Self { follower, pipe, _deliveries: deliveries })
    }

    pub fn is_pipe(&self) -> bool {
        self.pipe.is_some()
    }

    /// Returns the result of reading standard input. Call this after the subscription has ended.
    pub fn finish(&mut self) -> Result<()> {
        self.pipe.take().map_or(Ok(()), |pipe| pipe.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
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
