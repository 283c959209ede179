//! The payloads of the events that build an agent's conversation: text, and partial updates of tool calls.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::builder::{Optional, is_false};
use crate::ids::ToolCallId;
use crate::model::{
    Attachment, Launch, Location, Preview, QuestionField, RawJson, Readiness, Status, Terminal, ToolStatus,
};

/// The author or purpose of a text block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Role {
    /// A prompt from a person, or from a parent agent to its child.
    User,
    /// A reply from the agent.
    Assistant,
    /// The agent's reasoning.
    Thought,
    /// A message from the harness.
    Notice,
    /// An error message from the harness.
    Error,
    /// A role that a later release added. The text is shown as a notice.
    #[serde(other)]
    Unknown,
}

/// A complete text block, or one streamed chunk of a block.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TextUpdate {
    /// The author or purpose of the text.
    pub role: Role,
    /// The text. Empty text creates no block, unless there are attachments.
    pub text: String,
    /// The images, links and files in a prompt, reply or thought. Those of a chunk are added to the block's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    /// Identifies the block among those with the same agent and role. A later update with the same key replaces the
    /// block.
    #[serde(default)]
    pub key: Option<String>,
    /// Whether to append the text to the block that has the same key. With no key, the text is appended to the chunks
    /// directly before it.
    #[serde(default, skip_serializing_if = "is_false")]
    pub chunk: bool,
    /// Whether the text was copied from another conversation: the parent's, or the one from which this session was
    /// forked.
    #[serde(default, skip_serializing_if = "is_false")]
    pub inherited: bool,
}

impl TextUpdate {
    /// Creates a complete block.
    pub fn new(role: Role, text: impl Into<String>) -> Self {
        Self { role, text: text.into(), attachments: Vec::new(), key: None, chunk: false, inherited: false }
    }

    /// Creates a complete prompt.
    pub fn user(text: impl Into<String>) -> Self {
        Self::new(Role::User, text)
    }

    /// Creates a complete reply.
    pub fn assistant(text: impl Into<String>) -> Self {
        Self::new(Role::Assistant, text)
    }

    /// Sets [`attachments`](#structfield.attachments).
    #[must_use]
    pub fn attachments(mut self, attachments: Vec<Attachment>) -> Self {
        self.attachments = attachments;
        self
    }

    /// Sets [`chunk`](#structfield.chunk).
    #[must_use]
    pub fn chunk(mut self, chunk: bool) -> Self {
        self.chunk = chunk;
        self
    }

    /// Sets [`inherited`](#structfield.inherited).
    #[must_use]
    pub fn inherited(mut self, inherited: bool) -> Self {
        self.inherited = inherited;
        self
    }
}

setters!(TextUpdate { key: String });

/// One field of a partial update. In JSON, `Keep` is an absent key, `Clear` is null, and `Set` is a value.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[expect(clippy::exhaustive_enums, reason = "JSON has no fourth case")]
pub enum Field<T> {
    /// Keeps the current value.
    #[default]
    Keep,
    /// Removes the current value.
    Clear,
    /// Replaces the whole value.
    Set(T),
}

impl<T> Field<T> {
    /// The new value, if there is one.
    pub fn value(&self) -> Option<&T> {
        match self {
            Self::Set(value) => Some(value),
            Self::Keep | Self::Clear => None,
        }
    }

    fn is_keep(&self) -> bool {
        matches!(self, Self::Keep)
    }
}

impl<T: Serialize> Serialize for Field<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.value().serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Field<T> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Option::deserialize(deserializer)?.map_or(Self::Clear, Self::Set))
    }
}

impl<T: JsonSchema> JsonSchema for Field<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> std::borrow::Cow<'static, str> {
        Option::<T>::schema_name()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        Option::<T>::json_schema(generator)
    }
}

