//! `NewestFirst`: puts a home's sessions in the order of their conversations, and opens as few files as it can.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;

use foldhash::HashSet;
use offshoot_sdk::Timestamp;
use rayon::prelude::*;

use super::cached_date::CachedDate;
use crate::SessionFile;
use crate::cache::ScanCache;
use crate::session::SessionKey;

/// How many files are dated at once. One batch is enough for the first page of a home in ordinary use.
const BATCH: usize = 32;

/// The date, the id and the path, by which sessions are sorted.
type Order = (Reverse<Timestamp>, String, PathBuf);

/// How many of the sessions the caller will take.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    /// Possibly only the first few.
    Any,
    All,
}

/// The other session that a file belongs to.
enum Root {
    Unknown,
    /// `None` if the file is a session of its own.
    Known(Option<Box<SessionFile>>),
}

/// A conversation cannot be later than the last write to its file. So a file is opened only when its own time could
/// still put it before the next session. In a restored home, where all files are new, that is every file.
pub(super) struct NewestFirst {
    /// The files that have not been opened, with the most recently written last.
    undated: Vec<SessionFile>,
    dated: BTreeMap<Order, (Box<SessionFile>, Root)>,
    cache: ScanCache,
    extent: Extent,
    /// A session can be stored twice, for example after it was copied to another project. The newer copy counts.
    listed: HashSet<SessionKey>,
    /// The roots that were reached through another of their session's files.
    reached: HashSet<PathBuf>,
}

impl NewestFirst {
    pub fn new(mut files: Vec<SessionFile>, cache: ScanCache, extent: Extent) -> Self {
        files.retain(|file| !file.is_empty());
        // Unlike `sort_by_key`, this moves each of the large items only once.
        files.sort_by_cached_key(SessionFile::latest_possible_write);
        Self {
            undated: files,
            dated: BTreeMap::new(),
            cache,
            extent,
            listed: HashSet::default(),
            reached: HashSet::default(),
        }
    }

    fn add_dated(&mut self, file: SessionFile, root: Root) {
        if file.has_conversation() {
            let order = (Reverse(file.updated_at()), file.id().to_owned(), file.path().to_owned());
            self.dated.insert(order, (file.into(), root));
        }
    }

    /// Removes the newest file, after dating every file that could be newer.
    fn pop_newest(&mut self) -> Option<(SessionFile, Root)> {
        while let Some(next) = self.undated.last() {
            let newest = self.dated.first_key_value().map(|(_, (file, _))| file.updated_at());
            if Some(next.latest_possible_write()) < newest {
                break;
            }
            // Each batch is larger than all before it, so that a restored home keeps all cores busy.
            let batch = self.undated.split_off(self.undated.len().saturating_sub(BATCH + self.dated.len()));
            let roots: Vec<_> = batch.par_iter().map(|file| self.find_date_and_root(file)).collect();
            batch.into_iter().zip(roots).for_each(|(file, root)| self.add_dated(file, root));
        }
        if self.undated.is_empty() {
            self.cache.forget_unused();
        }
        self.dated.pop_first().map(|(_, (file, root))| (*file, root))
    }

    /// Finds the file's date, and returns what is known of its root.
    fn find_date_and_root(&self, file: &SessionFile) -> Root {
        // If the iterator may never get to this file and nothing is cached, its root is looked for later. A session in
        // a database needs no cache here, because the database's listing already has its date and its root.
        if !file.has_own_file() || (self.extent == Extent::Any && !self.cache.covers(file)) {
            _ = file.keep_open(|| file.updated_at());
            return Root::Unknown;
        }
        let mut root = None;
        let read = || {
            file.keep_open(|| {
                root = file.root().map(Box::new);
                (CachedDate::read(file), root.is_some())
            })
        };
        let (date, has_root) = self.cache.cached(file, read);
        date.give_to(file);
        // The cache says only whether there is a root.
        if has_root && root.is_none() { Root::Unknown } else { Root::Known(root) }
    }
}

impl Iterator for NewestFirst {
    type Item = SessionFile;

    fn next(&mut self) -> Option<SessionFile> {
        loop {
            let (file, root) = self.pop_newest()?;
            let root = match root {
                Root::Unknown => file.root(),
                Root::Known(root) => root.map(|root| *root),
            };
            match root {
                None if self.listed.insert(file.key()) => return Some(file),
                // A session that goes on in another file is newer than the time of its first file suggests.
                Some(root) if !self.listed.contains(&root.key()) && self.reached.insert(root.path().to_owned()) => {
                    self.add_dated(root, Root::Unknown);
                }
                _ => {}
            }
        }
    }
}
