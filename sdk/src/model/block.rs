use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Tool;
use crate::builder::is_false;
use crate::ids::{AgentId, ToolCallId};
use crate::time::Timestamp;

/// One item of an agent's conversation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Block {
    /// What it is.
    #[serde(flatten)]
    pub body: Body,
    /// When it began.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Timestamp>,
    /// Copied from a parent or an origin. It brings no tokens, files or children.
    #[serde(default, skip_serializing_if = "is_false")]
    pub inherited: bool,
    /// It happened, but the conversation later went on from an earlier point.
    #[serde(default, skip_serializing_if = "is_false")]
    pub rewound: bool,
}

/// The kinds of block.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
#[non_exhaustive]
pub enum Body {
    /// A prompt.
    User(Text),
    /// A reply.
    Assistant(Text),
    /// Reasoning.
    Thought(Text),
    /// A tool call, which may launch children.
    Tool(Box<Tool>),
    /// The agent's list of steps.
    Plan(Plan),
    /// A question to the person, about a tool call.
    Permission(Box<Permission>),
    /// Something that the harness says.
    Notice(Notice),
    /// An error that the harness reports.
    Error(Notice),
    /// A kind from a later release.
    #[serde(other)]
    Unknown,
}

impl Block {
    pub(crate) fn new(body: Body, at: Option<Timestamp>) -> Self {
        Self { body, at, inherited: false, rewound: false }
    }

    /// The text of a prompt, reply, thought, notice or error.
    pub fn text(&self) -> Option<&str> {
        match &self.body {
            Body::User(body) | Body::Assistant(body) | Body::Thought(body) => Some(&body.text),
            Body::Notice(notice) | Body::Error(notice) => Some(&notice.text),
            _ => None,
        }
    }

    pub(crate) fn text_mut(&mut self) -> Option<&mut String> {
        match &mut self.body {
            Body::User(body) | Body::Assistant(body) | Body::Thought(body) => Some(&mut body.text),
            Body::Notice(notice) | Body::Error(notice) => Some(&mut notice.text),
            _ => None,
        }
    }

    /// The tool call, if this is one.
    pub fn tool(&self) -> Option<&Tool> {
        match &self.body {
            Body::Tool(tool) => Some(tool),
            _ => None,
        }
    }
}

/// A prompt, reply or thought.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Text {
    /// Untrusted text, usually Markdown.
    pub text: String,
}

/// A notice or an error.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Notice {
    /// Untrusted plain text.
    pub text: String,
}

/// An agent's list of steps.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Plan {
    /// The steps, in order.
    pub entries: Vec<PlanEntry>,
    /// The plan as Markdown, where the agent gave it so.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub markdown: Option<String>,
}

impl Plan {
    /// A plan of these steps.
    pub fn new(entries: impl IntoIterator<Item = PlanEntry>) -> Self {
        Self { entries: entries.into_iter().collect(), markdown: None }
    }
}

/// One step of a plan.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PlanEntry {
    /// What is to be done.
    pub content: String,
    /// `pending`, `in_progress`, `completed`, or another value as sent.
    pub status: String,
}

impl PlanEntry {
    /// A step with its status.
    pub fn new(content: impl Into<String>, status: impl Into<String>) -> Self {
        Self { content: content.into(), status: status.into() }
    }
}

/// A request for permission, with all that a frontend needs to answer it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Permission {
    /// The JSON-RPC id to answer, a number or a string as it was sent.
    pub request_id: Value,
    /// Who asks.
    pub agent_id: AgentId,
    /// The call that it is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_call_id: Option<ToolCallId>,
    /// What it is about, in a line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The possible answers.
    pub options: Vec<PermissionOption>,
    /// Whether it still waits for an answer.
    pub pending: bool,
    /// The chosen option, where the answer was seen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selected_option_id: Option<String>,
}

impl Permission {
    /// A request that waits for an answer.
    pub fn new(request_id: impl Into<Value>, agent_id: impl Into<AgentId>, options: Vec<PermissionOption>) -> Self {
        let (request_id, agent_id) = (request_id.into(), agent_id.into());
        Self { request_id, agent_id, tool_call_id: None, title: None, options, pending: true, selected_option_id: None }
    }
}

setters!(Permission { tool_call_id: ToolCallId, title: String });

/// A possible answer to a request for permission.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PermissionOption {
    /// What to send back.
    pub option_id: String,
    /// The button's text.
    pub name: String,
    /// `allow_once`, `allow_always`, `reject_once`, `reject_always`, or another value as sent.
    pub kind: String,
}

impl PermissionOption {
    /// An option with its id, text and kind.
    pub fn new(option_id: impl Into<String>, name: impl Into<String>, kind: impl Into<String>) -> Self {
        Self { option_id: option_id.into(), name: name.into(), kind: kind.into() }
    }
}
