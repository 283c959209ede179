//! Finds the agents of a session that changed a file.
//!
//! Paths are compared as text, because a transcript may come from another machine or operating system.

use std::path::{Component, Path};

use offshoot_sdk::Session;
use unicode_normalization::UnicodeNormalization;

use crate::FileChange;

const SEPARATORS: [char; 2] = ['/', '\\'];

/// The file that was asked for. Each path is a list of its components.
#[derive(Clone, Debug)]
pub(super) struct WantedFile {
    /// The path from the root of the file system, with and without its links resolved.
    whole_paths: Vec<Vec<String>>,
    /// The path as it was given, if it may be the end of a longer one.
    ending: Option<Vec<String>>,
}

impl WantedFile {
    pub fn new(path: &Path) -> Self {
        let absolute = std::path::absolute(path).ok();
        // The file may have been deleted since, while its folder is still there.
        let in_real_folder = || {
            let absolute = absolute.as_ref()?;
            Some(absolute.parent()?.canonicalize().ok()?.join(absolute.file_name()?))
        };
        let whole_paths = [absolute.clone(), in_real_folder(), path.canonicalize().ok()].into_iter().flatten();
        let may_be_ending = matches!(path.components().next(), Some(Component::Normal(_)));
        Self {
            whole_paths: whole_paths.map(|path| components(&path.to_string_lossy())).collect(),
            ending: may_be_ending.then(|| components(&path.to_string_lossy())),
        }
    }

    /// A text that every transcript has in which the file was changed. Only the file's name is certain, because an
    /// agent may give a path relative to its folder. Letters with accents are left out, as they have two spellings.
    pub fn required_text(&self) -> String {
        let mut names = self.whole_paths.iter().chain(&self.ending).map(|path| path.last());
        let Some(Some(name)) = names.next() else { return String::new() };
        // The path is a link to a file of another name.
        if names.any(|other| other != Some(name)) {
            return String::new();
        }
        name.replace(|letter: char| letter.nfd().ne([letter]), "/")
    }

    pub fn changes_in(&self, session: &Session) -> Vec<FileChange> {
        let mut changes = Vec::new();
        for file in session.files.iter().filter(|file| self.matches(&file.path, session.cwd.as_deref())) {
            changes.extend(file.agent_ids.iter().filter_map(|id| session.agent(id)).map(|agent| FileChange {
                path: file.path.clone(),
                agent_id: agent.id.clone(),
                agent_kind: agent.kind,
                agent_title: super::hit::title_of(agent),
            }));
        }
        changes
    }

    fn matches(&self, path: &str, cwd: Option<&str>) -> bool {
        let whole = match cwd {
            Some(cwd) if !path.starts_with(SEPARATORS) && !has_drive(path) => components(&format!("{cwd}/{path}")),
            _ => components(path),
        };
        // Windows ignores the letter case of names.
        let ignores_case = whole.first().is_some_and(|first| has_drive(first));
        let is_same = |(a, b): (&String, &String)| a == b || (ignores_case && a.eq_ignore_ascii_case(b));
        let ends_with = |end: &Vec<String>| {
            (1..=whole.len()).contains(&end.len()) && whole.iter().rev().zip(end.iter().rev()).all(is_same)
        };
        self.ending.as_ref().is_some_and(ends_with)
            || self.whole_paths.iter().any(|wanted| wanted.len() == whole.len() && ends_with(wanted))
    }
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

/// The names in a path, in Unicode's composed form, with `.` and `..` resolved.
fn components(path: &str) -> Vec<String> {
    let mut names = Vec::new();
    for name in path.trim_start_matches(r"\\?\").split(SEPARATORS) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()),
            name => names.push(name.nfc().collect()),
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_matches_whole_or_by_its_last_components() {
        for (wanted, path, cwd, expected) in [
            ("a.rs", "src/a.rs", "/shop", true),
            ("shop/src/a.rs", "src/a.rs", "/shop", true),
            ("/shop/lib/../src/a.rs", "src/a.rs", "/shop", true),
            ("etc/hosts", "/etc/hosts", "/shop", true),
            ("cafe\u{301}.md", "café.md", "/shop", true),
            ("SRC/a.rs", r"src\a.rs", r"C:\shop", true),
            ("SRC/a.rs", "src/a.rs", "/shop", false),
            ("rc/a.rs", "src/a.rs", "/shop", false),
            ("/src/a.rs", "src/a.rs", "/shop", false),
            ("./src/a.rs", "src/a.rs", "/shop", false),
            ("shop/etc/hosts", "/etc/hosts", "/shop", false),
            ("src", "src/a.rs", "/shop", false),
            ("", "src/a.rs", "/shop", false),
        ] {
            assert_eq!(WantedFile::new(Path::new(wanted)).matches(path, Some(cwd)), expected, "{wanted}");
        }
    }
}
