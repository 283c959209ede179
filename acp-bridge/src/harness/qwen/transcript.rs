//! One transcript, the root's or a child's: its chain of records, their text and their tokens.

use foldhash::HashMap;
use offshoot_sdk::decode;
use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{AgentInfo, RequestUsage, Role, SessionInfo, TextUpdate};
use offshoot_sdk::{AgentId, AgentKind, DiagnosticKind, Event, EventKind, Status, Timestamp, Tokens};

use super::calls::QwenCalls;
use super::layout;
use super::records::{Message, Part, Record, UsageMetadata};
use super::telemetry::Teammates;
use crate::cursor::fingerprint;
use crate::harness::{Decoder, Output};

/// Qwen Code names a child's files by its type and its launch's id alone.
const SHARED_FILE: &str = "subagents of one type had the same call id and share this file, so they are shown as one";

pub(super) struct QwenDecoder {
    pub agent: AgentId,
    pub is_root: bool,
    /// The time of the record that is being decoded.
    pub at: Option<Timestamp>,
    /// That record was copied from the session that this one branched from.
    pub inherited: bool,
    /// The turn was cancelled, and the rest of its batch of results does not revive it.
    pub cancelled: bool,
    pub calls: QwenCalls,
    pub teammates: Teammates,
    /// The root's latest response in the telemetry, until its own record comes.
    pub pending_usage: Option<RequestUsage>,
    has_first_record: bool,
    /// Each record's time by the fingerprint of its uuid, to know where a later branch leaves the chain.
    times: HashMap<u64, Option<Timestamp>>,
    last: Option<u64>,
}

impl QwenDecoder {
    pub fn of_root() -> Self {
        Self { is_root: true, ..Self::of_child(AgentId::root()) }
    }

    pub fn of_child(agent: AgentId) -> Self {
        let (calls, teammates, times) = Default::default();
        Self {
            agent,
            is_root: false,
            at: None,
            inherited: false,
            cancelled: false,
            calls,
            teammates,
            pending_usage: None,
            has_first_record: false,
            times,
            last: None,
        }
    }

    pub fn event(&self, kind: impl Into<EventKind>) -> Event {
        Event::new(&self.agent, kind).at(self.at)
    }

    fn on_first_record(&mut self, record: &Record<'_>, out: &mut Output<'_>) {
        if self.is_root && (record.agent_id.is_some() || layout::root_of(out.path()).is_some()) {
            // A child whose session is gone.
            out.emit(self.event(AgentInfo::new().kind(AgentKind::Subagent).agent_type(record.agent_name.filled())));
        } else if self.is_root {
            out.emit(self.event(SessionInfo::new().id(record.session_id.filled())));
        } else {
            if let Some(id) = record.agent_id.filled().filter(|id| self.agent != &**id) {
                let alias = std::mem::replace(&mut self.agent, id.into());
                out.emit(self.event(EventKind::Alias { alias }));
            }
            out.emit(self.event(EventKind::Ready));
        }
        out.emit(self.event(AgentInfo::new().cwd(record.cwd.filled())));
    }

    /// Whether this is the first record of a chain that has not been seen.
    fn starts_new_chain(&self, record: &Record<'_>) -> bool {
        let is_new = |uuid: &str| !self.times.is_empty() && !self.times.contains_key(&fingerprint(uuid.as_bytes()));
        record.parent_uuid.is_null() && record.uuid.filled().is_some_and(|uuid| is_new(&uuid))
    }

    fn follow_chain(&mut self, record: &Record<'_>, out: &mut Output<'_>) {
        let [own, parent] =
            [record.uuid, record.parent_uuid].map(|uuid| uuid.filled().map(|uuid| fingerprint(uuid.as_bytes())));
        let Some(own) = own.filter(|own| !self.times.contains_key(own)) else { return };
        if let Some(&Some(to)) = parent.filter(|_| parent != self.last).and_then(|parent| self.times.get(&parent)) {
            out.emit(self.event(EventKind::Rewind { to }));
        }
        self.times.insert(own, self.at);
        self.last = Some(own);
    }

