//! The reference frontend of Offshoot. It uses nothing but the two libraries' public API.

mod cli;
mod commands;
mod context;
mod demo;
mod filter;
mod host;
mod render;
mod signal;

use std::io;
use std::process::ExitCode;

use clap::Parser;

/// Reading makes many small allocations, at which this is faster than the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    if let Some(args) = commands::hook::Args::from_env() {
        commands::hook::run(args);
        return ExitCode::SUCCESS;
    }
    match cli::run(cli::Cli::parse()) {
        Ok(code) => code,
        // `| head` has all that it wants.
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
