//! Checks that the built-in harnesses use only what an outside crate can use, apart from the code for team
//! files and process files, the cache of folders, and the notes of what a cached result depends on.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use offshoot_acp_bridge::harness::kit::files_under;

fn harness_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../acp-bridge/src/harness")
}

/// The text of a file, without comments and tests.
fn code(path: &Path) -> String {
    let text = fs::read_to_string(path).unwrap();
    let lines = text.lines().take_while(|line| *line != "mod tests {");
    lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

fn is_separator(c: char) -> bool {
    !c.is_alphanumeric() && c != '_'
}

fn first_word(text: &str) -> &str {
    text.trim_start().split(is_separator).next().unwrap()
}

/// The names that follow `prefix`. With the prefix `a::`, the code `use a::{b::c, d};` gives `b` and `d`.
fn names_after<'a>(code: &'a str, prefix: &str) -> Vec<&'a str> {
    let mut names = Vec::new();
    for rest in code.split(prefix).skip(1) {
        match rest.strip_prefix('{') {
            Some(list) => names.extend(list.split('}').next().unwrap().split(',').map(first_word)),
            None => names.push(first_word(rest)),
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

/// The names that a module makes public with `pub mod` or `pub use`.
fn exports(module: &Path) -> BTreeSet<String> {
    let code = code(module);
    let mut names = names_after(&code, "pub mod ");
    for statement in code.split("pub use ").skip(1).map(|rest| rest.split(';').next().unwrap()) {
        names.extend(statement.rsplit("::").next().unwrap().split(is_separator));
    }
    names.into_iter().map(String::from).collect()
}

/// The private names that `code` uses. Its module is `depth` levels below `harness`, in the folder of `harness_name`.
fn private_uses(code: &str, harness_name: &str, depth: usize) -> Vec<String> {
    let folder = harness_folder();
    let mut in_harness = exports(&folder.join("mod.rs"));
    in_harness.extend([harness_name, "team_files", "process_files", "folder_cache", "inputs"].map(String::from));
    let checks = [
        ("crate::".to_owned(), exports(&folder.join("../lib.rs"))),
        ("crate::harness::".to_owned(), in_harness.clone()),
        ("super::".repeat(depth), in_harness),
        ("kit::".to_owned(), exports(&folder.join("kit/mod.rs"))),
    ];
    let mut found = Vec::new();
    for (prefix, public) in checks {
        let private = names_after(code, &prefix).into_iter().filter(|name| !public.contains(*name));
        found.extend(private.map(|name| format!("{prefix}{name}")));
    }
    // An `Output` is called `out` everywhere. It has no public field, so only a call of a public method may follow.
    let output = self::code(&folder.join("output.rs"));
    let private_methods = names_after(&output, "pub(crate) fn ");
    for (start, _) in code.match_indices("out.").filter(|(start, _)| code[..*start].ends_with(is_separator)) {
        let rest = &code[start + "out.".len()..];
        let member = first_word(rest);
        let is_field = !member.is_empty() && !rest.trim_start()[member.len()..].starts_with('(');
        if is_field || private_methods.contains(&member) {
            found.push(format!("out.{member}"));
        }
    }
    found
}

#[test]
fn built_in_harnesses_use_only_the_public_api() {
    let folders = harness_folder().read_dir().unwrap().map(|entry| entry.unwrap().path());
    let is_harness = |folder: &PathBuf| folder.is_dir() && code(&folder.join("mod.rs")).contains("impl Harness for");
    let harnesses: Vec<_> = folders.filter(is_harness).collect();
    assert!(harnesses.len() >= 3, "{harnesses:?}");
    for folder in harnesses {
        let name = folder.file_name().unwrap().to_str().unwrap();
        for file in files_under(&folder, usize::MAX, &[".rs"]) {
            let levels = file.strip_prefix(&folder).unwrap().components().count();
            let depth = if file.ends_with("mod.rs") { levels } else { levels + 1 };
            let found = private_uses(&code(&file), name, depth);
            assert!(found.is_empty(), "{} uses {found:?}", file.display());
        }
    }
}

#[test]
fn the_scan_finds_each_kind_of_private_use() {
    let code = "use crate::{Home, cursor::Cursor}; use crate::harness::codex::Codex; use super::{Output, Probe};
        fn f() { out.line(); out.accounted = true; }";
    assert_eq!(
        private_uses(code, "claude", 1),
        ["crate::cursor", "crate::harness::codex", "super::Probe", "out.accounted"]
    );
}
