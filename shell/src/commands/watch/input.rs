//! Where the watched session comes from.

use std::io::{self, BufRead};
use std::thread::{self, JoinHandle};

use anyhow::Result;
use offshoot_acp_bridge::Log;
use offshoot_acp_bridge::follow::Follower;
use offshoot_sdk::Scope;

use crate::context::{Context, Target, clock};

pub struct Input {
    pub follower: Follower,
    pipe: Option<JoinHandle<Result<()>>>,
}

impl Input {
    pub fn open(context: &Context, target: &Target, scope: Scope) -> Result<Self> {
        let reducer = context.reducer(scope.clone(), None);
        if !target.is_stdin() {
            return Ok(Self {
                follower: Follower::start(&context.bridge, context.find(target)?, reducer)?,
                pipe: None,
            });
        }
        let (follower, log) = (Follower::without_files(reducer), Log::new(&context.bridge, scope));
        let fed = follower.clone();
        let pipe = thread::spawn(move || {
            let outcome = read_pipe(log, &fed);
            fed.close();
            outcome
        });
        Ok(Self { follower, pipe: Some(pipe) })
    }

    /// What came of reading standard input. Call it once the subscription has ended.
    pub fn finish(self) -> Result<()> {
        self.pipe.map_or(Ok(()), |pipe| pipe.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    }
}

fn read_pipe(mut log: Log, follower: &Follower) -> Result<()> {
    let mut input = io::stdin().lock();
    loop {
        let (bytes, mut events) = (input.fill_buf()?, Vec::new());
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
