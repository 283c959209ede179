//! The decoder for one Qwen Code transcript, of the root or of a child. This file parses each record, emits its text
//! and token usage, and detects rewinds. Tool calls and system records are handled in the sibling modules.

use offshoot_sdk::decode;
use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{AgentInfo, AgentState, RequestUsage, Role, SessionInfo, TextUpdate, WakeFact};
use offshoot_sdk::{AgentKind, ContextWindow, DiagnosticKind, EventKind, Status};

use super::layout;
use super::prompt::{ends_with_hook_context, typed_text, without_hook_context};
use super::records::{INLINE_PLACEHOLDER, Message, Part, Payload, Record, TokenCounts, UsageMetadata};
use super::state::QwenDecoder;
use crate::harness::kit::has_unreadable_count;
use crate::harness::kit::{fast_hash, stable_hash};
use crate::harness::{Decoder, Output};

/// Qwen Code names a child's files only by its agent type and its launch's call id, so two children can share a file.
const SHARED_FILE: &str = "subagents of one type had the same call id and share this file, so they are shown as one";

/// The mark of the place before the first record.
const START_MARK: u64 = 0;

impl QwenDecoder {
    fn on_first_record(&mut self, record: &Record<'_>, out: &mut Output<'_>) {
        if self.is_root && (record.agent_id.is_some() || layout::root_of(out.path()).is_some()) {
            // A child's transcript is being read as the root, because its session's transcript is missing.
            let info = AgentInfo::new().kind(AgentKind::Subagent).agent_type(record.agent_name.filled());
            out.emit(self.context.event(info));
        } else if self.is_root {
            out.emit(self.context.event(SessionInfo::new().id(record.session_id.filled())));
            out.emit(self.context.event(WakeFact::ResultsWakeParents).copied(false));
            self.first_prompt.begin(self.context.at);
        } else {
            if let Some(id) = record.agent_id.filled().filter(|id| self.context.agent != &**id) {
                let alias = std::mem::replace(&mut self.context.agent, id.into());
                out.emit(self.context.event(EventKind::Alias { alias }));
            }
            out.emit(self.context.event(EventKind::Ready));
        }
        out.emit(self.context.event(AgentInfo::new().cwd(record.cwd.filled())));
    }

    /// Whether the record starts another chain in the file: it has no parent, and it is neither the first record nor a
    /// repeat.
    fn starts_new_chain(&self, record: &Record<'_>) -> bool {
        let is_new = |uuid: &str| !self.seen.is_empty() && !self.seen.contains(&fast_hash(uuid.as_bytes()));
        record.parent_uuid.is_null() && record.uuid.filled().is_some_and(|uuid| is_new(&uuid))
    }

    /// Emits a rewind if a new record continues from an earlier record than the last.
    ///
    /// Each record names the record before it in `parentUuid`. For example, after A, B and C, a record whose parent is
    /// A rewinds B and C. A `rewind` record without a parent goes back to before the first prompt.
    fn follow_chain(&mut self, record: &Record<'_>, out: &mut Output<'_>) {
        let [own, parent] =
            [record.uuid, record.parent_uuid].map(|uuid| uuid.filled().map(|uuid| fast_hash(uuid.as_bytes())));
        let Some(own) = own.filter(|own| !self.seen.contains(own)) else { return };
        // Several records can share a uuid, so the place after one is known only when the next uuid appears.
        out.emit(self.context.event(EventKind::Mark { mark: self.last.unwrap_or(START_MARK) }));
        let target = match parent {
            Some(parent) => Some(parent).filter(|parent| Some(*parent) != self.last && self.seen.contains(parent)),
            None => record.subtype.is("rewind").then_some(START_MARK),
        };
        if let Some(mark) = target {
            out.emit(self.context.event(EventKind::RewindToMark { mark }));
        }
        self.seen.insert(own);
        self.last = Some(own);
    }

