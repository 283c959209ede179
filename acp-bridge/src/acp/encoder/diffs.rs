//! Encodes a change to a file as ACP tool call content. Version 1 takes the old and the new text, and version 2 takes a
//! Git patch, so either is converted to the other when needed.

use std::borrow::Cow;

use offshoot_sdk::{Diff, DiffOperation};
use serde_json::{Value, json};

use crate::acp::Form;
use crate::acp::json::without_nulls;

/// Joins a relative path to `cwd`, because ACP requires absolute paths. It works on the text alone, since the
/// transcript may come from another operating system.
pub(super) fn absolute_path<'a>(path: &'a str, cwd: Option<&str>) -> Cow<'a, str> {
    let is_absolute = path.starts_with(['/', '\\']) || path.get(1..2) == Some(":");
    match cwd {
        Some(cwd) if !is_absolute => format!("{}/{path}", cwd.trim_end_matches(['/', '\\'])).into(),
        _ => path.into(),
    }
}

/// The tool kind `delete` or `move`, if all these changes are of that kind. Version 1 has no other way to say so.
pub(super) fn kind_of_diffs(diffs: &[Diff]) -> Option<&'static str> {
    let all_are = |operation| !diffs.is_empty() && diffs.iter().all(|diff| diff.operation == Some(operation));
    if all_are(DiffOperation::Delete) { Some("delete") } else { all_are(DiffOperation::Move).then_some("move") }
}

pub(super) fn diff_content(diff: &Diff, cwd: Option<&str>, form: Form) -> Value {
    let path = absolute_path(&diff.path, cwd);
    let (old, new) = old_and_new_text(diff);
    let operation = operation_of(diff, old.is_some());
    if !form.v2 {
        // An absent old text means a new file, so any other change gets at least an empty one.
        let old = if operation == DiffOperation::Add { None } else { Some(old.unwrap_or_default()) };
        return without_nulls(
            json!({"type": "diff", "path": path, "oldText": old, "newText": new.unwrap_or_default()}),
        );
    }
    let has_old_path = matches!(operation, DiffOperation::Move | DiffOperation::Copy);
    let old_path = diff.old_path.as_deref().filter(|_| has_old_path).map(|old_path| absolute_path(old_path, cwd));
    let hunks = match (&diff.patch, operation, old, new) {
        (Some(hunks), ..) if hunks.starts_with("@@ -") => Some(hunks.clone()),
        (_, DiffOperation::Add, _, Some(new)) => Some(hunk("", &new)),
        (_, DiffOperation::Delete, Some(old), _) => Some(hunk(&old, "")),
        (_, _, Some(old), Some(new)) => Some(hunk(&old, &new)),
        // The content is unknown, or only one side of it is. A patch would claim that the other side is empty.
        _ => None,
    };
    let patch = git_patch(operation, old_path.as_deref().unwrap_or(&path), &path, &hunks.unwrap_or_default());
    let patch = patch.map(|text| json!({"format": "git_patch", "text": text}));
    let change = without_nulls(json!({"operation": operation, "oldPath": old_path, "path": path}));
    without_nulls(json!({"type": "diff", "changes": [change], "patch": patch}))
}

/// The two sides of a change. Both come from the patch unless both are given, because a whole file cannot be compared
/// with the few lines of a patch.
fn old_and_new_text(diff: &Diff) -> (Option<String>, Option<String>) {
    match &diff.patch {
        Some(patch) if diff.old_text.is_none() || diff.new_text.is_none() => {
            (Some(patch_side(patch, '-')), Some(patch_side(patch, '+')))
        }
        _ => (diff.old_text.clone(), diff.new_text.clone()),
    }
}

/// The operation to state. If the source does not say, a whole new text with no old one is taken for a new file.
fn operation_of(diff: &Diff, has_old_text: bool) -> DiffOperation {
    match diff.operation {
        Some(operation @ (DiffOperation::Add | DiffOperation::Modify | DiffOperation::Delete)) => operation,
        Some(operation @ (DiffOperation::Move | DiffOperation::Copy)) if diff.old_path.is_some() => operation,
        _ if !has_old_text && diff.new_text.is_some() => DiffOperation::Add,
        _ => DiffOperation::Modify,
    }
}