    fn emit_text(&self, role: Role, record: &Record<'_>, text: &str, out: &mut Output<'_>) {
        // Records that share a uuid are parts of one message, unless they are the same record twice.
        let key = record.uuid.filled().map(|uuid| format!("{uuid}:{}", fingerprint(text.as_bytes())));
        out.emit(self.event(TextUpdate::new(role, text).key(key).inherited(self.inherited)));
    }

    fn on_prompt(&mut self, record: &Record<'_>, parts: &[Part<'_>], out: &mut Output<'_>) {
        if !record.subtype.is("mid_turn_user_message") {
            self.cancelled = false;
            self.calls.clear_open();
            out.emit(self.event(EventKind::TurnStarted));
        }
        let part_text = |part: &Part<'_>| {
            part.text.str().map(String::from).or_else(|| part.inline_data.is_some().then(|| "[image]".into()))
        };
        let text = parts.iter().filter_map(part_text).collect::<Vec<_>>().join("\n");
        if record.subtype.is("notification") {
            let notice = self.notification(record.system_payload.object(), &text, out);
            self.emit_text(Role::Notice, record, &notice, out);
        } else {
            self.emit_text(Role::User, record, &text, out);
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
        // A child writes its text and its calls as separate records, so only its sidecar can say that it is done.
        let ends_turn = self.is_root && !parts.iter().any(|part| part.function_call.is_some());
        out.emit(self.event(if ends_turn { Status::Completed } else { Status::Running }));
    }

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
            let mut tokens =
                tokens(usage.prompt_token_count, usage.cached_content_token_count, usage.candidates_token_count);
            // Only `TranscriptWriter` has this count.
            tokens.cache_write = usage.cache_creation_token_count.u64().unwrap_or(0).min(tokens.input);
            tokens.input -= tokens.cache_write;
            let request =
                record.uuid.filled().map_or_else(|| format!("{}:{:?}", out.path().display(), out.line()), String::from);
            out.emit(self.event(RequestUsage::new(request, tokens).model(record.model.filled())));
        } else if has_text() {
            out.emit(self.event(EventKind::UsageGap));
        }
    }
}

/// Qwen Code's input includes the cached part, and its output the thoughts.
pub(super) fn tokens(input: Lazy<'_>, cached: Lazy<'_>, output: Lazy<'_>) -> Tokens {
    let [input, cached, output] = [input, cached, output].map(|count| count.u64().unwrap_or(0));
    Tokens::new(input.saturating_sub(cached), 0, cached, output)
}

impl Decoder for QwenDecoder {
    fn start(&mut self, out: &mut Output<'_>) {
        if self.is_root {
            layout::read_children(out);
        }
    }

    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let record: Record<'_> = decode::parse(record)?;
        let kind = record.r#type.str().unwrap_or_default();
        if !matches!(&*kind, "user" | "assistant" | "tool_result" | "system") {
            out.report(DiagnosticKind::Newer, format!("unknown record type `{kind}`"));
            return Ok(());
        }
        (self.at, self.inherited) = (record.timestamp.time(), record.forked_from.is_some());
        if !std::mem::replace(&mut self.has_first_record, true) {
            self.on_first_record(&record, out);
        } else if !self.is_root && kind == "user" && self.starts_new_chain(&record) {
            out.report(DiagnosticKind::Damaged, SHARED_FILE);
        }
        if kind == "assistant" && !self.inherited {
            self.emit_usage(&record, out);
        }
        if out.scope().wants_tree() {
            self.follow_chain(&record, out);
        }
        if kind == "system" {
            self.on_system_record(&record, out);
        } else if out.scope().wants_tree() || self.is_root {
            let parts = record.message.object::<Message<'_>>().parts;
            if !parts.json().starts_with('[') {
                out.report(DiagnosticKind::Damaged, format!("a record of type `{kind}` has no parts"));
            }
            let parts: Vec<Part<'_>> = parts.items().into_iter().map(Lazy::object).collect();
            match &*kind {
                "user" => self.on_prompt(&record, &parts, out),
                "assistant" => self.on_reply(&record, &parts, out),
                _ => self.on_results(&record, &parts, out),
            }
        }
        Ok(())
    }

    fn missing(&mut self, out: &mut Output<'_>) {
        out.report(DiagnosticKind::Missing, "a subagent's transcript is gone");
    }
}
