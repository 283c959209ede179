//! `offshoot doctor`: says why something is missing. It prints no text of any transcript, and writes the home folder as
//! `~`, so that its output can be pasted into a bug report.

use std::path::{Path, PathBuf};

use anyhow::Result;
use offshoot_acp_bridge::hooks::{HookReport, InstallError, Sender};
use offshoot_acp_bridge::{Checkup, Home, ReadProblem};
use offshoot_sdk::{Catalog, Prices, Scope};

use super::hooks;
use crate::context::{Context, Target, print_json};
use crate::render;
use crate::render::line::{Line, Tone};

const INDENT: &str = "  ";

#[derive(Debug, clap::Args)]
#[command(mut_arg("target", |target| target.help("Check only this session, named as for `tree` [default: all sessions]")))]
pub struct Args {
    #[command(flatten)]
    target: Target,

    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

/// What `doctor --json` prints.
#[derive(serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DoctorReport {
    /// Offshoot's release.
    version: &'static str,
    /// The operating system and the processor.
    platform: String,
    /// The findings for each harness. Empty if one session was named.
    harnesses: Vec<HarnessFindings>,
    /// What could not be read in the session that was named.
    #[serde(skip_serializing_if = "Option::is_none")]
    session_problems: Option<Vec<ReadProblem>>,
    /// The day on which the built-in prices were collected.
    prices_date: Option<String>,
    /// The user's file of prices, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    prices_file: Option<String>,
    /// Why that file cannot be used.
    #[serde(skip_serializing_if = "Option::is_none")]
    prices_error: Option<String>,
    /// How many listeners are running, such as `serve` and `watch`. Hooks reach nobody while there is none.
    listeners: usize,
}

#[derive(serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
struct HarnessFindings {
    #[serde(flatten)]
    checkup: Checkup,
    /// The state of Offshoot's hooks.
    #[serde(skip_serializing_if = "Option::is_none")]
    hooks: Option<HookReport>,
    /// Why the harness's hook settings could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    hooks_error: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let is_one_session = args.target.target.is_some();
    let home = context.bridge.home();
    let prices_file = home.prices_file().filter(|file| file.exists());
    let prices_error = home.prices().err().map(|error| abbreviated(&error.to_string(), home));
    // A bad file of prices is reported once, and not again as a problem of every session.
    let bridge = context.bridge.clone().with_prices(Prices::built_in());
    let context = &Context { bridge, catalog: context.catalog.clone() };
    let report = DoctorReport {
        version: env!("CARGO_PKG_VERSION"),
        platform: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
        harnesses: if is_one_session { Vec::new() } else { check_harnesses(context)? },
        session_problems: is_one_session.then(|| check_session(context, &args.target)).transpose()?,
        prices_date: Prices::built_in().date().map(str::to_owned),
        prices_file: prices_file.map(|file| abbreviated(&file.display().to_string(), home)),
        prices_error,
        listeners: Sender::new(context.bridge.home()).listeners(),
    };
    if args.json {
        return print_json(&report);
    }
    let catalog = &context.catalog;
    let mut sections = vec![vec![Line::of(Tone::Strong, &format!("offshoot {}, {}", report.version, report.platform))]];
    for findings in &report.harnesses {
        let title = context.bridge.harness_title(&findings.checkup.harness).unwrap_or_default();
        sections.push(harness_lines(title, findings, catalog));
    }
    if !is_one_session || report.prices_error.is_some() {
        sections.push(prices_lines(&report, catalog));
    }
    sections.push(match &report.session_problems {
        Some(problems) if problems.is_empty() => vec![Line::of(Tone::Good, catalog.get("doctor.allRead"))],
        Some(problems) => problems.iter().flat_map(|problem| problem_lines(problem, catalog)).collect(),
        None if report.listeners == 0 => vec![Line::of(Tone::Plain, catalog.get("doctor.noListener"))],
        None => vec![Line::of(Tone::Plain, &catalog.count("hooks.listeners", report.listeners))],
    });
    Ok(render::print(sections.join(&Line::new()))?)
}

fn check_session(context: &Context, target: &Target) -> Result<Vec<ReadProblem>> {
    if !target.is_stdin() {
        return Ok(context.bridge.problems_of(&context.find(target)?));
    }
    let mut reducer = context.reducer(Scope::tree(), None);
    context.read(target, &mut reducer)?;
    let session = reducer.into_session();
    Ok(session.diagnostics.iter().map(|diagnostic| ReadProblem::from_diagnostic(&session.id, diagnostic)).collect())
}

fn check_harnesses(context: &Context) -> Result<Vec<HarnessFindings>> {
    let installer = hooks::installer(&context.bridge)?;
    let findings = |checkup: Checkup| {
        let (hooks, hooks_error) = match installer.status(&checkup.harness) {
            Ok(report) => (Some(report), None),
            Err(InstallError::NoHooks { .. }) => (None, None),
            Err(error) => (None, Some(error.to_string())),
        };
        let mut findings = HarnessFindings { checkup, hooks, hooks_error };
        findings.abbreviate(context.bridge.home());
        findings
    };
    let mut harnesses: Vec<_> = context.bridge.checkup().into_iter().map(findings).collect();
    harnesses.sort_by(|a, b| a.checkup.harness.cmp(&b.checkup.harness));
    Ok(harnesses)
}

