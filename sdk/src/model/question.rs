//! Defines `Question`, with which an agent asks the user for input, and the fields of its form.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::builder::is_false;
use crate::ids::{AgentId, ToolCallId};

/// A question to the user: ACP's `elicitation/create`, or a call of a harness's question tool.
#[doc(alias = "elicitation")]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Question {
    /// The JSON-RPC id to use in the response, exactly as it was sent. It is null if the question is known only from
    /// files or hooks, so that the user must answer it in the harness.
    pub request_id: Value,
    /// The agent that asks.
    pub agent_id: AgentId,
    /// The tool call that asks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_call_id: Option<ToolCallId>,
    /// The text to show above the fields.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// An untrusted address that the user is asked to visit, instead of filling in fields.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// What the user is asked for, in order.
    pub fields: Vec<QuestionField>,
    /// Whether the question still waits for an answer.
    pub pending: bool,
    /// How the user responded, if the source says: `accept`, `decline`, `cancel`, or any other value that was sent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub action: Option<String>,
}

impl Question {
    /// Creates a question that waits for an answer.
    pub fn new(request_id: impl Into<Value>, agent_id: impl Into<AgentId>, fields: Vec<QuestionField>) -> Self {
        Self {
            request_id: request_id.into(),
            agent_id: agent_id.into(),
            tool_call_id: None,
            message: None,
            url: None,
            fields,
            pending: true,
            action: None,
        }
    }
}

setters!(Question { tool_call_id: ToolCallId, message: String, url: String, action: String });

/// One thing that a question asks for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct QuestionField {
    /// The key of this field's value in the answer.
    pub id: String,
    /// The kind of value that is asked for.
    pub kind: QuestionKind,
    /// A short heading.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The question in full.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// The values to choose from. Empty unless the kind is `choice` or `multipleChoice`.
    pub options: Vec<QuestionOption>,
    /// Whether an answer must have this field.
    #[serde(default, skip_serializing_if = "is_false")]
    pub required: bool,
    /// The value to start with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default: Option<Value>,
    /// What the user answered, if the source says: a string, a number, a boolean or a list of strings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<Value>,
}

impl QuestionField {
    /// Creates an optional field that has no answer yet.
    pub fn new(id: impl Into<String>, kind: QuestionKind, options: Vec<QuestionOption>) -> Self {
        Self { id: id.into(), kind, title: None, text: None, options, required: false, default: None, answer: None }
    }
}

setters!(QuestionField { title: String, text: String, default: Value, answer: Value });

/// The kinds of value that a question can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum QuestionKind {
    /// Any text.
    Text,
    /// Any number.
    Number,
    /// A whole number.
    Integer,
    /// Yes or no.
    Boolean,
    /// One of the options.
    Choice,
    /// Any number of the options.
    MultipleChoice,
    /// A kind that this release does not know.
    #[serde(other)]
    Unknown,
}

/// A value that the user can choose.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct QuestionOption {
    /// The value to send in the answer.
    pub value: String,
    /// The text to show.
    pub label: String,
    /// What choosing this option means.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
}

impl QuestionOption {
    /// Creates an option with no description.
    pub fn new(value: impl Into<String>, label: impl Into<String>) -> Self {
        Self { value: value.into(), label: label.into(), description: None }
    }
}

setters!(QuestionOption { description: String });
