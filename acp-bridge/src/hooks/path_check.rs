//! Decides whether a transcript path from a hook's payload may be read. The payload is untrusted input, so it must not
//! make Offshoot open arbitrary files.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::Bridge;
use crate::harness::Store;

/// Returns the path with its symbolic links resolved, if it is safe to read.
///
/// The path must be absolute, have a name that the harness's store accepts, and be inside the home or a harness's
/// folder. The file need not exist yet. For example, a link `~/a.jsonl` that points to `/etc/passwd` is rejected.
pub fn checked_transcript_path(bridge: &Bridge, store: &dyn Store, path: &Path) -> Option<PathBuf> {
    let folders: Vec<_> = bridge.home().dir().map(Path::to_owned).into_iter().chain(bridge.folders()).collect();
    // On Windows, resolving a path on a network share is enough to log in to its server. So an unknown share is
    // rejected before the path is resolved.
    let is_on_known_share = || folders.iter().any(|folder| folder.components().next() == path.components().next());
    let is_share = cfg!(windows) && matches!(path.as_os_str().as_encoded_bytes(), [b'\\' | b'/', _, _, ..]);
    if !path.is_absolute() || !store.is_storage(path) || (is_share && !is_on_known_share()) {
        return None;
    }
    let resolved = resolve_symlinks(path)
        .filter(|resolved| store.is_storage(resolved) && (resolved.is_file() || !resolved.exists()))?;
    let mut folders = folders.iter().filter_map(|folder| resolve_symlinks(&std::path::absolute(folder).ok()?));
    folders.any(|folder| resolved.starts_with(folder)).then_some(resolved)
}

/// Resolves the part of the path that exists, and appends the rest. Returns `None` for a broken link, or for `..` in
/// the part that does not exist, because either could later lead anywhere.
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
