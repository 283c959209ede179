//! Extracts paths and diffs from Codex's file edits. An edit has two forms: the patch text that the model passes to
//! `apply_patch`, and the `changes` field that Codex writes for it.

use offshoot_sdk::Diff;
use offshoot_sdk::decode::Lazy;

use super::records::{FileChange, object_entries};

const FILE_HEADERS: [&str; 3] = ["*** Add File: ", "*** Update File: ", "*** Delete File: "];

fn path_in_header(line: &str) -> Option<&str> {
    FILE_HEADERS.iter().find_map(|header| line.strip_prefix(header)).map(str::trim)
}

/// The files that a patch would change. A rename gives both the old and the new path.
pub(super) fn paths_in_patch(patch: &str) -> impl Iterator<Item = &str> {
    patch.lines().filter_map(|line| path_in_header(line).or_else(|| Some(line.strip_prefix("*** Move to: ")?.trim())))
}

/// Splits a patch into one diff for each file.
pub(super) fn diffs_in_patch(patch: &str) -> Vec<Diff> {
    let mut diffs: Vec<Diff> = Vec::new();
    for line in patch.split_inclusive('\n') {
        if let Some(path) = path_in_header(line) {
            diffs.push(Diff::new(path));
        } else if let Some(diff) = diffs.last_mut()
            && !line.starts_with("*** ")
        {
            diff.patch.get_or_insert_default().push_str(line);
        }
    }
    diffs
}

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
        if change.r#type.is("delete") {
            diff.old_text(change.content.str())
        } else {
            diff.new_text(change.content.str())
        }
    };
    each_change(changes).map(diff).collect()
}
