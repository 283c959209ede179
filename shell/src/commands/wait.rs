//! `offshoot wait`: blocks until no agent of a session works, and exits with a status that says how it ended.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail};
use jiff::{Span, SpanRelativeTo};
use offshoot_acp_bridge::follow::{WaitOptions, WaitOutcome};
use offshoot_sdk::Scope;
use offshoot_sdk::liveness::SessionState;

use super::watch::{WatchInput, status_line};
use crate::context::{Context, Target, clock, print_json};
use crate::render::line::{Line, Tone};
use crate::render::{self, RenderOptions};

const FAILED: u8 = 3;
const NEEDS_INPUT: u8 = 4;
/// The status of the `timeout` command.
const TIMED_OUT: u8 = 124;

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Exit status: 0 if the main agent completed, 3 if it failed, was cancelled or is lost, 4 if input is \
                        needed (with --or-input), and 124 on a time-out."
)]
pub struct Args {
    #[command(flatten)]
    target: Target,

    /// Give up after this long, such as 30s, 10m or 1h30m. A bare number is seconds
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    timeout: Option<Duration>,

    /// Also stop waiting when an agent needs input
    #[arg(long)]
    or_input: bool,

    /// Print the outcome as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(context: &Context, args: Args) -> Result<ExitCode> {
    let began = Instant::now();
    let mut input = WatchInput::open(context, &args.target, Scope::tree())?;
    if input.follower.file().is_some_and(|file| file.is_export()) {
        bail!("an export never changes, so there is nothing to wait for");
    }
    let timeout = args.timeout.map(|timeout| timeout.saturating_sub(began.elapsed()));
    // Leaving a pipe at the end of a turn would stop the harness that writes to it.
    let options = WaitOptions::new().timeout(timeout).or_input(args.or_input).until_closed(input.is_pipe());
    let outcome = input.follower.wait(options);
    if !outcome.timed_out && !outcome.state.is_at_work() {
        input.finish()?;
    }
    if outcome.deleted {
        render::warn_that(context.catalog.get("wait.deleted"), &context.catalog);
    }
    // The exit status is the answer, so a closed output must not change it.
    print(context, &outcome, args.json).ok();
    Ok(match outcome.state {
        _ if outcome.timed_out => TIMED_OUT.into(),
        SessionState::Done | SessionState::Idle => ExitCode::SUCCESS,
        SessionState::NeedsInput => NEEDS_INPUT.into(),
        _ => FAILED.into(),
    })
}

fn print(context: &Context, outcome: &WaitOutcome, as_json: bool) -> Result<()> {
    if as_json {
        return print_json(outcome);
    }
    let options = RenderOptions::for_stdout(&context.catalog, clock());
    let prefix = if outcome.timed_out { format!("{}  ", options.catalog.get("wait.timedOut")) } else { String::new() };
    let line = status_line(&outcome.session, outcome.state, &outcome.requests, outcome.message.as_deref(), options);
    Ok(render::print([Line::of(Tone::Warn, &prefix).join(line).fit(options.width)])?)
}

fn parse_duration(text: &str) -> Result<Duration> {
    let seconds = || Duration::try_from_secs_f64(text.parse().ok()?).ok();
    let with_units = || {
        let duration = text.parse::<Span>().ok()?.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?;
        Duration::try_from(duration).ok()
    };
    seconds().or_else(with_units).ok_or_else(|| anyhow!("expected a duration such as 30s, 10m or 1h30m"))
}
