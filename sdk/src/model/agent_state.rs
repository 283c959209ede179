//! The values that a chat shows beside its input box: the context window's use, the mode, and the agent's own statement
//! of its cost.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How full an agent's context window is. These are not tokens spent: the number falls after a compaction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ContextWindow {
    /// The number of tokens in the window.
    pub used: u64,
    /// The number of tokens that the window can hold.
    pub size: u64,
}

impl ContextWindow {
    /// Creates a value from the two numbers of tokens.
    pub fn new(used: u64, size: u64) -> Self {
        Self { used, size }
    }
}

/// A mode in which an agent can work, such as planning or accepting edits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Mode {
    /// The id with which a client selects the mode.
    pub id: String,
    /// The name to display.
    pub name: String,
    /// What the mode does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
}

impl Mode {
    /// Creates a mode with no description.
    pub fn new(id: impl Into<String>, name: impl Into<String>) -> Self {
        Self { id: id.into(), name: name.into(), description: None }
    }
}

setters!(Mode { description: String });

/// What an agent says that it has cost so far. A parent's figure may include its children's, so do not add them up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ReportedCost {
    /// The amount.
    pub amount: f64,
    /// The ISO 4217 code of the currency, such as `USD`.
    pub currency: String,
}

impl ReportedCost {
    /// Creates a value from an amount and a currency.
    pub fn new(amount: f64, currency: impl Into<String>) -> Self {
        Self { amount, currency: currency.into() }
    }
}
