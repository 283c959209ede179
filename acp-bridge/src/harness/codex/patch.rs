//! Extracts paths and diffs from Codex's file edits. An edit has two forms: the patch text that the model passes to
//! `apply_patch`, and the `changes` field that Codex writes for it.

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::{Diff, DiffOperation};

use super::records::{FileChange, object_entries};

const FILE_HEADERS: [(&str, DiffOperation); 4] = [
    ("*** Add File: ", DiffOperation::Add),
    ("*** Update File: ", DiffOperation::Modify),
    ("*** Delete File: ", DiffOperation::Delete),
    // This header follows the one that names the old path.
    ("*** Move to: ", DiffOperation::Move),
];

fn parse_header(line: &str) -> Option<(&str, DiffOperation)> {
    FILE_HEADERS.iter().find_map(|(header, operation)| Some((line.strip_prefix(header)?.trim(), *operation)))
}

/// The files that a patch would change. A rename gives both the old and the new path.
pub(super) fn paths_in_patch(patch: &str) -> impl Iterator<Item = &str> {
    patch.lines().filter_map(parse_header).map(|(path, _)| path)
}

fn move_to(diff: &mut Diff, new_path: &str) {
    if diff.path != new_path {
        diff.old_path = Some(std::mem::replace(&mut diff.path, new_path.to_owned()));
        diff.operation = Some(DiffOperation::Move);
    }
}

/// Splits a patch into one diff for each file.
pub(super) fn diffs_in_patch(patch: &str) -> Vec<Diff> {
    let mut diffs: Vec<Diff> = Vec::new();
    for line in patch.split_inclusive('\n') {
        match (parse_header(line), diffs.last_mut()) {
            (Some((path, DiffOperation::Move)), Some(diff)) => move_to(diff, path),
            (Some((_, DiffOperation::Move)), None) => {}
            (Some((path, operation)), _) => diffs.push(Diff::new(path).operation(operation)),
            (None, Some(diff)) if !line.starts_with("*** ") => diff.patch.get_or_insert_default().push_str(line),
            (None, _) => {}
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
        let mut diff = match change.r#type.str().or_else(|| change.kind.str()).as_deref() {
            Some("delete") => diff.operation(DiffOperation::Delete).old_text(change.content.str()),
            Some("add") => diff.operation(DiffOperation::Add).new_text(change.content.str()),
            Some("update") => diff.operation(DiffOperation::Modify).new_text(change.content.str()),
            _ => diff.new_text(change.content.str()),
        };
        if let Some(new_path) = change.move_path.filled() {
            move_to(&mut diff, &new_path);
        }
        diff
    };
    each_change(changes).map(diff).collect()
}
