//! `Stamp`: shows whether a file or folder has changed, without opening it.

use std::path::Path;
use std::time::{Duration, SystemTime};

use crate::harness::inputs;

/// A file system's clock moves in steps, so a second write just after the first may leave the time as it was.
const SETTLING_TIME: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in super::super) struct Stamp {
    /// `None` if there is no such file.
    length_and_time: Option<(u64, SystemTime)>,
    /// The write was so recent that the stamp may not show the next one.
    pub is_fresh: bool,
}

impl Stamp {
    pub fn of(path: &Path) -> Self {
        let length_and_time = inputs::metadata(path).ok().and_then(|file| Some((file.len(), file.modified().ok()?)));
        let is_fresh = length_and_time.is_some_and(|(_, time)| inputs::distance_from_now(time) < SETTLING_TIME);
        Self { length_and_time, is_fresh }
    }

    #[cfg(feature = "sqlite")]
    pub fn length(self) -> u64 {
        self.length_and_time.map_or(0, |(length, _)| length)
    }

    /// Whether the length and the time are the same. That may hide a change if either stamp is fresh.
    #[cfg(feature = "sqlite")]
    pub fn looks_like(self, other: Self) -> bool {
        self.length_and_time == other.length_and_time
    }

    /// Whether the file is surely as it was at the `earlier` stamp.
    pub fn is_unchanged_since(self, earlier: Self) -> bool {
        self == earlier && !self.is_fresh
    }
}
