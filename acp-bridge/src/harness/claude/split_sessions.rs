//! Finds the parts of a session whose transcript stayed behind when the session moved, so that the conversation goes on
//! in a file of the same name in another project.
//!
//! The first part does not point to the next. To spare each session a search of all projects, the parts are taken from
//! the list of the home's transcripts, which is made anyway to list sessions or to find one by its id.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

use super::first_record::FirstRecord;
use super::queries::Query;
use crate::harness::inputs;

/// The transcripts that share their name with another, by that name. Clones share them.
#[derive(Clone, Default)]
pub(super) struct SplitSessions(Arc<Mutex<HashMap<OsString, Vec<PathBuf>>>>);

impl SplitSessions {
    /// Call this with all sessions' transcripts in one of the harness's folders.
    pub fn on_listing(&self, folder: &Path, transcripts: &[PathBuf]) {
        let mut first: HashMap<&OsStr, &PathBuf> = HashMap::default();
        first.reserve(transcripts.len());
        let mut shared: HashMap<OsString, Vec<PathBuf>> = HashMap::default();
        for path in transcripts {
            let name = path.file_name().unwrap_or_default();
            if let Some(other) = first.insert(name, path) {
                shared.entry(name.to_owned()).or_insert_with(|| vec![other.clone()]).push(path.clone());
            }
        }
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.retain(|_, paths| !paths.iter().all(|path| path.starts_with(folder)));
        known.extend(shared);
    }

    /// The part with which the session begins, if this transcript is a later one.
    pub fn first_part(&self, transcript: &Path) -> Option<PathBuf> {
        let parts = self.parts(transcript);
        let (first, later) = parts.split_first()?;
        later.iter().any(|part| part == transcript).then(|| first.clone())
    }

    /// The parts that follow this transcript, in their order.
    pub fn later_parts(&self, transcript: &Path) -> Vec<PathBuf> {
        self.parts(transcript).into_iter().skip_while(|part| part != transcript).skip(1).collect()
    }

    /// A later part begins with a record that has a parent. A copy of the whole session begins like its original.
    pub fn parts(&self, transcript: &Path) -> Vec<PathBuf> {
        inputs::query(|| Query::Parts(transcript.to_owned()), || self.find_parts(transcript))
    }

    fn find_parts(&self, transcript: &Path) -> Vec<PathBuf> {
        let name = transcript.file_name().unwrap_or_default();
        let paths = self.0.lock().unwrap_or_else(PoisonError::into_inner).get(name).cloned().unwrap_or_default();
        let mut parts: Vec<_> = paths.iter().filter_map(|path| FirstRecord::of(path)).collect();
        parts.sort_by(|a, b| (a.has_parent, a.at, &a.path).cmp(&(b.has_parent, b.at, &b.path)));
        parts.dedup_by(|later, earlier| !later.has_parent || later.at == earlier.at);
        parts.into_iter().map(|part| part.path).collect()
    }
}
