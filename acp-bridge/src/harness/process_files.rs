//! Finds a session's files in a folder that has one JSON file for each process, as Claude Code and Qwen Code keep.
//!
//! A process that is killed leaves its file behind, so the folder grows with the home. Sessions therefore share an
//! index of it, and each reads only its own files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use super::folder_cache::{FolderCache, FolderStamp};
use super::kit::{process, read_small_file};

/// Larger files are ignored. A real process file is smaller than one kilobyte.
pub(crate) const MAX_FILE_BYTES: u64 = 64 << 10;
/// A folder with no more files than this has no index, so a change to one of them shows at once.
const MAX_FILES_WITHOUT_INDEX: usize = 16;
/// A process that turns to another session rewrites its file, which leaves the folder's time as it was. So the index
/// is made again after this many times as long as that took, and at least every `MAX_INDEX_AGE`.
const INDEX_AGE_FACTOR: u32 = 100;
const MAX_INDEX_AGE: Duration = Duration::from_secs(2);

static FOLDERS: LazyLock<FolderCache<Folder>> = LazyLock::new(FolderCache::default);

#[derive(Default)]
struct Folder {
    stamp: FolderStamp,
    files: Vec<PathBuf>,
    index: Option<Index>,
}

struct Index {
    expires_at: Instant,
    by_session: HashMap<String, Vec<PathBuf>>,
    by_pid: Vec<(u32, PathBuf)>,
    /// The files whose process may be alive. They are found when they are first asked for.
    of_live_processes: Option<Vec<PathBuf>>,
}

/// The files that may name this session, in order of name. The caller must still read and check them.
pub(crate) fn of_session(folder: &Path, session: &str) -> Vec<PathBuf> {
    select(folder, |index| index.by_session.get(session).cloned().unwrap_or_default())
}

/// The files that may name a live process. The caller must still read and check them.
pub(crate) fn of_live_processes(folder: &Path) -> Vec<PathBuf> {
    select(folder, |index| {
        let live = index.by_pid.iter().filter(|(pid, _)| process::is_running(*pid, None, None) != Some(false));
        index.of_live_processes.get_or_insert_with(|| live.map(|(_, path)| path.clone()).collect()).clone()
    })
}

fn select(path: &Path, from_index: impl FnOnce(&mut Index) -> Vec<PathBuf>) -> Vec<PathBuf> {
    FOLDERS.with(path, |folder| {
        if let Some(entries) = folder.stamp.entries_if_changed(path) {
            folder.files = entries.iter().map(|entry| entry.path()).collect();
            folder.files.sort();
            folder.index = None;
        }
        if folder.files.len() <= MAX_FILES_WITHOUT_INDEX {
            return folder.files.clone();
        }
        folder.index.take_if(|index| index.expires_at <= Instant::now());
        from_index(folder.index.get_or_insert_with(|| Index::read(&folder.files)))
    })
}

impl Index {
    fn read(files: &[PathBuf]) -> Self {
        records! { ProcessFile { pid, session_id } }
        let began = Instant::now();
        let mut by_session: HashMap<String, Vec<PathBuf>> = HashMap::new();
        let mut by_pid = Vec::new();
        for path in files {
            let bytes = read_small_file(path, MAX_FILE_BYTES).unwrap_or_default();
            let file: ProcessFile<'_> = serde_json::from_slice(&bytes).unwrap_or_default();
            let pid = file.pid.u64().and_then(|pid| pid.try_into().ok());
            if let Some((session, pid)) = file.session_id.filled().zip(pid) {
                by_session.entry(session.into_owned()).or_default().push(path.clone());
                by_pid.push((pid, path.clone()));
            }
        }
        let expires_at = Instant::now() + (began.elapsed() * INDEX_AGE_FACTOR).min(MAX_INDEX_AGE);
        Self { expires_at, by_session, by_pid, of_live_processes: None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn among_many_files_a_session_gets_only_its_own_and_a_new_one_at_once() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, pid: u32, session: &str| {
            let path = folder.path().join(name);
            std::fs::write(&path, format!(r#"{{"pid": {pid}, "sessionId": "{session}"}}"#)).unwrap();
            path
        };
        // No system gives out process ids this high.
        let dead: Vec<_> = (0..50).map(|n| write(&format!("{n}.json"), 2_000_000_000 + n, &format!("s{n}"))).collect();
        assert_eq!(of_session(folder.path(), "s7"), [dead[7].clone()]);
        let live = write("live.json", std::process::id(), "s7");
        assert_eq!(of_session(folder.path(), "s7"), [dead[7].clone(), live.clone()]);
        assert_eq!(of_live_processes(folder.path()), [live]);
    }
}
