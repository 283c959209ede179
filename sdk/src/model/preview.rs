//! Defines `Preview`, the main part of a tool call's input, and `Diff`, a change to one file.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::builder::is_false;

/// The main part of a tool call's input. The preview is kept when the raw input is dropped. It is not redacted, so it
/// can contain a whole command or a whole file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase")]
#[non_exhaustive]
pub enum Preview {
    /// The call runs a command.
    Command {
        /// The command line or script.
        command: String,
    },
    /// The call works on one file or directory.
    Path {
        /// The path as the agent gave it.
        path: String,
    },
    /// The call changes files.
    Diff {
        /// One entry for each change.
        diffs: Vec<Diff>,
    },
    /// A type of preview that a later release added.
    #[serde(other)]
    Unknown,
}

// The derived code for a tagged enum first copies the whole value, which makes the WebAssembly several kB larger.
impl<'de> Deserialize<'de> for Preview {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Fields {
            r#type: String,
            command: Option<String>,
            path: Option<String>,
            diffs: Option<Vec<Diff>>,
        }
        let fields = Fields::deserialize(deserializer)?;
        let missing = serde::de::Error::missing_field;
        Ok(match fields.r#type.as_str() {
            "command" => Self::Command { command: fields.command.ok_or_else(|| missing("command"))? },
            "path" => Self::Path { path: fields.path.ok_or_else(|| missing("path"))? },
            "diff" => Self::Diff { diffs: fields.diffs.ok_or_else(|| missing("diffs"))? },
            _ => Self::Unknown,
        })
    }
}

/// A change to one file, as old and new text or as a patch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Diff {
    /// The path of the file. For a move or a copy, this is the new path.
    pub path: String,
    /// What the change does. Absent if the source does not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operation: Option<DiffOperation>,
    /// The path from which the file is moved or copied.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old_path: Option<String>,
    /// The text that is replaced. Absent for a new file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old_text: Option<String>,
    /// The text that replaces the old text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub new_text: Option<String>,
    /// The change as a unified diff, if the harness gives one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub patch: Option<String>,
    /// Whether every occurrence of the old text is replaced, and not only one.
    #[serde(default, skip_serializing_if = "is_false")]
    pub replaces_all: bool,
    /// The changed lines with their context, as the hunks of a unified diff. They come from the call's result, with
    /// line numbers, or from comparing the old and the new text, with a bare `@@` before each. Empty if nothing
    /// changes, or if the call's first diff has the hunks for all its changes to this file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hunks: Option<String>,
    /// The number of added lines, counted before anything was cut. Absent if it is unknown or has not been counted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub added_lines: Option<usize>,
    /// The number of removed lines. It is present whenever `addedLines` is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub removed_lines: Option<usize>,
    /// How many bytes were cut from the form of the change to show: `hunks`, or else `patch`, or else the two texts.
    /// Absent if that form is whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub omitted_bytes: Option<usize>,
}

impl Diff {
    /// Creates a change to this file, with no old text, new text or patch.
    pub fn new(path: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            operation: None,
            old_path: None,
            old_text: None,
            new_text: None,
            patch: None,
            replaces_all: false,
            hunks: None,
            added_lines: None,
            removed_lines: None,
            omitted_bytes: None,
        }
    }
}

setters!(Diff { operation: DiffOperation, old_path: String, old_text: String, new_text: String, patch: String });

/// What a change does to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum DiffOperation {
    /// Creates the file.
    Add,
    /// Changes the content of a file that exists.
    Modify,
    /// Deletes the file.
    Delete,
    /// Renames the file at `oldPath`, and may also change its content.
    Move,
    /// Copies the file at `oldPath`.
    Copy,
    /// An operation that this release does not know.
    #[serde(other)]
    Unknown,
}