/// The user's home folder. The root of the file system does not count, because every path begins with it.
fn home_folder(home: &Home) -> Option<&Path> {
    home.dir().filter(|folder| folder.parent().is_some())
}

/// Writes the home folder, which usually has the user's name, as `~`.
fn abbreviated(text: &str, home: &Home) -> String {
    let Some(folder) = home_folder(home) else { return text.to_owned() };
    text.replace(&folder.join("").display().to_string(), &format!("~{}", std::path::MAIN_SEPARATOR))
}

impl HarnessFindings {
    fn abbreviate(&mut self, home: &Home) {
        let Some(folder) = home_folder(home) else { return };
        let shorten = |text: &mut String| *text = abbreviated(text, home);
        self.checkup
            .folders
            .iter_mut()
            .map(|folder| &mut folder.path)
            .chain(&mut self.hooks_error)
            .chain(&mut self.checkup.error)
            .for_each(shorten);
        let Some(hooks) = &mut self.hooks else { return };
        shorten(&mut hooks.command);
        let others = hooks.trust_file.iter_mut().chain(&mut hooks.missing_program);
        for path in others.chain(hooks.disabled_by.iter_mut().map(|by| &mut by.file)).chain([&mut hooks.settings_file])
        {
            if let Ok(rest) = path.strip_prefix(folder) {
                *path = PathBuf::from("~").join(rest);
            }
        }
    }
}

fn harness_lines(title: &str, findings: &HarnessFindings, catalog: &Catalog) -> Vec<Line> {
    let checkup = &findings.checkup;
    let mut details = Vec::new();
    for folder in &checkup.folders {
        let line = Line::of(Tone::Plain, &folder.path);
        details.push(match &folder.error {
            Some(error) => line.with(Tone::Bad, &format!(": {error}")),
            None if folder.exists => line,
            None => line.with(Tone::Dim, &format!(": {}", catalog.get("doctor.noFolder"))),
        });
    }
    details.extend(checkup.error.iter().map(|error| Line::of(Tone::Bad, error)));
    if checkup.without_conversation > 0 {
        details.push(Line::of(Tone::Dim, &catalog.count("doctor.withoutConversation", checkup.without_conversation)));
    }
    let states = findings.hooks.iter().flat_map(|report| hooks::state_sentences(report, catalog));
    for (tone, sentence) in states.chain(findings.hooks_error.iter().map(|error| (Tone::Bad, error.clone()))) {
        details.push(Line::of(tone, &catalog.format("doctor.hooks", &[("state", &sentence)])));
    }
    details.extend(checkup.problems.iter().flat_map(|problem| problem_lines(problem, catalog)));
    let count = catalog.count("doctor.sessions", checkup.sessions);
    let heading = Line::of(Tone::Strong, title).with(Tone::Plain, &format!(": {count}"));
    [heading].into_iter().chain(details.into_iter().map(|line| Line::of(Tone::Plain, INDENT).join(line))).collect()
}

fn prices_lines(report: &DoctorReport, catalog: &Catalog) -> Vec<Line> {
    let date = report.prices_date.as_deref().unwrap_or_default();
    let mut lines = vec![Line::of(Tone::Plain, &catalog.format("cli.listPrices", &[("date", &date)]))];
    if let Some(error) = &report.prices_error {
        lines.push(Line::of(Tone::Plain, INDENT).with(Tone::Bad, error));
    } else if let Some(file) = &report.prices_file {
        lines
            .push(Line::of(Tone::Plain, INDENT).with(Tone::Plain, &catalog.format("cli.ownPrices", &[("file", file)])));
    }
    lines
}

fn problem_lines(problem: &ReadProblem, catalog: &Catalog) -> [Line; 2] {
    let mut facts = vec![catalog.count("doctor.times", problem.count as usize)];
    if problem.sessions > 1 {
        facts.push(catalog.count("doctor.sessions", problem.sessions));
    }
    if !problem.releases.is_empty() {
        let releases = problem.releases.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
        facts.push(catalog.format("doctor.writtenBy", &[("releases", &releases)]));
    }
    // A root's file is usually named by the session's id, which need not be there twice.
    let session =
        Some(&problem.session_id).filter(|id| problem.file_name.as_ref().is_none_or(|name| !name.contains(*id)));
    let place = session.into_iter().chain(&problem.file_name).cloned().collect::<Vec<_>>().join(", ");
    let place = problem.line.map_or_else(|| place.clone(), |line| format!("{place}:{line}"));
    [
        Line::of(Tone::Warn, &problem.message).with(Tone::Plain, &format!(" ({})", facts.join("; "))),
        Line::of(Tone::Dim, &format!("{INDENT}{}", catalog.format("doctor.example", &[("place", &place)]))),
    ]
}
