//! Defines `Timestamp`, a point in time. The SDK reads no clock, so callers pass the current time as a `Timestamp`.

use std::fmt;
use std::str::FromStr;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A time in milliseconds since the Unix epoch. In JSON it is a number. `FromStr` and `Display` use RFC 3339.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline)]
pub struct Timestamp(i64);

/// The error for text that is not an RFC 3339 time.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a time such as 2026-01-31T09:30:00Z")]
#[non_exhaustive]
pub struct InvalidTimestamp;

impl Timestamp {
    /// The time this many milliseconds after the epoch.
    pub const fn from_millis(millis: i64) -> Self {
        Self(millis)
    }

    /// Milliseconds since the epoch.
    pub const fn millis(self) -> i64 {
        self.0
    }

    /// The duration from `earlier` to this time, or zero if `earlier` is the later of the two.
    #[doc(alias = "duration_since")]
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(self.0.saturating_sub(earlier.0).try_into().unwrap_or(0))
    }

    /// The time that is `duration` later.
    #[must_use]
    pub fn plus(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(duration.as_millis().try_into().unwrap_or(i64::MAX)))
    }
}

impl From<SystemTime> for Timestamp {
    fn from(time: SystemTime) -> Self {
        Self(0).plus(time.duration_since(UNIX_EPOCH).unwrap_or_default())
    }
}

impl FromStr for Timestamp {
    type Err = InvalidTimestamp;

    fn from_str(text: &str) -> Result<Self, InvalidTimestamp> {
        // In WebAssembly, the size of the download matters more than this shortcut.
        let common = if cfg!(target_family = "wasm") { None } else { parse_common_form(text) };
        let time = common.or_else(|| text.parse().ok()).ok_or(InvalidTimestamp)?;
        Ok(Self(time.as_millisecond()))
    }
}

/// Parses a time in the form `2026-01-31T09:30:00.000Z`, several times faster than the general parser. Nearly every
/// record of a transcript has one.
fn parse_common_form(text: &str) -> Option<jiff::Timestamp> {
    const FORM: &[u8; 24] = b"0000-00-00T00:00:00.000Z";
    let bytes: &[u8; 24] = text.as_bytes().try_into().ok()?;
    // A `0` in the form stands for any digit. Every other byte must be the same.
    let fits = |(byte, form): (&u8, &u8)| byte.wrapping_sub(*form) <= if *form == b'0' { 9 } else { 0 };
    // Unlike `all`, this has no early exit, so the compiler can use SIMD.
    if !bytes.iter().zip(FORM).fold(true, |all_fit, pair| all_fit & fits(pair)) {
        return None;
    }
    let digit = |at: usize| (bytes[at] - b'0') as i8;
    let pair = |at: usize| digit(at) * 10 + digit(at + 1);
    let year = i16::from(pair(0)) * 100 + i16::from(pair(2));
    let nanos = (i32::from(pair(20)) * 10 + i32::from(digit(22))) * 1_000_000;
    let civil = jiff::civil::DateTime::new(year, pair(5), pair(8), pair(11), pair(14), pair(17), nanos).ok()?;
    jiff::tz::Offset::UTC.to_timestamp(civil).ok()
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match jiff::Timestamp::from_millisecond(self.0) {
            Ok(time) => write!(f, "{time:.3}"),
            Err(_) => write!(f, "{} ms", self.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn the_common_form_gives_what_the_general_parser_gives(
            text in r"[0-9]{4}-[01][0-9]-[0-3][0-9]T[0-2][0-9]:[0-6][0-9]:[0-6][0-9]\.[0-9]{2}[0-9x]Z"
        ) {
            let expected = text.parse::<jiff::Timestamp>().ok().map(|time| time.as_millisecond());
            prop_assert_eq!(text.parse().ok().map(Timestamp::millis), expected);
        }
    }
}
