//! The private methods of `Reader` with which a follower reads only the files that have changed, and learns which
//! folders to watch.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use offshoot_sdk::{Event, Scope};

use super::{Progress, Reader, Tracked};
use crate::harness::Output;
use crate::{Error, SessionFile};

impl Reader {
    /// A reader of the files that `ask` asks for, in place of a session's own.
    pub(crate) fn of_requests(file: &SessionFile, ask: impl Fn(&mut Output<'_>) + Send + 'static) -> Self {
        let mut reader = Self::new(file, Scope::tree());
        reader.tracked[0].1 = Tracked::Probe(Some(Box::new(move |out| {
            ask(out);
            false
        })));
        reader
    }

    /// Like [`poll`](Self::poll), but reads only these files if any are given, and goes on past a deleted child's file.
    pub(crate) fn poll_only(
        &mut self,
        paths: Option<&HashSet<PathBuf>>,
        sink: &mut dyn FnMut(Event),
    ) -> Result<Progress, Error> {
        self.deleted.get_or_insert_default();
        let due = |path: &Path| paths.is_none_or(|paths| paths.contains(path));
        if self.tracked.iter().any(|(path, _)| due(path)) { self.run(true, &due, sink) } else { Ok(Progress::CaughtUp) }
    }

    pub(crate) fn reads_any(&self, paths: &HashSet<PathBuf>) -> bool {
        self.tracked.iter().any(|(path, _)| paths.contains(path))
    }

    /// How many children's transcripts have been deleted since they were read.
    pub(crate) fn deleted_count(&self) -> usize {
        self.deleted.as_ref().map_or(0, |deleted| deleted.len())
    }

    /// Whether a decoder is holding records back for a moment.
    pub(crate) fn wants_poll_again(&self) -> bool {
        self.tracked.iter().any(|(_, tracked)| matches!(tracked, Tracked::Lines(lines) if lines.wants_poll_again))
    }

    /// How many files and folders are being read.
    pub(crate) fn tracked_count(&self) -> usize {
        self.tracked.len()
    }

    /// The folders in which a change concerns this reader, with repeats. Some may not exist yet.
    pub(crate) fn folders(&self) -> impl Iterator<Item = &Path> {
        self.tracked.iter().filter_map(|(path, tracked)| match tracked {
            Tracked::Folder(_) => Some(path.as_path()),
            _ => path.parent(),
        })
    }
}
