//! Renders sessions for a terminal as lines of styled text. Commands print these lines, and `watch` draws them in its
//! live view.

pub mod conversation;
pub mod line;
pub mod request;
pub mod summary;
pub mod table;
pub mod text;
pub mod tree;

use std::io::{self, BufWriter, IsTerminal, Write};

use offshoot_sdk::{Catalog, Diagnostic, DiagnosticKind, Session, Timestamp};

use self::line::{Line, Tone};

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

/// Prints the first few diagnostics as warnings on standard error, followed by the number of remaining ones.
pub fn warn(diagnostics: &[Diagnostic], options: RenderOptions<'_>) {
    const MAX_WARNINGS: usize = 10;
    let listed = diagnostics.iter().take(MAX_WARNINGS).map(ToString::to_string);
    let rest = diagnostics.len().checked_sub(MAX_WARNINGS).filter(|rest| *rest > 0);
    let mut out = anstream::stderr().lock();
    for problem in listed.chain(rest.map(|rest| options.catalog.count("cli.moreProblems", rest))) {
        let line =
            Line::new().with(Tone::Warn, options.catalog.get("cli.warning")).with(Tone::Plain, &format!(": {problem}"));
        // Ignore write errors: a closed standard error must not fail the command.
        line.write(&mut out, io::stderr().is_terminal()).ok();
    }
}

/// Warns if `--now` is earlier than the session's first record. Without the warning, a wrong time zone would show an
/// empty session with no explanation.
pub fn warn_if_too_early(session: &Session, now: Option<Timestamp>, catalog: &Catalog) {
    let root = session.root();
    let Some(now) = now else { return };
    if root.started_at.is_none() && root.message_count + root.tool_call_count == 0 {
        warn(
            &[Diagnostic::new(DiagnosticKind::Missing, catalog.get("cli.notBegun"))],
            RenderOptions::for_stdout(catalog, now),
        );
    }
}
