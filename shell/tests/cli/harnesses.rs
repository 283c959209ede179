//! Tests that the command line learns the harnesses from the bridge's registry, and that no source file names one.

use std::fs;
use std::path::{Path, PathBuf};

use offshoot_acp_bridge::{Bridge, Home};

use crate::support::Sandbox;

fn registry() -> Bridge {
    Bridge::new(Home::at("nowhere"))
}

fn files_under(path: &Path) -> Vec<PathBuf> {
    if path.is_file() {
        return vec![path.to_owned()];
    }
    fs::read_dir(path).unwrap().flat_map(|entry| files_under(&entry.unwrap().path())).collect()
}

/// Splits text into lowercase words, also inside `snake_case` and `camelCase`. Comparing whole words keeps a short
/// harness name from matching the middle of another word.
fn words(text: &str) -> String {
    let mut spaced = String::new();
    let mut follows_lowercase = false;
    for character in text.chars() {
        if follows_lowercase && character.is_ascii_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if character.is_ascii_alphanumeric() { character.to_ascii_lowercase() } else { ' ' });
        follows_lowercase = character.is_ascii_lowercase();
    }
    format!(" {spaced} ")
}

#[test]
fn only_the_demo_names_a_harness() {
    let bridge = registry();
    let titles = bridge.harness_names().filter_map(|name| bridge.harness_title(name));
    let forbidden: Vec<_> = bridge.harness_names().chain(titles).map(words).collect();
    let shell = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folders = ["src", "web", "../sdk/locales/en", "../sdk/locales/zh-CN"];
    let mut files = folders.map(|folder| files_under(&shell.join(folder))).concat();
    // The demo plays sample sessions of particular harnesses. The model's types are generated from other crates, and so
    // is the WebAssembly.
    let exempt = ["src/demo", "web/client/types/model.d.ts", "web/client/wasm"].map(|path| shell.join(path));
    files.retain(|file| !exempt.iter().any(|path| file.starts_with(path)));
    assert!(files.len() > 100);
    let mut found = Vec::new();
    for file in files {
        let text = fs::read(&file).unwrap();
        for (index, line) in String::from_utf8_lossy(&text).lines().enumerate() {
            let line_words = words(line);
            if forbidden.iter().any(|name| line_words.contains(name)) {
                found.push(format!("{}:{}: {line}", file.display(), index + 1));
            }
        }
    }
    assert!(found.is_empty(), "ask the bridge instead of naming a harness:\n{}", found.join("\n"));
}

#[test]
fn help_and_completions_offer_the_registered_harnesses() {
    let bridge = registry();
    let sandbox = Sandbox::new();
    let printed = |args: &[&str]| sandbox.text(args, "").split_whitespace().collect::<Vec<_>>().join(" ");
    let mut all: Vec<_> = bridge.harness_names().collect();
    all.sort();
    let with_hooks: Vec<_> = all.iter().copied().filter(|name| bridge.takes_hooks(name)).collect();
    for (command, names) in [("ls", &all), ("usage", &all), ("hooks", &with_hooks), ("hook", &with_hooks)] {
        let help = printed(&[command, "--help"]);
        assert!(help.contains(&format!("[possible values: {}]", names.join(", "))), "{help}");
        assert!(printed(&["completions", "zsh"]).contains(&format!("({})", names.join(" "))));
    }
    let help = sandbox.text(&["--help"], "").split_whitespace().collect::<Vec<_>>().join(" ");
    for name in all {
        assert!(help.contains(bridge.harness_title(name).unwrap()), "{help}");
    }
}

#[test]
fn an_unknown_harness_is_refused_except_by_hook() {
    let sandbox = Sandbox::new();
    let status = |args: &[&str]| sandbox.run(args, "{}").status.code();
    assert_eq!(status(&["ls", "--harness", "unknown"]), Some(2));
    assert_eq!(status(&["hooks", "status", "--harness", "unknown"]), Some(2));
    assert_eq!(status(&["--lang", "en", "hook", "unknown"]), Some(0));
}
