//! Stands in for the cache in a build without the cargo feature `cache`. Every result is computed.

use std::hash::Hash;

use crate::{Bridge, SessionFile};

pub(crate) fn cached<T>(_: &SessionFile, _kind: impl Hash, compute: impl FnOnce() -> T) -> T {
    compute()
}

#[cfg(feature = "follow")]
pub(crate) use self::for_followers::{Conditions, Slot, is_on};

#[cfg(feature = "follow")]
mod for_followers {
    use std::hash::Hash;

    use crate::disk::inputs::Inputs;
    use crate::{Home, SessionFile};

    pub(crate) fn is_on(_: &Home) -> bool {
        false
    }

    #[derive(Debug)]
    pub(crate) enum Conditions {}

    impl Conditions {
        pub fn hold(&self, _: &SessionFile, _own_fingerprint: Option<u64>) -> bool {
            match *self {}
        }
    }

    pub(crate) struct Slot<'a>(std::marker::PhantomData<&'a SessionFile>);

    impl<'a> Slot<'a> {
        pub fn of(_: &'a SessionFile, _kind: impl Hash) -> Option<Self> {
            None
        }

        pub fn get<T>(&self) -> Option<T> {
            None
        }

        pub fn get_with_conditions<T>(&self) -> Option<(T, Conditions)> {
            None
        }

        pub fn put<T>(&self, _: &T, _: Inputs) {}
    }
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
