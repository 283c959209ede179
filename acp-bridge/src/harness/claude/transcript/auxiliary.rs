//! Decodes the transcript records that are neither prompts nor replies: system notices, attachments, progress updates,
//! queue operations and titles. It also lists the record types that are ignored.

use offshoot_sdk::decode::parse;
use offshoot_sdk::event::{AgentInfo, Rank, Role, SessionInfo, StatusReport, WakeFact};
use offshoot_sdk::{AgentId, DiagnosticKind, EventKind, Status};

use super::{TranscriptDecoder, TranscriptKind};
use crate::harness::Output;
use crate::harness::claude::agent_decoder::TurnPhase;
use crate::harness::claude::last_records::LastRecordFields;
use crate::harness::claude::prompt_markup::plain_title;
use crate::harness::claude::records::{
    NestedFields, ProgressData, StructuredResult, TranscriptRecord, agent_id, blocks_of, id_hash, texts_of,
};
use crate::harness::claude::user_text::{UserText, classify, is_automatic};

/// Known types that say nothing about agents.
const IGNORED: &[&str] = &[
    "agent-color",
    "agent-name",
    "agent-setting",
    "artifact-autoreact-ledger",
    "artifact-comment-monitor",
    "atis-latch",
    "attribution-snapshot",
    "bridge-session",
    "call-started",
    "content-replacement",
    "dev-mods",
    "ended-by-model",
    "file-history-delta",
    "file-history-snapshot",
    "frame-link",
    "history-suppression",
    "isolation-latch",
    "last-prompt",
    "marble-origami-commit",
    "marble-origami-snapshot",
    "memory-mode",
    "mode",
    "observer-ref",
    "pr-link",
    "repl-mode",
    "session-owner",
    "speculation-accept",
    "tag",
    "task-summary",
    "tools-used",
    "worktree-state",
];

/// The types of bookkeeping that matter even when only tokens are wanted.
pub(super) const SESSION_RECORDS: [&str; 3] = ["cost-state", "continued-in", "relocated"];

records! {
    TitleRecord { custom_title, ai_title, summary, leaf_uuid }
    CompactBoundary { compact_metadata, trigger }
}

pub(super) fn is_ignored(kind: &str) -> bool {
    kind.starts_with("api-request") || IGNORED.contains(&kind)
}

/// Whether an attachment of this type can produce an event. The list must match [`TranscriptDecoder::attachment`].
pub(super) fn is_relevant_attachment(attachment: &str) -> bool {
    matches!(attachment, "queued_command" | "hook_stopped_continuation" | "max_turns_reached")
}

