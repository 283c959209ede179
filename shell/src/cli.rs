//! Defines the command line and runs the chosen subcommand. Each subcommand's flags are defined next to its code, in
//! `commands`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use offshoot_sdk::Catalog;

use crate::commands;
use crate::context::Context;
use crate::harnesses;

const AFTER_HELP: &str = "A harness is a program that runs coding agents. To try Offshoot without one, run `offshoot demo`.\n\
                          Finished sessions are cached in your cache folder; OFFSHOOT_CACHE=off switches that off.";

#[derive(Debug, Parser)]
#[command(name = "offshoot", version, about = about(), after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,

    /// The language of labels: en or zh-CN [default: your locale's]
    #[arg(long, global = true, value_parser = parse_language, display_order = 100)]
    pub lang: Option<Catalog>,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Show a session's agents as a tree
    Tree(commands::tree::Args),

    /// Show a session's conversation
    Show(commands::show::Args),

    /// List sessions, newest first
    Ls(commands::ls::Args),

    /// Find text in any agent's conversation, in all sessions
    Search(commands::search::Args),

    /// Show the tokens and the cost of all sessions
    Usage(commands::usage::Args),

    /// Follow a session's agents as they work, or all sessions at work
    Watch(commands::watch::Args),

    /// Wait until no agent of a session works, and exit with a status that says how it ended
    Wait(commands::wait::Args),

    /// Write a session as HTML, Markdown or JSON, or as an OpenTelemetry trace
    Export(commands::export::Args),

    /// Install, remove or check the hooks that make live views faster and more accurate
    Hooks(commands::hooks::Args),

    /// Explain why something is missing: folders, sessions, hooks and unknown records
    Doctor(commands::doctor::Args),

    /// Send a hook's payload to every running listener, such as serve or watch (the installed hooks call this)
    Hook(commands::hook::Args),

    /// Act as a read-only ACP agent that lists and replays sessions, for an editor
    Acp,

    /// Relay messages between an editor and an ACP agent, and share the sessions with serve and watch
    Proxy(commands::proxy::Args),

    /// Serve the web shell and its API on this machine
    Serve(crate::host::ServeOptions),

    /// Play sample sessions in a temporary directory, and serve them
    Demo(commands::demo::Args),

    /// Print a JSON Schema
    Schema(commands::schema::Args),

    /// Print the licences of the grammars that colour code
    Licenses,

    /// Print completions for a shell
    Completions {
        /// The shell to print completions for
        shell: clap_complete::Shell,
    },
}

impl Command {
    fn shows_costs(&self) -> bool {
        matches!(self, Self::Tree(_) | Self::Ls(_) | Self::Usage(_) | Self::Watch(_) | Self::Export(_) | Self::Serve(_))
    }

    /// `proxy` keeps running too, but it is left out because its agent must not inherit any setting.
    fn keeps_running(&self) -> bool {
        matches!(self, Self::Watch(_) | Self::Wait(_) | Self::Acp | Self::Serve(_) | Self::Demo(_))
    }
}

fn about() -> String {
    let titles = harnesses::title_list(&harnesses::registry(), &Catalog::english(), "list.and");
    format!("Shows what the subagents of {titles} are doing")
}

fn parse_language(tag: &str) -> Result<Catalog, &'static str> {
    Catalog::for_locale(tag).ok_or("the languages are en and zh-CN")
}

pub fn run(cli: Cli) -> Result<ExitCode> {
    if cli.command.keeps_running() {
        crate::huge_pages::disable();
    }
    let context = Context::new(cli.lang);
    if cli.command.shows_costs() {
        // One error about a bad file of prices is clearer than a diagnostic and a dash for every session.
        context.bridge.prices()?;
    }
    match cli.command {
        Command::Tree(args) => commands::tree::run(&context, args)?,
        Command::Show(args) => commands::show::run(&context, args)?,
        Command::Ls(args) => commands::ls::run(&context, args)?,
        Command::Usage(args) => commands::usage::run(&context, args)?,
        Command::Watch(args) => commands::watch::run(&context, args)?,
        Command::Search(args) => commands::search::run(&context, args)?,
        Command::Wait(args) => return commands::wait::run(&context, args),
        Command::Export(args) => commands::export::run(&context, args)?,
        Command::Hooks(args) => return commands::hooks::run(&context, args),
        Command::Doctor(args) => commands::doctor::run(&context, args)?,
        Command::Hook(args) => commands::hook::run(args),
        Command::Acp => commands::acp::run(&context)?,
        Command::Proxy(args) => commands::proxy::run(&context, args)?,
        Command::Serve(options) => commands::serve::run(&context, options)?,
        Command::Demo(args) => commands::demo::run(&context, args)?,
        Command::Schema(args) => commands::schema::run(args)?,
        Command::Licenses => commands::licenses::run()?,
        Command::Completions { shell } => print_completions(shell)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn print_completions(shell: clap_complete::Shell) -> io::Result<()> {
    // Generate into a buffer first, because the generator panics when it writes to a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "offshoot", &mut script);
    io::stdout().write_all(&script)
}
