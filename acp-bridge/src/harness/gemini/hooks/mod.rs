//! Decodes the payloads that Gemini CLI sends to hooks into events for one session.
//!
//! There is no event for a subagent, and no payload has the id of a call or of an agent. So a hook's calls cannot be
//! merged with the transcript's. Beside a transcript, hooks give only the turn, the waits and the end of the process.
//! Where there is no transcript, as in a log of payloads, `calls` also shows the launches and the root's calls.

mod calls;
mod permissions;

use offshoot_sdk::decode::parse;
use offshoot_sdk::event::{AgentInfo, ProcessInfo, Rank, SessionInfo, TextUpdate};
use offshoot_sdk::{AgentId, DiagnosticKind, EventKind, Source, Status};

use self::calls::AnnouncedCalls;
use self::permissions::PermissionRequests;
use super::user_text::own_words;
use crate::harness::kit::EventContext;
use crate::harness::{Decoder, Output};

records! {
    "snake_case";
    Payload {
        session_id, transcript_path, cwd, hook_event_name, timestamp, source, prompt, prompt_response, tool_name,
        tool_input, tool_response, notification_type, message, details,
    }
}

pub(super) struct HookDecoder {
    context: EventContext,
    session: Option<String>,
    is_in_turn: bool,
    calls: AnnouncedCalls,
    requests: PermissionRequests,
}

impl HookDecoder {
    pub fn new() -> Self {
        let context = EventContext::new(AgentId::root(), Source::Hook);
        Self {
            context,
            session: None,
            is_in_turn: false,
            calls: AnnouncedCalls::default(),
            requests: PermissionRequests::default(),
        }
    }

    fn emit(&self, kind: impl Into<EventKind>, out: &mut Output<'_>) {
        out.emit(self.context.event(kind));
    }

    /// Whether the payload is of the first session in the input. A process may report the end of another session,
    /// which it opened at its start and never used.
    fn is_own_session(&mut self, payload: &Payload<'_>, out: &mut Output<'_>) -> bool {
        let Some(session) = payload.session_id.filled() else { return true };
        if self.session.is_none() {
            // Over ACP there is no `SessionStart`, and only the children's calls fire hooks.
            self.calls.omits_root = payload.hook_event_name.is("BeforeAgent");
            self.emit(SessionInfo::new().id(&*session), out);
            out.emit(self.context.event(AgentInfo::new().cwd(payload.cwd.filled())).rank(Rank::Weak));
        }
        *self.session.get_or_insert_with(|| session.to_string()) == session
    }
}

impl Decoder for HookDecoder {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let payload: Payload<'_> = parse(record)?;
        let Some(name) = payload.hook_event_name.filled() else {
            out.report(DiagnosticKind::Damaged, "a hook's payload names no event");
            return Ok(());
        };
        self.context.at = payload.timestamp.time();
        if !self.is_own_session(&payload, out) {
            return Ok(());
        }
        // Only a payload in a log has a line number, and no transcript is read beside a log.
        let is_only_source = out.line().is_some() || payload.transcript_path.filled().is_none();
        self.requests.on_event(&name, &payload, &self.context, out);
        match &*name {
            // A resumed session keeps the status of its last turn.
            "SessionStart" if !self.is_in_turn && !payload.source.is("resume") => {
                out.emit(self.context.event(Status::Completed).rank(Rank::Weak));
            }
            "SessionStart" => self.calls.end_all(Status::Lost, &self.context, out),
            "BeforeAgent" => {
                // A cancelled turn fires no hook, so this is the first sign of it.
                self.calls.end_all(Status::Cancelled, &self.context, out);
                self.is_in_turn = true;
                self.emit(EventKind::TurnStarted, out);
                if is_only_source {
                    self.emit(TextUpdate::user(own_words(&payload.prompt.str().unwrap_or_default())), out);
                }
            }
            "BeforeTool" => {
                self.emit(Status::Running, out);
                if is_only_source {
                    self.calls.start(&payload, &self.context, out);
                }
            }
            "AfterTool" if is_only_source => self.calls.end(&payload, &self.context, out),
            "AfterAgent" => {
                self.is_in_turn = false;
                self.calls.end_all(Status::Lost, &self.context, out);
                let reply = payload.prompt_response.filled().filter(|reply| reply != "[no response text]");
                if is_only_source && let Some(reply) = reply {
                    self.emit(TextUpdate::assistant(reply.trim()), out);
                }
                // Use Weak, because this hook also fires after some errors, which only the transcript shows.
                out.emit(self.context.event(Status::Completed).rank(Rank::Weak));
            }
            "SessionEnd" => {
                // A process that ends during a call was interrupted. Between calls, its model may have failed.
                if self.calls.has_open() {
                    self.calls.end_all(Status::Cancelled, &self.context, out);
                    out.emit(self.context.event(Status::Cancelled).rank(Rank::Weak));
                }
                self.emit(ProcessInfo::new(false), out);
            }
            _ if self.is_in_turn => self.emit(EventKind::Activity, out),
            _ => {}
        }
        Ok(())
    }
}
