//! `NewestFirst`: puts a home's sessions in the order of their conversations, and opens as few files as it can.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use offshoot_sdk::Timestamp;
use rayon::prelude::*;

use crate::SessionFile;
use crate::session::SessionKey;

/// How many files are dated at once. One batch is enough for the first page of a home in ordinary use.
const BATCH: usize = 32;

/// A conversation cannot be later than the last write to its file. So a file is opened only when its own time could
/// still put it before the next session. In a restored home, where all files are new, that is every file.
pub(super) struct NewestFirst {
    /// The files that have not been opened, with the most recently written last.
    undated: Vec<SessionFile>,
    dated: BTreeMap<(Reverse<Timestamp>, String, PathBuf), SessionFile>,
    /// A session can be stored twice, for example after it was copied to another project. The newer copy counts.
    listed: HashSet<SessionKey>,
    /// The roots that were reached through another of their session's files.
    reached: HashSet<PathBuf>,
}

impl NewestFirst {
    pub fn new(mut files: Vec<SessionFile>) -> Self {
        files.retain(|file| !file.is_empty());
        files.sort_by_key(SessionFile::latest_possible_write);
        Self { undated: files, dated: BTreeMap::new(), listed: HashSet::new(), reached: HashSet::new() }
    }

    fn add_dated(&mut self, file: SessionFile) {
        if file.has_conversation() {
            self.dated.insert((Reverse(file.updated_at()), file.id().to_owned(), file.path().to_owned()), file);
        }
    }

    /// Removes the newest file, after dating every file that could be newer.
    fn pop_newest(&mut self) -> Option<SessionFile> {
        while let Some(next) = self.undated.last() {
            let newest = self.dated.first_key_value().map(|(_, file)| file.updated_at());
            if Some(next.latest_possible_write()) < newest {
                break;
            }
            // Each batch is larger than all before it, so that a restored home keeps all cores busy.
            let batch = self.undated.split_off(self.undated.len().saturating_sub(BATCH + self.dated.len()));
            batch.par_iter().for_each(|file| _ = file.updated_at());
            batch.into_iter().for_each(|file| self.add_dated(file));
        }
        self.dated.pop_first().map(|(_, file)| file)
    }
}

impl Iterator for NewestFirst {
    type Item = SessionFile;

    fn next(&mut self) -> Option<SessionFile> {
        loop {
            let file = self.pop_newest()?;
            match file.root() {
                None if self.listed.insert(file.key()) => return Some(file),
                // A session that goes on in another file is newer than the time of its first file suggests.
                Some(root) if !self.listed.contains(&root.key()) && self.reached.insert(root.path().to_owned()) => {
                    self.add_dated(root);
                }
                _ => {}
            }
        }
    }
}
