use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::builder::{Optional, is_false};
use crate::ids::ToolCallId;
use crate::model::{Launch, Preview, RawJson, Readiness, Status, ToolStatus};

/// Who speaks in a text block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Role {
    /// A person, or a parent that prompts its child.
    User,
    /// The agent.
    Assistant,
    /// The agent's reasoning.
    Thought,
    /// The harness.
    Notice,
    /// The harness, about an error.
    Error,
    /// A role from a later release. It is shown as a notice.
    #[serde(other)]
    Unknown,
}

/// A text block, or a chunk of one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TextUpdate {
    /// Who speaks.
    pub role: Role,
    /// The text. Empty text makes no block.
    pub text: String,
    /// Names the block within its agent and role, so that a repeat replaces it.
    #[serde(default)]
    pub key: Option<String>,
    /// Appends to the block with that key or, with no key, to the chunks just before.
    #[serde(default, skip_serializing_if = "is_false")]
    pub chunk: bool,
    /// It was copied from a parent or an origin.
    #[serde(default, skip_serializing_if = "is_false")]
    pub inherited: bool,
}

impl TextUpdate {
    /// A whole block.
    pub fn new(role: Role, text: impl Into<String>) -> Self {
        Self { role, text: text.into(), key: None, chunk: false, inherited: false }
    }

    /// A whole prompt.
    pub fn user(text: impl Into<String>) -> Self {
        Self::new(Role::User, text)
    }

    /// A whole reply.
    pub fn assistant(text: impl Into<String>) -> Self {
        Self::new(Role::Assistant, text)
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

/// A field of a partial update. In JSON it is absent, null or a value.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[expect(clippy::exhaustive_enums, reason = "JSON has no fourth case")]
pub enum Field<T> {
    /// The value stays.
    #[default]
    Keep,
    /// The value is removed.
    Clear,
    /// The value is replaced whole.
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

/// Creates or updates a tool call. An absent field keeps its value, null clears it, and a value replaces it whole.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ToolUpdate {
    /// The call, within the event's agent.
    pub tool_call_id: ToolCallId,
    /// The tool's own name.
    #[serde(default, skip_serializing_if = "Field::is_keep")]
    pub name: Field<String>,
    /// What the call does, in a line.
    #[serde(default, skip_serializing_if = "Field::is_keep")]
    pub title: Field<String>,
    /// ACP's category.
    #[serde(default, skip_serializing_if = "Field::is_keep")]
    pub tool_kind: Field<String>,
    /// The status. Clearing it means `pending`.
    #[serde(default, skip_serializing_if = "Field::is_keep")]
    pub status: Field<ToolStatus>,
    /// What the result says of the work that the call started. It counts as a report on each child of the call.
    #[serde(default, skip_serializing_if = "Field::is_keep")]
    pub outcome: Field<Status>,
    /// The gist of the input.
    #[serde(default, skip_serializing_if = "Field::is_keep")]
    pub preview: Field<Preview>,
    /// The output as text.
    #[serde(default, skip_serializing_if = "Field::is_keep")]
    pub output: Field<String>,
    /// The input as sent.
    #[serde(default, skip_serializing_if = "Field::is_keep")]
    pub raw_input: Field<RawJson>,
    /// The output as sent.
    #[serde(default, skip_serializing_if = "Field::is_keep")]
    pub raw_output: Field<RawJson>,
    /// Latched into the call's flag.
    #[serde(default, skip_serializing_if = "Readiness::is_unset")]
    pub subagent_session_ready: Readiness,
    /// Makes the call a launch, and is merged field by field.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub launch: Option<Launch>,
    /// The new `output` extends the old.
    #[serde(default, skip_serializing_if = "is_false")]
    pub chunk: bool,
    /// The call was copied from a parent or an origin.
    #[serde(default, skip_serializing_if = "is_false")]
    pub inherited: bool,
}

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
    /// An update that changes nothing yet.
    pub fn new(tool_call_id: impl Into<ToolCallId>) -> Self {
        Self {
            tool_call_id: tool_call_id.into(),
            name: Field::Keep,
            title: Field::Keep,
            tool_kind: Field::Keep,
            status: Field::Keep,
            outcome: Field::Keep,
            preview: Field::Keep,
            output: Field::Keep,
            raw_input: Field::Keep,
            raw_output: Field::Keep,
            subagent_session_ready: Readiness::UNSET,
            launch: None,
            chunk: false,
            inherited: false,
        }
    }

    field_setters! {
        name: String, title: String, tool_kind: String, status: ToolStatus, outcome: Status, preview: Preview,
        output: String, raw_input: RawJson, raw_output: RawJson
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
