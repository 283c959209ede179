//! Output for people: lines of styled spans, which a command prints or the live view draws.

pub mod conversation;
pub mod line;
pub mod summary;
pub mod table;
pub mod text;
pub mod tree;

use std::io::{self, BufWriter, IsTerminal, Write};

use offshoot_sdk::{Catalog, Diagnostic, DiagnosticKind, Session, Timestamp};

use self::line::{Line, Tone};

/// What lines are made for.
#[derive(Clone, Copy)]
pub struct RenderOptions<'a> {
    pub catalog: &'a Catalog,
    /// `usize::MAX` where nothing is cut or wrapped.
    pub width: usize,
    pub now: Timestamp,
    /// The mark of whatever is at work. A live view turns it.
    pub spinner: &'a str,
}

impl<'a> RenderOptions<'a> {
    /// A page as wide as the terminal, else as `COLUMNS` says, else of any width.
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
    lines.into_iter().try_for_each(|line| line.write(&mut out, coloured))?;
    out.flush()
}

/// Tells on standard error what could not be read.
pub fn warn(diagnostics: &[Diagnostic], options: RenderOptions<'_>) {
    const MAX_WARNINGS: usize = 10;
    let listed = diagnostics.iter().take(MAX_WARNINGS).map(ToString::to_string);
    let rest = diagnostics.len().checked_sub(MAX_WARNINGS).filter(|rest| *rest > 0);
    let mut out = anstream::stderr().lock();
    for problem in listed.chain(rest.map(|rest| options.catalog.count("cli.moreProblems", rest))) {
        let line =
            Line::new().with(Tone::Warn, options.catalog.get("cli.warning")).with(Tone::Plain, &format!(": {problem}"));
        // A closed standard error is no reason to fail.
        line.write(&mut out, io::stderr().is_terminal()).ok();
    }
}

/// A slip of the time zone in `--now` would otherwise show an empty session with no word of why.
pub fn warn_if_too_early(session: &Session, now: Option<Timestamp>, catalog: &Catalog) {
    let root = session.root();
    if let Some(now) = now.filter(|_| root.started_at.is_none() && root.message_count + root.tool_call_count == 0) {
        warn(
            &[Diagnostic::new(DiagnosticKind::Missing, catalog.get("cli.notBegun"))],
            RenderOptions::for_stdout(catalog, now),
        );
    }
}