impl TranscriptDecoder {
    pub(super) fn decode_auxiliary(&mut self, line: &[u8], record: &TranscriptRecord<'_>, out: &mut Output<'_>) {
        match record.r#type.str().as_deref() {
            Some("system") => self.system(line, record, out),
            Some("attachment") => self.attachment(record, out),
            Some("progress") => self.progress(record, out),
            Some("queue-operation") if record.operation.is("enqueue") => self.enqueued(record, out),
            // A `dequeue` is followed by the turn that it starts. The other operations start none.
            Some("queue-operation") if record.operation.is("remove") || record.operation.is("popAll") => {
                out.emit(self.messages.decoder.context.event(WakeFact::Unqueued))
            }
            Some("queue-operation") => {}
            Some("summary" | "ai-title" | "custom-title") => {
                self.title(&serde_json::from_slice(line).unwrap_or_default(), out)
            }
            Some("permission-mode") => self.messages.decoder.set_mode(record.permission_mode, out),
            Some("cost-state") => self.on_exit(line, out),
            Some("continued-in") => {
                self.continuation.next = parse::<LastRecordFields<'_>>(line).unwrap_or_default().next_session();
            }
            Some("relocated") => {
                let cwd = parse::<LastRecordFields<'_>>(line).unwrap_or_default().relocated_cwd.filled();
                // Use `Strong`, so that this wins over the directory in the first record.
                out.emit(self.messages.decoder.context.event(AgentInfo::new().cwd(cwd)).rank(Rank::Strong));
            }
            Some("fork-context-ref") => self.prefix.fork_follows = true,
            Some(kind) if is_ignored(kind) => {}
            Some(kind) => out.report(DiagnosticKind::Newer, format!("unknown record type `{kind}`")),
            None => out.report(DiagnosticKind::Damaged, "a record has no type"),
        }
    }

    fn system(&mut self, line: &[u8], record: &TranscriptRecord<'_>, out: &mut Output<'_>) {
        let decoder = &mut self.messages.decoder;
        if record.subtype.is("compact_boundary")
            && let Ok(boundary) = parse::<CompactBoundary<'_>>(line)
            && boundary.compact_metadata.object::<CompactBoundary<'_>>().trigger.is("auto")
        {
            decoder.on_automatic_compaction(out);
        }
        match record.subtype.str().as_deref() {
            Some("local_command") => decoder.on_user_texts(record.uuid, &texts_of(record.content), &[], false, out),
            Some("compact_boundary" | "informational" | "model_fallback" | "model_refusal_fallback") => {
                decoder.emit_text(Role::Notice, record.uuid, &record.content.str().unwrap_or_default(), out);
            }
            Some("turn_duration" | "stop_hook_summary") if decoder.turn == TurnPhase::Working => {
                decoder.set_status(Status::Completed, Rank::Weak, out)
            }
            Some("turn_duration" | "stop_hook_summary") => self.messages.confirm_end(out),
            // Claude Code is retrying the request, so the agent is still active.
            Some("api_error") => out.emit(decoder.context.event(EventKind::Activity)),
            _ => {}
        }
    }

    fn attachment(&mut self, record: &TranscriptRecord<'_>, out: &mut Output<'_>) {
        let decoder = &mut self.messages.decoder;
        let attachment = record.attachment.object::<NestedFields<'_>>();
        match attachment.r#type.str().as_deref() {
            // A busy agent gets prompts and notifications in the middle of its turn.
            Some("queued_command") if is_automatic(attachment.origin) => {
                decoder.on_automatic_texts(record.uuid, &texts_of(attachment.prompt), false, out)
            }
            Some("queued_command") if attachment.is_meta.bool() == Some(true) && !attachment.origin.is_some() => {
                decoder.on_automatic_texts(record.uuid, &texts_of(attachment.prompt), false, out)
            }
            Some("queued_command") => decoder.on_user_texts(
                record.uuid,
                &texts_of(attachment.prompt),
                &blocks_of(attachment.prompt),
                false,
                out,
            ),
            // The other attachments end a turn. Skip them for a child, whose outcome comes from its launch's result.
            _ if decoder.turn == TurnPhase::Ended || self.kind != TranscriptKind::Session => {}
            Some("hook_stopped_continuation") => decoder.set_status(Status::Completed, Rank::Normal, out),
            Some("max_turns_reached") => {
                decoder.set_status(
                    StatusReport::new(Status::Failed).message("the limit of turns was reached"),
                    Rank::Normal,
                    out,
                );
            }
            _ => {}
        }
    }

    /// Decodes a `progress` record. An `agent_progress` record links a child to its launch before the launch has a
    /// result. Any other progress, except that of a hook, shows that the agent is active. The start of a
    /// `Stop` hook shows that the reply is complete.
    fn progress(&mut self, record: &TranscriptRecord<'_>, out: &mut Output<'_>) {
        let decoder = &mut self.messages.decoder;
        let no_data = ProgressData::default();
        let data = record.data.object().unwrap_or(&no_data);
        if data.r#type.is("agent_progress") {
            let call = record.parent_tool_use_id.filled().filter(|call| decoder.is_open_launch(call));
            let child = agent_id(data.agent_id).filter(|child| !decoder.shared.lock().linked.contains(child));
            if let Some((child, call)) = child.zip(call) {
                decoder.link(&child, Some(&call.into()), Rank::Normal, false, out);
            }
        } else if data.hook_event.is("Stop") {
            self.messages.confirm_end(out);
        } else if !data.r#type.is("hook_progress") && self.identified {
            out.emit(decoder.context.event(EventKind::Activity));
        }
    }

    /// Decodes a queued item. Its text matters if it is a notification that a task has ended, or a JSON object that
    /// names a child and its launch.
    fn enqueued(&mut self, record: &TranscriptRecord<'_>, out: &mut Output<'_>) {
        let decoder = &mut self.messages.decoder;
        out.emit(decoder.context.event(WakeFact::Queued));
        for text in texts_of(record.content) {
            if let UserText::Notification(text) = classify(&text) {
                decoder.on_notifications(text, true, out);
            } else if let Ok(task) = serde_json::from_str::<StructuredResult<'_>>(&text)
                && task.task_type.is("local_agent")
                && let Some((child, call)) = agent_id(task.task_id).zip(task.tool_use_id.filled())
            {
                decoder.link(&child, Some(&call.into()), Rank::Normal, false, out);
            }
        }
    }

    /// Emits the session's title. A title that a person set outranks a generated one, which outranks a summary.
    fn title(&mut self, title: &TitleRecord<'_>, out: &mut Output<'_>) {
        let decoder = &self.messages.decoder;
        if decoder.context.agent != AgentId::root() {
            return;
        }
        for (text, rank) in [(title.custom_title, Rank::Strong), (title.ai_title, Rank::Normal)] {
            if let Some(text) = text.str().map(|text| plain_title(&text)).filter(|text| !text.is_empty()) {
                out.emit(decoder.context.event(SessionInfo::new().title(text)).rank(rank));
            }
        }
        if let Some((leaf, summary)) = id_hash(title.leaf_uuid).zip(title.summary.filled()) {
            self.chain.summarize(leaf, plain_title(&summary), out);
        }
    }
}
