//! Works out which lines a [`Diff`] adds and removes.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices, group_diff_ops};

use super::text::looks_clipped;
use crate::limits::MAX_PREVIEW_BYTES;
use crate::model::{Diff, DiffOperation};

/// The unchanged lines that are kept on each side of a change, as in Git.
const CONTEXT_LINES: usize = 3;

/// The most lines that are compared, not counting those with which both texts start and end. The algorithm limits its
/// search as Git does, but its time still grows faster than the number of lines.
const MAX_COMPARED_LINES: usize = 100_000;

impl Diff {
    /// Sets [`added_lines`](Self::added_lines) and [`removed_lines`](Self::removed_lines). If there is an old and a new
    /// text, and neither a patch nor hunks, it also sets [`hunks`](Self::hunks). [`shorten`](Self::shorten) calls this
    /// before it cuts anything. This method needs the cargo feature `diff`.
    ///
    /// The counts stay absent if they cannot be known: for text that was cut, a file that was replaced or deleted
    /// without a record of its content, a replacement of every occurrence, and over 100,000 lines that differ.
    ///
    /// ```
    /// let mut diff = offshoot_sdk::Diff::new("a.rs").old_text("one\ntwo").new_text("one\n2\n3");
    /// diff.compare();
    /// assert_eq!((diff.added_lines, diff.removed_lines), (Some(2), Some(1)));
    /// assert_eq!(diff.hunks.as_deref(), Some("@@\n one\n-two\n+2\n+3\n"));
    /// ```
    #[doc(alias("numstat", "count", "unified"))]
    pub fn compare(&mut self) {
        if self.added_lines.is_none()
            && self.omitted_bytes.is_none()
            && let Some((added, removed)) = self.find_changes()
        {
            self.added_lines = Some(added);
            self.removed_lines = Some(removed);
        }
    }

    fn find_changes(&mut self) -> Option<(usize, usize)> {
        // An export of an earlier release may hold cut text that nothing else marks as such.
        let is_cut = |text: &str| looks_clipped(text, MAX_PREVIEW_BYTES);
        if let Some(patch) = self.hunks.as_deref().or(self.patch.as_deref()) {
            return if is_cut(patch) { None } else { Some(count_changes(patch)) };
        }
        let old_text = self.old_text.as_deref();
        let new_text = self.new_text.as_deref();
        if old_text.is_some_and(is_cut) || new_text.is_some_and(is_cut) {
            return None;
        }
        let counts = match (old_text, new_text, self.operation) {
            (Some(old_text), Some(new_text), _) => {
                let hunks = hunks_between(old_text, new_text)?;
                count_changes(self.hunks.insert(hunks))
            }
            (None, Some(new_text), None | Some(DiffOperation::Add)) => (new_text.lines().count(), 0),
            (Some(old_text), None, _) => (0, old_text.lines().count()),
            _ => return None,
        };
        if self.replaces_all {
            // Without hunks of the harness's own, nothing says how often the text occurred. Hunks for one occurrence
            // would be taken for the whole change.
            self.hunks = None;
            return None;
        }
        Some(counts)
    }
}

/// Counts the added and the removed lines of a patch, which may have file headers, and need not start with `@@`.
fn count_changes(patch: &str) -> (usize, usize) {
    let mut added = 0;
    let mut removed = 0;
    let mut has_hunk = false;
    let mut lines = patch.lines();
    while let Some(line) = lines.next() {
        // Inside a hunk, `--- x` can also be the removed line `-- x`.
        let mut ahead = lines.clone();
        if line.starts_with("--- ")
            && ahead.next().is_some_and(|next| next.starts_with("+++ "))
            && ahead.next().map_or(!has_hunk, |next| next.starts_with("@@"))
        {
            lines.next();
            continue;
        }
        has_hunk |= line.starts_with("@@");
        added += usize::from(line.starts_with('+'));
        removed += usize::from(line.starts_with('-'));
    }
    (added, removed)
}

