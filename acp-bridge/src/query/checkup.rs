//! `Checkup`: what a home has for each harness, and what in it cannot be read, as `offshoot doctor` shows it.
//!
//! A checkup is meant for bug reports, so it holds no text of any transcript.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use offshoot_sdk::{Diagnostic, DiagnosticKind, Reducer, Scope};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::disk::{Record, walk_records};
use crate::harness::{Harness, catch_panic};
use crate::{Bridge, SessionFile};

/// The state of one harness's sessions in a home.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
#[doc(alias = "doctor")]
pub struct Checkup {
    /// The harness's name.
    pub harness: String,
    /// The folders in which sessions are looked for.
    pub folders: Vec<SearchedFolder>,
    /// How many sessions are listed.
    pub sessions: usize,
    /// How many are not listed, because they have no conversation.
    pub without_conversation: usize,
    /// Why some or all sessions could not be listed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// What could not be read, with each kind of problem once. Unknown record types have the kind `newer`.
    pub problems: Vec<ReadProblem>,
}

/// A folder in which a harness's sessions are looked for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SearchedFolder {
    /// The folder.
    pub path: String,
    /// Whether it exists.
    pub exists: bool,
    /// Why it, or a folder near its top, cannot be read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// One kind of problem, summed over sessions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ReadProblem {
    /// The kind of problem.
    pub kind: DiagnosticKind,
    /// A description in English. It may name a record's type, and quotes nothing else.
    pub message: String,
    /// How many times the problem occurs.
    pub count: u64,
    /// In how many sessions.
    pub sessions: usize,
    /// The releases of the harness that wrote the records, for a type that Offshoot does not know.
    pub releases: BTreeSet<String>,
    /// The id of the newest session that has the problem.
    pub session_id: String,
    /// The name of the first file with the problem in that session.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file_name: Option<String>,
    /// The first line with the problem in that file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
}

impl Bridge {
    /// Reads every session on all cores, and says for each harness what was found and what could not be read.
    pub fn checkup(&self) -> Vec<Checkup> {
        self.harness_names().filter_map(|name| Some(self.only(name)?.checkup_of(self.harness(name)?))).collect()
    }

    fn checkup_of(&self, harness: &Arc<dyn Harness>) -> Checkup {
        let sessions: Vec<_> = self.sessions().collect();
        let listed: HashSet<_> = sessions.iter().map(SessionFile::key).collect();
        // What is neither listed nor part of a listed session has no conversation, or is a child whose session is gone.
        let files = self.list_with_children().take_files(self.home(), |_| true);
        let is_left_out = |file: &&SessionFile| !listed.contains(&file.key()) && file.root().is_none();
        let left_out: Vec<_> = files.par_iter().filter(is_left_out).collect();
        let all = sessions.par_iter().chain(left_out.par_iter().copied());
        let problems: Vec<_> = all.map(|file| self.problems_of(file)).collect();
        let errors: Vec<_> = self.listing_problems().into_iter().map(|problem| problem.message).collect();
        Checkup {
            harness: harness.name().to_owned(),
            folders: self.folders().iter().map(|folder| searched_folder(folder)).collect(),
            sessions: sessions.len(),
            without_conversation: left_out.iter().filter(|file| !file.has_conversation()).count(),
            error: (!errors.is_empty()).then(|| errors.join("; ")),
            problems: sum(problems.into_iter().flatten(), 1),
        }
    }

    /// Reads one session, and says what in it could not be read.
    pub fn problems_of(&self, file: &SessionFile) -> Vec<ReadProblem> {
        let mut reducer = Reducer::with_scope(Scope::tree());
        let failure = file.read_isolated(&mut reducer).err().map(|error| {
            // The error's own text begins with the file's path.
            let cause = std::error::Error::source(&error).map_or_else(|| error.to_string(), ToString::to_string);
            Diagnostic::new(DiagnosticKind::Missing, format!("cannot be read: {cause}"))
                .file(file.path().to_string_lossy())
        });
        let diagnostics: Vec<_> = reducer.into_session().diagnostics.into_iter().chain(failure).collect();
        let harness = self.harness(file.harness());
        let mut releases = BTreeMap::new();
        let problem = |diagnostic: &Diagnostic| {
            let mut problem = ReadProblem::from_diagnostic(file.id(), diagnostic);
            if let Some(harness) = harness.filter(|_| diagnostic.kind == DiagnosticKind::Newer) {
                let path = diagnostic.file.as_ref().map_or_else(|| file.path().to_owned(), PathBuf::from);
                let read =
                    |path: &PathBuf| file.release().map_or_else(|| releases_in(harness, path), |one| vec![(0, one)]);
                let changes: &Vec<_> = releases.entry(path).or_insert_with_key(read);
                let at_line = changes.iter().rfind(|(line, _)| Some(*line) <= diagnostic.line).or(changes.first());
                problem.releases.extend(at_line.map(|(_, release)| release.clone()).filter(|release| is_name(release)));
            }
            problem
        };
        sum(diagnostics.iter().map(problem), 0)
    }
}