/// Creates or updates a tool call. An absent field keeps its value, null clears it, and any other value replaces it
/// completely.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ToolUpdate {
    /// The id of the call, which is unique within the event's agent.
    pub tool_call_id: ToolCallId,
    /// The name of the tool, such as `Bash`.
    #[serde(default, skip_serializing_if = "Field::is_keep")]
    pub name: Field<String>,
    /// A one-line description of what the call does.
    #[serde(default, skip_serializing_if = "Field::is_keep")]
    pub title: Field<String>,
    /// The tool's category in ACP, such as `read` or `execute`.
    #[serde(default, skip_serializing_if = "Field::is_keep")]
    pub tool_kind: Field<String>,
    /// The status of the call. Clearing the status sets it to `pending`.
    #[serde(default, skip_serializing_if = "Field::is_keep")]
    pub status: Field<ToolStatus>,
    /// The status of the work that the call started, according to the call's result. This value counts as a status
    /// report for each child of the call.
    #[serde(default, skip_serializing_if = "Field::is_keep")]
    pub outcome: Field<Status>,
    /// The main part of the input, such as a command, a path or a diff.
    #[serde(default, skip_serializing_if = "Field::is_keep")]
    pub preview: Field<Preview>,
    /// The files that the call reads or changes.
    #[serde(default, skip_serializing_if = "Field::is_keep")]
    pub locations: Field<Vec<Location>>,
    /// What the call asks the user, if the tool is a question tool. Send the fields again to add their answers.
    #[serde(default, skip_serializing_if = "Field::is_keep")]
    pub questions: Field<Vec<QuestionField>>,
    /// The terminal in which the call's command runs.
    #[serde(default, skip_serializing_if = "Field::is_keep")]
    pub terminal: Field<Box<Terminal>>,
    /// The images, links and files in the result.
    #[serde(default, skip_serializing_if = "Field::is_keep")]
    pub attachments: Field<Vec<Attachment>>,
    /// The output as text.
    #[serde(default, skip_serializing_if = "Field::is_keep")]
    pub output: Field<String>,
    /// The input as the harness sent it.
    #[serde(default, skip_serializing_if = "Field::is_keep")]
    pub raw_input: Field<RawJson>,
    /// The output as the harness sent it.
    #[serde(default, skip_serializing_if = "Field::is_keep")]
    pub raw_output: Field<RawJson>,
    /// Whether the call's child can be opened. The call's flag only moves forward, from absent to false to true.
    #[serde(default, skip_serializing_if = "Readiness::is_unset")]
    pub subagent_session_ready: Readiness,
    /// Marks the call as a launch of a child agent. The value is merged with earlier ones field by field.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub launch: Option<Launch>,
    /// Whether to append `output` and `attachments` to the call's earlier ones instead of replacing them.
    #[serde(default, skip_serializing_if = "is_false")]
    pub chunk: bool,
    /// Whether the source made the call's id up, so that the transcript has the same call under another id. The reducer
    /// then recognizes the call by its place and its kind.
    #[serde(default, skip_serializing_if = "is_false")]
    pub local_id: bool,
    /// Whether the call was copied from another conversation: the parent's, or the one from which this session was
    /// forked.
    #[serde(default, skip_serializing_if = "is_false")]
    pub inherited: bool,
}

/// Generates one chaining setter for each of the listed [`Field`]s.
macro_rules! field_setters {
    ($($field:ident: $value:ty),*) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](#structfield.", stringify!($field), "); `None` keeps it.")]
        #[must_use]
        pub fn $field(mut self, $field: impl Optional<$value>) -> Self {
            self.$field = $field.into_option().map_or(Field::Keep, Field::Set);
            self
        }
    )*};
}

impl ToolUpdate {
    /// Creates an update that keeps every field of the call.
    pub fn new(tool_call_id: impl Into<ToolCallId>) -> Self {
        Self {
            tool_call_id: tool_call_id.into(),
            name: Field::Keep,
            title: Field::Keep,
            tool_kind: Field::Keep,
            status: Field::Keep,
            outcome: Field::Keep,
            preview: Field::Keep,
            locations: Field::Keep,
            questions: Field::Keep,
            terminal: Field::Keep,
            attachments: Field::Keep,
            output: Field::Keep,
            raw_input: Field::Keep,
            raw_output: Field::Keep,
            subagent_session_ready: Readiness::UNSET,
            launch: None,
            chunk: false,
            local_id: false,
            inherited: false,
        }
    }

    field_setters! {
        name: String, title: String, tool_kind: String, status: ToolStatus, outcome: Status, preview: Preview,
        output: String, raw_input: RawJson, raw_output: RawJson, locations: Vec<Location>,
        questions: Vec<QuestionField>, attachments: Vec<Attachment>
    }

    /// Sets [`terminal`](#structfield.terminal); `None` keeps it.
    #[must_use]
    pub fn terminal(mut self, terminal: impl Optional<Terminal>) -> Self {
        self.terminal = terminal.into_option().map(Box::new).map_or(Field::Keep, Field::Set);
        self
    }

    /// Sets [`local_id`](#structfield.local_id).
    #[must_use]
    pub fn local_id(mut self, local_id: bool) -> Self {
        self.local_id = local_id;
        self
    }

    /// Sets [`subagent_session_ready`](#structfield.subagent_session_ready).
    #[must_use]
    pub fn ready(mut self, ready: impl Into<Readiness>) -> Self {
        self.subagent_session_ready = ready.into();
        self
    }

    /// Sets [`inherited`](#structfield.inherited).
    #[must_use]
    pub fn inherited(mut self, inherited: bool) -> Self {
        self.inherited = inherited;
        self
    }
}

setters!(ToolUpdate { launch: Launch });
