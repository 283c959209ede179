//! Encodes a change to a file as ACP tool call content. Version 1 takes the old and the new text, and version 2 takes a
//! Git patch, so either is converted to the other when needed.

use std::borrow::Cow;

use offshoot_sdk::Diff;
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

pub(super) fn diff_content(diff: &Diff, cwd: Option<&str>, form: Form) -> Value {
    let path = absolute_path(&diff.path, cwd);
    let side = |text: &Option<String>, sign| text.clone().or_else(|| patch_side(diff.patch.as_deref()?, sign));
    let old = side(&diff.old_text, '-');
    let new = side(&diff.new_text, '+');
    if !form.v2 {
        return without_nulls(
            json!({"type": "diff", "path": path, "oldText": old, "newText": new.unwrap_or_default()}),
        );
    }
    let adds = old.is_none() && diff.new_text.is_some();
    let hunks = match diff.patch.as_ref().filter(|patch| patch.starts_with("@@ -")) {
        Some(hunks) => Some(hunks.clone()),
        None => (old.is_some() || new.is_some()).then(|| hunk(&old.unwrap_or_default(), &new.unwrap_or_default())),
    };
    // The patch is optional, so omit it for a path that Git would have to quote.
    let needs_quoting = path.contains(|c: char| c.is_control() || c == '"');
    let hunks = if needs_quoting { None } else { hunks };
    let patch = hunks.map(|hunks| {
        let before = if adds { "/dev/null" } else { &path };
        json!({"format": "git_patch", "text": format!("diff --git {path} {path}\n--- {before}\n+++ {path}\n{hunks}")})
    });
    let change = json!({"operation": if adds { "add" } else { "modify" }, "path": path});
    without_nulls(json!({"type": "diff", "changes": [change], "patch": patch}))
}

/// Extracts the old text (`sign` is `-`) or the new text (`sign` is `+`) from a patch, including context lines.
fn patch_side(patch: &str, sign: char) -> Option<String> {
    let is_header = |line: &&str| ["diff ", "index ", "--- ", "+++ "].iter().any(|start| line.starts_with(start));
    let lines = patch.split_inclusive('\n').skip_while(is_header);
    Some(lines.filter_map(|line| line.strip_prefix([sign, ' '])).collect::<String>()).filter(|text| !text.is_empty())
}

/// Builds a hunk that replaces `old` by `new`. Harnesses do not record where in the file the text is, so the line
/// numbers start at 1.
fn hunk(old: &str, new: &str) -> String {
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
        let patch = "diff --git /w/a.rs /w/a.rs\n--- /dev/null\n+++ /w/a.rs\n@@ -0,0 +1,2 @@\n+one\n+two\n";
        assert_eq!(content["patch"]["text"], patch);
    }
}