    fn emit_text(&self, role: Role, record: &Record<'_>, text: &str, out: &mut Output<'_>) {
        out.emit(self.context.event(self.text_update(role, record, text)));
    }

    fn text_update(&self, role: Role, record: &Record<'_>, text: &str) -> TextUpdate {
        // Records that share a uuid are parts of one message. The key includes a hash of the text, so that different
        // parts are kept and a repeated record is not shown twice.
        let key = record.uuid.filled().map(|uuid| format!("{uuid}:{}", stable_hash(text.as_bytes())));
        TextUpdate::new(role, text).key(key).inherited(self.context.copied)
    }

    fn on_prompt(&mut self, record: &Record<'_>, parts: &[Part<'_>], out: &mut Output<'_>) {
        // If a child ends while the agent works, Qwen Code writes its notification after the next tool results. The
        // turn then continues.
        self.follows_tool_result &= record.subtype.is("notification");
        let continues_turn = self.follows_tool_result && !self.cancelled;
        if !record.subtype.is("mid_turn_user_message") && !continues_turn {
            self.cancelled = false;
            self.calls.clear_open();
            out.emit(self.context.event(EventKind::TurnStarted));
        }
        let part_text = |part: &Part<'_>| {
            part.text.str().map(String::from).or_else(|| part.inline_data.is_some().then(|| INLINE_PLACEHOLDER.into()))
        };
        let text = parts.iter().filter_map(part_text).collect::<Vec<_>>().join("\n");
        let payload: Payload<'_> = record.system_payload.object();
        let is_from_harness = record.provenance.is("system")
            || matches!(record.subtype.str().as_deref(), Some("notification" | "cron" | "goal_runtime"));
        if is_from_harness {
            let notice = self.notification(payload, &without_hook_context(&text), out);
            self.emit_text(Role::Notice, record, &notice, out);
        } else {
            // Without a hook's context, the text for display is only a short label.
            let has_hook_context = payload.hook_context.is_some() || ends_with_hook_context(&text);
            let text = typed_text(&text, if has_hook_context { payload.display_text } else { Lazy::default() });
            let mut update = self.text_update(Role::User, record, &text);
            if out.scope().wants_blocks(&self.context.agent) {
                let placeholder = |part: &Part<'_>| part.inline_data.is_some().then_some(INLINE_PLACEHOLDER);
                update.attachments =
                    parts.iter().filter_map(|part| Some(part.attachment()?.placeholder(placeholder(part)))).collect();
            }
            out.emit(self.context.event(update));
        }
    }

    fn on_reply(&mut self, record: &Record<'_>, parts: &[Part<'_>], out: &mut Output<'_>) {
        self.cancelled = false;
        let same_role =
            |a: &Part<'_>, b: &Part<'_>| a.text.is_some() && b.text.is_some() && a.thought.bool() == b.thought.bool();
        for (index, run) in parts.chunk_by(same_role).enumerate() {
            if run[0].function_call.is_some() {
                self.on_call(record, index, run[0].function_call.object(), out);
            } else {
                let role = if run[0].thought.bool() == Some(true) { Role::Thought } else { Role::Assistant };
                self.emit_text(role, record, &run.iter().filter_map(|part| part.text.str()).collect::<String>(), out);
            }
        }
        // A reply without calls ends the root's turn. A child writes its text and its calls as separate records, so
        // only its sidecar can show that it has finished.
        let ends_turn = self.is_root && !parts.iter().any(|part| part.function_call.is_some());
        out.emit(self.context.event(if ends_turn { Status::Completed } else { Status::Running }));
    }

    /// Emits the token usage of an assistant record, or a usage gap if the record has text but no counts.
    fn emit_usage(&mut self, record: &Record<'_>, out: &mut Output<'_>) {
        let usage: UsageMetadata<'_> = record.usage_metadata.object();
        let has_text = || {
            record
                .message
                .object::<Message<'_>>()
                .parts
                .items()
                .iter()
                .any(|part| part.object::<Part<'_>>().text.is_some())
        };
        self.pending_usage = None;
        if usage.prompt_token_count.is_some() || usage.candidates_token_count.is_some() {
            let counts = TokenCounts {
                input: usage.prompt_token_count,
                cached: usage.cached_content_token_count,
                output: usage.candidates_token_count,
                thoughts: usage.thoughts_token_count,
                tool_input: usage.tool_use_prompt_token_count,
                total: usage.total_token_count,
            };
            let mut tokens = counts.tokens();
            // Qwen Code does not write this count. Only Offshoot's `TranscriptWriter` does.
            tokens.cache_write = usage.cache_creation_token_count.u64().unwrap_or(0).min(tokens.input);
            tokens.input -= tokens.cache_write;
            let request =
                record.uuid.filled().map_or_else(|| format!("{}:{:?}", out.path().display(), out.line()), String::from);
            let is_partial = has_unreadable_count([counts.input, counts.cached, counts.output, counts.thoughts]);
            let usage = RequestUsage::new(request, tokens).model(record.model.filled()).partial(is_partial);
            out.emit(self.context.event(usage));
        } else if has_text() {
            out.emit(self.context.event(EventKind::UsageGap));
        }
        if let Some((size, used)) = record.context_window_size.u64().zip(usage.prompt_token_count.u64()) {
            self.set_context_window(ContextWindow::new(used, size), out);
        }
    }

    fn set_context_window(&mut self, window: ContextWindow, out: &mut Output<'_>) {
        if out.scope().wants_tree() && self.context_window.replace(window) != Some(window) {
            out.emit(self.context.event(AgentState::new().context_window(window)));
        }
    }
}

