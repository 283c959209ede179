//! Converts ACP's `tool_call` updates into tool events, and keeps track of the calls that have not ended. An ACP update
//! holds only the fields that changed, so this file also remembers the fields that later updates need.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::Normalizer;
use super::dialect::facts::{CallFacts, first_present};
use super::dialect::{CallView, UpdateReader};
use super::updates::ParsedUpdate;
use super::wire::{ContentItem, Update, text_of};
use crate::decode::{Lazy, ToolInput};
use crate::event::{EventKind, Field, ToolUpdate};
use crate::ids::{AgentId, ToolCallId};
use crate::limits::MAX_JSON_DEPTH;
use crate::model::{DiagnosticKind, Diff, Preview, RawJson, Status, ToolStatus};

/// The facts about an open call that its later updates do not repeat.
#[derive(Debug, Default)]
pub(super) struct OpenCallState {
    title: Option<String>,
    /// The files that the call edits. They are emitted as modified only when the call completes.
    edited_paths: Vec<String>,
}

/// The tool calls that have started and not ended.
#[derive(Debug, Default)]
pub(super) struct OpenCallIndex {
    by_agent: HashMap<AgentId, BTreeMap<ToolCallId, OpenCallState>>,
    /// For each call id, the agent that most recently updated a call with that id. Two agents can use the same id.
    latest_owner: HashMap<ToolCallId, AgentId>,
}

impl OpenCallIndex {
    pub fn latest_owner(&self, call: &ToolCallId) -> Option<&AgentId> {
        self.latest_owner.get(call)
    }

    pub fn contains(&self, agent: &AgentId, call: &str) -> bool {
        self.by_agent.get(agent).is_some_and(|calls| calls.contains_key(call))
    }

    /// Removes all open calls of an agent, and returns their ids.
    pub fn take_all(&mut self, agent: &AgentId) -> Vec<ToolCallId> {
        let calls: Vec<_> = self.by_agent.remove(agent).unwrap_or_default().into_keys().collect();
        for call in &calls {
            self.latest_owner.remove(call);
        }
        calls
    }

    fn take(&mut self, agent: &AgentId, call: &ToolCallId) -> Option<OpenCallState> {
        self.latest_owner.remove(call);
        let calls = self.by_agent.get_mut(agent)?;
        let state = calls.remove(call);
        if calls.is_empty() {
            // Free the empty map, which would keep its memory. Most children never make another call.
            self.by_agent.remove(agent);
        }
        state
    }

    fn put(&mut self, agent: &AgentId, call: &ToolCallId, state: OpenCallState) {
        self.latest_owner.insert(call.clone(), agent.clone());
        self.by_agent.entry(agent.clone()).or_default().insert(call.clone(), state);
    }
}

impl Normalizer {
    /// Handles the start of a tool call, or an update to one.
    ///
    /// ACP version 1 reports a cancelled call as `failed`. So a failure counts as cancelled if the client has cancelled
    /// the turn, or if a dialect says that the user rejected the call. Any other failure is remembered in
    /// `trailing_failures`, because the turn may still end as cancelled.
    pub(super) fn on_tool_update(&mut self, agent: &AgentId, parsed: &ParsedUpdate<'_>) {
        let Some(call) = parsed.update.tool_call_id.filled().map(ToolCallId::from) else {
            return self.emit_diagnostic(DiagnosticKind::Damaged, "a tool call has no toolCallId");
        };
        let facts = parsed.meta.dialects.call_facts(&parsed.update);
        if facts.is_progress {
            // A progress update that arrives late would reopen a finished call.
            return;
        }
        let known = self.open_calls.take(agent, &call);
        let begins = parsed.update.session_update.is("tool_call") || parsed.update.title.is_some();
        if known.is_none() && begins {
            self.mark_active(agent);
        }
        let was_open = known.is_some();
        let mut state = known.unwrap_or_default();
        let mut update = self.read_tool_fields(agent, &call, &parsed.update, &facts).ready(facts.ready);
        let turn = self.turn(agent);
        if update.status == Field::Set(ToolStatus::Failed) {
            if turn.cancelling || facts.rejected {
                update.status = Field::Set(ToolStatus::Cancelled);
            } else {
                turn.trailing_failures.push(call.clone());
            }
        }
        state.title = update.title.value().cloned().or(state.title);
        match update.preview.value() {
            Some(Preview::Diff { diffs }) => state.edited_paths = diffs.iter().map(|diff| diff.path.clone()).collect(),
            Some(Preview::Path { path }) if parsed.update.kind.is("edit") && state.edited_paths.is_empty() => {
                state.edited_paths.push(path.clone())
            }
            _ => {}
        }
        let status = update.status.value().cloned();
        let view = CallView {
            update: &parsed.update,
            title: state.title.as_deref(),
            status: status.as_ref(),
            raw_output: first_present(parsed.update.raw_output, facts.raw_output),
        };
        self.emit_tool_update(agent, update, &view, parsed.meta.dialects.launch_facts(&view).unwrap_or_default());
        if status.as_ref().is_some_and(|status| *status != ToolStatus::Pending) {
            self.resolve_stale_permissions(agent, Some(&call));
        }
        match status {
            Some(ToolStatus::Completed) => {
                for path in state.edited_paths {
                    self.emit(agent, EventKind::FileModified { path });
                }
            }
            Some(status) if status.is_terminal() => {}
            // A late update with no status must not reopen a call that has ended.
            None if !was_open && !begins => {}
            _ => self.open_calls.put(agent, &call, state),
        }
    }

