//! Reads the patch text that a model passes to the tool `apply_patch`, which several harnesses have, and the
//! unified diff in the result of an edit.

use offshoot_sdk::{Diff, DiffOperation};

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
pub fn paths_in_patch(patch: &str) -> impl Iterator<Item = &str> {
    patch.lines().filter_map(parse_header).map(|(path, _)| path)
}

/// Turns a diff into a rename, unless the new path is the same as the old one.
pub fn move_diff(diff: &mut Diff, new_path: &str) {
    if diff.path != new_path {
        diff.old_path = Some(std::mem::replace(&mut diff.path, new_path.to_owned()));
        diff.operation = Some(DiffOperation::Move);
    }
}

/// Splits a patch into one diff for each file.
pub fn diffs_in_patch(patch: &str) -> Vec<Diff> {
    split_patch(patch, true)
}

/// Like [`diffs_in_patch`], but the diffs have only their paths and operations, so that no text is copied.
pub fn operations_in_patch(patch: &str) -> Vec<Diff> {
    split_patch(patch, false)
}

fn split_patch(patch: &str, with_text: bool) -> Vec<Diff> {
    let mut diffs: Vec<Diff> = Vec::new();
    for line in patch.split_inclusive('\n') {
        match (parse_header(line), diffs.last_mut()) {
            (Some((path, DiffOperation::Move)), Some(diff)) => move_diff(diff, path),
            (Some((_, DiffOperation::Move)), None) => {}
            (Some((path, operation)), _) => diffs.push(Diff::new(path).operation(operation)),
            (None, Some(diff)) if with_text && !line.starts_with("*** ") => {
                diff.patch.get_or_insert_default().push_str(line)
            }
            (None, _) => {}
        }
    }
    diffs
}

/// Gives the changes to one file the hunks of `patch`, a unified diff from the result of their call. Unlike the call's
/// arguments, it has line numbers, whole lines, and every occurrence of a replaced text.
pub fn add_stated_hunks(diffs: &mut [Diff], patch: &str) {
    let start = if patch.starts_with("@@ ") { Some(0) } else { patch.find("\n@@ ").map(|position| position + 1) };
    let (Some(start), [first, others @ ..]) = (start, diffs) else { return };
    // The text of a new file says it all.
    let is_needed = first.operation != Some(DiffOperation::Add) && first.patch.is_none();
    if is_needed && others.iter().all(|diff| diff.path == first.path) {
        first.hunks = Some(patch[start..].trim_end_matches('\n').to_owned() + "\n");
        for diff in others {
            diff.hunks = Some(String::new());
        }
    }
}
