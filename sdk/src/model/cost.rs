//! Defines the cost of one request (`RequestCost`) and of a set of requests (`Cost`).

use std::fmt;
use std::ops::AddAssign;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::usage::{Certainty, UNKNOWN_MODEL};
use super::usd::{PLACES, Usd};

/// What one request cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "RequestCostFields", into = "RequestCostFields")]
#[schemars(with = "RequestCostFields")]
#[non_exhaustive]
pub enum RequestCost {
    /// The request cost this amount.
    Exact(Usd),
    /// The request cost at least this amount. Some of its tokens were not recorded, or have no known price.
    LowerBound(Usd),
    /// No price is known for the request's model.
    Unpriced,
}

/// What one request cost.
#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "RequestCost")]
struct RequestCostFields {
    /// The amount in US dollars. It is 0 if the request has no price.
    usd: Usd,
    /// Whether the amount is exact or a lower bound. It is unknown if the request has no price.
    certainty: Certainty,
}

impl From<RequestCost> for RequestCostFields {
    fn from(cost: RequestCost) -> Self {
        let certainty = match cost {
            RequestCost::Exact(_) => Certainty::Exact,
            RequestCost::LowerBound(_) => Certainty::LowerBound,
            RequestCost::Unpriced => Certainty::Unknown,
        };
        Self { usd: cost.usd(), certainty }
    }
}

impl From<RequestCostFields> for RequestCost {
    fn from(RequestCostFields { usd, certainty }: RequestCostFields) -> Self {
        match certainty {
            Certainty::Exact => Self::Exact(usd),
            Certainty::LowerBound => Self::LowerBound(usd),
            Certainty::Unknown => Self::Unpriced,
        }
    }
}

impl RequestCost {
    /// The amount, which is 0 if the request has no price.
    pub fn usd(self) -> Usd {
        match self {
            Self::Exact(usd) | Self::LowerBound(usd) => usd,
            Self::Unpriced => Usd::ZERO,
        }
    }

    /// Whether the amount is exact. A lower bound of 0 says nothing, so it is unknown.
    pub fn certainty(self) -> Certainty {
        certainty_of(self.usd(), self.is_exact())
    }

    pub(crate) fn is_exact(self) -> bool {
        matches!(self, Self::Exact(_))
    }

    /// What is left after `part` has been counted. If the part was more than the whole, the rest cannot be exact.
    pub(crate) fn minus(self, part: Usd) -> Self {
        match self {
            Self::Unpriced => self,
            _ => Self::Exact(self.usd().saturating_sub(part)).exact_if(self.is_exact() && part <= self.usd()),
        }
    }

    /// The same amount, as a lower bound unless `exact` is true.
    #[must_use]
    pub(crate) fn exact_if(self, exact: bool) -> Self {
        match self {
            Self::Exact(usd) if !exact => Self::LowerBound(usd),
            cost => cost,
        }
    }
}

/// What a set of requests cost at list prices, which is not what a subscription bills. The default is exactly zero.
#[doc(alias = "price")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Cost {
    /// The amount in US dollars. It is 0 if nothing could be priced.
    pub usd: Usd,
    /// Whether the amount is exact. It is a lower bound if some of the usage is missing or has no price. It is unknown
    /// if that leaves nothing, and a frontend should then show a dash.
    pub certainty: Certainty,
    /// The models that have requests without a price, in sorted order.
    pub unpriced: Vec<String>,
}

impl Cost {
    /// Adds the cost of one request. This allocates only for the first request of each model that has no price.
    pub fn add_request(&mut self, model: Option<&str>, cost: RequestCost) {
        self.add_amount(cost.usd(), cost.is_exact());
        if cost == RequestCost::Unpriced {
            self.add_unpriced(model.unwrap_or(UNKNOWN_MODEL));
        }
    }

    pub(crate) fn add_amount(&mut self, usd: Usd, exact: bool) {
        self.usd += usd;
        self.certainty = certainty_of(self.usd, exact && self.certainty == Certainty::Exact);
    }

    fn add_unpriced(&mut self, model: &str) {
        if let Err(position) = self.unpriced.binary_search_by(|known| known.as_str().cmp(model)) {
            self.unpriced.insert(position, model.to_owned());
        }
    }
}

/// Writes the cost for people: `$12.30`, `≥$12.30` for a lower bound, or a dash if it is unknown.
///
/// An amount below a cent keeps its first two digits, so that it does not look free. A lower bound is rounded down, so
/// that it stays true.
impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let picodollars = self.usd.picodollars();
        let digits = picodollars.checked_ilog10().map_or(PLACES, |power| power as usize + 1);
        let places = match PLACES.saturating_sub(digits) {
            0 | 1 => 2,
            leading_zeros => leading_zeros + 2,
        };
        let last_place = 10u128.pow(PLACES.saturating_sub(places) as u32);
        match self.certainty {
            Certainty::Exact => write!(f, "${:.places$}", self.usd),
            Certainty::LowerBound => {
                write!(f, "≥${:.places$}", Usd::from_picodollars(picodollars - picodollars % last_place))
            }
            Certainty::Unknown => f.write_str("–"),
        }
    }
}

/// The sum is exact if both parts are. Neither the order nor the grouping of the parts changes it.
impl AddAssign<&Cost> for Cost {
    fn add_assign(&mut self, other: &Cost) {
        self.add_amount(other.usd, other.certainty == Certainty::Exact);
        for model in &other.unpriced {
            self.add_unpriced(model);
        }
    }
}

fn certainty_of(usd: Usd, exact: bool) -> Certainty {
    match (exact, usd) {
        (true, _) => Certainty::Exact,
        (false, Usd::ZERO) => Certainty::Unknown,
        (false, _) => Certainty::LowerBound,
    }
}
