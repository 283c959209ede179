//! Decides whether a path from a hook's payload may be read.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::Bridge;

/// The path with its links resolved, if it is absolute, a transcript by its ending, and in the home or a harness's
/// folder. The file need not exist yet.
pub fn checked_transcript_path(bridge: &Bridge, path: &Path) -> Option<PathBuf> {
    let folders: Vec<_> = bridge.home().dir().map(Path::to_owned).into_iter().chain(bridge.folders()).collect();
    // On Windows, merely resolving a path on a share logs in to its server.
    let is_on_known_share = || folders.iter().any(|folder| folder.components().next() == path.components().next());
    let is_share = cfg!(windows) && matches!(path.as_os_str().as_encoded_bytes(), [b'\\' | b'/', _, _, ..]);
    if !path.is_absolute() || !has_transcript_extension(path) || (is_share && !is_on_known_share()) {
        return None;
    }
    let resolved = resolve_symlinks(path)
        .filter(|resolved| has_transcript_extension(resolved) && (resolved.is_file() || !resolved.exists()))?;
    let mut folders = folders.iter().filter_map(|folder| resolve_symlinks(&std::path::absolute(folder).ok()?));
    folders.any(|folder| resolved.starts_with(folder)).then_some(resolved)
}

fn has_transcript_extension(path: &Path) -> bool {
    let name = path.as_os_str().as_encoded_bytes();
    name.ends_with(b".jsonl") || name.ends_with(b".jsonl.zst")
}

/// Resolves the part that exists. A link to nothing, or `..` in the rest, could come to lead anywhere.
fn resolve_symlinks(path: &Path) -> Option<PathBuf> {
    let is_absent = |path: &Path| path.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound);
    let existing = path.ancestors().find(|ancestor| !is_absent(ancestor))?;
    let mut resolved = existing.canonicalize().ok()?;
    for part in path.strip_prefix(existing).ok()?.components() {
        let std::path::Component::Normal(name) = part else { return None };
        resolved.push(name);
    }
    Some(resolved)
}
