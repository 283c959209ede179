//! The private methods of `Reader` with which a follower reads only the files that have changed, and learns which
//! folders to watch.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use offshoot_sdk::{Event, Scope};

use super::file_set::{FileSet, Tracked};
use super::{Progress, Reader};
use crate::harness::Output;
use crate::{Error, Home};

/// Reads once the files in `folder` that `request` asks for, outside any session.
pub(crate) fn read_requested(
    home: &Home,
    folder: &Path,
    request: impl Fn(&mut Output<'_>) + Send + 'static,
    events: &mut impl Extend<Event>,
) -> Result<(), Error> {
    let probe = Tracked::Probe(Some(Box::new(move |out| {
        request(out);
        false
    })));
    let mut files = FileSet::new(folder, probe, 0, Scope::tree(), home);
    files.read(false, &|_, _| true, &mut |event| events.extend([event])).map(drop)
}

/// Whether a change to any of the `changed` paths concerns this file.
fn is_changed(path: &Path, tracked: &Tracked, changed: &HashSet<PathBuf>) -> bool {
    match tracked {
        // A database is often written through a file beside it, such as a write-ahead log.
        Tracked::Feed(_) => changed.iter().any(|other| other.parent() == path.parent() || other.starts_with(path)),
        _ => changed.contains(path),
    }
}

impl Reader {
    /// Like [`poll`](Self::poll), but reads only the changed files if any are given, and goes on past a child's file
    /// that was deleted.
    pub(crate) fn poll_only(
        &mut self,
        changed: Option<&HashSet<PathBuf>>,
        sink: &mut dyn FnMut(Event),
    ) -> Result<Progress, Error> {
        self.files.deleted.get_or_insert_default();
        match changed {
            None => self.run(true, &|_, _| true, sink),
            Some(changed) if self.reads_any(changed) => {
                self.run(true, &|path, tracked| is_changed(path, tracked, changed), sink)
            }
            Some(_) => Ok(Progress::CaughtUp),
        }
    }

    pub(crate) fn reads_any(&self, changed: &HashSet<PathBuf>) -> bool {
        self.files.tracked.iter().any(|(path, tracked)| is_changed(path, tracked, changed))
    }

    /// How many children's transcripts have been deleted since they were read.
    pub(crate) fn deleted_count(&self) -> usize {
        self.files.deleted.as_ref().map_or(0, |deleted| deleted.len())
    }

    /// Whether a decoder is holding records back for a moment, or a feed found its storage locked.
    pub(crate) fn wants_poll_again(&self) -> bool {
        self.files.tracked.iter().any(|(_, tracked)| match tracked {
            Tracked::Lines(lines) => lines.wants_poll_again,
            Tracked::Feed(feed) => feed.wants_poll_again,
            _ => false,
        })
    }

    /// How many files and folders are being read.
    pub(crate) fn tracked_count(&self) -> usize {
        self.files.tracked.len()
    }

    /// The folders in which a change concerns this reader, with repeats. Some may not exist yet.
    pub(crate) fn folders(&self) -> impl Iterator<Item = &Path> {
        let folders = self.files.tracked.iter().filter_map(|(path, tracked)| match tracked {
            Tracked::Folder(_) => Some(path.as_path()),
            _ => path.parent(),
        });
        let sessions: Vec<_> = if cfg!(windows) { self.session_names().collect() } else { Vec::new() };
        folders.filter(move |folder| !is_in_folder_of_any(folder, &sessions))
    }

    /// The session's id, and the ids in the names of the other transcripts that are not in a session's folder. These
    /// are continuations and teammates, which have folders of their own.
    fn session_names(&self) -> impl Iterator<Item = &OsStr> {
        let id = OsStr::new(self.file.id());
        let transcripts = self.files.tracked.iter().filter(|(_, tracked)| matches!(tracked, Tracked::Lines(_)));
        let others = transcripts.filter(move |(path, _)| !is_in_folder_of_any(path, &[id]));
        others.filter_map(|(path, _)| path.file_stem()).chain([id])
    }
}

/// Whether a path is, or lies in, a folder that is named after one of these sessions.
///
/// A harness renames such a folder when the session moves to another project, and Windows refuses to rename a folder
/// above a watched one. So there these folders are only polled.
fn is_in_folder_of_any(path: &Path, sessions: &[&OsStr]) -> bool {
    path.iter().any(|name| sessions.contains(&name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Bridge;

    #[test]
    fn the_folders_that_move_with_a_session_are_known_in_any_project() {
        let home = tempfile::tempdir().unwrap();
        let project = home.path().join(".claude/projects/app");
        let worktree = home.path().join(".claude/projects/app--claude-worktrees-fix");
        let record = r#"{"type":"user","uuid":"u","sessionId":"s1","message":{"role":"user","content":"Go"}}"#;
        for path in [project.join("s1.jsonl"), worktree.join("s1/subagents/agent-a.jsonl")] {
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, record).unwrap();
        }
        let mut reader = Reader::new(&Bridge::new(Home::at(home.path())).find("s1").unwrap(), Scope::tree());
        reader.poll(&mut Vec::new()).unwrap();

        let sessions: Vec<_> = reader.session_names().collect();
        let is_movable = |folder: PathBuf| is_in_folder_of_any(&folder, &sessions);
        assert!(is_movable(project.join("s1/subagents")) && is_movable(worktree.join("s1/subagents")));
        assert!(!is_movable(project) && !is_movable(worktree));
    }
}
