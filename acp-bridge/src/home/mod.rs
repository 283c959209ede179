//! `Home`: the user's home folder and environment variables, from which each harness works out where its files are.

#[cfg(feature = "cache")]
mod cache;
mod clock;
mod prices;

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use offshoot_sdk::Timestamp;

#[cfg(feature = "cache")]
pub use self::cache::Cache;
pub use self::clock::ManualClock;
use self::prices::LoadedPrices;
use crate::disk::inputs;

/// A user's home folder, and the environment variables that move a harness's folder out of it.
#[derive(Clone)]
pub struct Home {
    dir: Option<Arc<Path>>,
    variables: Arc<HashMap<OsString, OsString>>,
    /// `None` stands for the system's clock.
    clock: Option<ManualClock>,
    /// The prices that the caller has set, and those that are read if it has set none. Clones share both.
    given_prices: Option<Arc<LoadedPrices>>,
    read_prices: Arc<OnceLock<LoadedPrices>>,
    #[cfg(feature = "cache")]
    cache: Option<Cache>,
}

impl Home {
    /// The current user's home, with this process's environment.
    pub fn from_env() -> Self {
        Self::new(std::env::home_dir(), std::env::vars_os().collect())
    }

    /// This folder as the home, with no variables set.
    pub fn at(dir: impl Into<PathBuf>) -> Self {
        Self::new(Some(dir.into()), HashMap::new())
    }

    fn new(dir: Option<PathBuf>, variables: HashMap<OsString, OsString>) -> Self {
        Self {
            dir: dir.map(Arc::from),
            variables: Arc::new(variables),
            clock: None,
            given_prices: None,
            read_prices: Arc::default(),
            #[cfg(feature = "cache")]
            cache: None,
        }
    }

    /// Sets a variable, such as `CODEX_HOME`.
    #[must_use]
    pub fn with_variable(mut self, name: &str, value: impl Into<OsString>) -> Self {
        Arc::make_mut(&mut self.variables).insert(name.into(), value.into());
        // The variable may move the user's file of prices.
        self.read_prices = Arc::default();
        self
    }

    /// Uses this clock, in place of the system's, for everything that is read or followed in this home.
    #[must_use]
    pub fn with_clock(mut self, clock: &ManualClock) -> Self {
        self.clock = Some(clock.clone());
        self
    }

    /// The current time. Decoders take it from here, so that tests can control it.
    pub fn now(&self) -> Timestamp {
        self.clock.as_ref().map_or_else(|| SystemTime::now().into(), ManualClock::now)
    }

    /// The home folder, if the user has one.
    pub fn dir(&self) -> Option<&Path> {
        self.dir.as_deref()
    }

    /// The value of a variable as a single path, with nothing expanded. An empty variable counts as unset.
    pub fn variable(&self, name: &str) -> Option<PathBuf> {
        let value = self.variables.get(std::ffi::OsStr::new(name)).filter(|value| !value.is_empty()).map(PathBuf::from);
        inputs::note_variable(name, &value);
        value
    }

    /// The folder that `variable` names or, if it is unset, the folder called `name` in the home.
    pub fn folder(&self, variable: &str, name: &str) -> Option<PathBuf> {
        self.variable(variable).or_else(|| Some(self.dir()?.join(name)))
    }
}

// The environment holds secrets, so it is left out.
impl std::fmt::Debug for Home {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Home").field("dir", &self.dir).finish_non_exhaustive()
    }
}
