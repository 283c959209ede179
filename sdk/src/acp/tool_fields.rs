//! Converts the fields of one ACP tool call update into a `ToolUpdate`, without regard to the call's earlier updates.

use super::Normalizer;
use super::calls::PreviewSource;
use super::content::Content;
use super::dialect::facts::{CallFacts, first_present};
use super::edits::read_diffs;
use super::wire::{ContentItem, Update, wire};
use crate::decode::{Lazy, ToolInput};
use crate::event::{Field, ToolUpdate};
use crate::ids::{AgentId, ToolCallId};
use crate::limits::MAX_JSON_DEPTH;
use crate::model::{DiagnosticKind, Location, Preview, RawJson};

wire! {
    /// An item of a tool call's `locations`.
    WireLocation { path, line }
}

/// What an update of a call says beyond its `ToolUpdate`.
pub(super) struct CallDetails {
    pub preview_source: PreviewSource,
    /// Whether the diffs have the form of protocol version 2.
    pub lists_changes: bool,
    /// The terminal that the content names.
    pub terminal_id: Option<String>,
}

impl Normalizer {
    /// Like `read_call`, for a stream that sends every call whole.
    pub(super) fn read_tool_fields(
        &mut self,
        agent: &AgentId,
        call: &ToolCallId,
        sent: &Update<'_>,
        facts: &CallFacts<'_>,
    ) -> ToolUpdate {
        self.read_call(agent, call, sent, facts).0
    }

    /// Converts the fields of an ACP tool call into a `ToolUpdate`. A field that is absent stays unchanged.
    ///
    /// The preview is the first of these that exists: the diffs in the content, a preview of the raw input, the first
    /// location. The output is the text in the content, or else a raw output that is a string.
    pub(super) fn read_call(
        &mut self,
        agent: &AgentId,
        call: &ToolCallId,
        sent: &Update<'_>,
        facts: &CallFacts<'_>,
    ) -> (ToolUpdate, CallDetails) {
        let raw_output = first_present(sent.raw_output, facts.raw_output);
        let mut update = ToolUpdate::new(call);
        let name = if facts.name.is_some() { facts.name } else { sent.name };
        update.name = self.text_field("name", name, str::to_owned);
        update.title = self.text_field("title", sent.title, str::to_owned);
        update.tool_kind = self.text_field("kind", sent.kind, str::to_owned);
        update.status = self.text_field("status", sent.status, |status| status.into());
        update.locations = self.locations_field(sent.locations);
        if self.scope.wants_raw(agent) {
            update.raw_input = self.raw_field(sent.raw_input);
            update.raw_output = self.raw_field(raw_output);
        }
        update.chunk = sent.session_update.is("tool_call_content_chunk");

        let mut details =
            CallDetails { preview_source: PreviewSource::Content, lists_changes: false, terminal_id: None };
        let mut diffs = Vec::new();
        let mut content: Option<Content> = None;
        for item in if update.chunk { vec![sent.content] } else { sent.content.items() } {
            let item: ContentItem<'_> = item.object();
            if item.r#type.is("content") {
                content.get_or_insert_default().add(item.content);
            } else if item.r#type.is("diff") {
                diffs.extend(read_diffs(&item, facts));
                details.lists_changes |= item.changes.is_some();
            } else if item.r#type.is("terminal") {
                details.terminal_id = item.terminal_id.filled().map(Into::into);
            }
        }

        if !diffs.is_empty() {
            update.preview = Field::Set(Preview::Diff { diffs });
        } else if let Some(preview) = sent.raw_input.object::<ToolInput<'_>>().preview() {
            update.preview = Field::Set(preview);
            details.preview_source = PreviewSource::Input;
        } else if let Some(location) = update.locations.value().and_then(|locations| locations.first()) {
            update.preview = Field::Set(Preview::Path { path: location.path.clone() });
            details.preview_source = PreviewSource::Location;
        }

        if !update.chunk && (sent.content.json().starts_with('[') || self.clears(sent.content)) {
            update.output = Field::Clear;
            update.attachments = Field::Clear;
        }
        if let Some(content) = content {
            update.output = Field::Set(content.text);
            if !content.attachments.is_empty() {
                update.attachments = Field::Set(content.attachments);
            }
        } else if let Some(text) = raw_output.filled() {
            update.output = Field::Set(text.into());
        }
        (update, details)
    }

    /// Whether `field` is a null that clears the earlier value. Only protocol version 2 gives null that meaning.
    pub(super) fn clears(&self, field: Lazy<'_>) -> bool {
        self.null_clears && field.is_null()
    }

    fn locations_field(&self, field: Lazy<'_>) -> Field<Vec<Location>> {
        let location = |location: Lazy<'_>| {
            let location: WireLocation<'_> = location.object();
            Some(Location::new(location.path.filled()?).line(location.line.u64()))
        };
        if field.json().starts_with('[') {
            Field::Set(field.items().into_iter().filter_map(location).collect())
        } else if self.clears(field) {
            Field::Clear
        } else {
            Field::Keep
        }
    }

    fn text_field<T>(&mut self, name: &str, field: Lazy<'_>, read: impl Fn(&str) -> T) -> Field<T> {
        match field.str() {
            Some(text) => return Field::Set(read(&text)),
            None if field.is_some() => {
                self.emit_diagnostic(DiagnosticKind::Damaged, format!("a tool call's {name} is no string"))
            }
            None => {}
        }
        if self.clears(field) { Field::Clear } else { Field::Keep }
    }

    fn raw_field(&mut self, field: Lazy<'_>) -> Field<RawJson> {
        match field.raw() {
            Some(raw) => return Field::Set(raw),
            None if field.is_some() => self.emit_diagnostic(
                DiagnosticKind::Limit,
                format!("JSON that is malformed or nested past {MAX_JSON_DEPTH} levels was dropped"),
            ),
            None => {}
        }
        if self.clears(field) { Field::Clear } else { Field::Keep }
    }
}
