//! `offshoot hooks`: installs, removes or checks Offshoot's hooks in the harnesses' settings files, and prints the
//! result.

use std::env;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context as _, Result, bail};
use clap::builder::PossibleValuesParser;
use offshoot_acp_bridge::Bridge;
use offshoot_acp_bridge::hooks::{HookCommand, HookReport, HookState, InstallError, Installer, Sender};
use offshoot_sdk::Catalog;

use crate::context::{Context, print_json};
use crate::harnesses::{names_with_hooks, registry};
use crate::render::line::{Line, Tone};
use crate::render::{self, text};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: HooksAction,

    /// Act only on this harness [default: each harness that has a directory in your home, or all if none has]
    #[arg(long, global = true, value_name = "NAME")]
    #[arg(value_parser = PossibleValuesParser::new(names_with_hooks(&registry())))]
    harness: Option<String>,

    /// Show what would change, without changing anything
    #[arg(long, global = true)]
    dry_run: bool,

    /// Print the outcome as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::Subcommand)]
enum HooksAction {
    /// Add Offshoot's hooks after your own, and mark them as trusted where the harness requires that
    Install,
    /// Remove Offshoot's hooks and nothing else
    Uninstall,
    /// Show whether the hooks are installed and will run
    Status,
}

/// What `hooks --json` prints.
#[derive(serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HooksOutcome {
    /// The result for each harness where the command succeeded.
    harnesses: Vec<HookReport>,
    /// The harnesses whose settings could not be used. Their files are unchanged.
    failures: Vec<HooksFailure>,
    /// Whether nothing was written because of `--dry-run`.
    dry_run: bool,
    /// How many listeners are running.
    listeners: usize,
}

#[derive(serde::Serialize, schemars::JsonSchema)]
struct HooksFailure {
    harness: String,
    /// A human-readable description of the failure.
    message: String,
}

pub fn installer(bridge: &Bridge) -> Result<Installer> {
    Ok(Installer::new(bridge, HookCommand::new("offshoot", &executable_path()?).arg("hook")))
}

pub fn run(context: &Context, args: Args) -> Result<ExitCode> {
    let installer = installer(&context.bridge)?.dry_run(args.dry_run);
    let harnesses = args.harness.clone().map_or_else(|| installer.harnesses(), |harness| vec![harness]);
    if harnesses.is_empty() {
        bail!("there is no home folder to keep hooks in");
    }
    let listeners = Sender::new(context.bridge.home()).listeners();
    let mut outcome = HooksOutcome { harnesses: Vec::new(), failures: Vec::new(), dry_run: args.dry_run, listeners };
    for harness in harnesses {
        match args.action.perform(&installer, &harness) {
            Ok(report) => outcome.harnesses.push(report),
            Err(error) => outcome.failures.push(HooksFailure { harness, message: error.to_string() }),
        }
    }
    if args.json {
        print_json(&outcome)?;
    } else {
        let reports = outcome.harnesses.iter().flat_map(|report| describe(report, &args, &context.catalog));
        let mut lines: Vec<_> = reports.collect();
        if args.action == HooksAction::Status {
            lines.push(Line::of(Tone::Dim, &context.catalog.count("hooks.listeners", listeners)));
        }
        render::print(lines)?;
    }
    for failure in &outcome.failures {
        eprintln!("offshoot: {}", text::one_line(&failure.message));
    }
    Ok(if outcome.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl HooksAction {
    fn perform(self, installer: &Installer, harness: &str) -> Result<HookReport, InstallError> {
        match self {
            Self::Install => installer.install(harness),
            Self::Uninstall => installer.uninstall(harness),
            Self::Status => installer.status(harness),
        }
    }
}

/// Returns the path that the installed hooks will run. A link to this executable on the `PATH` is preferred, because a
/// package manager keeps the link in place but moves the executable on each upgrade.
fn executable_path() -> Result<String> {
    let executable = env::current_exe()?;
    let directories = env::var_os("PATH").unwrap_or_default();
    let real = executable.canonicalize()?;
    let mut links =
        env::split_paths(&directories).filter_map(|directory| Some(directory.join(executable.file_name()?)));
    let link = links.find(|link| link.is_absolute() && link.canonicalize().is_ok_and(|target| target == real));
    link.as_ref().unwrap_or(&executable).to_str().map(str::to_owned).context("the path of this program is not UTF-8")
}

/// Describes the state of one harness's hooks, and what keeps them from running.
pub fn state_sentences(report: &HookReport, catalog: &Catalog) -> Vec<(Tone, String)> {
    let (tone, key) = match report.state {
        HookState::Installed => (Tone::Good, "hooks.state.installed"),
        HookState::Outdated => (Tone::Warn, "hooks.state.outdated"),
        HookState::Untrusted => (Tone::Warn, "hooks.state.untrusted"),
        HookState::Disabled if report.disabled_by.is_some() => (Tone::Warn, "hooks.state.blocked"),
        HookState::Disabled => (Tone::Warn, "hooks.state.disabled"),
        _ => (Tone::Plain, "hooks.state.notInstalled"),
    };
    let mut sentences = vec![(tone, catalog.format(key, &[("file", &report.settings_file.display())]))];
    if let Some(by) = &report.disabled_by {
        let text = catalog.format("hooks.disabledBy", &[("setting", &by.setting), ("file", &by.file.display())]);
        sentences.push((Tone::Warn, text));
    }
    if let Some(program) = &report.missing_program {
        sentences.push((Tone::Bad, catalog.format("hooks.missingProgram", &[("program", &program.display())])));
    }
    sentences
}

/// Describes the result for one harness: a line for each changed file, and the hooks' state if nothing changed or if
/// they are disabled.
fn describe(report: &HookReport, args: &Args, catalog: &Catalog) -> Vec<Line> {
    let changed = |file: &Path| report.changed.iter().any(|path| path == file);
    let change_keys = match (args.action, args.dry_run) {
        (HooksAction::Install, false) => ["hooks.added", "hooks.trusted"],
        (HooksAction::Install, true) => ["hooks.wouldAdd", "hooks.wouldTrust"],
        (_, false) => ["hooks.removed", "hooks.untrusted"],
        (_, true) => ["hooks.wouldRemove", "hooks.wouldUntrust"],
    };
    let format_message =
        |key, file: &Path| catalog.format(key, &[("count", &report.events.len()), ("file", &file.display())]);
    let files = [Some(&*report.settings_file), report.trust_file.as_deref()];
    let mut sentences = Vec::new();
    for (file, key) in files.into_iter().zip(change_keys) {
        if let Some(file) = file.filter(|file| changed(file)) {
            sentences.push((Tone::Plain, format_message(key, file)));
        }
    }
    if sentences.is_empty() || report.state == HookState::Disabled {
        sentences.extend(state_sentences(report, catalog));
    }
    if args.action == HooksAction::Install && !report.changed.is_empty() {
        sentences.push((Tone::Dim, catalog.format("hooks.command", &[("command", &report.command)])));
    }
    let mut lines = Vec::new();
    for (tone, sentence) in sentences {
        let prefix =
            if lines.is_empty() { format!("{}: ", report.harness) } else { " ".repeat(report.harness.len() + 2) };
        lines.push(Line::of(Tone::Strong, &prefix).with(tone, &sentence));
    }
    lines
}
