//! Keeps the results of finished sessions on disk, so that only the first run pays for reading them.
//!
//! A result is stored with everything that it depended on (see `disk::inputs`), and is used only if all of that is
//! still the same. Any failure here is a miss, and the session is then read as if there were no cache.

#[cfg(not(feature = "cache"))]
mod disabled;
#[cfg(feature = "cache")]
mod entry;
#[cfg(feature = "cache")]
mod folder;
mod json;
#[cfg(feature = "cache")]
mod scan;
#[cfg(feature = "cache")]
mod single;

#[cfg(all(not(feature = "cache"), feature = "follow"))]
pub(crate) use self::disabled::{Conditions, Slot, is_on};
#[cfg(not(feature = "cache"))]
pub(crate) use self::disabled::{ScanCache, cached};
pub(crate) use self::json::Json;
#[cfg(all(feature = "cache", feature = "follow"))]
pub(crate) use self::{
    entry::Conditions,
    single::{Slot, is_on},
};
#[cfg(feature = "cache")]
pub(crate) use self::{scan::ScanCache, single::cached};
