//! `offshoot hook`: the command that installed hooks run. It reads a payload from standard input and sends it to every
//! running listener. A harness waits for its hooks and acts on their output and exit status, so this command prints
//! nothing and always exits with status 0.
//!
//! The command must neither wait long for a harness that keeps the input open, nor close the input on a harness that
//! is only slow. So when it stops waiting, it leaves the input to a copy of itself, which the harness does not wait for.

use std::ffi::OsString;
use std::io::{self, ErrorKind, IsTerminal, Read};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, panic, process, thread};

use offshoot_acp_bridge::Home;
use offshoot_acp_bridge::hooks::{Delivery, Sender, TERMINAL_VARIABLE};
use offshoot_sdk::limits::MAX_LINE_BYTES;
use serde::de::IgnoredAny;

use crate::harnesses::{SuggestedNames, names_with_hooks, registry};

/// How long the input may be silent before and after a payload.
const IDLE_TIMEOUT: Duration = Duration::from_secs(1);

/// How long the input may be silent in the middle of a payload. Installed hooks may take ten seconds in all.
const STALL_TIMEOUT: Duration = Duration::from_secs(4);

/// How long a process reads, however the input behaves.
const READ_TIMEOUT: Duration = Duration::from_secs(60);

/// How long sending may take. Only a file system that hangs makes it last this long.
const SEND_TIMEOUT: Duration = Duration::from_secs(5);

/// The argument that marks the copy which takes over the input.
const BACKGROUND_FLAG: &str = "--background";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The harness whose payload is on standard input
    #[arg(value_parser = SuggestedNames(names_with_hooks(&registry())))]
    harness: String,

    #[arg(skip)]
    is_background: bool,
}

impl Args {
    /// Returns the arguments if the command line is a call of `hook`, other than a request for help. This runs before
    /// clap, which would exit with status 2 on invalid arguments.
    pub fn from_env() -> Option<Self> {
        let mut args = env::args_os().skip(1);
        if args.next()? != "hook" {
            return None;
        }
        let harness: OsString = args.next().unwrap_or_default();
        if harness == "--help" || harness == "-h" {
            return None;
        }
        let is_background = args.next().is_some_and(|arg| arg == BACKGROUND_FLAG);
        Some(Self { harness: harness.to_string_lossy().into_owned(), is_background })
    }
}

pub fn run(args: Args) {
    panic::set_hook(Box::new(|_| process::exit(0)));
    if io::stdin().is_terminal() {
        return;
    }
    let Input { payload, is_open } = read_input(args.is_background);
    if is_open && !args.is_background {
        // Without a harness, the copy discards what it reads. The end of a payload is of no use by itself.
        leave_input_to_copy(if payload.is_empty() { &args.harness } else { "" });
    }
    if args.harness.is_empty() || payload.is_empty() {
        return;
    }
    let _ = thread::Builder::new().spawn(|| {
        thread::sleep(SEND_TIMEOUT);
        process::exit(0);
    });
    let is_cut_off = is_open && payload.len() <= MAX_LINE_BYTES && !is_json(&payload);
    let delivery = Delivery::hook(args.harness, payload).in_terminal(env::var(TERMINAL_VARIABLE).unwrap_or_default());
    Sender::new(&Home::from_env()).send(&if is_cut_off { delivery.incomplete() } else { delivery });
}

struct Input {
    /// Of a payload that is over the limit, only a little more than the limit is kept.
    payload: Vec<u8>,
    /// Whether the harness may still write.
    is_open: bool,
}

/// Reads until the input ends or a timeout passes. The copy in the background has only [`READ_TIMEOUT`].
fn read_input(is_background: bool) -> Input {
    let mut payload = Vec::new();
    let (chunk_sender, chunks) = mpsc::sync_channel(16);
    // A read cannot time out, so it runs on a thread of its own.
    if thread::Builder::new().spawn(move || read_chunks(|chunk| drop(chunk_sender.send(chunk.to_vec())))).is_err() {
        read_chunks(|chunk| append_within_limit(&mut payload, chunk));
        return Input { payload, is_open: false };
    }
    let mut deadline = Instant::now() + READ_TIMEOUT;
    let mut silence = Duration::ZERO;
    while Instant::now() < deadline {
        match chunks.recv_timeout(IDLE_TIMEOUT) {
            Ok(chunk) => {
                silence = Duration::ZERO;
                append_within_limit(&mut payload, &chunk);
                if payload.len() > MAX_LINE_BYTES && !is_background {
                    deadline = deadline.min(Instant::now() + IDLE_TIMEOUT);
                }
            }
            Err(RecvTimeoutError::Disconnected) => return Input { payload, is_open: false },
            Err(RecvTimeoutError::Timeout) => {
                silence += IDLE_TIMEOUT;
                if !is_background && (payload.is_empty() || silence >= STALL_TIMEOUT || is_json(&payload)) {
                    break;
                }
            }
        }
    }
    Input { payload, is_open: true }
}

/// Passes on each piece of standard input until it ends.
fn read_chunks(mut take: impl FnMut(&[u8])) {
    let mut buffer = vec![0; 64 << 10];
    loop {
        match io::stdin().read(&mut buffer) {
            Ok(count @ 1..) => take(&buffer[..count]),
            // The harness may have made the pipe non-blocking.
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                thread::sleep(Duration::from_millis(1));
            }
            _ => return,
        }
    }
}

fn append_within_limit(payload: &mut Vec<u8>, chunk: &[u8]) {
    if payload.len() <= MAX_LINE_BYTES {
        payload.extend_from_slice(chunk);
    }
}

fn is_json(payload: &[u8]) -> bool {
    serde_json::from_slice::<IgnoredAny>(payload.strip_prefix(b"\xef\xbb\xbf").unwrap_or(payload)).is_ok()
}

fn leave_input_to_copy(harness: &str) {
    if let Ok(program) = env::current_exe() {
        let mut copy = Command::new(program);
        let _ = copy.args(["hook", harness, BACKGROUND_FLAG]).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    }
}