/// Builds a patch whose header states the operation. The patch is optional, so there is none if it would say nothing,
/// or if Git would have to quote a path.
fn git_patch(operation: DiffOperation, old_path: &str, path: &str, hunks: &str) -> Option<String> {
    let needs_quoting = |path: &str| path.contains(|c: char| c.is_control() || c == '"');
    if needs_quoting(old_path) || needs_quoting(path) {
        return None;
    }
    let (header, before, after) = match operation {
        DiffOperation::Move => (format!("rename from {old_path}\nrename to {path}\n"), old_path, path),
        DiffOperation::Copy => (format!("copy from {old_path}\ncopy to {path}\n"), old_path, path),
        _ if hunks.is_empty() => return None,
        DiffOperation::Add => ("new file mode 100644\n".into(), "/dev/null", path),
        DiffOperation::Delete => ("deleted file mode 100644\n".into(), path, "/dev/null"),
        _ => (String::new(), path, path),
    };
    let body = if hunks.is_empty() { String::new() } else { format!("--- {before}\n+++ {after}\n{hunks}") };
    Some(format!("diff --git {old_path} {path}\n{header}{body}"))
}

/// Extracts the old text (`sign` is `-`) or the new text (`sign` is `+`) from a patch, including context lines.
fn patch_side(patch: &str, sign: char) -> String {
    const HEADERS: [&str; 4] = ["diff ", "index ", "--- ", "+++ "];
    let is_header = |line: &&str| HEADERS.iter().any(|start| line.starts_with(start));
    // Other header lines, such as `rename from`, can stand between these. They end at the first hunk.
    let hunks = if patch.starts_with("diff ") { patch.find("\n@@").map_or("", |end| &patch[end + 1..]) } else { patch };
    let lines = hunks.split_inclusive('\n').skip_while(is_header);
    lines.filter_map(|line| line.strip_prefix([sign, ' '])).collect()
}

/// Builds a hunk that replaces `old` by `new`. Harnesses do not record where in the file the text is, so the line
/// numbers start at 1.
fn hunk(old: &str, new: &str) -> String {
    if old.is_empty() && new.is_empty() {
        return String::new();
    }
    let range = |text: &str| format!("{},{}", usize::from(!text.is_empty()), text.lines().count());
    let marked = |text: &str, sign: &str| text.lines().flat_map(|line| [sign, line, "\n"]).collect::<String>();
    format!("@@ -{} +{} @@\n{}{}", range(old), range(new), marked(old, "-"), marked(new, "+"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_becomes_old_and_new_text_in_version_1() {
        let diff = Diff::new("a.rs").patch("--- a/a.rs\n+++ b/a.rs\n@@ -1,2 +1,2 @@\n same\n--- gone\n+come\n");
        let expected =
            json!({"type": "diff", "path": "/w/a.rs", "oldText": "same\n-- gone\n", "newText": "same\ncome\n"});
        assert_eq!(diff_content(&diff, Some("/w/"), Form::FLAT), expected);
    }

    #[test]
    fn old_and_new_text_become_a_patch_in_version_2() {
        let content = diff_content(&Diff::new("/w/a.rs").new_text("one\ntwo"), Some("/else"), Form::V2);
        assert_eq!(content["changes"], json!([{"operation": "add", "path": "/w/a.rs"}]));
        let patch = "diff --git /w/a.rs /w/a.rs\nnew file mode 100644\n--- /dev/null\n+++ /w/a.rs\n@@ -0,0 +1,2 @@\n+one\n+two\n";
        assert_eq!(content["patch"]["text"], patch);
    }

    #[test]
    fn each_operation_is_stated_with_a_patch_that_agrees() {
        let moved = Diff::new("new").operation(DiffOperation::Move).old_path("old");
        let rename = "diff --git /w/old /w/new\nrename from /w/old\nrename to /w/new\n";
        let cases = [
            (moved.clone(), "move", Some(rename.to_owned())),
            (
                moved.patch("@@\n-a\n+b\n"),
                "move",
                Some(format!("{rename}--- /w/old\n+++ /w/new\n@@ -1,1 +1,1 @@\n-a\n+b\n")),
            ),
            (
                Diff::new("a").operation(DiffOperation::Delete).old_text("x\n"),
                "delete",
                Some(
                    "diff --git /w/a /w/a\ndeleted file mode 100644\n--- /w/a\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-x\n"
                        .into(),
                ),
            ),
            (Diff::new("a").operation(DiffOperation::Delete), "delete", None),
            (Diff::new("a").operation(DiffOperation::Modify).new_text("whole"), "modify", None),
        ];
        for (diff, operation, patch) in cases {
            let content = diff_content(&diff, Some("/w"), Form::V2);
            assert_eq!(content["changes"][0]["operation"], operation);
            assert_eq!(content["changes"][0]["oldPath"], json!(diff.old_path.as_ref().map(|_| "/w/old")));
            assert_eq!(content["patch"]["text"], json!(patch));
            assert!(diff_content(&diff, Some("/w"), Form::FLAT)["oldText"].is_string(), "{diff:?} is no new file");
        }
    }
}