impl Decoder for QwenDecoder {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let record: Record<'_> = decode::parse(record)?;
        let kind = record.r#type.str().unwrap_or_default();
        if !matches!(&*kind, "user" | "assistant" | "tool_result" | "system") {
            out.report(DiagnosticKind::Newer, format!("unknown record type `{kind}`"));
            return Ok(());
        }
        self.context.at = record.timestamp.time();
        self.context.copied = record.forked_from.is_some();
        if !self.has_first_record {
            self.has_first_record = true;
            self.on_first_record(&record, out);
        } else if !self.is_root && kind == "user" && self.starts_new_chain(&record) {
            out.report(DiagnosticKind::Damaged, SHARED_FILE);
        }
        if kind == "assistant" && !self.context.copied {
            self.emit_usage(&record, out);
        }
        if out.scope().wants_tree() {
            self.follow_chain(&record, out);
        }
        if kind == "system" {
            self.on_system_record(&record, out);
        } else if out.scope().wants_tree() || self.is_root {
            self.first_prompt.end();
            let parts = record.message.object::<Message<'_>>().parts;
            if !parts.json().starts_with('[') {
                out.report(DiagnosticKind::Damaged, format!("a record of type `{kind}` has no parts"));
            }
            let parts: Vec<Part<'_>> = parts.items().into_iter().map(Lazy::object).collect();
            if kind != "user" {
                self.follows_tool_result = kind == "tool_result";
            }
            match &*kind {
                "user" => self.on_prompt(&record, &parts, out),
                "assistant" => self.on_reply(&record, &parts, out),
                _ => self.on_results(&record, &parts, out),
            }
        }
        Ok(())
    }

    fn damaged(&mut self, remains: &[u8], out: &mut Output<'_>) {
        // A reply that cannot be read has lost its tokens.
        if memchr::memmem::find(remains, br#""assistant""#).is_some() {
            out.emit(self.context.event(EventKind::UsageGap));
        }
    }

    fn missing(&mut self, out: &mut Output<'_>) {
        out.report(DiagnosticKind::Missing, "a subagent's transcript is gone");
    }
}
