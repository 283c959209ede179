//! Stands in for the cache in a build without the cargo feature `cache`. Every result is computed.

use std::hash::Hash;

use crate::{Bridge, SessionFile};

pub(crate) fn cached<T>(_: &SessionFile, _kind: impl Hash, compute: impl FnOnce() -> T) -> T {
    compute()
}

pub(crate) struct ScanCache;

impl ScanCache {
    pub fn new(_: &Bridge, _kind: &'static str) -> Self {
        Self
    }

    pub fn cached<T>(&self, _: &SessionFile, compute: impl FnOnce() -> T) -> T {
        compute()
    }

    pub fn covers(&self, _: &SessionFile) -> bool {
        false
    }

    pub fn forget_unused(&mut self) {}
}
