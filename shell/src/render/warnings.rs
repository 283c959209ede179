//! Prints warnings on standard error. A command sums up its diagnostics in one line that points to `offshoot doctor`.

use std::io::{self, IsTerminal};

use offshoot_sdk::{Catalog, Diagnostic, Session, Timestamp};

use super::line::{Line, Tone};
use super::text;

/// Sums up the diagnostics. `target` is what to give `offshoot doctor`, if they are about one session.
pub fn warn(diagnostics: &[Diagnostic], target: Option<&str>, catalog: &Catalog) {
    let Some(most_frequent) = diagnostics.iter().rev().max_by_key(|diagnostic| diagnostic.count) else { return };
    let others = diagnostics.iter().filter(|other| other.message != most_frequent.message);
    let mut summary = Line::of(Tone::Plain, &text::one_line(&most_frequent.message)).fit(100);
    if let count @ 1.. = others.count() {
        summary = summary.with(Tone::Plain, &catalog.count("cli.otherProblems", count));
    }
    let command =
        target.map_or_else(|| "offshoot doctor".to_owned(), |target| format!("offshoot doctor {}", quoted(target)));
    print(summary.with(Tone::Plain, &catalog.format("cli.seeDoctor", &[("command", &command)])), catalog);
}

/// Warns if `--now` is earlier than the session's first record. Without the warning, a wrong time zone would show an
/// empty session with no explanation.
pub fn warn_if_too_early(session: &Session, now: Option<Timestamp>, catalog: &Catalog) {
    let root = session.root();
    if now.is_some() && root.started_at.is_none() && root.message_count + root.tool_call_count == 0 {
        warn_that(catalog.get("cli.notBegun"), catalog);
    }
}

/// Prints one warning.
pub fn warn_that(message: &str, catalog: &Catalog) {
    print(Line::of(Tone::Plain, message), catalog);
}

/// The word as it must be typed in a POSIX shell. A session's id comes from its file, and may have any characters.
pub fn quoted(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "/._-:".contains(c) || (cfg!(windows) && c == '\\'));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

fn print(message: Line, catalog: &Catalog) {
    let line = Line::of(Tone::Warn, catalog.get("cli.warning")).with(Tone::Plain, ": ").join(message);
    // Ignore write errors: a closed standard error must not fail the command.
    line.write(&mut anstream::stderr().lock(), io::stderr().is_terminal()).ok();
}
