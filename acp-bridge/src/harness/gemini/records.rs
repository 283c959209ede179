//! The JSON structures of Gemini CLI's transcripts, and the functions that read their parts and token counts.

use std::borrow::Cow;

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::{Attachment, AttachmentKind, Tokens};

records! {
    /// One line of a transcript, or a whole document. Lines have no common type field, so this has the fields of all
    /// kinds: a change, a header and a message. The value of `$set` has the fields of a header.
    Record {
        #[serde(rename = "$rewindTo")] rewind_to, #[serde(rename = "$patch")] patch, #[serde(rename = "$set")] set,
        session_id, project_hash, start_time, kind, directories, summary, messages,
        id, timestamp, r#type, content, display_content, thoughts, tokens, model, tool_calls,
    }
    /// The value of `$patch`, or one of its `updates`.
    Patch { updates, remove_ids, tool_calls }
    Thought { subject, description }
    TokenCounts { input, output, cached, thoughts, tool }
    Call { id, name, args, status, timestamp, result, result_display, agent_id }
    Part { text, thought, function_response, inline_data, file_data }
    FunctionResponse { id, response, parts }
    Response { output, error }
    /// A part's `inlineData` or `fileData`.
    Media { mime_type, data, file_uri, display_name }
    /// What the terminal shows for the result of a launch, an edit or a change to the plan.
    ResultDisplay {
        is_subagent_progress, state, terminate_reason, result, file_path, original_content, is_new_file, file_diff, todos,
    }
}

/// Replies that Gemini CLI writes in the model's name.
pub(super) const INTERRUPTED_REPLY: &str = "[The previous response was interrupted before it completed.]";
const SNAPSHOT_REPLY: &str = "Got it. Thanks for the additional context!";

impl Record<'_> {
    /// Whether this `gemini` message records a request to the model, or calls that the model made.
    ///
    /// The harness writes such messages itself too: fixed lines, and copies of earlier replies. Those have no tokens
    /// and name no model.
    pub fn is_from_model(&self) -> bool {
        let is_fixed_line = || [INTERRUPTED_REPLY, SNAPSHOT_REPLY].contains(&&*text_of(self.content));
        self.tokens.is_some() || self.tool_calls.is_some() || (self.model.is_some() && !is_fixed_line())
    }
}

/// The parts of a message's content or a call's result, which is a string, one part, or a list of either.
pub(super) fn parts_of(content: Lazy<'_>) -> Vec<Part<'_>> {
    let items = if content.json().starts_with('[') { content.items() } else { vec![content] };
    let part = |item| if is_string(item) { Part { text: item, ..Part::default() } } else { item.object() };
    items.into_iter().map(part).collect()
}

pub(super) fn is_string(value: Lazy<'_>) -> bool {
    value.json().starts_with('"')
}

/// The text of a message's content, without the model's thoughts.
pub(super) fn text_of(content: Lazy<'_>) -> Cow<'_, str> {
    content.str().unwrap_or_else(|| {
        let parts = parts_of(content).into_iter().filter(|part| part.thought.bool() != Some(true));
        parts.filter_map(|part| part.text.str()).collect::<String>().into()
    })
}

impl Part<'_> {
    /// The image, sound or file in this part, if it has one.
    pub fn attachment(&self) -> Option<Attachment> {
        let is_inline = self.inline_data.is_some();
        if !is_inline && !self.file_data.is_some() {
            return None;
        }
        let media: Media<'_> = if is_inline { self.inline_data.object() } else { self.file_data.object() };
        let mime_type = media.mime_type.filled();
        let kind = match mime_type.as_deref().and_then(|mime_type| mime_type.split('/').next()) {
            Some("image") => AttachmentKind::Image,
            Some("audio") => AttachmentKind::Audio,
            _ if is_inline => AttachmentKind::Resource,
            _ => AttachmentKind::Link,
        };
        let attachment = Attachment::new(kind).mime_type(mime_type).name(media.display_name.filled());
        Some(attachment.data(media.data.filled()).uri(media.file_uri.filled()))
    }
}

impl Thought<'_> {
    /// The thought as the model wrote it, which is also how it is sent over ACP.
    pub fn text(&self) -> String {
        let description = self.description.str().unwrap_or_default();
        match self.subject.filled() {
            Some(subject) => format!("**{subject}**\n{description}"),
            None => description.into_owned(),
        }
    }
}

impl TokenCounts<'_> {
    /// Converts the counts. One that is absent or cannot be read is 0.
    ///
    /// Gemini's `input` includes the cached tokens. Its `output` does not include the thoughts. `tool` counts what the
    /// API's own tools added to the prompt, and is in neither.
    pub fn tokens(&self) -> Tokens {
        let [input, output, cached, thoughts, tool] =
            [self.input, self.output, self.cached, self.thoughts, self.tool].map(|count| count.u64().unwrap_or(0));
        Tokens::new(input.saturating_sub(cached).saturating_add(tool), 0, cached, output.saturating_add(thoughts))
    }

    /// Whether the input and the output are given, and every count that is given can be read.
    pub fn is_complete(&self) -> bool {
        let is_readable = |count: &Lazy<'_>| count.u64().is_some();
        [self.input, self.output].iter().all(is_readable)
            && [self.cached, self.thoughts, self.tool].iter().filter(|count| count.is_some()).all(is_readable)
    }
}