/// The hunks have no line numbers, because the texts may come from anywhere in their file.
fn hunks_between(old_text: &str, new_text: &str) -> Option<String> {
    // A text that was taken from a file usually stops before its last line's break. That is no change of the line,
    // unless only one of the texts has the break.
    let keeps_breaks = old_text.ends_with('\n') || new_text.ends_with('\n');
    let old = split_lines(old_text, keeps_breaks);
    let new = split_lines(new_text, keeps_breaks);
    let same_start = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let ends = old[same_start..].iter().rev().zip(new[same_start..].iter().rev());
    let same_end = ends.take_while(|(old, new)| old == new).count();
    if old.len() + new.len() - 2 * (same_start + same_end) > MAX_COMPARED_LINES {
        return None;
    }

    let mut hunks = String::new();
    for group in group_diff_ops(capture_diff_slices(Algorithm::Myers, &old, &new), CONTEXT_LINES) {
        hunks.push_str("@@\n");
        for (tag, in_old, in_new) in group.iter().map(similar::DiffOp::as_tag_tuple) {
            if tag == DiffTag::Equal {
                push_lines(&mut hunks, ' ', &old, in_old);
            } else {
                push_lines(&mut hunks, '-', &old, in_old);
                push_lines(&mut hunks, '+', &new, in_new);
            }
        }
    }
    Some(hunks)
}

fn split_lines(text: &str, keeps_breaks: bool) -> Vec<&str> {
    if keeps_breaks { text.split_inclusive('\n').collect() } else { text.lines().collect() }
}

fn push_lines(hunks: &mut String, sign: char, lines: &[&str], range: Range<usize>) {
    for line in &lines[range] {
        hunks.push(sign);
        hunks.push_str(line.strip_suffix('\n').unwrap_or(line));
        hunks.push('\n');
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counts(mut diff: Diff) -> Option<(usize, usize)> {
        diff.shorten();
        let once = diff.clone();
        diff.shorten();
        assert_eq!(diff, once);
        diff.added_lines.zip(diff.removed_lines)
    }

    fn numbered(lines: Range<usize>) -> String {
        lines.map(|number| format!("line {number}\n")).collect()
    }

    #[test]
    fn counts_come_from_the_whole_texts() {
        let edit = |old: &str, new: &str| counts(Diff::new("a").old_text(old).new_text(new));
        assert_eq!(edit(&numbered(0..2000), &(numbered(5000..6500) + &numbered(1..2000))), Some((1500, 1)));
        assert_eq!(edit("a\nb", "a\nb\nc"), Some((1, 0)));
        assert_eq!(edit("a", "a\n"), Some((1, 1)));
        assert_eq!(edit("a\n", ""), Some((0, 1)));
        assert_eq!(counts(Diff::new("a").new_text(numbered(0..2000))), Some((2000, 0)));
        assert_eq!(counts(Diff::new("a").old_text(numbered(0..2000))), Some((0, 2000)));
    }

    #[test]
    fn headers_of_a_patch_are_not_changes() {
        let patch = |text: &str| counts(Diff::new("a").patch(text));
        assert_eq!(
            patch("--- a\n+++ a\n@@ -1 +1 @@\n--- x\n+++ y\n z\n--- b\n+++ b\n@@ -0,0 +1 @@\n+w\n"),
            Some((2, 1))
        );
        assert_eq!(patch("-old\n+new\n@@ fn main\n+more\n"), Some((2, 1)));
        assert_eq!(patch("Index: a\n===\n--- a\n+++ a\n"), Some((0, 0)));
    }

    #[test]
    fn an_unknown_count_is_absent() {
        assert_eq!(counts(Diff::new("a").operation(DiffOperation::Modify).new_text("a")), None);
        assert_eq!(counts(Diff::new("a").operation(DiffOperation::Delete)), None);
        assert_eq!(counts(Diff { replaces_all: true, ..Diff::new("a").old_text("a").new_text("b") }), None);
        assert_eq!(counts(Diff::new("a").old_text("a").new_text("b".repeat(MAX_PREVIEW_BYTES) + "…")), None);
        assert_eq!(counts(Diff::new("a").old_text(numbered(0..60_000)).new_text(numbered(60_000..120_000))), None);
    }
}