impl ReadProblem {
    /// The problem that one of a session's diagnostics describes, without any text that the diagnostic quotes.
    pub fn from_diagnostic(session_id: &str, diagnostic: &Diagnostic) -> Self {
        let name = |path: &String| Some(Path::new(path).file_name()?.to_string_lossy().into_owned());
        Self {
            kind: diagnostic.kind,
            message: without_quoted_text(&diagnostic.message),
            count: diagnostic.count,
            sessions: 1,
            releases: BTreeSet::new(),
            session_id: session_id.to_owned(),
            file_name: diagnostic.file.as_ref().and_then(name),
            line: diagnostic.line,
        }
    }
}

/// Merges equal problems. Each one after the first adds `sessions_each` to the number of sessions.
fn sum(problems: impl Iterator<Item = ReadProblem>, sessions_each: usize) -> Vec<ReadProblem> {
    let mut sums = BTreeMap::<_, ReadProblem>::new();
    for problem in problems {
        let add = |sum: &mut ReadProblem| {
            sum.count = sum.count.saturating_add(problem.count);
            sum.sessions += sessions_each;
            sum.releases.extend(problem.releases.iter().cloned());
        };
        sums.entry((problem.kind, problem.message.clone())).and_modify(add).or_insert(problem);
    }
    sums.into_values().collect()
}

fn searched_folder(path: &Path) -> SearchedFolder {
    let exists = path.exists();
    // Sessions are in folders below, which a run with `sudo` may have given to another user.
    let mut entries = WalkDir::new(path).min_depth(1).max_depth(3).into_iter().filter(|_| exists);
    let error = entries.find_map(|entry| {
        let error = entry.err()?;
        let below = error.path()?.strip_prefix(path).ok()?.display().to_string();
        Some(if below.is_empty() { error.io_error()?.to_string() } else { format!("{below}: {}", error.io_error()?) })
    });
    SearchedFolder { path: path.display().to_string(), exists, error }
}

/// Each line at which a transcript begins to name another release. A session can be resumed by a later release.
fn releases_in(harness: &Arc<dyn Harness>, path: &Path) -> Vec<(u64, String)> {
    let mut changes: Vec<(u64, String)> = Vec::new();
    let read = |record: Record<'_>| {
        let release = record.content.ok().and_then(|content| harness.release_of(content));
        let release = release.filter(|release| changes.last().is_none_or(|(_, last)| last != release));
        changes.extend(release.map(|release| (record.line, release)));
        Ok(())
    };
    catch_panic(|| walk_records(path, u64::MAX, &Cell::new(false), read)).ok();
    changes
}

/// Whether a text looks like the name of a record type or of a release, and not like something that a person wrote.
fn is_name(text: &str) -> bool {
    text.len() <= 64 && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-$/+".contains(&byte))
}

/// Cuts a message where it begins to quote anything but a name in backticks. A damaged record can have any text where
/// its type should be, and a panic's message can quote what was being read.
fn without_quoted_text(message: &str) -> String {
    let parts: Vec<_> = message.split('`').collect();
    let is_safe = parts.len() % 2 == 1 && parts.len() <= 3 && parts.iter().skip(1).step_by(2).all(|name| is_name(name));
    let quote = message.find(|c: char| c == '"' || c.is_control() || (c == '`' && !is_safe));
    let panic = message.find("panicked: ").map(|at| at + "panicked: ".len());
    match quote.into_iter().chain(panic).min() {
        Some(end) => format!("{}…", &message[..end]),
        None => message.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_are_quoted() {
        assert_eq!(
            without_quoted_text("unknown record type `model.call_start`"),
            "unknown record type `model.call_start`"
        );
        assert_eq!(without_quoted_text("unknown record type `my secret`"), "unknown record type …");
        assert_eq!(without_quoted_text("unknown record type `a` my secret `b`"), "unknown record type …");
        assert_eq!(without_quoted_text("invalid: string \"secret\""), "invalid: string …");
        assert_eq!(without_quoted_text("the decoder panicked: secret"), "the decoder panicked: …");
    }
}
