//! Defines `RecentMap`, which bounds what is remembered about things that have ended.

use std::borrow::Borrow;
use std::hash::Hash;

use foldhash::HashMap;

/// The number of entries that a [`RecentMap`] is sure to keep. Late messages are about one of the last few calls or
/// sessions, so this is generous.
const GENERATION_SIZE: usize = 1024;

/// A map that keeps its [`GENERATION_SIZE`] most recently inserted entries, and at most twice as many.
#[derive(Debug)]
pub(super) struct RecentMap<K, V> {
    newer: HashMap<K, V>,
    /// Dropped as a whole when `newer` is full.
    older: HashMap<K, V>,
}

impl<K, V> Default for RecentMap<K, V> {
    fn default() -> Self {
        Self { newer: HashMap::default(), older: HashMap::default() }
    }
}

impl<K: Eq + Hash, V> RecentMap<K, V> {
    pub fn get<Q: Eq + Hash + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.newer.get(key).or_else(|| self.older.get(key))
    }

    pub fn remove<Q: Eq + Hash + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        self.newer.remove(key).or_else(|| self.older.remove(key))
    }

    pub fn insert(&mut self, key: K, value: V) {
        if self.newer.len() >= GENERATION_SIZE {
            std::mem::swap(&mut self.newer, &mut self.older);
            self.newer.clear();
        }
        self.older.remove(&key);
        self.newer.insert(key, value);
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.newer.values().chain(self.older.values())
    }
}
