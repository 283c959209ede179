//! Helpers with which a harness finds its files, and checks an id before it becomes part of a path.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::disk::inputs;

/// Whether an id from a record can be made part of a file's name without leading to another folder.
pub fn is_safe_name(id: &str) -> bool {
    let unsafe_char = |c: char| matches!(c, '/' | '\\' | ':') || c.is_control();
    !id.is_empty() && id.len() <= 200 && id != "." && !id.contains("..") && !id.contains(unsafe_char)
}

/// The JSON Lines files, plain or compressed, at most `depth` levels below a folder. See [`files_under`].
pub fn transcripts_under(folder: &Path, depth: usize) -> Vec<PathBuf> {
    files_under(folder, depth, &[".jsonl", ".jsonl.zst"])
}

/// The regular files at most `depth` levels below a folder whose names end in one of `suffixes`, such as `".json"`.
///
/// A depth of 1 gives the files that are directly in the folder. The order is not defined. Links are followed. A cycle
/// of links is skipped, and so is a folder that is absent or cannot be read.
pub fn files_under(folder: &Path, depth: usize, suffixes: &[&str]) -> Vec<PathBuf> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().as_encoded_bytes();
        entry.file_type().is_file() && suffixes.iter().any(|suffix| name.ends_with(suffix.as_bytes()))
    };
    let entries = WalkDir::new(folder).follow_links(true).max_depth(depth).into_iter();
    let entries = entries.filter_map(|entry| inputs::note_outcome(entry.map_err(std::io::Error::from)).ok());
    entries.filter(is_wanted).map(walkdir::DirEntry::into_path).collect()
}

/// The bytes of a file. `None` if it cannot be read, is larger than `max_bytes`, or is not a regular file: opening a
/// FIFO could block for ever.
pub fn read_small_file(path: &Path, max_bytes: u64) -> Option<Vec<u8>> {
    inputs::metadata(path).ok().filter(|metadata| metadata.is_file() && metadata.len() <= max_bytes)?;
    inputs::note_outcome(std::fs::read(path)).ok()
}
