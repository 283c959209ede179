//! Measures the CPU time and memory needed to follow a home directory that has many sessions, none of them active.
//!
//!     cargo run --release --bin idle_home -- [SESSIONS] [SECONDS]
//!
//! The defaults are 15,000 sessions and 300 seconds, which is long enough to include a periodic scan.

use std::error::Error;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use cpu_time::ProcessTime;
use offshoot_acp_bridge::follow::HomeFollower;
use offshoot_acp_bridge::{Bridge, Home};
use offshoot_sdk::{Catalog, Timestamp};
use serde_json::{Value, json};

fn main() -> Result<(), Box<dyn Error>> {
    let argument = |position, default| std::env::args().nth(position).map_or(Ok(default), |text| text.parse::<u32>());
    let sessions = argument(1, 15_000)?;
    let seconds = argument(2, 300)?;
    let home = tempfile::tempdir()?;
    let paths = (0..sessions).map(|number| write_session(home.path(), number)).collect::<io::Result<Vec<_>>>()?;

    let started_at = Instant::now();
    let follower = HomeFollower::start(&Bridge::new(Home::at(home.path())), Catalog::english());
    let last_page = follower.sessions("", (sessions as usize).saturating_sub(20), 20);
    if last_page.more || last_page.sessions.len() != paths.len().min(20) {
        return Err("the list does not have the sessions that were written".into());
    }
    println!("{sessions} sessions listed and one page read in {:.0?}", started_at.elapsed());

    // The first scan of all transcripts is part of startup, so wait for it before measuring.
    std::thread::sleep(Duration::from_secs(5));
    let started_at = Instant::now();
    let cpu = ProcessTime::now();
    std::thread::sleep(Duration::from_secs(seconds.into()));
    let cpu_fraction = cpu.elapsed().as_secs_f64() / started_at.elapsed().as_secs_f64();
    println!("at rest for {seconds} s: {:.2}% of a core", cpu_fraction * 100.0);
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    for peak in status.lines().filter_map(|line| line.strip_prefix("VmHWM:")) {
        println!("peak memory: {}", peak.trim());
    }

    // Every third session is Claude Code's. The list is sorted by the records' times, so it takes a record to move one.
    let path = paths.get(paths.len() / 300 * 3).ok_or("there are no sessions")?;
    let now = Timestamp::from(SystemTime::now()).to_string();
    let prompt =
        json!({"type": "user", "uuid": "next", "timestamp": now, "message": {"role": "user", "content": "Go"}});
    let started_at = Instant::now();
    File::options().append(true).open(path)?.write_all(format!("{prompt}\n").as_bytes())?;
    for () in futures::executor::block_on_stream(follower.changes()) {
        let first_page = follower.sessions("", 0, 1);
        if first_page.sessions.iter().any(|row| row.summary.path.as_deref() == path.to_str()) {
            break;
        }
    }
    println!("a write to a quiet session was listed after {:.0?}", started_at.elapsed());
    Ok(())
}

/// Writes one old session, and returns the path of its root's transcript.
///
/// The sessions rotate through the three harnesses and 100 projects, with 40 sessions for each day. One session in five
/// has two children.
fn write_session(home: &Path, number: u32) -> io::Result<PathBuf> {
    let time = SystemTime::now() - Duration::from_secs(86_400 + u64::from(number) * 2160);
    let at = Timestamp::from(time).to_string();
    let project = format!("-app{}", number % 100);
    let id = |child: u32| format!("{number:08x}-0000-4000-8000-{child:012x}");
    let write = |child: u32| {
        let session = id(0);
        let agent_id = id(child);
        let is_root = child == 0;
        let (name, mut record): (_, Value) = match number % 3 {
            0 => {
                let child_suffix = if is_root { String::new() } else { format!("/subagents/agent-a{child}") };
                (
                    format!(".claude/projects/{project}/{session}{child_suffix}"),
                    json!({"message": {"role": "user", "content": "Go"}}),
                )
            }
            1 => {
                let file =
                    if is_root { format!("chats/{agent_id}") } else { format!("subagents/{session}/agent-a{child}") };
                (format!(".qwen/projects/{project}/{file}"), json!({"message": {"parts": [{"text": "Go"}]}}))
            }
            _ => {
                let spawn = json!({"subagent": {"thread_spawn": {"parent_thread_id": session}}});
                let payload =
                    json!({"id": agent_id, "cwd": "/app", "source": if is_root { json!("cli") } else { spawn }});
                let day = at[..10].replace('-', "/");
                let second = at[..19].replace(':', "-");
                (
                    format!(".codex/sessions/{day}/rollout-{second}-{agent_id}"),
                    json!({"type": "session_meta", "payload": payload}),
                )
            }
        };
        for (key, value) in [("type", "user"), ("uuid", &agent_id), ("sessionId", &session), ("timestamp", &at)] {
            record[key] = record.get(key).cloned().unwrap_or_else(|| value.into());
        }
        let path = home.join(format!("{name}.jsonl"));
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut text = format!("{record}\n");
        if record["type"] == "session_meta" {
            // A Codex session is listed only once it has a conversation.
            text +=
                &format!("{}\n", json!({"timestamp": at, "type": "event_msg", "payload": {"type": "task_started"}}));
        }
        fs::write(&path, text)?;
        File::options().append(true).open(&path)?.set_modified(time).map(|()| path)
    };
    if number.is_multiple_of(5) {
        write(1)?;
        write(2)?;
    }
    write(0)
}
