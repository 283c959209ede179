//! `Bridge`, the entry point of the crate. It holds the registered harnesses and the home. Other files add its
//! methods for finding, listing and following sessions.

use std::path::PathBuf;
use std::sync::Arc;

use offshoot_sdk::Prices;

use crate::harness::{self, Harness};
use crate::{Error, Home};

/// The registered harnesses, and the home folder in which their sessions are searched. Cloning a bridge is cheap.
///
/// ```
/// use offshoot_acp_bridge::{Bridge, Error, Home};
///
/// let bridge = Bridge::new(Home::at("nowhere")); // or `Bridge::from_env()`
/// assert_eq!(bridge.sessions().count(), 0);
/// assert!(matches!(bridge.read("6cad96d5"), Err(Error::NotFound { .. })));
/// ```
#[derive(Clone, Debug)]
pub struct Bridge {
    home: Home,
    harnesses: Vec<Arc<dyn Harness>>,
}

impl Bridge {
    /// The built-in harnesses in the current user's home.
    pub fn from_env() -> Self {
        Self::new(Home::from_env())
    }

    /// The built-in harnesses in this home.
    pub fn new(home: Home) -> Self {
        Self { home, harnesses: harness::built_in() }
    }

    /// Adds a harness, replacing any with the same name. The new harness is the first to be asked to recognize a
    /// record.
    #[must_use]
    pub fn with_harness(mut self, harness: impl Harness + 'static) -> Self {
        self.harnesses.retain(|known| known.name() != harness.name());
        self.harnesses.insert(0, Arc::new(harness));
        self
    }

    /// Uses these prices for all sessions, in place of the built-in ones and the user's.
    #[must_use]
    pub fn with_prices(mut self, prices: Prices) -> Self {
        self.home = self.home.with_prices(prices);
        self
    }

    /// The prices with which sessions are read. It is an error if the user's file is bad; see [`Home::prices`].
    pub fn prices(&self) -> Result<Prices, Error> {
        self.home.prices()
    }

    /// A copy of this bridge that has only the named harness. `None` if there is no harness of that name.
    pub fn only(&self, name: &str) -> Option<Self> {
        Some(Self { home: self.home.clone(), harnesses: vec![self.harness(name)?.clone()] })
    }

    /// The home in which sessions are searched.
    pub fn home(&self) -> &Home {
        &self.home
    }

    /// The names of the harnesses.
    pub fn harness_names(&self) -> impl Iterator<Item = &str> {
        self.harnesses.iter().map(|harness| harness.name())
    }

    /// The name that people are shown for a harness, such as `Claude Code` for `claude`.
    pub fn harness_title(&self, name: &str) -> Option<&str> {
        self.harness(name).map(|harness| harness.title())
    }

    /// Whether there is a harness of this name whose hook payloads can be decoded.
    pub fn takes_hooks(&self, harness: &str) -> bool {
        self.harness(harness).is_some_and(|harness| harness.hook_decoder().is_some())
    }

    /// The folders that sessions are looked for in.
    pub fn folders(&self) -> Vec<PathBuf> {
        self.harnesses.iter().flat_map(|harness| harness.folders(&self.home)).collect()
    }

    pub(crate) fn harnesses(&self) -> &[Arc<dyn Harness>] {
        &self.harnesses
    }

    pub(crate) fn harness(&self, name: &str) -> Option<&Arc<dyn Harness>> {
        self.harnesses.iter().find(|harness| harness.name() == name)
    }
}
