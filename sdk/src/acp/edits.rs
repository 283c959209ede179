//! Reads the diffs of a tool call, and decides which files the call changed.

use super::dialect::{self, facts::CallFacts};
use super::wire::{ContentItem, wire};
use crate::decode::Lazy;
use crate::model::{Diff, DiffOperation, Location};

/// The most diffs that are appended to one call's preview, and the size after which no more are. Each appended diff
/// emits the whole preview again. Later diffs still count as changed files.
const MAX_APPENDED_DIFFS: usize = 256;
const MAX_APPENDED_BYTES: usize = 1 << 20;

wire! {
    /// One file in a diff of protocol version 2.
    FileChange { operation, path, old_path }
}

/// What a call's `kind` says about changes to files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum KindEffect {
    #[default]
    Unstated,
    Edits,
    Deletes,
    /// The call changes a file only if it has a diff of that file.
    Other,
    /// A diff of such a call only shows something.
    Reads,
}

/// What the updates of one call have said about changed files.
#[derive(Debug, Default)]
pub(super) struct EditState {
    effect: KindEffect,
    /// The diffs in the content of an open call, to which more can be appended.
    diffs: Vec<Diff>,
    diff_paths: Vec<String>,
    /// Whether the diffs have the form of protocol version 2, which lists all changed files.
    diffs_are_complete: bool,
    locations: Vec<String>,
    input_path: Option<String>,
}

impl EditState {
    pub fn set_kind(&mut self, kind: Option<&str>) {
        self.effect = match kind {
            Some("edit" | "move") => KindEffect::Edits,
            Some("delete") => KindEffect::Deletes,
            Some("read" | "search" | "fetch" | "think" | "switch_mode") => KindEffect::Reads,
            _ => KindEffect::Other,
        };
    }

    /// Whether arguments such as `path` and `content` can mean a change to a local file. ACP gives `rawInput` no
    /// meaning, and a tool that uploads a file has the same arguments.
    pub fn input_can_be_edit(&self) -> bool {
        matches!(self.effect, KindEffect::Unstated | KindEffect::Edits)
    }

    pub fn set_locations(&mut self, locations: &[Location]) {
        self.locations = locations.iter().map(|location| location.path.clone()).collect();
    }

    pub fn set_input_path(&mut self, path: &str) {
        self.input_path = Some(path.to_owned());
    }

    /// Records the diffs of an update, and changes `diffs` to all that the call now has. Returns false if the preview
    /// is too large to append to.
    pub fn add_diffs(&mut self, diffs: &mut Vec<Diff>, appends: bool, are_complete: bool) -> bool {
        if !appends {
            self.diffs.clear();
            self.diff_paths.clear();
        }
        self.diffs_are_complete = are_complete;
        for diff in diffs.iter_mut() {
            if self.effect == KindEffect::Deletes && diff.new_text.as_deref() == Some("") {
                diff.operation = Some(DiffOperation::Delete);
            }
            // A copy leaves its source unchanged.
            if diff.operation == Some(DiffOperation::Move) {
                self.diff_paths.extend(diff.old_path.clone());
            }
            self.diff_paths.push(diff.path.clone());
        }
        let texts = self.diffs.iter().flat_map(|diff| [&diff.old_text, &diff.new_text, &diff.patch]).flatten();
        if self.diffs.len() >= MAX_APPENDED_DIFFS || texts.map(String::len).sum::<usize>() > MAX_APPENDED_BYTES {
            return false;
        }
        self.diffs.append(diffs);
        diffs.clone_from(&self.diffs);
        true
    }

    pub fn drop_diffs(&mut self) {
        self.diffs = Vec::new();
    }

    /// Returns the files that a completed call changed, and forgets them so that each is returned once.
    ///
    /// These are the files in its diffs. A call of the kind `edit`, `delete` or `move` also changed its locations, or,
    /// if it names no file in another way, the path in its input.
    pub fn take_changed_files(&mut self) -> Vec<String> {
        if self.effect == KindEffect::Reads {
            return Vec::new();
        }
        let mut paths = std::mem::take(&mut self.diff_paths);
        if matches!(self.effect, KindEffect::Edits | KindEffect::Deletes) && !self.diffs_are_complete {
            paths.append(&mut self.locations);
            let input_path = self.input_path.take();
            if paths.is_empty() {
                paths.extend(input_path);
            }
        }
        paths.dedup();
        paths
    }
}

/// Reads an item of a tool call's content whose type is `diff`.
pub(super) fn read_diffs(item: &ContentItem<'_>, facts: &CallFacts<'_>) -> Vec<Diff> {
    if let Some(path) = item.path.filled() {
        let old_text = item.old_text.str();
        let is_new = old_text.as_ref().is_none_or(|text| text.is_empty() && facts.empty_old_text_is_new);
        let standard = if is_new { DiffOperation::Add } else { DiffOperation::Modify };
        let operation = dialect::diff_operation(item.meta).or(facts.diff_operation).unwrap_or(standard);
        return vec![Diff::new(path).operation(operation).old_text(old_text).new_text(item.new_text.str())];
    }
    // Protocol version 2 lists the files and gives one patch for all of them. The first file gets that patch.
    let mut patch = item.patch.object::<ContentItem<'_>>().text.str();
    let diff = |change: Lazy<'_>| {
        let change: FileChange<'_> = change.object();
        let diff = Diff::new(change.path.filled()?).operation(change.operation.parse::<DiffOperation>());
        Some(diff.old_path(change.old_path.filled()).patch(patch.take()))
    };
    item.changes.items().into_iter().filter_map(diff).collect()
}
