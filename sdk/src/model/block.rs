//! Defines `Block`, one item of an agent's conversation, and the content of text, plan and permission blocks. Tool
//! calls are in `tool.rs`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Agent, Attachment, Question, QuestionField, Tool};
use crate::builder::is_false;
use crate::ids::{AgentId, ToolCallId};
use crate::time::Timestamp;

/// One item of an agent's conversation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Block {
    /// The kind of block, with its content.
    #[serde(flatten)]
    pub body: Body,
    /// When the block started.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Timestamp>,
    /// Whether the block was copied from another conversation: the parent's, or the one from which this session was
    /// forked. Such a block adds no tokens, files or children.
    #[serde(default, skip_serializing_if = "is_false")]
    pub inherited: bool,
    /// Whether the block is on an abandoned branch: it happened, but the conversation later continued from an earlier
    /// point.
    #[serde(default, skip_serializing_if = "is_false")]
    pub rewound: bool,
}

/// The kinds of block, each with its content.
#[doc(alias = "BlockKind")]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
#[non_exhaustive]
pub enum Body {
    /// A prompt.
    User(Text),
    /// A reply.
    Assistant(Text),
    /// The agent's reasoning.
    Thought(Text),
    /// A tool call, which may launch children.
    Tool(Box<Tool>),
    /// The agent's list of steps.
    Plan(Plan),
    /// A request for the user's permission to run a tool call.
    Permission(Box<Permission>),
    /// A question to the user that arrived as a request of its own. A call of a question tool has `questions` instead.
    Question(Box<Question>),
    /// A message from the harness.
    Notice(Notice),
    /// An error that the harness reports.
    Error(Notice),
    /// A kind of block that a later release added.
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

    /// The text and the attachments of a prompt, reply or thought.
    pub(crate) fn message_mut(&mut self) -> Option<&mut Text> {
        match &mut self.body {
            Body::User(body) | Body::Assistant(body) | Body::Thought(body) => Some(body),
            _ => None,
        }
    }

    /// The attachments of a prompt, reply, thought or tool call.
    pub fn attachments(&self) -> &[Attachment] {
        match &self.body {
            Body::User(body) | Body::Assistant(body) | Body::Thought(body) => &body.attachments,
            Body::Tool(tool) => &tool.attachments,
            _ => &[],
        }
    }

    /// The tool call, if this block is a tool call.
    pub fn tool(&self) -> Option<&Tool> {
        match &self.body {
            Body::Tool(tool) => Some(tool),
            _ => None,
        }
    }
}

/// The content of a prompt, reply or thought.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Text {
    /// Untrusted text, usually Markdown.
    pub text: String,
    /// The images, links and files in the message.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
}

/// The content of a notice or an error.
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
    /// The plan as Markdown, if the agent gave it in that form.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub markdown: Option<String>,
}

impl Plan {
    /// Creates a plan with these steps.
    pub fn new(entries: impl IntoIterator<Item = PlanEntry>) -> Self {
        Self { entries: entries.into_iter().collect(), markdown: None }
    }
}

/// One step of a plan.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PlanEntry {
    /// The description of the step.
    pub content: String,
    /// The step's status: `pending`, `in_progress`, `completed`, or any other value that the agent sent.
    pub status: String,
    /// The id by which a launch can name the step.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// The agent's launches that name this step.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tool_call_ids: Vec<ToolCallId>,
    /// Who the step is assigned to. This may be the name or the id of one of the agent's children.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
}

impl PlanEntry {
    /// Creates a step with this description and status.
    pub fn new(content: impl Into<String>, status: impl Into<String>) -> Self {
        Self { content: content.into(), status: status.into(), id: None, tool_call_ids: Vec::new(), owner: None }
    }

    /// Whether the harness links this step to `child`, which is a child of the agent that has the plan. Check
    /// [`Agent::can_open`] before you open it.
    pub fn is_linked_to(&self, child: &Agent) -> bool {
        let owns = |owner: &str| child.id == owner || child.name.as_deref() == Some(owner);
        child.tool_call_id.as_ref().is_some_and(|call| self.tool_call_ids.contains(call))
            || self.owner.as_deref().is_some_and(owns)
    }
}

setters!(PlanEntry { id: String, owner: String });

/// A request for the user's permission, with everything that a frontend needs to answer it.
#[doc(alias = "approval")]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Permission {
    /// The JSON-RPC id to use in the response. The id is a number or a string, exactly as it was sent. It is null
    /// if the request is known only from a hook, so that the user must answer it in the harness.
    pub request_id: Value,
    /// The agent that asks for permission.
    pub agent_id: AgentId,
    /// The tool call that needs permission.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_call_id: Option<ToolCallId>,
    /// A one-line description of what needs permission.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// A longer explanation, or the command that needs permission.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The possible answers.
    pub options: Vec<PermissionOption>,
    /// Questions to answer together with the request, which is how Qwen Code asks them. Send the answers beside
    /// `outcome`, as `answers`: an object with a string for each field's id.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<QuestionField>,
    /// Whether the request still waits for an answer.
    pub pending: bool,
    /// The id of the chosen option, if the source contains the answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selected_option_id: Option<String>,
}

impl Permission {
    /// Creates a request that waits for an answer.
    pub fn new(request_id: impl Into<Value>, agent_id: impl Into<AgentId>, options: Vec<PermissionOption>) -> Self {
        Self {
            request_id: request_id.into(),
            agent_id: agent_id.into(),
            tool_call_id: None,
            title: None,
            description: None,
            options,
            fields: Vec::new(),
            pending: true,
            selected_option_id: None,
        }
    }
}

setters!(Permission { tool_call_id: ToolCallId, title: String, description: String });

/// A possible answer to a request for permission.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PermissionOption {
    /// The id to send in the response to choose this option.
    pub option_id: String,
    /// The button's text.
    pub name: String,
    /// The kind of option: `allow_once`, `allow_always`, `reject_once`, `reject_always`, or any other value that the
    /// agent sent.
    pub kind: String,
}

impl PermissionOption {
    /// Creates an option with this id, text and kind.
    pub fn new(option_id: impl Into<String>, name: impl Into<String>, kind: impl Into<String>) -> Self {
        Self { option_id: option_id.into(), name: name.into(), kind: kind.into() }
    }
}
