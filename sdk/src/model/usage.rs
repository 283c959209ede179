//! Defines token counts (`Tokens`) and their sum over requests (`Usage`), which also says whether the sum is exact.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::cost::{Cost, RequestCost};
use super::usd::Usd;

/// The name under which requests are counted if they name no model.
pub(super) const UNKNOWN_MODEL: &str = "unknown";

/// Token counts, with the same meaning for every harness.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Tokens {
    /// Input tokens that were neither read from nor written to a cache.
    pub input: u64,
    /// Input tokens that were written to a cache.
    pub cache_write: u64,
    /// Input tokens that were read from a cache.
    pub cache_read: u64,
    /// Output tokens, including reasoning tokens.
    pub output: u64,
    /// The number of requests that the model answered.
    pub api_calls: u64,
}

impl Tokens {
    /// Creates the counts of one request, so `api_calls` is 1.
    pub fn new(input: u64, cache_write: u64, cache_read: u64, output: u64) -> Self {
        Self { input, cache_write, cache_read, output, api_calls: 1 }
    }

    /// The sum of the input, cache write, cache read and output tokens.
    pub fn total(&self) -> u64 {
        [self.cache_write, self.cache_read, self.output].into_iter().fold(self.input, u64::saturating_add)
    }

    /// Applies `combine` to each pair of corresponding counts.
    pub(crate) fn zip(self, other: Self, combine: fn(u64, u64) -> u64) -> Self {
        Self {
            input: combine(self.input, other.input),
            cache_write: combine(self.cache_write, other.cache_write),
            cache_read: combine(self.cache_read, other.cache_read),
            output: combine(self.output, other.output),
            api_calls: combine(self.api_calls, other.api_calls),
        }
    }
}

impl AddAssign for Tokens {
    fn add_assign(&mut self, other: Self) {
        *self = self.zip(other, u64::saturating_add);
    }
}

/// Whether a token count or a cost is exact, a lower bound or unknown.
#[doc(alias = "accuracy")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Certainty {
    /// Every request is counted in full.
    #[default]
    Exact,
    /// The harness did not record some of the usage, so the real counts may be higher.
    LowerBound,
    /// The source gives no usage. The counts are 0, and a frontend should show a dash instead.
    #[serde(other)]
    Unknown,
}

/// The tokens used by a set of requests, with each request counted once. The default is exactly zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Usage {
    /// The total counts.
    #[serde(flatten)]
    pub tokens: Tokens,
    /// Whether the counts are exact.
    pub certainty: Certainty,
    /// The counts for each model. Requests that name no model are under the key `unknown`.
    #[serde(default)]
    pub by_model: BTreeMap<String, Tokens>,
    /// What the requests cost. Release 0.1 did not write this field.
    #[serde(default)]
    pub cost: Cost,
}

// The derived code for a flattened field first copies the whole value, which makes the WebAssembly several kB larger.
impl<'de> Deserialize<'de> for Usage {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Fields {
            input: u64,
            cache_write: u64,
            cache_read: u64,
            output: u64,
            api_calls: u64,
            certainty: Certainty,
            #[serde(default)]
            by_model: BTreeMap<String, Tokens>,
            cost: Option<Cost>,
        }
        let Fields { input, cache_write, cache_read, output, api_calls, certainty, by_model, cost } =
            Fields::deserialize(deserializer)?;
        let tokens = Tokens { input, cache_write, cache_read, output, api_calls };
        // Usage that was written without a cost was not free, unless it is exactly nothing.
        let cost = cost.unwrap_or_else(|| {
            let mut cost = Cost::default();
            cost.add_amount(Usd::ZERO, certainty == Certainty::Exact && tokens == Tokens::default());
            cost
        });
        Ok(Self { tokens, certainty, by_model, cost })
    }
}

impl Usage {
    /// The usage of an agent whose source gives none.
    pub(crate) fn unknown() -> Self {
        let cost = Cost { certainty: Certainty::Unknown, ..Cost::default() };
        Self { certainty: Certainty::Unknown, cost, ..Self::default() }
    }

    /// Adds the counts of one request whose cost is not known, so its model is listed as unpriced.
    ///
    /// The sum becomes a lower bound if `exact` is false, or if the usage was unknown before.
    pub fn add_request(&mut self, model: Option<&str>, tokens: Tokens, exact: bool) {
        self.add_priced_request(model, tokens, exact, RequestCost::Unpriced);
    }

    /// Adds the counts and the cost of one request. This allocates only for the first request of each model.
    ///
    /// The counts and the cost become lower bounds if `exact` is false, or if the usage was unknown before.
    pub fn add_priced_request(&mut self, model: Option<&str>, tokens: Tokens, exact: bool, cost: RequestCost) {
        self.add_tokens(model, tokens);
        self.cost.add_request(model, cost);
        if !exact || self.certainty == Certainty::Unknown {
            self.certainty = Certainty::LowerBound;
            self.mark_incomplete();
        }
    }

    /// Records that some requests are missing, so that neither the counts nor the cost are exact.
    pub fn mark_incomplete(&mut self) {
        if self.certainty == Certainty::Exact {
            self.certainty = Certainty::LowerBound;
        }
        self.cost.add_amount(Usd::ZERO, false);
    }

    pub(crate) fn add_tokens(&mut self, model: Option<&str>, tokens: Tokens) {
        let model = model.unwrap_or(UNKNOWN_MODEL);
        self.tokens += tokens;
        match self.by_model.get_mut(model) {
            Some(sum) => *sum += tokens,
            None => {
                self.by_model.insert(model.to_owned(), tokens);
            }
        }
    }
}

/// Adds the counts of each model. If the two certainties differ, the sum is a lower bound. For example, an exact parent
/// plus a child with unknown usage gives a lower bound.
impl AddAssign<&Usage> for Usage {
    fn add_assign(&mut self, other: &Usage) {
        for (model, tokens) in &other.by_model {
            self.add_tokens(Some(model), *tokens);
        }
        self.cost += &other.cost;
        if self.certainty != other.certainty {
            self.certainty = Certainty::LowerBound;
        }
    }
}
