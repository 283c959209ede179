use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Something that could not be read. Everything around it still was.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Diagnostic {
    /// What sort of problem it is.
    pub kind: DiagnosticKind,
    /// The problem, in English.
    pub message: String,
    /// The file that has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The first line that has it, from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    /// How often it occurs in that file.
    pub count: u64,
}

/// What sort of problem a diagnostic reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum DiagnosticKind {
    /// Input past a stated limit.
    Limit,
    /// A file is absent or cannot be read.
    Missing,
    /// Not valid JSON, or a known record that is malformed.
    Damaged,
    /// A record refers to a call or an agent that is not there.
    Orphaned,
    /// A well-formed record that is newer than this reader.
    Newer,
    /// A kind from a later release.
    #[serde(other)]
    Unknown,
}

impl Diagnostic {
    /// A problem with no position yet. Repeats are told by their message, so leave positions out of it.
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
