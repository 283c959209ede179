//! Finds the root rollout of a child's rollout, by following the parent id in the first record of each file, and caches
//! the results.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use offshoot_sdk::decode;
use offshoot_sdk::decode::repair;

use super::file_names::thread_id_of;
use super::layout::RolloutFinder;
use super::records::SessionMetaRecord;
use crate::Home;
use crate::harness::kit::first_record;

/// An ancestor's thread id, and the folder of the rollout from which the search started.
type RootCacheKey = (String, PathBuf);

/// The root rollout of each ancestor seen so far. Without the cache, listing a deep chain of threads would walk the
/// chain once for each of them.
#[derive(Debug, Default)]
pub(super) struct RootCache(Mutex<HashMap<RootCacheKey, PathBuf>>);

impl RootCache {
    /// Returns the highest ancestor that can be reached through rollouts that exist, or `None` if there is none.
    ///
    /// For example, if A launched B and B launched C, the root of C is A. If A's file was deleted, it is B.
    pub fn root_of(&self, rollout: &Path, home: &Home) -> Option<PathBuf> {
        let key = |thread: &str| (thread.to_owned(), rollout.parent().unwrap_or(rollout).to_owned());
        let mut parent = Some(parent_of(rollout)?);
        let mut finder = RolloutFinder::near(rollout, home);
        let mut chain = vec![rollout.to_owned()];
        let mut visited = HashSet::new();
        if let Some(thread) = thread_id_of(rollout) {
            visited.insert(thread.to_owned());
        }
        while let Some(thread) = parent.take() {
            let cached = self.roots().get(&key(&thread)).cloned();
            if let Some(root) = cached.filter(|root| root.is_file()) {
                chain.push(root);
            } else if !visited.insert(thread.clone()) {
                // Threads whose parents form a cycle have no real root. Use the smallest thread id in the cycle, so
                // that the result is the same from every starting point.
                let cycle = chain.iter().skip_while(|path| thread_id_of(path) != Some(&thread));
                chain.extend(cycle.min_by_key(|path| thread_id_of(path)).cloned());
            } else if let Some(path) = finder.find(&thread).filter(|path| path.is_file()) {
                parent = parent_of(&path);
                chain.push(path);
            }
        }
        let root = chain.last().filter(|root| *root != rollout)?;
        let ancestors = chain[1..].iter().filter_map(|path| thread_id_of(path));
        self.roots().extend(ancestors.map(|thread| (key(thread), root.clone())));
        Some(root.clone())
    }

    fn roots(&self) -> MutexGuard<'_, HashMap<RootCacheKey, PathBuf>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The parent's thread id, from the `session_meta` record at the start of the file.
fn parent_of(rollout: &Path) -> Option<String> {
    let parse_parent = |record: &[u8]| {
        let record: SessionMetaRecord<'_> = decode::parse(record).ok()?;
        record.r#type.is("session_meta").then(|| record.payload.parent().map(String::from))
    };
    first_record(rollout, |record| parse_parent(record).or_else(|| parse_parent(repair(record)?.as_bytes()))).ok()??
}
