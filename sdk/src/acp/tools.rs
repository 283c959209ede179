//! Converts ACP's `tool_call` updates into tool events. This file combines an update with what is known of its call.

use super::Normalizer;
use super::calls::{CallState, PreviewSource};
use super::dialect::facts::first_present;
use super::dialect::{self, CallView, UpdateReader, is_question_tool};
use super::tool_fields::CallDetails;
use super::updates::ParsedUpdate;
use super::wire::Update;
use crate::decode::ToolInput;
use crate::event::{EventKind, Field, ToolUpdate};
use crate::ids::{AgentId, ToolCallId};
use crate::model::{DiagnosticKind, Preview, Status, ToolStatus};

impl Normalizer {
    /// Handles the start of a tool call of `agent`, or an update to one, which arrived on the session of `session`.
    /// `can_start_turn` says whether a new call shows that an agent which had stopped is working again.
    pub(super) fn on_tool_update(
        &mut self,
        session: &AgentId,
        agent: &AgentId,
        parsed: &ParsedUpdate<'_>,
        can_start_turn: bool,
    ) {
        let sent = &parsed.update;
        let Some(call) = sent.tool_call_id.filled().map(ToolCallId::from) else {
            return self.emit_diagnostic(DiagnosticKind::Damaged, "a tool call has no toolCallId");
        };
        let mut facts = parsed.meta.dialects.call_facts(sent);
        facts.empty_old_text_is_new |= dialect::sends_empty_old_text(self);
        if facts.is_progress {
            // A progress update that arrives late would reopen a finished call.
            return;
        }
        let known = self.calls.take(agent, &call);
        let is_known = known.is_some();
        let mut state = known.unwrap_or_default();
        // A `tool_call` for a call that has ended uses the id again, unless the call's turn has just been cut short.
        let is_start = sent.session_update.is("tool_call");
        let restarts = is_start && state.ended_as.is_some() && !(state.interrupted && self.turn(agent).was_cut_short());
        let begins = restarts || (!is_known && (is_start || sent.title.is_some()));
        if begins && (can_start_turn || self.turn(agent).status.is_none()) {
            self.mark_active(agent);
        }
        if restarts && !self.is_cancelling(agent) {
            *state = CallState {
                stated_outcome: state.stated_outcome,
                output: state.output.restarted(),
                ..Default::default()
            };
        }

        let (update, details) = self.read_call(agent, &call, sent, &facts);
        let mut update = update.ready(facts.ready);
        self.merge_status(agent, &mut update, &mut state, facts.rejected, !is_known && !begins);
        self.merge_preview(&mut update, &mut state, &details);
        merge_other_fields(&mut update, &mut state, sent);
        self.merge_output(session, agent, &mut update, &mut state, details.terminal_id, facts.terminal.as_ref());

        let status = update.status.value().cloned();
        let raw_output = first_present(sent.raw_output, facts.raw_output);
        let view = CallView {
            update: sent,
            harness: self.harness,
            is_known_launch: self.launches.get(agent, &call).is_some(),
            title: state.title.as_deref(),
            status: status.as_ref(),
            raw_output,
        };
        let launch_facts = parsed.meta.dialects.launch_facts(&view).unwrap_or_default();
        if raw_output.is_some() || self.clears(raw_output) {
            state.stated_outcome = launch_facts.outcome;
            update.outcome = state.stated_outcome.map_or(Field::Clear, Field::Set);
        }
        self.emit_tool_update(agent, update, &view, launch_facts, state.stated_outcome);
        if let Some(status) = status.as_ref().filter(|status| **status != ToolStatus::Pending) {
            self.resolve_waits_of_call(agent, &call, status.is_terminal());
        }
        if state.ended_as == Some(ToolStatus::Completed) {
            for path in state.edits.take_changed_files() {
                self.emit(agent, EventKind::FileModified { path });
            }
        }
        self.calls.put(agent, &call, state);
    }

