//! The prices of a home: the built-in ones, with those of the user's file in their place.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use offshoot_sdk::{AgentId, Diagnostic, DiagnosticKind, Event, Prices, Reducer};

use super::Home;
use crate::Error;

const VARIABLE: &str = "OFFSHOOT_PRICES";
/// The limit on the file's size. That is room for far more models than exist.
const MAX_BYTES: u64 = 8 << 20;

/// A home's prices, once they have been read.
#[derive(Hash)]
pub(super) struct LoadedPrices {
    /// This is empty if the user's file is bad, because any other price might be one that the file replaces.
    prices: Prices,
    /// The user's file, if it is bad, and what is wrong with it.
    failure: Option<(PathBuf, String)>,
}

impl Home {
    /// Uses these prices for everything that is read in this home. The user's file of prices is then not read.
    #[must_use]
    pub fn with_prices(mut self, prices: Prices) -> Self {
        self.given_prices = Some(Arc::new(LoadedPrices { prices, failure: None }));
        self
    }

    /// Where the user's prices are: in the file that `OFFSHOOT_PRICES` names, or else in `offshoot/prices.json` in the
    /// platform's folder for configuration. The second file need not exist.
    pub fn prices_file(&self) -> Option<PathBuf> {
        self.variable(VARIABLE).or_else(|| {
            let config = if cfg!(windows) {
                self.folder("APPDATA", "AppData/Roaming")
            } else if cfg!(target_os = "macos") {
                self.folder("XDG_CONFIG_HOME", "Library/Application Support")
            } else {
                self.folder("XDG_CONFIG_HOME", ".config")
            };
            Some(config?.join("offshoot").join("prices.json"))
        })
    }

    /// The built-in prices together with the user's. The user's file is read once, when it is first needed.
    ///
    /// If that file is bad, this is an error. Sessions can still be read, but then each has a diagnostic, and only the
    /// costs that its harness states.
    pub fn prices(&self) -> Result<Prices, Error> {
        let loaded = self.loaded_prices();
        match loaded.failure.clone() {
            Some((path, problem)) => Err(Error::Prices { path, problem }),
            None => Ok(loaded.prices.clone()),
        }
    }

    /// Gives a reducer the prices of this home, unless it has its own.
    pub fn give_prices_to(&self, reducer: &mut Reducer) {
        reducer.set_default_prices(&self.loaded_prices().prices);
    }

    /// The diagnostic that every session gets if the user's file is bad.
    pub(crate) fn prices_diagnostic(&self) -> Option<Event> {
        let error = self.prices().err()?;
        Some(Event::new(AgentId::root(), Diagnostic::new(DiagnosticKind::Damaged, error.to_string())))
    }

    /// Differs between two homes whose sessions could have different costs.
    #[cfg(feature = "cache")]
    pub(crate) fn prices_fingerprint(&self) -> u64 {
        crate::disk::inputs::fingerprint(self.loaded_prices())
    }

    fn loaded_prices(&self) -> &LoadedPrices {
        self.given_prices.as_deref().unwrap_or_else(|| self.read_prices.get_or_init(|| self.load_prices()))
    }

    fn load_prices(&self) -> LoadedPrices {
        let built_in = || LoadedPrices { prices: Prices::built_in(), failure: None };
        let Some(path) = self.prices_file() else { return built_in() };
        if self.variable(VARIABLE).is_none() && path.symlink_metadata().is_err() {
            return built_in();
        }
        match read_prices(&path) {
            Ok(prices) => LoadedPrices { prices, failure: None },
            Err(error) => LoadedPrices { prices: Prices::empty(), failure: Some((path, error.to_string())) },
        }
    }
}

fn read_prices(path: &Path) -> io::Result<Prices> {
    // Opening a FIFO could block for ever.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    if File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
        return Err(io::Error::other(format!("it is larger than {} MiB", MAX_BYTES >> 20)));
    }
    let text = str::from_utf8(&bytes).ok().filter(|text| !text.contains('\0'));
    let text = text.ok_or_else(|| io::Error::other("it is not UTF-8; save it with that encoding"))?;
    if text.trim_start_matches('\u{feff}').trim().is_empty() {
        return Err(io::Error::other("it is empty"));
    }
    Prices::built_in().with_json(text).map_err(io::Error::other)
}
