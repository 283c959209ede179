//! Checks that Offshoot reads huge generated sessions correctly within limits on memory and time. Each session is read
//! at its full size and at a tenth of that size.
//!
//! `cargo run --release --bin trials [images|wide|deep|database]...` needs 5 GB in the temporary directory. Memory use
//! is read from `/proc`, so the memory limit applies only on Linux.

use std::io;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use offshoot_acp_bridge::{Bridge, Home};
use offshoot_sdk::Scope;
use offshoot_tests::huge::{self, ExpectedTotals, REQUEST_TOKENS};

const MEMORY_LIMIT_KB: u64 = 1 << 20;
const TIMEOUT: Duration = Duration::from_secs(120);
const JOBS: [&str; 5] = ["tree", "show", "export", "ls", "usage"];

type Generator = fn(&Path, u64) -> io::Result<ExpectedTotals>;

/// Each trial's name, its full size, the unit of that size, and the function that writes the session.
const TRIALS: [(&str, u64, &str, Generator); 4] = [
    ("images", 50, "lines of 100 MB", |home, lines| huge::images(home, lines, 100_000_000)),
    ("wide", 10_000, "children", huge::wide),
    ("deep", 10_000, "levels", huge::deep),
    ("database", 10_000, "levels", huge::database),
];

fn main() -> io::Result<ExitCode> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if let [flag, job, home, id] = &arguments[..]
        && flag == "--job"
    {
        let started_at = Instant::now();
        let (agents, tokens) = run_job(job, Path::new(home), id).map_err(io::Error::other)?;
        println!(
            "{agents} {tokens} {} {}",
            started_at.elapsed().as_millis(),
            peak_memory_kb(std::process::id()).unwrap_or(0)
        );
        return Ok(ExitCode::SUCCESS);
    }
    if let Some(unknown) = arguments.iter().find(|name| TRIALS.iter().all(|trial| trial.0 != *name)) {
        eprintln!("no trial is called `{unknown}`; there are images, wide, deep and database");
        return Ok(ExitCode::from(2));
    }
    let mut all_passed = true;
    println!("{:<28}{:<7}{:>9}{:>9}  totals", "trial", "job", "seconds", "peak MB");
    for (name, full, unit, generate) in TRIALS {
        let selected = arguments.is_empty() || arguments.contains(&name.into());
        if !selected {
            continue;
        }
        for size in [full / 10, full] {
            let home = tempfile::tempdir()?;
            let totals = generate(home.path(), size)?;
            for job in JOBS {
                let result = run_job_with_limits(job, home.path(), &totals)?;
                all_passed &= result.is_ok();
                println!(
                    "{:<28}{job:<7}{}",
                    format!("{name}: {size} {unit}"),
                    result.unwrap_or_else(|failure| failure)
                );
            }
        }
    }
    Ok(if all_passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Reads the session in the way that `job` names, and returns the numbers of agents and tokens found. The `usage` job
/// does not see agents, so it returns the number of requests instead.
fn run_job(job: &str, home: &Path, id: &str) -> Result<(usize, u64), offshoot_acp_bridge::Error> {
    let bridge = Bridge::new(Home::at(home));
    match job {
        "ls" => {
            let rows = bridge.summarize(bridge.sessions(), &Default::default());
            let agents = rows.iter().map(|row| row.subtree.agents + 1).sum();
            Ok((agents, rows.iter().map(|row| row.total_usage.tokens.total()).sum()))
        }
        "usage" => {
            let requests = bridge.scan_usage().flat_map(|spending| spending.requests);
            let request_tokens: Vec<_> = requests.map(|request| request.tokens.total()).collect();
            Ok((request_tokens.len(), request_tokens.iter().sum()))
        }
        "export" => {
            let export = bridge.find_id(id)?.export()?;
            serde_json::to_writer(io::sink(), &export).expect("an export is JSON");
            Ok((export.session.agents.len(), export.session.root().total_usage.tokens.total()))
        }
        _ => {
            let session = bridge.find_id(id)?.read(if job == "tree" { Scope::tree() } else { Scope::full() })?;
            Ok((session.agents.len(), session.root().total_usage.tokens.total()))
        }
    }
}

/// Runs the job in a child process, which is killed if it exceeds a limit.
///
/// Returns the remaining columns of the job's row in the table: as `Ok` if the job found the expected totals, and as
/// `Err` otherwise.
fn run_job_with_limits(job: &str, home: &Path, totals: &ExpectedTotals) -> io::Result<Result<String, String>> {
    let mut command = Command::new(std::env::current_exe()?);
    let mut child = command.args(["--job", job]).arg(home).arg(&totals.id).stdout(Stdio::piped()).spawn()?;
    let started_at = Instant::now();
    while child.try_wait()?.is_none() {
        let over_memory = peak_memory_kb(child.id()) > Some(MEMORY_LIMIT_KB);
        if over_memory || started_at.elapsed() > TIMEOUT {
            child.kill()?;
            child.wait()?;
            return Ok(Err(format!("STOPPED at the cap on {}", if over_memory { "memory" } else { "time" })));
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    let output = child.wait_with_output()?;
    let numbers: Vec<u64> = String::from_utf8_lossy(&output.stdout).split_whitespace().flat_map(str::parse).collect();
    let [count, tokens, millis, peak] = numbers[..] else { return Ok(Err(format!("FAILED with {}", output.status))) };
    let expected_count = if job == "usage" { totals.requests } else { totals.agents as u64 };
    let expected = (expected_count, totals.requests * REQUEST_TOKENS);
    let row = format!("{:>9.2}{:>9}", millis as f64 / 1000.0, peak / 1024);
    Ok(if (count, tokens) == expected {
        Ok(format!("{row}  right"))
    } else {
        Err(format!("{row}  WRONG: {:?} for {expected:?}", (count, tokens)))
    })
}

fn peak_memory_kb(process: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?.parse().ok()
}
