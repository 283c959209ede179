//! Caches one result of one session in a file of its own.

use std::hash::Hash;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{entry, folder};
use crate::disk::inputs::{self, Inputs};
use crate::{Cache, SessionFile};

/// The stored result for this session, or else that of `compute`, which is then stored if the session is finished.
///
/// `kind` must cover everything but the session's files that decides the result, such as its type and the language.
/// `compute` must do all its reading on the calling thread.
pub(crate) fn cached<T: Serialize + DeserializeOwned>(
    file: &SessionFile,
    kind: impl Hash,
    compute: impl FnOnce() -> T,
) -> T {
    let Some(slot) = Slot::of(file, kind) else { return compute() };
    slot.get().unwrap_or_else(|| {
        let (result, inputs) = inputs::record(compute);
        slot.put(&result, inputs);
        result
    })
}

/// Whether this home has a cache.
#[cfg(feature = "follow")]
pub(crate) fn is_on(home: &crate::Home) -> bool {
    home.cache().is_some()
}

/// The place of one result in the cache.
pub(crate) struct Slot<'a> {
    file: &'a SessionFile,
    cache: &'a Cache,
    key: u64,
}

impl<'a> Slot<'a> {
    /// `None` if the home has no cache, or the session cannot be cached. See [`cached`] for `kind`.
    pub fn of(file: &'a SessionFile, kind: impl Hash) -> Option<Self> {
        let cache = file.home.cache()?;
        Some(Self { file, cache, key: entry::file_key(&file.home, (entry::session_key(file)?, kind))? })
    }

    /// The stored result, if it still holds.
    pub fn get<T: DeserializeOwned>(&self) -> Option<T> {
        entry::decode(&folder::read(self.cache, self.key)?, self.file, None)
    }

    /// Like [`get`](Self::get), for a caller that must notice later when the result no longer holds.
    #[cfg(feature = "follow")]
    pub fn get_with_conditions<T: DeserializeOwned>(&self) -> Option<(T, entry::Conditions)> {
        entry::decode_with_conditions(&folder::read(self.cache, self.key)?, self.file, None)
    }

    /// Stores a result, unless its inputs say that the session is not finished.
    pub fn put<T: Serialize>(&self, result: &T, inputs: Inputs) {
        if let Some(bytes) = entry::encode(result, inputs) {
            folder::write(self.cache, self.key, &bytes);
        }
    }
}
