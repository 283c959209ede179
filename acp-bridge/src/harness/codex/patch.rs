//! Extracts paths and diffs from the `changes` field that Codex writes for a file edit.

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::{Diff, DiffOperation};

use super::records::{FileChange, object_entries};
use crate::harness::kit::move_diff;

/// Each change with its path. In a rollout, `changes` is an object keyed by path. In the output of `codex exec --json`,
/// it is a list.
fn each_change(changes: Lazy<'_>) -> impl Iterator<Item = (String, FileChange<'_>)> {
    let listed = changes.items().into_iter().map(Lazy::object::<FileChange<'_>>);
    let by_path = object_entries(changes).into_iter().map(|(path, change)| (path, change.object()));
    by_path.chain(listed.filter_map(|change| Some((change.path.filled()?.into(), change))))
}

/// The files that were changed. A rename gives both the old and the new path.
pub(super) fn paths_in_changes(changes: Lazy<'_>) -> Vec<String> {
    let both = |(path, change): (String, FileChange<'_>)| [Some(path), change.move_path.filled().map(String::from)];
    each_change(changes).flat_map(both).flatten().collect()
}

pub(super) fn diffs_in_changes(changes: Lazy<'_>) -> Vec<Diff> {
    let diff = |(path, change): (String, FileChange<'_>)| {
        let diff = Diff::new(path).patch(change.unified_diff.filled());
        let mut diff = match change.r#type.str().or_else(|| change.kind.str()).as_deref() {
            Some("delete") => diff.operation(DiffOperation::Delete).old_text(change.content.str()),
            Some("add") => diff.operation(DiffOperation::Add).new_text(change.content.str()),
            Some("update") => diff.operation(DiffOperation::Modify).new_text(change.content.str()),
            _ => diff.new_text(change.content.str()),
        };
        if let Some(new_path) = change.move_path.filled() {
            move_diff(&mut diff, &new_path);
        }
        diff
    };
    each_change(changes).map(diff).collect()
}
