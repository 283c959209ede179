//! Defines `Billing`, the facts beside its token counts that decide what a request costs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::builder::{Optional, is_false};
use crate::model::{RequestCost, Tokens};

/// What the price of a request depends on, apart from its model, its time and its token counts. The default describes
/// an ordinary request.
///
/// ```
/// use offshoot_sdk::Tokens;
/// use offshoot_sdk::event::{Billing, RequestUsage};
///
/// let billing = Billing::new().cache_write_1h(4_000).tier("batch");
/// let usage = RequestUsage::new("r1", Tokens::new(10, 4_000, 0, 50)).model("claude-opus-5-5").billing(billing);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Billing {
    /// How many of the tokens that were written to a cache stay there for an hour, and not for five minutes.
    #[serde(skip_serializing_if = "is_zero")]
    pub cache_write_1h: u64,
    /// How many web searches the provider made for the request.
    #[serde(skip_serializing_if = "is_zero")]
    pub web_searches: u64,
    /// The service tier or speed, such as `batch`, `flex`, `priority` or `fast`. Absent for the standard one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tier: Option<String>,
    /// Whether the request had to be served in one region, which can cost more.
    #[serde(skip_serializing_if = "is_false")]
    pub regional: bool,
    /// Whether the request used something else that the provider charges for. Its cost is then a lower bound.
    #[serde(skip_serializing_if = "is_false")]
    pub other_charges: bool,
    /// Whether the counts are a sum over several requests. That is also assumed if `apiCalls` is above 1. A sum does
    /// not show which of its requests pay the price of a large one, so its cost can be a lower bound.
    #[serde(skip_serializing_if = "is_false")]
    pub summed: bool,
    /// For a sum, the counts of each of its requests, if they are known. They are used only if they add up to the sum.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Tokens>,
    /// The cost that the harness states for the request. It is used in place of any price.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stated_cost: Option<RequestCost>,
}

impl Billing {
    /// Creates the facts of an ordinary request.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets [`cache_write_1h`](#structfield.cache_write_1h).
    #[must_use]
    pub fn cache_write_1h(self, cache_write_1h: u64) -> Self {
        Self { cache_write_1h, ..self }
    }

    /// Sets [`web_searches`](#structfield.web_searches).
    #[must_use]
    pub fn web_searches(self, web_searches: u64) -> Self {
        Self { web_searches, ..self }
    }

    /// Sets [`tier`](#structfield.tier). The providers' words for the standard tier count as none.
    #[must_use]
    pub fn tier(self, tier: impl Optional<String>) -> Self {
        let tier = tier.into_option().filter(|tier| !matches!(&**tier, "" | "standard" | "default" | "auto"));
        Self { tier, ..self }
    }

    /// Sets [`regional`](#structfield.regional).
    #[must_use]
    pub fn regional(self, regional: bool) -> Self {
        Self { regional, ..self }
    }

    /// Sets [`other_charges`](#structfield.other_charges).
    #[must_use]
    pub fn other_charges(self, other_charges: bool) -> Self {
        Self { other_charges, ..self }
    }

    /// Sets [`summed`](#structfield.summed).
    #[must_use]
    pub fn summed(self, summed: bool) -> Self {
        Self { summed, ..self }
    }

    /// Sets [`parts`](#structfield.parts), and marks the counts as a sum.
    #[must_use]
    pub fn parts(self, parts: Vec<Tokens>) -> Self {
        Self { parts, summed: true, ..self }
    }

    /// Whether the parts are known, and are all that these counts consist of.
    pub(crate) fn has_parts_of(&self, tokens: Tokens) -> bool {
        Tokens { api_calls: tokens.api_calls, ..sum_of(&self.parts) } == tokens
    }

    pub(crate) fn is_ordinary(&self) -> bool {
        *self == Self::default()
    }

    /// Combines two records of the same request. Their order does not matter.
    pub(crate) fn merge(&mut self, other: Self) {
        self.cache_write_1h = self.cache_write_1h.max(other.cache_write_1h);
        self.web_searches = self.web_searches.max(other.web_searches);
        self.tier = self.tier.take().max(other.tier);
        self.regional |= other.regional;
        self.other_charges |= other.other_charges;
        self.summed |= other.summed;
        if sum_of(&other.parts).total() > sum_of(&self.parts).total() {
            self.parts = other.parts;
        }
        let order = |cost: Option<RequestCost>| cost.map(|cost| (cost.usd(), cost.is_exact()));
        if order(other.stated_cost) > order(self.stated_cost) {
            self.stated_cost = other.stated_cost;
        }
    }
}

setters!(Billing { stated_cost: RequestCost });

fn sum_of(parts: &[Tokens]) -> Tokens {
    parts.iter().fold(Tokens::default(), |sum, part| sum.zip(*part, u64::saturating_add))
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}
