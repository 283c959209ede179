//! Lists a folder in which a session's files appear, and passes each new entry to a handler once.

use std::ffi::OsString;
use std::io;

use foldhash::HashSet;

use super::Progress;
use crate::disk::inputs;
use crate::harness::{EntryHandler, Output};

pub(super) struct FolderListing {
    handler: EntryHandler,
    seen: HashSet<OsString>,
    reported: bool,
}

impl FolderListing {
    pub fn new(handler: EntryHandler) -> Self {
        Self { handler, seen: HashSet::default(), reported: false }
    }

    /// Reads what is new. An error is returned only the first time; later reads try the folder again without reporting.
    ///
    /// A diagnostic cannot be taken back, so the reader becomes stale when the error has passed.
    pub fn read(&mut self, out: &mut Output<'_>) -> io::Result<Progress> {
        let mut new = match inputs::names_in(out.path) {
            Ok(_) if self.reported && out.following => return Ok(Progress::Stale),
            Ok(names) => names,
            Err(_) if self.reported => return Ok(Progress::CaughtUp),
            Err(error) => {
                self.reported = true;
                return Err(error);
            }
        };
        new.retain(|name| !self.seen.contains(name));
        new.sort();
        for name in new {
            (self.handler)(&out.path.join(&name), out);
            self.seen.insert(name);
        }
        Ok(Progress::CaughtUp)
    }
}
