//! The private methods of `Reader` with which a follower reads only the files that have changed, and learns which
//! folders to watch.

use std::collections::HashSet;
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
        // Windows refuses to rename a folder above a watched one, and a harness renames the folder that is named after
        // the session when the session moves. So that folder is only polled there.
        let movable = self.file.path().with_file_name(self.file.id());
        folders.filter(move |folder| !(cfg!(windows) && folder.starts_with(&movable)))
    }
}
