//! Checks that the modules of each crate have no import cycle, direct or indirect.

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

/// The first word of each path that begins with `crate::`.
fn imported(code: &str) -> impl Iterator<Item = &str> {
    code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => list.split(';').next().unwrap().split(',').filter_map(|path| words(path).next()).collect(),
        None => words(rest).take(1).collect::<Vec<_>>(),
    })
}

#[test]
fn modules_form_no_cycle() {
    for (folder, top) in [("sdk", "lib.rs"), ("acp-bridge", "lib.rs"), ("shell", "main.rs")] {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder).join("src");
        let paths = source.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|path| !path.ends_with(top));
        let modules: BTreeMap<_, _> =
            paths.map(|path| (path.file_stem().unwrap().to_str().unwrap().to_owned(), code(&path))).collect();
        let top = code(&source.join(top));
        let mut owners: BTreeMap<&str, &str> = modules.keys().map(|name| (&**name, &**name)).collect();
        for export in top.split("pub use ").skip(1).map(|rest| rest.split(';').next().unwrap()) {
            owners.extend(words(export).map(|name| (name, words(export).next().unwrap())));
        }
        let imports = |name: &str| {
            imported(&modules[name])
                .filter_map(|word| owners.get(word).copied())
                .filter(|other| *other != name)
                .collect()
        };
        let mut left: BTreeMap<&str, BTreeSet<&str>> = modules.keys().map(|name| (&**name, imports(name))).collect();
        assert!(left.values().any(|imports| !imports.is_empty()));
        while let Some((&leaf, _)) =
            left.iter().find(|(_, imports)| imports.iter().all(|name| !left.contains_key(name)))
        {
            left.remove(leaf);
        }
        assert!(left.is_empty(), "{folder}: {left:?}");
    }
}
