//! `AgentDecoder`: decodes one session's row, messages and parts, in order, into the events of one agent.
//!
//! An assistant message is one request to a model. No row holds a status, so the way in which a message ends gives it.

use std::collections::{HashMap, HashSet};

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{AgentInfo, Role, SessionInfo, StatusReport, TextUpdate, WakeFact};
use offshoot_sdk::{
    AgentId, AgentKind, Attachment, AttachmentKind, Diagnostic, DiagnosticKind, EventKind, Source, Status, Timestamp,
    ToolCallId,
};

use super::launches::{Launches, split_child_title};
use super::records::{ErrorObject, Message, Part, Times, time_of_id};
use super::storage::SessionRow;
use super::usage::Requests;
use crate::harness::Output;
use crate::harness::kit::{EventContext, PromptWatch};

/// The mark before the first message that the user has undone. An agent has at most one.
const UNDO_MARK: u64 = 0;

pub(super) struct AgentDecoder {
    pub context: EventContext,
    pub session_id: String,
    pub session: SessionRow,
    pub message: CurrentMessage,
    pub requests: Requests,
    /// The first and the latest part that have had each call id.
    pub call_parts: HashMap<ToolCallId, [String; 2]>,
    pub is_root: bool,
    /// Whether the last compaction was automatic, so that the turn goes on after its summary.
    is_compacting_by_itself: bool,
    must_rewind: bool,
    pub prompt_watch: PromptWatch,
}

#[derive(Default)]
pub(super) struct CurrentMessage {
    pub id: String,
    pub created: Option<Timestamp>,
    pub model: Option<String>,
    pub is_prompt: bool,
    /// For a reply, the id of its user message.
    pub answers: Option<String>,
    pub has_calls: bool,
    /// Whether the user has refused one of the calls, which stops the turn.
    pub was_refused: bool,
    is_summary: bool,
    /// The parts of a prompt that have been added to its block.
    pub prompt_parts: HashSet<String>,
}

impl AgentDecoder {
    pub fn new(session: &str, is_root: bool, source: Source) -> Self {
        Self {
            context: EventContext::new(if is_root { AgentId::root() } else { session.into() }, source),
            session_id: session.to_owned(),
            session: SessionRow::default(),
            call_parts: HashMap::new(),
            message: CurrentMessage::default(),
            requests: Requests::default(),
            is_root,
            is_compacting_by_itself: false,
            must_rewind: false,
            prompt_watch: PromptWatch::default(),
        }
    }

    pub fn emit(&self, kind: impl Into<EventKind>, out: &mut Output<'_>) {
        out.emit(self.context.event(kind));
    }

    pub fn on_session(&mut self, row: &SessionRow, launches: &mut Launches, out: &mut Output<'_>) {
        let earlier = std::mem::replace(&mut self.session, row.clone());
        if (&earlier.id, &earlier.title, &earlier.directory) == (&row.id, &row.title, &row.directory) {
            return;
        }
        // A title says nothing about when the agent worked, so these events have no time.
        let context = EventContext::new(&self.context.agent, self.context.source);
        let title = row.title.as_deref().filter(|title| !is_default_title(title));
        let mut info = AgentInfo::new().cwd(row.directory.clone());
        if let Some(title) = title.filter(|_| row.parent.is_some()) {
            let (description, agent_type) = split_child_title(title);
            info = info.description(description).agent_type(agent_type);
        }
        if self.is_root {
            out.emit(context.event(SessionInfo::new().id(&*row.id).title(title)));
            if earlier.id.is_empty() && context.source == Source::Transcript {
                self.prompt_watch.begin(row.created);
                out.emit(context.event(WakeFact::ResultsWakeParents));
                out.emit(context.event(EventKind::Activity).at(row.created));
            }
            // A child is read as a root if its parent is gone.
            info = info.kind(row.parent.as_ref().map(|_| AgentKind::Subagent));
        } else if earlier.id.is_empty() {
            launches.on_child(row, context.source, out);
        }
        out.emit(context.event(info));
    }

    pub fn on_message(&mut self, id: &str, message: &Message<'_>, out: &mut Output<'_>) {
        let created = message.times().created.time();
        self.message = CurrentMessage {
            id: id.to_owned(),
            created,
            model: message.model_id.filled().map(String::from),
            is_prompt: message.role.is("user"),
            answers: message.parent_id.filled().map(String::from),
            is_summary: message.summary.bool() == Some(true),
            ..CurrentMessage::default()
        };
        // A copied message in a fork is older than its session, but has a new id. A message from a clock that was set
        // back is also older than its session, but its id is old too.
        self.context.copied = self.session.created.zip(created).is_some_and(|(session, created)| {
            created < session
                && time_of_id(id, Timestamp::from_millis(created.millis().saturating_sub(1)))
                    .is_none_or(|made| made >= session)
        });
        self.context.at = created;
        if self.session.undone_from.as_deref() == Some(id) {
            self.must_rewind = true;
            self.emit(EventKind::Mark { mark: UNDO_MARK }, out);
        }
        self.requests.on_message(&self.message, out);
        match message.role.str().as_deref() {
            Some("assistant") => {
                self.prompt_watch.end();
                self.emit(Status::Running, out);
            }
            Some("user") | None => {}
            Some(role) => out.report(DiagnosticKind::Newer, format!("unknown message role `{role}`")),
        }
    }

    /// Starts a reply that is known only by its parts.
    pub fn on_unseen_reply(&mut self, id: &str, out: &mut Output<'_>) {
        self.message = CurrentMessage { id: id.to_owned(), ..CurrentMessage::default() };
        self.requests.on_message(&self.message, out);
        self.emit(Status::Running, out);
    }

