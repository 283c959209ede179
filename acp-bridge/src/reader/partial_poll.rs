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

    /// As [`poll`](Self::poll), for these files alone if any are given.
    pub(crate) fn poll_only(
        &mut self,
        paths: Option<&HashSet<PathBuf>>,
        sink: &mut dyn FnMut(Event),
    ) -> Result<Progress, Error> {
        let due = |path: &Path| paths.is_none_or(|paths| paths.contains(path));
        if self.tracked.iter().any(|(path, _)| due(path)) { self.run(true, &due, sink) } else { Ok(Progress::CaughtUp) }
    }

    /// How many files and folders it looks at.
    pub(crate) fn tracked_count(&self) -> usize {
        self.tracked.len()
    }

    /// The folders in which a change concerns it, with repeats. Some may not exist yet.
    pub(crate) fn folders(&self) -> impl Iterator<Item = &Path> {
        self.tracked.iter().filter_map(|(path, tracked)| match tracked {
            Tracked::Folder(_) => Some(path.as_path()),
            _ => path.parent(),
        })
    }
}
