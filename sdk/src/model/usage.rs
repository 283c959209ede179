use std::collections::BTreeMap;
use std::ops::AddAssign;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Token counts, with the same meaning for every harness.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Tokens {
    /// Input that was neither read from nor written to a cache.
    pub input: u64,
    /// Input written to a cache.
    pub cache_write: u64,
    /// Input read from a cache.
    pub cache_read: u64,
    /// Output, reasoning included.
    pub output: u64,
    /// Answered requests.
    pub api_calls: u64,
}

impl Tokens {
    /// The counts of one request.
    pub fn new(input: u64, cache_write: u64, cache_read: u64, output: u64) -> Self {
        Self { input, cache_write, cache_read, output, api_calls: 1 }
    }

    /// All four kinds of token together.
    pub fn total(&self) -> u64 {
        [self.cache_write, self.cache_read, self.output].into_iter().fold(self.input, u64::saturating_add)
    }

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

/// How sure a token count is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Certainty {
    /// Every request is counted in full.
    #[default]
    Exact,
    /// Some part was never written down.
    LowerBound,
    /// Nothing is known. The counts are 0; show a dash.
    #[serde(other)]
    Unknown,
}

/// Tokens spent, each request counted once. The default is an exact zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Usage {
    /// The counts.
    #[serde(flatten)]
    pub tokens: Tokens,
    /// How sure they are.
    pub certainty: Certainty,
    /// The same counts by model. Requests that name no model are under `unknown`.
    #[serde(default)]
    pub by_model: BTreeMap<String, Tokens>,
}

impl Usage {
    /// Adds one request. An inexact one makes the sum a lower bound.
    pub fn add_request(&mut self, model: Option<&str>, tokens: Tokens, exact: bool) {
        self.add_tokens(model.unwrap_or("unknown"), tokens);
        if !exact || self.certainty == Certainty::Unknown {
            self.certainty = Certainty::LowerBound;
        }
    }

    fn add_tokens(&mut self, model: &str, tokens: Tokens) {
        self.tokens += tokens;
        match self.by_model.get_mut(model) {
            Some(sum) => *sum += tokens,
            None => drop(self.by_model.insert(model.to_owned(), tokens)),
        }
    }
}

impl AddAssign<&Usage> for Usage {
    fn add_assign(&mut self, other: &Usage) {
        for (model, tokens) in &other.by_model {
            self.add_tokens(model, *tokens);
        }
        if self.certainty != other.certainty {
            self.certainty = Certainty::LowerBound;
        }
    }
}