    /// Decides which status an update gives to its call. `is_stray` is true for an update to a call whose start was not
    /// seen.
    ///
    /// - ACP version 1 reports a cancelled call as `failed`. So a failure counts as cancelled if the client has
    ///   cancelled the turn, or if a dialect says that the user rejected the call. Any other failure is remembered in
    ///   `trailing_failures`, because the turn may still end as cancelled.
    /// - Any other end is accepted, also after a cancel. The agent may have finished before it saw the cancel.
    /// - An update that was on its way when the turn was cut short does not open its call.
    fn merge_status(
        &mut self,
        agent: &AgentId,
        update: &mut ToolUpdate,
        state: &mut CallState,
        is_rejected: bool,
        is_stray: bool,
    ) {
        let is_cancelling = self.is_cancelling(agent);
        let turn = self.turn(agent);
        match &update.status {
            Field::Set(ToolStatus::Failed) if is_cancelling || is_rejected => {
                update.status = Field::Set(ToolStatus::Cancelled);
            }
            Field::Set(status) if status.is_terminal() => {}
            _ if state.interrupted || (state.ended_as.is_some() && turn.was_cut_short()) => update.status = Field::Keep,
            _ if is_cancelling || (is_stray && turn.was_cut_short()) => {
                update.status = Field::Set(ToolStatus::Cancelled);
            }
            _ => {}
        }
        if update.status == Field::Keep {
            return;
        }
        if state.ended_as == Some(ToolStatus::Failed) {
            turn.trailing_failures.retain(|call| *call != update.tool_call_id);
        }
        state.ended_as = update.status.value().filter(|status| status.is_terminal()).cloned();
        state.interrupted = state.ended_as == Some(ToolStatus::Cancelled) && (state.interrupted || is_cancelling);
        if state.ended_as == Some(ToolStatus::Failed) {
            turn.trailing_failures.push(update.tool_call_id.clone());
        }
    }

    /// Records what an update says about changed files, and keeps the preview that says most.
    fn merge_preview(&mut self, update: &mut ToolUpdate, state: &mut CallState, details: &CallDetails) {
        if update.tool_kind != Field::Keep {
            state.edits.set_kind(update.tool_kind.value().map(String::as_str));
        }
        if update.locations != Field::Keep {
            state.edits.set_locations(update.locations.value().map_or(&[], Vec::as_slice));
        }
        let Field::Set(preview) = &mut update.preview else { return };
        let mut is_shown = details.preview_source >= state.preview_source;
        match (details.preview_source, &mut *preview) {
            (PreviewSource::Content, Preview::Diff { diffs }) => {
                is_shown = state.edits.add_diffs(diffs, update.chunk, details.lists_changes);
                if !is_shown {
                    self.emit_diagnostic(DiagnosticKind::Limit, "a tool call has too many diffs to show them all");
                }
            }
            (PreviewSource::Input, Preview::Path { path }) => state.edits.set_input_path(path),
            (PreviewSource::Input, Preview::Diff { diffs }) if !diffs.is_empty() => {
                let path = diffs[0].path.clone();
                state.edits.set_input_path(&path);
                if !state.edits.input_can_be_edit() {
                    *preview = Preview::Path { path };
                }
            }
            _ => {}
        }
        if is_shown {
            state.preview_source = details.preview_source;
        } else {
            update.preview = Field::Keep;
        }
    }
}

/// Handles the title, the attachments and the questions of an update.
fn merge_other_fields(update: &mut ToolUpdate, state: &mut CallState, sent: &Update<'_>) {
    if let Some(title) = update.title.value() {
        state.title = Some(title.clone());
    }
    match update.attachments {
        Field::Set(_) => state.has_attachments = true,
        Field::Clear if !std::mem::take(&mut state.has_attachments) => update.attachments = Field::Keep,
        _ => {}
    }
    // Codex's adapter gives the name of a tool as the title.
    state.is_question_tool |=
        [&update.name, &update.title].into_iter().filter_map(Field::value).any(|name| is_question_tool(name));
    if state.is_question_tool {
        let questions = sent.raw_input.object::<ToolInput<'_>>().questions();
        if !questions.is_empty() {
            update.questions = Field::Set(questions);
        }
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
