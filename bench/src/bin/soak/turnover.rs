//! The soak test in which sessions come and go. The home keeps its size, so the host's memory must level off.
//!
//! Each round writes a few finished sessions, sends hooks, has the host list and open them, and deletes the oldest.

use std::collections::VecDeque;
use std::io::BufRead;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::host::HostProcess;
use crate::short_session::ShortSession;
use crate::{Result, SAMPLES};

/// With one round more, these still fit on one page of the list.
const SESSIONS_IN_HOME: usize = 160;
const SESSIONS_PER_ROUND: u64 = 20;
const ROUND_INTERVAL: Duration = Duration::from_millis(250);
const LISTING_TIMEOUT: Duration = Duration::from_secs(60);
/// How much the memory may rise from the third quarter of the run to the last. The allocator alone causes some rise.
const MAX_GROWTH: f64 = 0.05;

pub fn run(binary: &str, duration: Duration) -> Result<()> {
    let home = tempfile::tempdir()?;
    let mut sessions = VecDeque::from([ShortSession::write(home.path(), 0)?]);
    let mut written = 1;
    let host = HostProcess::start(binary, home.path())?;

    println!("seconds  sessions so far  resident MB");
    let started_at = Instant::now();
    let mut samples = Vec::new();
    for sample in 1..=SAMPLES {
        while started_at.elapsed() < duration * sample / SAMPLES {
            for number in written..written + SESSIONS_PER_ROUND {
                sessions.push_back(ShortSession::write(home.path(), number)?);
            }
            written += SESSIONS_PER_ROUND;
            use_new_sessions(&host, sessions.iter().rev().take(SESSIONS_PER_ROUND as usize))?;
            sessions.drain(..sessions.len().saturating_sub(SESSIONS_IN_HOME)).try_for_each(ShortSession::delete)?;
            std::thread::sleep(ROUND_INTERVAL);
        }
        let resident = host.resident_megabytes()?;
        println!("{:7}  {written:15}  {resident:11.1}", started_at.elapsed().as_secs());
        samples.push(resident);
    }
    host.stop()?;

    let growth = growth_in_last_quarter(&samples);
    println!("from the third quarter of the run to the last, memory changed by {:+.1}%", growth * 100.0);
    if growth <= MAX_GROWTH { Ok(()) } else { Err("the host's memory has not levelled off".into()) }
}

/// Waits until the sessions are listed, sends a hook for some, opens some, and asks for the other lists.
fn use_new_sessions<'a>(host: &HostProcess, sessions: impl Iterator<Item = &'a ShortSession>) -> Result<()> {
    let sessions: Vec<_> = sessions.collect();
    let began = Instant::now();
    loop {
        let page = host.address.json("/api/sessions?limit=200")?;
        let rows = page["sessions"].as_array().ok_or("the list has no sessions")?;
        let Some(missing) = sessions.iter().find(|session| rows.iter().all(|row| row["id"] != *session.id)) else {
            break;
        };
        if began.elapsed() > LISTING_TIMEOUT {
            return Err(format!("{} of {} was never listed", missing.id, missing.harness).into());
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    for session in sessions.iter().filter(|session| session.harness == "claude") {
        let payload = json!({"session_id": session.id, "hook_event_name": "SessionEnd", "cwd": "/soak"});
        host.address.post("/api/hooks/claude", &payload)?;
    }
    // The harnesses take turns, so this opens one session of each.
    for session in sessions.iter().take(ShortSession::HARNESSES) {
        host.address.get(&format!("/api/sessions/{}/events", session.id), "")?.read_line(&mut String::new())?;
    }
    host.address.json("/api/teams")?;
    host.address.json("/api/usage").map(drop)
}

fn growth_in_last_quarter(samples: &[f64]) -> f64 {
    let quarters: Vec<f64> = samples.rchunks(samples.len() / 4).map(|quarter| quarter.iter().sum()).collect();
    quarters[0] / quarters[1] - 1.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_end_of_the_run_counts() {
        assert_eq!(growth_in_last_quarter(&[1.0, 5.0, 9.0, 10.0, 10.0, 10.0, 10.0, 10.0]), 0.0);
        assert_eq!(growth_in_last_quarter(&[1.0, 1.0, 1.0, 1.0, 10.0, 10.0, 14.0, 16.0]), 0.5);
    }
}
