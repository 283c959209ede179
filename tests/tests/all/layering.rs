//! Checks that there is no import cycle, direct or indirect, among the top-level modules of each crate or among the
//! modules of the Qwen Code folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The code of a module and all below it, without comments and tests.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return path.read_dir().unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    let text = if path.ends_with("tests.rs") { String::new() } else { fs::read_to_string(path).unwrap() };
    let lines = text.lines().take_while(|line| *line != "mod tests {");
    lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

/// The first word after `prefix` in each path that contains it.
fn imported<'a>(code: &'a str, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    code.split(prefix).skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split(';').next().unwrap().split(',').filter_map(|path| words(path).next()).collect(),
        None => words(rest).take(1).collect::<Vec<_>>(),
    })
}

/// Fails if the modules in `folder` import each other in a cycle. `top` is the file that declares them, and `prefixes`
/// are the ways in which one of them begins a path to another.
fn assert_no_cycle(folder: &str, top: &str, prefixes: &[&str]) {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder);
    let paths = source.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|path| !path.ends_with(top));
    let modules: BTreeMap<_, _> =
        paths.map(|path| (path.file_stem().unwrap().to_str().unwrap().to_owned(), code(&path))).collect();
    let top = code(&source.join(top));
    let mut owners: BTreeMap<&str, &str> = modules.keys().map(|name| (&**name, &**name)).collect();
    for export in top.split("pub use ").skip(1).map(|rest| rest.split(';').next().unwrap()) {
        owners.extend(words(export).map(|name| (name, words(export).next().unwrap())));
    }
    let imports = |name: &str| {
        let imported_words = prefixes.iter().flat_map(|prefix| imported(&modules[name], prefix));
        imported_words.filter_map(|word| owners.get(word).copied()).filter(|other| *other != name).collect()
    };
    let mut left: BTreeMap<&str, BTreeSet<&str>> = modules.keys().map(|name| (&**name, imports(name))).collect();
    assert!(left.values().any(|imports| !imports.is_empty()));
    while let Some((&leaf, _)) = left.iter().find(|(_, imports)| imports.iter().all(|name| !left.contains_key(name))) {
        left.remove(leaf);
    }
    assert!(left.is_empty(), "{folder}: {left:?}");
}

#[test]
fn modules_form_no_cycle() {
    for (folder, top) in [("sdk/src", "lib.rs"), ("acp-bridge/src", "lib.rs"), ("shell/src", "main.rs")] {
        assert_no_cycle(folder, top, &["crate::"]);
    }
}

#[test]
fn qwen_modules_form_no_cycle() {
    assert_no_cycle("acp-bridge/src/harness/qwen", "mod.rs", &["super::", "qwen::"]);
}
