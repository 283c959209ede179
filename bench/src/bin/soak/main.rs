//! A long-running load test (soak test) of `offshoot serve`. Fifty event streams follow ten growing sessions, and some
//! of the streams reconnect repeatedly.
//!
//! Usage: `soak BINARY SECONDS`. The test prints the host's memory use over time, and fails if any stream missed a
//! patch. `soak BINARY SECONDS turnover` runs another test, in which sessions [come and go](turnover).

mod host;
mod memory;
mod reader;
mod short_session;
mod turnover;
mod writer;

use std::error::Error;
use std::path::Path;
use std::time::{Duration, Instant};

use self::host::HostProcess;
use self::memory::MemorySample;
use self::writer::SessionWriter;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const SESSIONS: usize = 10;
const STREAMS: usize = 50;
/// How often each session gets a tool call and its result. This is faster than any model works.
const STEP_INTERVAL: Duration = Duration::from_millis(500);
const SAMPLES: u32 = 20;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match &arguments[..] {
        [binary, seconds] => follow_growing_sessions(binary, Duration::from_secs(seconds.parse()?)),
        [binary, seconds, test] if test == "turnover" => turnover::run(binary, Duration::from_secs(seconds.parse()?)),
        _ => Err("usage: soak BINARY SECONDS [turnover]".into()),
    }
}

fn follow_growing_sessions(binary: &str, duration: Duration) -> Result<()> {
    let home = tempfile::tempdir()?;
    let mut writers =
        (0..SESSIONS).map(|number| SessionWriter::create(home.path(), number)).collect::<Result<Vec<_>>>()?;

    let host = HostProcess::start(binary, home.path())?;
    let follow = |number: usize| {
        let address = host.address.clone();
        let session = writers[number % SESSIONS].id.clone();
        // The first stream of each session reconnects after every 25 patches.
        let reconnect_after = if number < SESSIONS { 25 } else { usize::MAX };
        std::thread::spawn(move || reader::follow(&address, &session, reconnect_after))
    };
    let readers: Vec<_> = (0..STREAMS).map(follow).collect();

    println!("seconds  written MB  resident MB  a fresh host");
    let started_at = Instant::now();
    let mut samples = Vec::new();
    for sample in 1..=SAMPLES {
        while started_at.elapsed() < duration * sample / SAMPLES {
            writers.iter_mut().try_for_each(SessionWriter::step)?;
            host.list_sessions()?;
            std::thread::sleep(STEP_INTERVAL);
        }
        let written = writers.iter().map(|writer| writer.bytes).sum::<usize>() as f64 / 1e6;
        let at = started_at.elapsed();
        let resident = host.resident_megabytes()?;
        let fresh = fresh_host_megabytes(binary, home.path(), &writers)?;
        println!("{:7}  {written:10.1}  {resident:11.1}  {fresh:12.1}", at.as_secs());
        samples.push(MemorySample { at, written, resident, fresh });
    }
    println!("{}", memory::summarize(&samples));
    writers.iter_mut().try_for_each(SessionWriter::finish)?;

    let mut patches = 0;
    let mut resumes = 0;
    for (reader, writer) in readers.into_iter().zip(writers.iter().cycle()) {
        let stats = reader.join().map_err(|_| "a reader panicked")??;
        if stats.blocks != writer.blocks {
            return Err(
                format!("{}: {} blocks were written and {} arrived", writer.id, writer.blocks, stats.blocks).into()
            );
        }
        patches += stats.patches;
        resumes += stats.resumes;
    }
    println!("{STREAMS} streams had {patches} patches, resumed {resumes} times, and missed none");
    host.stop()
}

/// Measures the memory of a new host that has opened the same sessions, but has no history of streams and patches. If
/// the long-running host grows faster than this baseline, it has a leak.
fn fresh_host_megabytes(binary: &str, home: &Path, writers: &[SessionWriter]) -> Result<f64> {
    let host = HostProcess::start(binary, home)?;
    host.list_sessions()?;
    // The host loads a conversation only for a stream that names its agent.
    let open = |writer: &SessionWriter| host.address.get(&format!("/api/sessions/{0}/events?agent={0}", writer.id), "");
    let streams = writers.iter().map(open).collect::<Result<Vec<_>>>()?;
    let resident = host.resident_megabytes()?;
    drop(streams);
    host.stop().map(|()| resident)
}
