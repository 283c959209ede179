//! Renders sessions for a terminal as lines of styled text. Commands print these lines, and `watch` draws them in its
//! live view.

pub mod conversation;
pub mod line;
pub mod request;
pub mod summary;
pub mod table;
pub mod text;
pub mod tree;
mod warnings;

use std::io::{self, BufWriter, Write};

use offshoot_sdk::{Catalog, Timestamp};

use self::line::Line;
pub use self::warnings::{quoted, warn, warn_if_too_early, warn_that};

/// The language, width and time to render with.
#[derive(Clone, Copy)]
pub struct RenderOptions<'a> {
    pub catalog: &'a Catalog,
    /// The width in columns. `usize::MAX` means that lines are neither cut nor wrapped.
    pub width: usize,
    pub now: Timestamp,
    /// The symbol for a running agent or tool call. The live view changes it on each frame to animate it.
    pub spinner: &'a str,
}

impl<'a> RenderOptions<'a> {
    /// Uses the terminal's width, or `COLUMNS` if standard output is not a terminal, or else an unlimited width.
    pub fn for_stdout(catalog: &'a Catalog, now: Timestamp) -> Self {
        let terminal_width = terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0));
        let width = terminal_width.or_else(|| std::env::var("COLUMNS").ok()?.parse().ok()).filter(|width| *width > 0);
        Self { catalog, width: width.unwrap_or(usize::MAX), now, spinner: "●" }
    }
}

/// Prints lines, in colour only on a terminal.
pub fn print(lines: impl IntoIterator<Item = Line>) -> io::Result<()> {
    let coloured = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
    let mut out = BufWriter::new(anstream::AutoStream::always(io::stdout().lock()));
    for line in lines {
        line.write(&mut out, coloured)?;
    }
    out.flush()
}
