//! The layout of Gemini CLI's folders. Everything here is decided from paths alone.

use std::path::{Path, PathBuf};

use crate::Home;

const CHATS: &str = "chats";

/// `GEMINI_CLI_HOME` replaces the user's home, and not the `.gemini` folder in it.
fn base(home: &Home) -> Option<PathBuf> {
    home.variable("GEMINI_CLI_HOME").or_else(|| home.dir().map(Path::to_owned))
}

pub(super) fn settings_folder(home: &Home) -> Option<PathBuf> {
    Some(base(home)?.join(".gemini"))
}

/// The folders that hold `tmp/<project>/chats`. Gemini CLI uses the second one when it runs in the macOS sandbox.
pub(super) fn session_folders(home: &Home) -> Vec<PathBuf> {
    let Some(base) = base(home) else { return Vec::new() };
    vec![base.join(".gemini"), base.join(".cache").join(".gemini")]
}

/// The `chats` folder of every project. Some may not exist.
pub(super) fn chats_folders(home: &Home) -> impl Iterator<Item = PathBuf> {
    let projects = session_folders(home).into_iter().filter_map(|folder| folder.join("tmp").read_dir().ok());
    projects.flatten().flatten().map(|project| project.path().join(CHATS))
}

/// The `chats` folder that a root's file or a child's file lies in.
pub(super) fn chats_folder_of(transcript: &Path) -> Option<&Path> {
    transcript.ancestors().skip(1).take(2).find(|folder| folder.file_name().is_some_and(|name| name == CHATS))
}

/// Whether the file is in the older form: one document that is rewritten at each change.
pub(super) fn is_document(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "json")
}

pub(super) fn has_transcript_extension(path: &Path) -> bool {
    is_document(path) || path.extension().is_some_and(|extension| extension == "jsonl")
}

pub(super) fn stem(path: &Path) -> &str {
    path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

pub(super) fn is_root_file(path: &Path) -> bool {
    stem(path).starts_with("session-") && has_transcript_extension(path)
}

/// The name of the folder that holds a session's children. Any id is safe, because each character other than an ASCII
/// letter, a digit or `-` is replaced with `_`.
pub(super) fn children_folder_name(session: &str) -> String {
    session.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

/// The last part of a root file's name, which all files of one session share.
pub(super) fn name_ending(root_file: &Path) -> &str {
    stem(root_file).rsplit('-').next().unwrap_or_default()
}

/// The [`name_ending`] of the root files that belong to a folder of children. Their names have only the first eight
/// characters of the session's id.
pub(super) fn name_ending_for(children_folder: &str) -> &str {
    children_folder.get(..8).unwrap_or(children_folder).rsplit('-').next().unwrap_or_default()
}

/// Sorts one session's root files in the order in which they were created.
///
/// A name begins with the minute. A second file of the same minute has a counter, which makes its name longer, and so
/// does the extension of a `.jsonl` that was copied from a `.json`.
pub(super) fn sort_oldest_first(root_files: &mut [PathBuf]) {
    const UP_TO_MINUTE: usize = "session-2026-01-31T23-59".len();
    root_files.sort_by_cached_key(|path| {
        let stem = stem(path);
        (stem.get(..UP_TO_MINUTE).unwrap_or(stem).to_owned(), stem.len(), path.clone())
    });
}