    /// Converts the fields of an ACP tool call into a `ToolUpdate`. A field that is absent stays unchanged.
    ///
    /// The preview is the first of these that exists: the diffs in the content, a preview of the raw input, the first
    /// location. The output is the first of these: new terminal output, the text in the content, a raw output that is a
    /// string.
    pub(super) fn read_tool_fields(
        &mut self,
        agent: &AgentId,
        call: &ToolCallId,
        sent: &Update<'_>,
        facts: &CallFacts<'_>,
    ) -> ToolUpdate {
        let raw_output = first_present(sent.raw_output, facts.raw_output);
        let mut update = ToolUpdate::new(call);
        let name = if facts.name.is_some() { facts.name } else { sent.name };
        update.name = self.text_field("name", name, str::to_owned);
        update.title = self.text_field("title", sent.title, str::to_owned);
        update.tool_kind = self.text_field("kind", sent.kind, str::to_owned);
        update.status = self.text_field("status", sent.status, |status| status.into());
        if self.scope.wants_raw(agent) {
            update.raw_input = self.raw_field(sent.raw_input);
            update.raw_output = self.raw_field(raw_output);
        }
        update.chunk = sent.session_update.is("tool_call_content_chunk");
        let items = if update.chunk { vec![sent.content] } else { sent.content.items() };
        let items: Vec<ContentItem<'_>> = items.into_iter().map(Lazy::object).collect();
        let diffs: Vec<_> = items.iter().filter(|item| item.r#type.is("diff")).flat_map(diffs).collect();
        let texts: Vec<_> =
            items.iter().filter(|item| item.r#type.is("content")).map(|item| text_of(item.content)).collect();
        let location = || {
            Some(Preview::Path {
                path: sent.locations.items().first()?.object::<ContentItem<'_>>().path.filled()?.into(),
            })
        };
        let from_input = || sent.raw_input.object::<ToolInput<'_>>().preview().or_else(location);
        update = update.preview(if diffs.is_empty() { from_input() } else { Some(Preview::Diff { diffs }) });
        if let Some(more) = facts.output_chunk.filled() {
            update.output = Field::Set(more.into());
            update.chunk = true;
        } else if !texts.is_empty() {
            update.output = Field::Set(texts.join("\n"));
        } else if let Some(text) = raw_output.filled() {
            update.output = Field::Set(text.into());
        } else if !update.chunk && (sent.content.json().starts_with('[') || self.clears(sent.content)) {
            update.output = Field::Clear;
        }
        update
    }

    /// Whether `field` is a null that clears the earlier value. Only protocol version 2 gives null that meaning.
    pub(super) fn clears(&self, field: Lazy<'_>) -> bool {
        self.null_clears && field.is_null()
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

/// Returns the status that a foreground child gets when its launch ends with `status`, or `None` if the call has not
/// ended.
pub(super) fn outcome_of(status: &ToolStatus) -> Option<Status> {
    match status {
        ToolStatus::Completed => Some(Status::Completed),
        ToolStatus::Failed => Some(Status::Failed),
        ToolStatus::Cancelled => Some(Status::Cancelled),
        _ => None,
    }
}

fn diffs(item: &ContentItem<'_>) -> Vec<Diff> {
    if let Some(path) = item.path.filled() {
        return vec![Diff::new(path).old_text(item.old_text.str()).new_text(item.new_text.str())];
    }
    // Protocol version 2 lists the files and gives one patch for all of them. The first file gets that patch.
    let mut patch = item.patch.object::<ContentItem<'_>>().text.str();
    let paths = item.changes.items().into_iter().filter_map(|change| change.object::<ContentItem<'_>>().path.filled());
    paths.map(|path| Diff::new(path).patch(patch.take())).collect()
}
