//! Tool calls and their partial updates.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::Normalizer;
use super::updates::Frame;
use super::wire::{Content, text_of};
use crate::decode::{Lazy, ToolInput};
use crate::event::{EventKind, Field, ToolUpdate};
use crate::ids::{AgentId, ToolCallId};
use crate::limits::MAX_JSON_DEPTH;
use crate::model::{DiagnosticKind, Diff, Preview, RawJson, Status, ToolStatus};

/// What later updates of a call leave out.
#[derive(Debug, Default)]
pub(super) struct OpenCall {
    pub title: Option<String>,
    edited: Vec<String>,
}

#[derive(Debug, Default)]
pub(super) struct OpenCalls {
    by_agent: HashMap<AgentId, BTreeMap<ToolCallId, OpenCall>>,
    latest_owner: HashMap<ToolCallId, AgentId>,
}

impl OpenCalls {
    pub fn latest_owner(&self, call: &ToolCallId) -> Option<&AgentId> {
        self.latest_owner.get(call)
    }

    pub fn contains(&self, agent: &AgentId, call: &str) -> bool {
        self.by_agent.get(agent).is_some_and(|calls| calls.contains_key(call))
    }

    pub fn take_all(&mut self, agent: &AgentId) -> Vec<ToolCallId> {
        let calls: Vec<_> = self.by_agent.remove(agent).unwrap_or_default().into_keys().collect();
        calls.iter().for_each(|call| drop(self.latest_owner.remove(call)));
        calls
    }

    fn take(&mut self, agent: &AgentId, call: &ToolCallId) -> Option<OpenCall> {
        self.latest_owner.remove(call);
        let calls = self.by_agent.get_mut(agent)?;
        let state = calls.remove(call);
        if calls.is_empty() {
            // An emptied map keeps its room, and most children never call again.
            self.by_agent.remove(agent);
        }
        state
    }

    fn put(&mut self, agent: &AgentId, call: &ToolCallId, state: OpenCall) {
        self.latest_owner.insert(call.clone(), agent.clone());
        self.by_agent.entry(agent.clone()).or_default().insert(call.clone(), state);
    }
}

impl Normalizer {
    pub(super) fn tool(&mut self, agent: &AgentId, frame: &Frame<'_>) {
        let Some(call) = frame.update.tool_call_id.filled().map(ToolCallId::from) else {
            return self.report(DiagnosticKind::Damaged, "a tool call has no toolCallId");
        };
        if is_progress(frame) {
            return;
        }
        let known = self.open_calls.take(agent, &call);
        let begins = frame.update.session_update.is("tool_call") || frame.update.title.is_some();
        if known.is_none() && begins {
            self.note_work(agent);
        }
        let (was_open, mut state) = (known.is_some(), known.unwrap_or_default());
        let mut update = self.fields(agent, &call, frame);
        let turn = self.turn(agent);
        if update.status == Field::Set(ToolStatus::Failed) {
            if turn.cancelling || frame.claude.non_execution_kind.is("user-rejected") {
                update.status = Field::Set(ToolStatus::Cancelled);
            } else {
                turn.last_failures.push(call.clone());
            }
        }
        state.title = update.title.value().cloned().or(state.title);
        match update.preview.value() {
            Some(Preview::Diff { diffs }) => state.edited = diffs.iter().map(|diff| diff.path.clone()).collect(),
            Some(Preview::Path { path }) if frame.update.kind.is("edit") && state.edited.is_empty() => {
                state.edited.push(path.clone())
            }
            _ => {}
        }
        let status = update.status.value().cloned();
        self.launch(agent, update, frame, &state);
        if status.as_ref().is_some_and(|status| *status != ToolStatus::Pending) {
            self.drop_permissions(agent, Some(&call));
        }
        match status {
            Some(ToolStatus::Completed) => {
                state.edited.into_iter().for_each(|path| self.emit(agent, EventKind::FileModified { path }))
            }
            Some(status) if status.is_terminal() => {}
            None if !was_open && !begins => {}
            _ => self.open_calls.put(agent, &call, state),
        }
    }

