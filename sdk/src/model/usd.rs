//! Defines `Usd`, an exact amount of US dollars.

use std::borrow::Cow;
use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The number of decimal places that an amount has.
pub(super) const PLACES: usize = 12;
const PICODOLLARS_IN_DOLLAR: u128 = 10u128.pow(PLACES as u32);
/// Every integer below this has at most 15 digits, which is as many as an `f64` always keeps.
const FLOAT_LIMIT: u64 = 10u64.pow(15);

/// An amount of US dollars, which is never negative.
///
/// It is a whole number of picodollars (10⁻¹² dollars), so a sum is exact and does not depend on its order. In JSON it
/// is a number of dollars, with up to 15 significant digits. `Display` writes every digit, or rounds to a precision.
///
/// ```
/// use offshoot_sdk::Usd;
///
/// let sum = Usd::from_f64(0.1).unwrap() + Usd::from_f64(0.205).unwrap();
/// assert_eq!(format!("{sum} {sum:.2}"), "0.305 0.31");
/// ```
#[doc(alias = "money", alias = "dollars")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Usd(u128);

impl Usd {
    /// No money.
    pub const ZERO: Self = Self(0);

    /// The amount of this many picodollars (10⁻¹² dollars).
    pub const fn from_picodollars(picodollars: u128) -> Self {
        Self(picodollars)
    }

    /// The amount in picodollars (10⁻¹² dollars).
    pub const fn picodollars(self) -> u128 {
        self.0
    }

    /// The amount that a number of dollars stands for, rounded to 15 significant digits and to a whole picodollar.
    /// Returns `None` if the number is negative or not finite.
    pub fn from_f64(dollars: f64) -> Option<Self> {
        if !(0.0..f64::INFINITY).contains(&dollars) {
            return None;
        }
        let mut unit = 1u128;
        let mut units_in_dollar = PICODOLLARS_IN_DOLLAR as f64;
        while dollars * units_in_dollar >= FLOAT_LIMIT as f64 {
            unit = unit.saturating_mul(10);
            units_in_dollar /= 10.0;
        }
        Some(Self(unit.saturating_mul(((dollars * units_in_dollar).round() as u64).into())))
    }

    /// The number of dollars, cut to 15 significant digits.
    pub fn as_f64(self) -> f64 {
        let mut units = self.0;
        let mut units_in_dollar = PICODOLLARS_IN_DOLLAR as f64;
        while units >= FLOAT_LIMIT.into() {
            units /= 10;
            units_in_dollar /= 10.0;
        }
        units as u64 as f64 / units_in_dollar
    }

    /// The difference, or zero if `other` is the larger amount.
    #[must_use]
    pub const fn saturating_sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

/// A sum stops at the largest amount, which is above 10²⁶ dollars.
impl Add for Usd {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Usd {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Usd {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Add::add)
    }
}

/// Writes the dollars as a decimal number, without a currency sign. With a precision, a half is rounded up.
impl fmt::Display for Usd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dropped_places = PLACES.saturating_sub(f.precision().unwrap_or(PLACES));
        let rounded = self.0.saturating_add(10u128.pow(dropped_places as u32) / 2);
        let all_places = format!("{:0PLACES$}", rounded % PICODOLLARS_IN_DOLLAR);
        let places = match f.precision() {
            Some(precision) => format!("{all_places:0<precision$.precision$}"),
            None => all_places.trim_end_matches('0').to_owned(),
        };
        let point = if places.is_empty() { "" } else { "." };
        f.pad_integral(true, "", &format!("{}{point}{places}", rounded / PICODOLLARS_IN_DOLLAR))
    }
}

impl Serialize for Usd {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.as_f64())
    }
}

impl<'de> Deserialize<'de> for Usd {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_f64(f64::deserialize(deserializer)?)
            .ok_or_else(|| serde::de::Error::custom("an amount of dollars cannot be negative"))
    }
}

impl JsonSchema for Usd {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Usd".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "number", "minimum": 0})
    }
}
