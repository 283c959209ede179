//! Finds the root rollout of a child's rollout, by following the parent id in the first record of each file, and caches
//! the results.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use lru::LruCache;

use super::file_names::thread_id_of;
use super::history::{first_of, is_continuation};
use super::index::RolloutIndex;
use super::layout::rollout_folders_near;
use super::records::read_meta;
use crate::Home;
use crate::harness::folder_cache::lock;
use crate::harness::kit::fast_hash;

/// A session's rollouts are listed close together, so the cache need not hold all of a home's threads.
const MAX_ANCESTORS: NonZeroUsize = NonZeroUsize::new(2048).unwrap();
/// The root is always cached, but of the other ancestors only about one in this many. Otherwise a deep chain would
/// fill the cache and evict its own entries.
const MIN_SPACING: usize = 8;
/// In a very long chain the spacing is wider, so that one search caches at most about this many ancestors.
const MAX_ANCESTORS_OF_CHAIN: usize = 256;

/// An ancestor's thread id, and the folder of the rollout from which the search started.
type RootCacheKey = (String, PathBuf);

/// The root rollout of the ancestors seen lately. Without the cache, listing a deep chain of threads would walk the
/// chain once for each of them.
#[derive(Debug)]
pub(super) struct RootCache(Mutex<LruCache<RootCacheKey, PathBuf>>);

impl Default for RootCache {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(MAX_ANCESTORS)))
    }
}

impl RootCache {
    /// Returns the first rollout of the highest thread that can be reached through rollouts that exist, or `None` if
    /// that is `rollout` itself.
    ///
    /// For example, if A launched B and B launched C, the root of C is A. If A's file was deleted, it is B.
    pub fn root_of(&self, rollout: &Path, index: &RolloutIndex, home: &Home) -> Option<PathBuf> {
        let find = |thread: &str| {
            let folders = rollout_folders_near(rollout, Some(home));
            first_of(index.rollouts_of(thread, &folders)).or_else(|| {
                index.update(&folders);
                first_of(index.rollouts_of(thread, &folders))
            })
        };
        let first = if is_continuation(rollout) { thread_id_of(rollout).and_then(find) } else { None };
        match first.filter(|first| first != rollout) {
            Some(first) => self.highest_ancestor(&first, find).or(Some(first)),
            None => self.highest_ancestor(rollout, find),
        }
    }

    fn highest_ancestor(&self, rollout: &Path, find: impl Fn(&str) -> Option<PathBuf>) -> Option<PathBuf> {
        let key = |thread: &str| (thread.to_owned(), rollout.parent().unwrap_or(rollout).to_owned());
        let mut parent = Some(parent_of(rollout)?);
        let mut chain = vec![rollout.to_owned()];
        let mut visited = HashSet::new();
        if let Some(thread) = thread_id_of(rollout) {
            visited.insert(thread.to_owned());
        }
        while let Some(thread) = parent.take() {
            let cached = lock(&self.0).get(&key(&thread)).cloned();
            if let Some(root) = cached.filter(|root| root.is_file()) {
                chain.push(root);
            } else if !visited.insert(thread.clone()) {
                // Threads whose parents form a cycle have no real root. Use the smallest thread id in the cycle, so
                // that the result is the same from every starting point.
                let cycle = chain.iter().skip_while(|path| thread_id_of(path) != Some(&thread));
                chain.extend(cycle.min_by_key(|path| thread_id_of(path)).cloned());
            } else if let Some(path) = find(&thread) {
                parent = parent_of(&path);
                chain.push(path);
            }
        }
        let root = chain.last().filter(|root| *root != rollout)?;
        // Choosing by hash makes all searches cache the same ancestors, in whatever order the threads are asked for.
        let spacing = (chain.len() / MAX_ANCESTORS_OF_CHAIN).next_power_of_two().max(MIN_SPACING);
        let is_chosen = |thread: &&str| fast_hash(thread.as_bytes()).is_multiple_of(spacing as u64);
        let ancestors = chain[1..].iter().filter_map(|path| thread_id_of(path)).filter(is_chosen);
        let mut roots = lock(&self.0);
        for thread in ancestors.chain(thread_id_of(root)) {
            roots.put(key(thread), root.clone());
        }
        Some(root.clone())
    }
}

/// The parent's thread id, from the `session_meta` record at the start of the file.
fn parent_of(rollout: &Path) -> Option<String> {
    read_meta(rollout, |meta| meta.parent().map(String::from))
}
