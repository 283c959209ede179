//! One module for each command.

pub mod acp;
pub mod demo;
pub mod hook;
pub mod hooks;
pub mod ls;
pub mod proxy;
pub mod schema;
pub mod serve;
pub mod show;
pub mod tree;
pub mod usage;
pub mod watch;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;

use crate::cli::{Cli, Command};
use crate::context::Context;

pub fn run(cli: Cli) -> Result<ExitCode> {
    let context = Context::new(cli.lang);
    match cli.command {
        Command::Tree(args) => tree::run(&context, args)?,
        Command::Show(args) => show::run(&context, args)?,
        Command::Ls(args) => ls::run(&context, args)?,
        Command::Usage(args) => usage::run(&context, args)?,
        Command::Watch(args) => watch::run(&context, args)?,
        Command::Hooks(args) => return hooks::run(&context, args),
        Command::Hook(args) => hook::run(args),
        Command::Acp => acp::run(&context)?,
        Command::Proxy(args) => proxy::run(&context, args)?,
        Command::Serve(options) => serve::run(&context, options)?,
        Command::Demo(args) => demo::run(&context, args)?,
        Command::Schema(args) => schema::run(args)?,
        Command::Completions { shell } => completions(shell)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn completions(shell: clap_complete::Shell) -> io::Result<()> {
    // Through a buffer, since the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "offshoot", &mut script);
    io::stdout().write_all(&script)
}
