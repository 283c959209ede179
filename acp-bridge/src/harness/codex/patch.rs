//! Edits: the text that `apply_patch` takes, and the changes that Codex reports for it.

use offshoot_sdk::Diff;
use offshoot_sdk::decode::Lazy;

use super::records::{Change, entries};

const FILE_HEADERS: [&str; 3] = ["*** Add File: ", "*** Update File: ", "*** Delete File: "];

fn file_named(line: &str) -> Option<&str> {
    FILE_HEADERS.iter().find_map(|header| line.strip_prefix(header)).map(str::trim)
}

/// The files that a patch would change. A rename gives both.
pub(super) fn paths_in(patch: &str) -> impl Iterator<Item = &str> {
    patch.lines().filter_map(|line| file_named(line).or_else(|| Some(line.strip_prefix("*** Move to: ")?.trim())))
}

pub(super) fn diffs_in(patch: &str) -> Vec<Diff> {
    let mut diffs: Vec<Diff> = Vec::new();
    for line in patch.split_inclusive('\n') {
        if let Some(path) = file_named(line) {
            diffs.push(Diff::new(path));
        } else if let Some(diff) = diffs.last_mut().filter(|_| !line.starts_with("*** ")) {
            diff.patch.get_or_insert_default().push_str(line);
        }
    }
    diffs
}

/// A rollout has an object by path, and the headless stream a list.
fn each_change(changes: Lazy<'_>) -> impl Iterator<Item = (String, Change<'_>)> {
    let listed = changes.items().into_iter().map(Lazy::object::<Change<'_>>);
    let by_path = entries(changes).into_iter().map(|(path, change)| (path, change.object()));
    by_path.chain(listed.filter_map(|change| Some((change.path.filled()?.into(), change))))
}

/// The files that were changed. A rename gives both.
pub(super) fn paths_of(changes: Lazy<'_>) -> Vec<String> {
    let both = |(path, change): (String, Change<'_>)| [Some(path), change.move_path.filled().map(String::from)];
    each_change(changes).flat_map(both).flatten().collect()
}

pub(super) fn diffs_of(changes: Lazy<'_>) -> Vec<Diff> {
    let diff = |(path, change): (String, Change<'_>)| {
        let diff = Diff::new(path).patch(change.unified_diff.filled());
        if change.r#type.is("delete") {
            diff.old_text(change.content.str())
        } else {
            diff.new_text(change.content.str())
        }
    };
    each_change(changes).map(diff).collect()
}
