//! Prints the subagents that are running in your home, by terminal, whenever that changes: `roster [SECONDS]`.
//!
//! Run `offshoot hooks install` once, and start each agent with an id of your own: `OFFSHOOT_TERMINAL_ID=left claude`.

use std::time::{Duration, Instant, SystemTime};

use offshoot_acp_bridge::Bridge;
use offshoot_acp_bridge::hooks::RosterFeed;
use offshoot_sdk::{Roster, RunningChildren};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let seconds = std::env::args().nth(1).map_or(Ok(u64::MAX), |text| text.parse())?;
    let mut feed = RosterFeed::listen(&Bridge::from_env(), Roster::new().max_children(8))?;
    let (began, mut shown) = (Instant::now(), String::new());
    loop {
        let now = SystemTime::now().into();
        let lines: Vec<_> = feed.poll(now).all(now).iter().map(describe).collect();
        let text = if lines.is_empty() { "No subagent is running.".to_owned() } else { lines.join("\n") };
        if text != shown {
            println!("{text}");
            shown = text;
        }
        if began.elapsed().as_secs() >= seconds {
            return Ok(());
        }
        std::thread::sleep(Duration::from_millis(200));
    }
}

fn describe(running: &RunningChildren) -> String {
    let place = running.terminal_ids.first().unwrap_or(&running.session_id);
    let titles: Vec<_> = running.children.iter().map(|child| &child.title).collect();
    let more = if running.overflow > 0 { format!(" and {} more", running.overflow) } else { String::new() };
    format!("{place:?}: {titles:?}{more}")
}
