//! Defines `Diagnostic`, which describes input that could not be read. Bad input produces diagnostics instead of
//! stopping the read.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A problem with one part of the input. The rest of the input was still read.
#[doc(alias = "warning")]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Diagnostic {
    /// The kind of problem.
    pub kind: DiagnosticKind,
    /// A description of the problem, in English.
    pub message: String,
    /// The file that has the problem.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The number of the first line that has the problem, starting at 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    /// How many times the problem occurs in that file.
    pub count: u64,
}

/// The kind of problem that a diagnostic describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum DiagnosticKind {
    /// The input exceeded one of Offshoot's documented limits.
    Limit,
    /// A file is absent or cannot be read.
    Missing,
    /// A record is not valid JSON, or has a known type but is malformed.
    Damaged,
    /// A record refers to a tool call or an agent that was not found.
    Orphaned,
    /// A record is well formed, but this release does not know its type. A newer harness probably wrote it.
    Newer,
    /// A kind that a later release added.
    #[serde(other)]
    Unknown,
}

impl Diagnostic {
    /// Creates a diagnostic with no file or line.
    ///
    /// Do not put a position in `message`. The reducer recognizes repeats of a problem by their equal messages.
    pub fn new(kind: DiagnosticKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), file: None, line: None, count: 1 }
    }
}

setters!(Diagnostic { file: String, line: u64 });

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{file}:{line}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.message)?;
        if self.count > 1 { write!(f, " ({} times)", self.count) } else { Ok(()) }
    }
}
