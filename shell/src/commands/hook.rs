//! `offshoot hook`: the command that installed hooks run. It reads a payload from standard input and sends it to every
//! running listener. A harness waits for its hooks and acts on their output and exit status, so this command prints
//! nothing and always exits with status 0.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read};
use std::time::Duration;
use std::{env, panic, process, thread};

use offshoot_acp_bridge::Home;
use offshoot_acp_bridge::hooks::{Delivery, Sender, TERMINAL_VARIABLE};
use offshoot_sdk::limits::MAX_LINE_BYTES;

use crate::harnesses::{SuggestedNames, names_with_hooks, registry};

/// The process exits after this time, even if standard input is never closed.
const TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The harness whose payload is on standard input
    #[arg(value_parser = SuggestedNames(names_with_hooks(&registry())))]
    harness: String,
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
        Some(Self { harness: harness.to_string_lossy().into_owned() })
    }
}

pub fn run(args: Args) {
    panic::set_hook(Box::new(|_| process::exit(0)));
    thread::spawn(|| {
        thread::sleep(TIMEOUT);
        process::exit(0);
    });
    let mut input = io::stdin().lock();
    let mut payload = Vec::new();
    if input.is_terminal() {
        return;
    }
    let read = input.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_to_end(&mut payload);
    if read.is_err() {
        return;
    }
    // Read the rest of an oversized payload, so that the harness does not write to a closed pipe.
    let _ = io::copy(&mut input, &mut io::sink());
    let delivery = Delivery::hook(args.harness, payload).in_terminal(env::var(TERMINAL_VARIABLE).unwrap_or_default());
    Sender::new(&Home::from_env()).send(&delivery);
}
