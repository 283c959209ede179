//! A map of limited size that evicts the least recently used key. It bounds the number of sessions and terminals that a
//! roster remembers.

use std::collections::BTreeMap;

use crate::limits::MAX_ROSTER_KEYS;

/// A map with at most [`MAX_ROSTER_KEYS`] keys. Only [`touch`](Self::touch) counts as a use of a key.
#[derive(Debug)]
pub struct LruMap<T> {
    /// Each value, with the value that `touches` had at its last use.
    entries: BTreeMap<String, (u64, T)>,
    touches: u64,
}

impl<T: Default> LruMap<T> {
    pub fn new() -> Self {
        Self { entries: BTreeMap::new(), touches: 0 }
    }

    /// Marks a key as used and returns its value. A missing key gets the default value, and evicts the least recently
    /// used key if the map is full.
    pub fn touch(&mut self, key: &str) -> &mut T {
        if self.entries.len() >= MAX_ROSTER_KEYS && !self.entries.contains_key(key) {
            let oldest = self.entries.values().map(|(touched, _)| *touched).min();
            self.entries.retain(|_, (touched, _)| Some(*touched) != oldest);
        }
        self.touches += 1;
        let (touched, value) = self.entries.entry(key.to_owned()).or_default();
        *touched = self.touches;
        value
    }

    pub fn get(&self, key: &str) -> Option<&T> {
        self.entries.get(key).map(|(_, value)| value)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut T> {
        self.entries.get_mut(key).map(|(_, value)| value)
    }

    /// Iterates in order of key.
    pub fn iter(&self) -> impl Iterator<Item = (&String, &T)> {
        self.entries.iter().map(|(key, (_, value))| (key, value))
    }
}
