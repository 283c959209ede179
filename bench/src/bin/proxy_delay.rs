//! Measures the delay that `offshoot proxy` adds to a message. Usage: `proxy_delay BINARY`
//!
//! The agent is a second copy of this program, which echoes each line. Direct and proxied round trips alternate, so
//! that noise affects both equally.

use std::error::Error;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use offshoot_acp_bridge::Home;
use offshoot_acp_bridge::hooks::Listener;
use serde_json::json;

const ROUNDS: usize = 5000;
const WARM_UP: usize = 200;
/// The pause before each message. Real agents pause too, and waking a sleeping thread is the slow case.
const PAUSE: Duration = Duration::from_micros(500);

struct EchoConnection {
    process: Child,
    output: BufReader<ChildStdout>,
    times: Vec<Duration>,
}

impl EchoConnection {
    fn open(command: &mut Command) -> io::Result<Self> {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let output = BufReader::with_capacity(1 << 16, process.stdout.take().expect("it is piped"));
        Ok(Self { process, output, times: Vec::new() })
    }

    fn round_trip(&mut self, message: &str) -> io::Result<()> {
        std::thread::sleep(PAUSE);
        let mut echo = String::new();
        let start = Instant::now();
        self.process.stdin.as_ref().expect("it is piped").write_all(message.as_bytes())?;
        self.output.read_line(&mut echo)?;
        self.times.push(start.elapsed());
        assert_eq!(echo, message);
        Ok(())
    }

    /// Waits for the process to exit. Returns the median and the 99th percentile of the round trips, in milliseconds.
    fn close(mut self) -> io::Result<[f64; 2]> {
        self.process.wait()?;
        let times = &mut self.times[WARM_UP..];
        times.sort();
        Ok([50, 99].map(|percent| times[times.len() * percent / 100].as_secs_f64() * 1000.0))
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let binary = std::env::args_os().nth(1).ok_or("usage: proxy_delay BINARY")?;
    if binary == "--echo" {
        for line in io::stdin().lines() {
            io::stdout().write_all((line? + "\n").as_bytes())?;
        }
        return Ok(());
    }
    let echo = std::env::current_exe()?;
    println!("{ROUNDS} round trips each, in ms. A round trip is two messages, so each gains half the difference.\n");
    println!("| text | proxy | direct p50 | p99 | proxied p50 | p99 | added a message p50 | p99 |");
    println!("| --- | --- | --- | --- | --- | --- | --- | --- |");
    for (bytes, observed) in [(200, false), (200, true), (32 << 10, false), (32 << 10, true)] {
        let home = tempfile::tempdir()?;
        let mut proxy = Command::new(&binary);
        proxy.env_clear().env("HOME", home.path()).env("USERPROFILE", home.path()).arg("proxy");
        if observed {
            proxy.arg("--record").arg(home.path().join("log.jsonl"));
            let deliveries = futures::executor::block_on_stream(Listener::bind(&Home::at(home.path()))?);
            std::thread::spawn(move || deliveries.count());
        }
        let mut direct = EchoConnection::open(Command::new(&echo).arg("--echo"))?;
        let mut proxied = EchoConnection::open(proxy.arg("--").arg(&echo).arg("--echo"))?;
        let update =
            json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "x".repeat(bytes)}});
        let params = json!({"sessionId": "bench", "update": update});
        let message = format!("{}\n", json!({"jsonrpc": "2.0", "method": "session/update", "params": params}));
        for _ in 0..WARM_UP + ROUNDS {
            direct.round_trip(&message)?;
            proxied.round_trip(&message)?;
        }
        let direct = direct.close()?;
        let proxied = proxied.close()?;
        let added = [0, 1].map(|column| (proxied[column] - direct[column]) / 2.0);
        let figures = [direct, proxied, added].concat().iter().map(|ms| format!("{ms:.3}")).collect::<Vec<_>>();
        let setup = if observed { "with `--record` and a listener" } else { "alone" };
        println!("| {bytes} B | {setup} | {} |", figures.join(" | "));
    }
    Ok(())
}
