//! The entry point of the `offshoot` command, which shows coding agents' sessions in a terminal or a browser. This
//! crate is the reference frontend, so it uses only the public API of the SDK and of the bridge.

mod attachment;
mod cli;
mod commands;
mod context;
mod demo;
mod export;
mod filter;
mod harnesses;
mod host;
mod huge_pages;
mod markup;
mod patch_version;
mod render;
mod selection;
mod short_target;
mod signal;

use std::io;
use std::process::ExitCode;

use clap::Parser;

/// Parsing transcripts makes many small allocations, and mimalloc serves those faster than the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    if let Some(args) = commands::hook::Args::from_env() {
        commands::hook::run(args);
        return ExitCode::SUCCESS;
    }
    match cli::run(cli::Cli::parse()) {
        Ok(code) => code,
        // A closed pipe is not an error: a reader such as `head` has read all that it needs.
        Err(error)
            if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("offshoot: {}", render::text::one_line(&error.to_string()));
            ExitCode::FAILURE
        }
    }
}
