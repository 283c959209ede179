//! Gives each cue at its time.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use offshoot_acp_bridge::hooks::Delivery;
use tokio::time::{Instant, sleep_until, timeout};

use super::script::{self, Cue};
use super::stage::{HookCall, Stage};
use crate::host::Host;

/// The opening is the part to see, so it waits this long for someone to open the page.
const WAIT_FOR_AUDIENCE: Duration = Duration::from_secs(60);

pub struct Player {
    stage: Stage,
    host: Arc<Host>,
    cues: Vec<Cue>,
    speed: f64,
}

impl Player {
    /// Writes all that happened before the start.
    pub fn with_history(home: &Path, host: Arc<Host>, speed: u16) -> Result<Self> {
        let (mut history, now) = (script::cues()?, SystemTime::now());
        let cues = history.split_off(history.partition_point(|cue| cue.at < 0.0));
        let mut player = Self { stage: Stage::new(home), host, cues, speed: speed.into() };
        for cue in history {
            let time = now - Duration::from_secs_f64(-cue.at);
            player.give(cue, time)?;
        }
        Ok(player)
    }

    pub async fn play(mut self) -> Result<()> {
        drop(timeout(WAIT_FOR_AUDIENCE, self.host.visited.notified()).await);
        let start = Instant::now();
        for cue in std::mem::take(&mut self.cues) {
            sleep_until(start + Duration::from_secs_f64(cue.at / self.speed)).await;
            self.give(cue, SystemTime::now())?;
        }
        Ok(())
    }

    fn give(&mut self, cue: Cue, time: SystemTime) -> Result<()> {
        if let Some(HookCall { harness, payload }) = self.stage.perform(cue, time)? {
            self.host.deliver(&Delivery::hook(harness, payload));
        }
        Ok(())
    }
}