    pub(super) fn fields(&mut self, agent: &AgentId, call: &ToolCallId, frame: &Frame<'_>) -> ToolUpdate {
        let (sent, mut update) = (&frame.update, ToolUpdate::new(call));
        let name = [frame.meta.tool_name, frame.claude.tool_name].into_iter().find(|name| name.is_some());
        update.name = self.text_field("name", name.unwrap_or(sent.name), str::to_owned);
        update.title = self.text_field("title", sent.title, str::to_owned);
        update.tool_kind = self.text_field("kind", sent.kind, str::to_owned);
        update.status = self.text_field("status", sent.status, |status| status.into());
        if self.scope.wants_raw(agent) {
            update.raw_input = self.raw_field(sent.raw_input);
            update.raw_output = self.raw_field(raw_output(frame));
        }
        update.chunk = sent.session_update.is("tool_call_content_chunk");
        let items = if update.chunk { vec![sent.content] } else { sent.content.items() };
        let items: Vec<Content<'_>> = items.into_iter().map(Lazy::object).collect();
        let diffs: Vec<_> = items.iter().filter(|item| item.r#type.is("diff")).flat_map(diffs).collect();
        let texts: Vec<_> =
            items.iter().filter(|item| item.r#type.is("content")).map(|item| text_of(item.content)).collect();
        let location = || {
            Some(Preview::Path { path: sent.locations.items().first()?.object::<Content<'_>>().path.filled()?.into() })
        };
        let from_input = || sent.raw_input.object::<ToolInput<'_>>().preview().or_else(location);
        update = update.preview(if diffs.is_empty() { from_input() } else { Some(Preview::Diff { diffs }) });
        if let Some(more) = frame.meta.terminal_output_delta.object::<Content<'_>>().data.filled() {
            (update.output, update.chunk) = (Field::Set(more.into()), true);
        } else if !texts.is_empty() {
            update.output = Field::Set(texts.join("\n"));
        } else if let Some(text) = raw_output(frame).filled() {
            update.output = Field::Set(text.into());
        } else if !update.chunk && (sent.content.json().starts_with('[') || self.clears(sent.content)) {
            update.output = Field::Clear;
        }
        update
    }

    pub(super) fn clears(&self, field: Lazy<'_>) -> bool {
        self.null_clears && field.is_null()
    }

    fn text_field<T>(&mut self, name: &str, field: Lazy<'_>, read: impl Fn(&str) -> T) -> Field<T> {
        match field.str() {
            Some(text) => return Field::Set(read(&text)),
            None if field.is_some() => {
                self.report(DiagnosticKind::Damaged, format!("a tool call's {name} is no string"))
            }
            None => {}
        }
        if self.clears(field) { Field::Clear } else { Field::Keep }
    }

    fn raw_field(&mut self, field: Lazy<'_>) -> Field<RawJson> {
        match field.raw() {
            Some(raw) => return Field::Set(raw),
            None if field.is_some() => self.report(
                DiagnosticKind::Limit,
                format!("JSON that is malformed or nested past {MAX_JSON_DEPTH} levels was dropped"),
            ),
            None => {}
        }
        if self.clears(field) { Field::Clear } else { Field::Keep }
    }
}

/// The Qwen daemon has two more names for it.
pub(super) fn raw_output<'a>(frame: &Frame<'a>) -> Lazy<'a> {
    let sent = &frame.update;
    [sent.raw_output, sent.output, sent.result].into_iter().find(|output| output.is_some()).unwrap_or(sent.raw_output)
}

/// What a call's end says of its foreground child.
pub(super) fn outcome_of(status: &ToolStatus) -> Option<Status> {
    match status {
        ToolStatus::Completed => Some(Status::Completed),
        ToolStatus::Failed => Some(Status::Failed),
        ToolStatus::Cancelled => Some(Status::Cancelled),
        _ => None,
    }
}

/// Qwen Code's ticks for a running call. They would reopen a finished call if they came late.
fn is_progress(frame: &Frame<'_>) -> bool {
    let ticks = !frame.meta.shell_progress.json().is_empty() || frame.meta.subagent_progress.bool() == Some(true);
    ticks && frame.update.status.is("in_progress") && frame.update.kind.json().is_empty()
}

fn diffs(item: &Content<'_>) -> Vec<Diff> {
    if let Some(path) = item.path.filled() {
        return vec![Diff::new(path).old_text(item.old_text.str()).new_text(item.new_text.str())];
    }
    // Version 2 lists the files and gives one patch for them all.
    let mut patch = item.patch.object::<Content<'_>>().text.str();
    let paths = item.changes.items().into_iter().filter_map(|change| change.object::<Content<'_>>().path.filled());
    paths.map(|path| Diff::new(path).patch(patch.take())).collect()
}
