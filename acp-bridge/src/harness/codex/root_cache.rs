//! From a child's rollout up to its root's, by the parent that each first line names.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use offshoot_sdk::decode;
use offshoot_sdk::decode::repair;

use super::file_names::thread_id_of;
use super::layout::RolloutFinder;
use super::records::SessionMetaRecord;
use crate::Home;
use crate::open::first_record;

/// A thread's id, and the folder of the rollout that named it.
type RootCacheKey = (String, PathBuf);

/// Remembers the root above each parent, or listing a deep chain would walk it once for every member.
#[derive(Debug, Default)]
pub(super) struct RootCache(Mutex<HashMap<RootCacheKey, PathBuf>>);

impl RootCache {
    /// The highest ancestor that still has a rollout.
    pub fn root_of(&self, rollout: &Path, home: &Home) -> Option<PathBuf> {
        let key = |thread: &str| (thread.to_owned(), rollout.parent().unwrap_or(rollout).to_owned());
        let mut parent = Some(parent_of(rollout)?);
        let mut finder = RolloutFinder::near(rollout, home);
        let (mut chain, mut visited) = (vec![rollout.to_owned()], HashSet::new());
        visited.extend(thread_id_of(rollout).map(str::to_owned));
        while let Some(thread) = parent.take() {
            let cached = self.roots().get(&key(&thread)).cloned();
            if let Some(root) = cached.filter(|root| root.is_file()) {
                chain.push(root);
            } else if !visited.insert(thread.clone()) {
                // Threads that name each other have no root. All of them must agree on which stands in for it.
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

fn parent_of(rollout: &Path) -> Option<String> {
    let parse_parent = |record: &[u8]| {
        let record: SessionMetaRecord<'_> = decode::parse(record).ok()?;
        record.r#type.is("session_meta").then(|| record.payload.parent().map(String::from))
    };
    first_record(rollout, |record| parse_parent(record).or_else(|| parse_parent(repair(record)?.as_bytes()))).ok()??
}
