//! The records that are neither prompts nor replies.

use offshoot_sdk::event::{Rank, Role, SessionInfo, StatusReport};
use offshoot_sdk::{AgentId, DiagnosticKind, EventKind, Status};

use super::{Place, Transcript};
use crate::harness::Output;
use crate::harness::claude::records::{Answer, Inner, Record, agent_id, key, texts_of};
use crate::harness::claude::speaker::Turn;
use crate::harness::claude::words::{Words, classify};

/// Known types that say nothing about agents.
const IGNORED: [&str; 23] = [
    "agent-color",
    "agent-name",
    "agent-setting",
    "atis-latch",
    "attribution-snapshot",
    "bridge-session",
    "call-started",
    "content-replacement",
    "cost-state",
    "file-history-delta",
    "file-history-snapshot",
    "last-prompt",
    "marble-origami-commit",
    "marble-origami-snapshot",
    "mode",
    "permission-mode",
    "pr-link",
    "relocated",
    "speculation-accept",
    "tag",
    "task-summary",
    "tools-used",
    "worktree-state",
];

records! {
    Title { custom_title, ai_title, summary, leaf_uuid }
}

pub(super) fn is_ignored(kind: &str) -> bool {
    kind.starts_with("api-request") || IGNORED.contains(&kind)
}

/// Whether an attachment of this type says anything about its agent.
pub(super) fn is_heeded(attachment: &str) -> bool {
    matches!(attachment, "queued_command" | "hook_stopped_continuation" | "max_turns_reached")
}

impl Transcript {
    pub(super) fn bookkeeping(&mut self, line: &[u8], record: &Record<'_>, out: &mut Output<'_>) {
        match record.r#type.str().as_deref() {
            Some("system") => self.system(record, out),
            Some("attachment") => self.attachment(record, out),
            Some("progress") => self.progress(record, out),
            Some("queue-operation") if record.operation.is("enqueue") => self.enqueued(record, out),
            Some("queue-operation") => {}
            Some("summary" | "ai-title" | "custom-title") => {
                self.title(&serde_json::from_slice(line).unwrap_or_default(), out)
            }
            Some("fork-context-ref") => self.opening.fork_follows = true,
            Some(kind) if is_ignored(kind) => {}
            Some(kind) => out.report(DiagnosticKind::Newer, format!("unknown record type `{kind}`")),
            None => out.report(DiagnosticKind::Damaged, "a record has no type"),
        }
    }

    fn system(&mut self, record: &Record<'_>, out: &mut Output<'_>) {
        let speaker = &mut self.voice.speaker;
        match record.subtype.str().as_deref() {
            Some("local_command") => speaker.hear(record.uuid, &texts_of(record.content), false, out),
            Some("compact_boundary" | "informational") => {
                speaker.say(Role::Notice, record.uuid, &record.content.str().unwrap_or_default(), out);
            }
            Some("turn_duration") if speaker.turn == Turn::Working => speaker.state(Status::Completed, Rank::Weak, out),
            // The request is being tried again.
            Some("api_error") => out.emit(speaker.event(EventKind::Activity)),
            _ => {}
        }
    }

    fn attachment(&mut self, record: &Record<'_>, out: &mut Output<'_>) {
        let (speaker, attachment) = (&mut self.voice.speaker, record.attachment.object::<Inner<'_>>());
        match attachment.r#type.str().as_deref() {
            // A busy agent gets prompts and notifications in the middle of its turn.
            Some("queued_command") => speaker.hear(record.uuid, &texts_of(attachment.prompt), false, out),
            // What becomes of a child is for its launch to say.
            _ if speaker.turn == Turn::Ended || self.place != Place::Session => {}
            Some("hook_stopped_continuation") => speaker.state(Status::Completed, Rank::Normal, out),
            Some("max_turns_reached") => {
                speaker.state(
                    StatusReport::new(Status::Failed).message("the limit of turns was reached"),
                    Rank::Normal,
                    out,
                );
            }
            _ => {}
        }
    }

    fn progress(&mut self, record: &Record<'_>, out: &mut Output<'_>) {
        let (speaker, data) = (&mut self.voice.speaker, record.data.object::<Inner<'_>>());
        if data.r#type.is("agent_progress") {
            let call = record.parent_tool_use_id.filled().filter(|call| speaker.is_open_launch(call));
            let child = agent_id(data.agent_id).filter(|child| !speaker.shared.lock().linked.contains(child));
            if let Some((child, call)) = child.zip(call) {
                speaker.link(&child, Some(&call.into()), Rank::Normal, false, out);
            }
        } else if !data.r#type.is("hook_progress") && self.introduced {
            out.emit(speaker.event(EventKind::Activity));
        }
    }

    fn enqueued(&mut self, record: &Record<'_>, out: &mut Output<'_>) {
        let speaker = &mut self.voice.speaker;
        for text in texts_of(record.content) {
            if let Words::Notification(text) = classify(&text) {
                speaker.notified(text, true, out);
            } else if let Ok(task) = serde_json::from_str::<Answer<'_>>(&text)
                && task.task_type.is("local_agent")
                && let Some((child, call)) = agent_id(task.task_id).zip(task.tool_use_id.filled())
            {
                speaker.link(&child, Some(&call.into()), Rank::Normal, false, out);
            }
        }
    }

    fn title(&mut self, title: &Title<'_>, out: &mut Output<'_>) {
        let speaker = &self.voice.speaker;
        if speaker.agent != AgentId::root() {
            return;
        }
        for (text, rank) in [(title.custom_title, Rank::Strong), (title.ai_title, Rank::Normal)] {
            if let Some(text) = text.filled() {
                out.emit(speaker.event(SessionInfo::new().title(text)).rank(rank));
            }
        }
        if let Some((leaf, summary)) = key(title.leaf_uuid).zip(title.summary.filled()) {
            self.chain.summarize(leaf, summary.into(), out);
        }
    }
}