    /// Decodes a part of the current message. It may be called again for the same part when that has changed.
    pub fn on_part(&mut self, id: &str, part: &Part<'_>, launches: &mut Launches, out: &mut Output<'_>) {
        // A part's own times are missing at first, and a call's start is set again when it runs. Its id never changes.
        let made = self.message.created.and_then(|created| time_of_id(id, created)).filter(|_| !self.context.copied);
        let started = || part.time.object::<Times<'_>>().start.time();
        self.context.at = made.or_else(started).or(self.message.created);
        let kind = part.r#type.str().unwrap_or_default();
        match &*kind {
            "step-start" => self.requests.on_step_start(id, &self.message, &self.context, out),
            "step-finish" => {
                self.requests.on_step_finish(id, part.tokens, part.cost, &self.message, &self.context, out)
            }
            "tool" => self.on_tool(id, part, launches, out),
            "compaction" => {
                self.is_compacting_by_itself = part.auto.bool() == Some(true);
                self.emit_text(Role::Notice, id, "Context compacted", out);
            }
            "text" | "file" | "subtask" if self.message.is_prompt => self.on_prompt_part(id, part, out),
            "text" | "reasoning" => {
                if let Some(role) = self.role_of(part).filter(|_| out.scope().wants_tree()) {
                    self.emit_text(role, id, &part.text.str().unwrap_or_default(), out);
                }
            }
            // A `patch` compares the whole work tree, so it cannot say which agent changed a file.
            "patch" | "snapshot" | "agent" | "retry" | "file" | "subtask" => {}
            _ => out.report(DiagnosticKind::Newer, format!("unknown part type `{kind}`")),
        }
    }

    /// The role of a text or a thought in the current reply. A compaction's summary is for the model, and has none.
    pub fn role_of(&self, part: &Part<'_>) -> Option<Role> {
        let role = if part.r#type.is("reasoning") { Role::Thought } else { Role::Assistant };
        (!self.message.is_summary).then_some(role)
    }

    pub fn emit_text(&self, role: Role, key: &str, text: &str, out: &mut Output<'_>) {
        self.emit(TextUpdate::new(role, text).key(key).inherited(self.context.copied), out);
    }

    pub fn on_message_end(&mut self, message: &Message<'_>, out: &mut Output<'_>) {
        self.context.at = message.times().completed.time().or(self.context.at);
        self.requests.on_message_end(message.tokens, message.cost, &self.message, &self.context, out);
        if message.error.is_some() {
            self.on_error(message.error, out);
        } else {
            self.on_finish(message.finish, out);
        }
    }

    /// Emits the status that follows from the reason for which the model stopped.
    pub fn on_finish(&mut self, reason: Lazy<'_>, out: &mut Output<'_>) {
        let goes_on = reason.is("tool-calls") || reason.is("unknown");
        if goes_on && self.message.was_refused {
            self.emit(Status::Cancelled, out);
        } else if goes_on || (self.message.is_summary && self.is_compacting_by_itself) {
            self.emit(Status::Running, out);
        } else {
            // Some providers say `stop` after a reply with calls, and OpenCode then makes another request.
            self.requests.is_turn_over = !self.message.has_calls;
            self.emit(Status::Completed, out);
        }
    }

    pub fn on_error(&mut self, error: Lazy<'_>, out: &mut Output<'_>) {
        let error: ErrorObject<'_> = error.object();
        if error.name.is("MessageAbortedError") {
            return self.emit(Status::Cancelled, out);
        }
        let message = error.data.object::<ErrorObject<'_>>().message.filled().or_else(|| error.name.filled());
        self.emit_text(Role::Error, &self.message.id, message.as_deref().unwrap_or_default(), out);
        self.emit(StatusReport::new(Status::Failed).message(message), out);
    }

    /// Reports the objects of a message that could not be parsed. Any of them may have had tokens.
    pub fn on_damage(&mut self, problems: Vec<Diagnostic>, out: &mut Output<'_>) {
        let context = EventContext::new(&self.context.agent, self.context.source);
        for problem in problems {
            self.requests.has_damage = true;
            out.emit(context.event(problem));
            out.emit(context.event(EventKind::UsageGap));
        }
    }

    /// Ends a round of reading.
    pub fn on_caught_up(&mut self, out: &mut Output<'_>) {
        if std::mem::take(&mut self.must_rewind) {
            self.emit(EventKind::RewindToMark { mark: UNDO_MARK }, out);
        }
        self.prompt_watch.caught_up(out);
        self.requests.mark_open_turn(out);
    }
}

pub(super) fn attachment(part: &Part<'_>) -> Attachment {
    let (mime_type, url) = (part.mime.filled(), part.url.filled());
    let data = url.as_deref().and_then(|url| Some(url.strip_prefix("data:")?.split_once(";base64,")?.1));
    let kind = match data {
        _ if mime_type.as_ref().is_some_and(|mime_type| mime_type.starts_with("image/")) => AttachmentKind::Image,
        Some(_) => AttachmentKind::Resource,
        None => AttachmentKind::Link,
    };
    let uri = url.as_deref().filter(|_| data.is_none());
    Attachment::new(kind).name(part.filename.filled()).mime_type(mime_type).data(data).uri(uri)
}

/// Whether the title is the one that a session has until a model has named it, such as `New session - 2026-01-31T…`.
fn is_default_title(title: &str) -> bool {
    let time = ["New session - ", "Child session - "].into_iter().find_map(|prefix| title.strip_prefix(prefix));
    time.is_some_and(|time| time.parse::<Timestamp>().is_ok())
}
