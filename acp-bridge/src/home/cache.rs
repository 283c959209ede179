//! Whether a home has a cache of finished sessions' results, where it is, and how large it may grow.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::Home;

const DEFAULT_MAX_BYTES: u64 = 256 << 20;

/// A folder in which the results of finished sessions are kept, so that only the first run has to read them.
///
/// There is none unless you give one to [`Home::with_cache`]. Lists, usage reports and followers then use it. Their
/// answers are the same with it and without it, and a folder that is damaged, read-only or deleted causes no error.
/// Several processes can share one. Only the built-in harnesses' sessions are cached.
///
/// ```no_run
/// use offshoot_acp_bridge::{Bridge, Cache, Home};
///
/// let home = Home::from_env();
/// let cache = Cache::of_user(&home);
/// let bridge = Bridge::new(home.with_cache(cache));
/// ```
#[derive(Clone, Debug)]
pub struct Cache {
    folder: Arc<Path>,
    pub(crate) max_bytes: u64,
    /// How many more bytes this process may write before it measures the folder again. Clones share the count.
    pub(crate) allowance: Arc<Mutex<u64>>,
}

impl Cache {
    /// The cache that the `offshoot` binary uses, in the platform's cache folder. `None` if the variable
    /// `OFFSHOOT_CACHE` is `off`, or if the user has no such folder.
    pub fn of_user(home: &Home) -> Option<Self> {
        if home.variable("OFFSHOOT_CACHE").is_some_and(|value| value.as_os_str().eq_ignore_ascii_case("off")) {
            return None;
        }
        let (variable, usual) = if cfg!(windows) {
            ("LOCALAPPDATA", "AppData/Local")
        } else if cfg!(target_os = "macos") {
            ("XDG_CACHE_HOME", "Library/Caches")
        } else {
            ("XDG_CACHE_HOME", ".cache")
        };
        // The XDG specification says to ignore a relative path.
        let named = home.variable(variable).filter(|folder| folder.is_absolute());
        Some(Self::at(named.or_else(|| Some(home.dir()?.join(usual)))?.join("offshoot")))
    }

    /// A cache in a folder of your choice. The folder is created when it is needed, and made private to the user.
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into().into(), max_bytes: DEFAULT_MAX_BYTES, allowance: Arc::default() }
    }

    /// Sets the size above which the results that were used least recently are deleted. The default is 256 MiB.
    #[must_use]
    pub fn max_bytes(self, max_bytes: u64) -> Self {
        Self { max_bytes, allowance: Arc::default(), ..self }
    }

    /// The folder. You can delete it at any time.
    pub fn folder(&self) -> &Path {
        &self.folder
    }
}

impl Home {
    /// Keeps the results of finished sessions in this cache. `None` switches the cache off.
    #[must_use]
    pub fn with_cache(mut self, cache: impl Into<Option<Cache>>) -> Self {
        self.cache = cache.into();
        self
    }

    /// The cache, if this home has one.
    pub fn cache(&self) -> Option<&Cache> {
        self.cache.as_ref()
    }
}
