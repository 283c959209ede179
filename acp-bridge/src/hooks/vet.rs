//! Decides whether a path from a hook's payload may be read.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::Bridge;

/// The path with its links resolved, if it is absolute, a transcript by its ending, and in the home or a harness's
/// folder. The file need not exist yet.
pub fn vet_transcript(bridge: &Bridge, path: &Path) -> Option<PathBuf> {
    let folders: Vec<_> = bridge.home().dir().map(Path::to_owned).into_iter().chain(bridge.folders()).collect();
    // On Windows, merely resolving a path on a share logs in to its server.
    let is_on_known_share = || folders.iter().any(|folder| folder.components().next() == path.components().next());
    let is_share = cfg!(windows) && matches!(path.as_os_str().as_encoded_bytes(), [b'\\' | b'/', _, _, ..]);
    if !path.is_absolute() || !is_transcript(path) || (is_share && !is_on_known_share()) {
        return None;
    }
    let real = resolve(path).filter(|real| is_transcript(real) && (real.is_file() || !real.exists()))?;
    let mut folders = folders.iter().filter_map(|folder| resolve(&std::path::absolute(folder).ok()?));
    folders.any(|folder| real.starts_with(folder)).then_some(real)
}

fn is_transcript(path: &Path) -> bool {
    let name = path.as_os_str().as_encoded_bytes();
    name.ends_with(b".jsonl") || name.ends_with(b".jsonl.zst")
}

/// Resolves the part that exists. A link to nothing, or `..` in the rest, could come to lead anywhere.
fn resolve(path: &Path) -> Option<PathBuf> {
    let is_absent = |path: &Path| path.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound);
    let existing = path.ancestors().find(|ancestor| !is_absent(ancestor))?;
    let mut real = existing.canonicalize().ok()?;
    for part in path.strip_prefix(existing).ok()?.components() {
        let std::path::Component::Normal(name) = part else { return None };
        real.push(name);
    }
    Some(real)
}
