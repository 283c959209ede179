//! The JSON structures that Claude Code uses in transcripts, hook payloads and headless output, and helpers that read
//! ids, text and token counts from them.

use std::borrow::Cow;
use std::cell::OnceCell;

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::{AgentId, Attachment, AttachmentKind, Status, Tokens};

use super::any_shape::AnyShape;
use super::compact_records::keyed_records;
use super::reply_line::{ReplyFacts, ReplyLine};
use crate::harness::kit::{fast_hash, is_safe_name};

keyed_records! {
    /// A line of a transcript.
    #[cfg_attr(test, derive(Debug))]
    TranscriptRecord {
        r#type = "type", subtype = "subtype", uuid = "uuid", parent_uuid = "parentUuid", timestamp = "timestamp",
        cwd = "cwd", session_id = "sessionId", version = "version", is_sidechain = "isSidechain", agent_id = "agentId",
        request_id = "requestId", request_session_id = "requestSessionId", forked_from = "forkedFrom",
        is_api_error_message = "isApiErrorMessage", is_meta = "isMeta", is_compact_summary = "isCompactSummary",
        origin = "origin", tool_use_result = "toolUseResult", tool_denial_kind = "toolDenialKind",
        tool_ends_turn = "toolEndsTurn", team_name = "teamName", agent_name = "agentName", content = "content",
        operation = "operation", attachment = "attachment", permission_mode = "permissionMode",
        plan_content = "planContent", advisor_model = "advisorModel", parent_tool_use_id = "parentToolUseID",
        cost = "costUSD";
        message: AnyShape<'a, Message<'a>>,
        data: AnyShape<'a, ProgressData<'a>>,
        #[serde(skip)] reply_facts: OnceCell<ReplyFacts>,
    }
    /// A prompt, a batch of tool results, or one block of a reply.
    #[cfg_attr(test, derive(Debug))]
    Message {
        id = "id", model = "model", stop_reason = "stop_reason";
        content: AnyShape<'a, Block<'a>>, usage: AnyShape<'a, Usage<'a>>,
    }
    /// The `data` of a `progress` record.
    #[cfg_attr(test, derive(Debug))]
    ProgressData { r#type = "type", agent_id = "agentId", hook_event = "hookEvent" }
    /// One item of a message's content, such as text, a tool call or a tool result.
    #[cfg_attr(test, derive(Debug))]
    Block {
        r#type = "type", text = "text", thinking = "thinking", id = "id", name = "name", input = "input",
        content = "content", source = "source", title = "title", to = "to", tool_use_id = "tool_use_id",
        is_error = "is_error"
    }
    /// The token counts of one API request, or of one of its `iterations`, which has a type and a model.
    #[cfg_attr(test, derive(Debug))]
    Usage {
        r#type = "type", model = "model", iterations = "iterations", input = "input_tokens", output = "output_tokens",
        cache_write = "cache_creation_input_tokens", cache_read = "cache_read_input_tokens",
        cache_creation = "cache_creation", server_tool_use = "server_tool_use", service_tier = "service_tier",
        inference_geo = "inference_geo", speed = "speed"
    }
}

records! {
    /// Where the content of an image or a document is.
    AttachmentSource { r#type, data, url, #[serde(rename = "media_type")] media_type }
    /// The arguments of the tools that launch agents, stop them or send messages to them.
    AgentToolArguments {
        name, resume, to, recipient, message, content, skill,
        #[serde(rename = "team_name")] team_name, #[serde(rename = "run_in_background")] run_in_background,
    }
    /// The structured result of a tool that manages agents, teams or tasks. A transcript has it in `toolUseResult`.
    StructuredResult {
        status, success, agent_id, agent_type, resolved_model, resumed_agent_id, run_id, summary, name, task, tasks,
        #[serde(rename = "team_name")] team_name, #[serde(rename = "teammate_id")] teammate_id,
        #[serde(rename = "agent_type")] teammate_type, #[serde(rename = "tmux_pane_id")] pane,
        #[serde(rename = "task_id")] task_id, #[serde(rename = "task_type")] task_type,
        #[serde(rename = "tool_use_id")] tool_use_id,
    }
    /// The small objects inside a record: `origin` and `attachment`.
    NestedFields { kind, r#type, prompt, origin, is_meta }
    /// The fields that name a release: one in a transcript, and one in the `init` line of headless output.
    Versioned { version, #[serde(rename = "claude_code_version")] claude_code_version }
}

impl<'a> TranscriptRecord<'a> {
    pub fn reply_line(&self) -> Option<ReplyLine<'_, 'a>> {
        let message = self.message.object().filter(|_| self.r#type.is("assistant"))?;
        Some(ReplyLine {
            message,
            facts: self.reply_facts.get_or_init(|| ReplyFacts::of(message, self.timestamp, self.uuid)),
            http_id: self.request_id,
            timestamp: self.timestamp,
            uuid: self.uuid,
            advisor_model: self.advisor_model,
            cost: self.cost,
        })
    }
}

impl Message<'_> {
    /// Whether Claude Code generated this message itself, without an API request.
    pub fn is_synthetic(&self) -> bool {
        self.model.is("<synthetic>")
    }

    /// Whether the message has a block of this type.
    pub fn has(&self, kind: &str) -> bool {
        self.content.list().iter().any(|block| block.r#type.is(kind))
    }

    /// The message's text blocks, with a placeholder such as `[image]` for each attachment.
    pub fn texts(&self) -> Vec<Cow<'_, str>> {
        match &self.content {
            AnyShape::Text(text) => vec![Cow::Borrowed(&**text)],
            content => content.list().iter().filter_map(Block::text_or_placeholder).collect(),
        }
    }
}

impl<'a> Block<'a> {
    fn text_or_placeholder(&self) -> Option<Cow<'a, str>> {
        self.text.str().or_else(|| Some(self.attachment_kind()?.1.into()))
    }

    /// The kind of an image or a document, and the placeholder that stands for it in a text.
    fn attachment_kind(&self) -> Option<(AttachmentKind, &'static str)> {
        if self.r#type.is("image") {
            Some((AttachmentKind::Image, "[image]"))
        } else if self.r#type.is("document") {
            Some((AttachmentKind::Resource, "[document]"))
        } else {
            None
        }
    }

    pub fn attachment(&self) -> Option<Attachment> {
        let (kind, placeholder) = self.attachment_kind()?;
        let source: AttachmentSource<'_> = self.source.object();
        let attachment = Attachment::new(kind).placeholder(placeholder).name(self.title.filled());
        let attachment = attachment.mime_type(source.media_type.filled()).uri(source.url.filled());
        let content = source.data.filled();
        Some(if source.r#type.is("text") { attachment.text(content) } else { attachment.data(content) })
    }
}

impl Usage<'_> {
    pub fn tokens(&self) -> Tokens {
        let [input, cache_write, cache_read, output] =
            [self.input, self.cache_write, self.cache_read, self.output].map(|count| count.u64().unwrap_or(0));
        Tokens::new(input, cache_write, cache_read, output)
    }
}

/// The release of Claude Code that a record names.
pub(super) fn release_of(record: &[u8]) -> Option<String> {
    let fields: Versioned<'_> = offshoot_sdk::decode::parse(record).ok()?;
    fields.version.filled().or_else(|| fields.claude_code_version.filled()).map(String::from)
}

/// The texts of a field that is a string or a list of blocks.
pub(super) fn texts_of(content: Lazy<'_>) -> Vec<Cow<'_, str>> {
    let blocks = content.items().into_iter().filter_map(|block| block.object::<Block<'_>>().text_or_placeholder());
    content.str().into_iter().chain(blocks).collect()
}

/// The blocks of a field that is a list of blocks.
pub(super) fn blocks_of(content: Lazy<'_>) -> Vec<Block<'_>> {
    content.items().into_iter().map(Lazy::object).collect()
}

/// Reads an agent's id. It is `None` if the id is empty, is the root's id, or is not safe in a file name.
pub(super) fn agent_id(field: Lazy<'_>) -> Option<AgentId> {
    field.str().filter(|id| is_safe_name(id) && AgentId::root() != &**id).map(AgentId::from)
}

/// Whether the id is [`AgentId::root`]. This runs for each record, so it avoids the cost of cloning that id.
pub(super) fn is_root(agent: &AgentId) -> bool {
    *agent == "root"
}

/// A hash to keep in place of an id that is only compared with other ids.
pub(super) fn id_hash(id: Lazy<'_>) -> Option<u64> {
    id.is_some().then(|| fast_hash(id.json().as_bytes()))
}

/// Converts the status of a background task to an outcome. Claude Code has several words for each outcome. It is `None`
/// for any other word, such as `running`.
pub(super) fn parse_outcome(name: &str) -> Option<Status> {
    match name {
        "completed" | "done" => Some(Status::Completed),
        "failed" | "error" => Some(Status::Failed),
        "killed" | "stopped" | "cancelled" => Some(Status::Cancelled),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_transcript_and_headless_output_each_name_their_release() {
        for record in [r#"{"version":"2.1.358"}"#, r#"{"claude_code_version":"2.1.358"}"#] {
            assert_eq!(release_of(record.as_bytes()).as_deref(), Some("2.1.358"));
        }
    }
}
