//! `ScanCache`: caches one kind of result for all sessions of a home, for work that visits every one of them.
//!
//! A file for each session would cost more to open and to create than a small session costs to read. So the results
//! are spread over a few files, called shards, and a session that has changed makes only its own shard be rewritten.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use foldhash::HashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{entry, folder};
use crate::disk::inputs;
use crate::{Bridge, Cache, SessionFile};

const SHARDS_PER_HARNESS: u64 = 16;

/// New results are written when this is dropped.
pub(crate) struct ScanCache {
    cache: Option<Cache>,
    /// Each harness has its own shards, so that a scan of one harness shares its results with a scan of all.
    by_harness: HashMap<String, Vec<Shard>>,
    forgets_unused: bool,
}

struct Shard {
    key: u64,
    stored: OnceLock<StoredEntries>,
    new: Mutex<HashMap<u64, Vec<u8>>>,
}

#[derive(Default)]
struct StoredEntries {
    bytes: Vec<u8>,
    /// Where each session's entry is in `bytes`, and whether this scan has used it.
    index: HashMap<u64, (Range<usize>, AtomicBool)>,
}

impl ScanCache {
    pub fn new(bridge: &Bridge, kind: &'static str) -> Self {
        let home = bridge.home();
        let mut by_harness = HashMap::default();
        for harness in bridge.harnesses().iter().filter(|_| home.cache().is_some()) {
            let folder = harness.folder(home);
            let shard = |number| {
                let key = entry::file_key(home, (kind, harness.name(), &folder, number))?;
                Some(Shard { key, stored: OnceLock::new(), new: Mutex::default() })
            };
            by_harness.insert(harness.name().to_owned(), (0..SHARDS_PER_HARNESS).filter_map(shard).collect());
        }
        Self { cache: home.cache().cloned(), by_harness, forgets_unused: false }
    }

    /// The stored result for this session, or else that of `compute`, which is then kept if the session is finished.
    pub fn cached<T: Serialize + DeserializeOwned>(&self, file: &SessionFile, compute: impl FnOnce() -> T) -> T {
        let Some((cache, shard, session)) = self.place_of(file) else { return compute() };
        let stored = shard.stored(cache);
        let found_fingerprint = file.found_stamp.map(|stamp| inputs::file_fingerprint(Some(stamp)));
        if let Some((range, is_used)) = stored.index.get(&session)
            && let Some(result) = entry::decode(&stored.bytes[range.clone()], file, found_fingerprint)
        {
            is_used.store(true, Ordering::Relaxed);
            return result;
        }
        let (result, inputs) = inputs::record(compute);
        if let Some(bytes) = entry::encode(&result, inputs) {
            shard.new.lock().unwrap_or_else(PoisonError::into_inner).insert(session, bytes);
        }
        result
    }

    /// Whether this session's results can be cached at all.
    pub fn covers(&self, file: &SessionFile) -> bool {
        self.place_of(file).is_some()
    }

    /// Call this when the scan has visited every session. The results that it did not use are then outdated.
    pub fn forget_unused(&mut self) {
        self.forgets_unused = true;
    }

    fn place_of(&self, file: &SessionFile) -> Option<(&Cache, &Shard, u64)> {
        let shards = self.by_harness.get(file.harness())?;
        let session = entry::session_key(file)?;
        Some((self.cache.as_ref()?, shards.get((session % SHARDS_PER_HARNESS) as usize)?, session))
    }
}

impl Drop for ScanCache {
    fn drop(&mut self) {
        let Some(cache) = &self.cache else { return };
        for shard in self.by_harness.values().flatten() {
            shard.save(cache, self.forgets_unused);
        }
    }
}

impl Shard {
    fn stored(&self, cache: &Cache) -> &StoredEntries {
        self.stored.get_or_init(|| folder::read(cache, self.key).and_then(StoredEntries::parse).unwrap_or_default())
    }

    /// Rewrites the shard's file if anything has changed. If two processes do so at once, the last one wins, and the
    /// other's results are computed again by the next scan.
    fn save(&self, cache: &Cache, forgets_unused: bool) {
        let new = self.new.lock().unwrap_or_else(PoisonError::into_inner);
        if new.is_empty() && !forgets_unused {
            return;
        }
        let stored = self.stored(cache);
        let mut entries: Vec<(u64, &[u8])> = Vec::new();
        for (session, (range, is_used)) in &stored.index {
            if !new.contains_key(session) && (!forgets_unused || is_used.load(Ordering::Relaxed)) {
                entries.push((*session, &stored.bytes[range.clone()]));
            }
        }
        if new.is_empty() && entries.len() == stored.index.len() {
            return;
        }
        entries.extend(new.iter().map(|(session, bytes)| (*session, &bytes[..])));
        let add = |bytes, entry| postcard::to_extend(&entry, bytes);
        if let Ok(bytes) = entries.into_iter().try_fold(Vec::new(), add) {
            folder::write(cache, self.key, &bytes);
        }
    }
}

impl StoredEntries {
    fn parse(bytes: Vec<u8>) -> Option<Self> {
        let mut index = HashMap::default();
        let mut rest = &bytes[..];
        while !rest.is_empty() {
            let (session, entry): (u64, &[u8]);
            ((session, entry), rest) = postcard::take_from_bytes(rest).ok()?;
            let end = bytes.len() - rest.len();
            index.insert(session, (end - entry.len()..end, AtomicBool::new(false)));
        }
        Some(Self { bytes, index })
    }
}
