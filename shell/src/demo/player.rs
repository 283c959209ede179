//! Runs each action of the demo's timeline at its scheduled time.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use offshoot_acp_bridge::hooks::Delivery;
use tokio::time::{Instant, sleep_until, timeout};

use super::script::{self, TimedAction};
use super::writer::{DemoWriter, HookCall};
use crate::host::Host;

/// How long playback waits for someone to open the page, so that they do not miss the beginning.
const FIRST_REQUEST_TIMEOUT: Duration = Duration::from_secs(60);

pub struct Player {
    writer: DemoWriter,
    host: Arc<Host>,
    timeline: Vec<TimedAction>,
    speed: f64,
}

impl Player {
    /// Creates a player and runs the actions that have negative times, so that the demo starts with past sessions.
    pub fn with_history(home: &Path, host: Arc<Host>, speed: u16) -> Result<Self> {
        let mut history = script::timeline()?;
        let now = SystemTime::now();
        let timeline = history.split_off(history.partition_point(|timed| timed.at < 0.0));
        let mut player = Self { writer: DemoWriter::new(home), host, timeline, speed: speed.into() };
        for timed in history {
            let time = now - Duration::from_secs_f64(-timed.at);
            player.execute(timed, time)?;
        }
        Ok(player)
    }

    /// Waits for the first API request, and then plays the remaining actions.
    pub async fn play(mut self) -> Result<()> {
        drop(timeout(FIRST_REQUEST_TIMEOUT, self.host.api_requested.notified()).await);
        let start = Instant::now();
        for timed in std::mem::take(&mut self.timeline) {
            sleep_until(start + Duration::from_secs_f64(timed.at / self.speed)).await;
            self.execute(timed, SystemTime::now())?;
        }
        Ok(())
    }

    fn execute(&mut self, timed: TimedAction, time: SystemTime) -> Result<()> {
        if let Some(HookCall { harness, payload }) = self.writer.apply(timed, time)? {
            self.host.monitor.deliver(&Delivery::hook(harness, payload));
        }
        Ok(())
    }
}
