//! Helpers with which a harness finds its transcripts, and checks an id before it becomes part of a path.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

/// Whether an id from a record can be made part of a file's name without leading to another folder.
pub fn is_safe_name(id: &str) -> bool {
    let unsafe_char = |c: char| matches!(c, '/' | '\\' | ':') || c.is_control();
    !id.is_empty() && id.len() <= 200 && id != "." && !id.contains("..") && !id.contains(unsafe_char)
}

/// The JSON Lines files at most `depth` levels below a folder. Links are followed, and a cycle of links is skipped.
pub(crate) fn transcripts_under(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let is_transcript = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().as_encoded_bytes();
        entry.file_type().is_file() && (name.ends_with(b".jsonl") || name.ends_with(b".jsonl.zst"))
    };
    let entries = WalkDir::new(folder).follow_links(true).max_depth(depth).into_iter().flatten();
    entries.filter(is_transcript).map(walkdir::DirEntry::into_path).collect()
}
