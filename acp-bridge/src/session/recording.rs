//! The format of the recordings that `offshoot proxy --record` writes, and the decoder that plays them back.
//!
//! A recording is JSON Lines. Each line carries the format's version, so any part of a recording can be read alone.

use std::borrow::Cow;
use std::collections::HashSet;

use offshoot_sdk::event::{ProcessInfo, Rank, SessionInfo};
use offshoot_sdk::limits::MAX_DIAGNOSTICS;
use offshoot_sdk::{AgentId, DiagnosticKind, Event, EventKind, Normalizer, Scope, Source, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::RawValue;

use crate::harness::{Decoder, Output};

const VERSION: u64 = 1;

/// Who sent a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Side {
    Client,
    Agent,
}

/// One line: a `message`, a line of `text` that was no JSON, or an `event` (`start`, `gap` or `exit`).
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RecordedLine<'a> {
    pub offshoot_acp_log: u64,
    pub at: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<Side>,
    /// The root session that the message belongs to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<Cow<'a, str>>,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    pub message: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<i32>,
}

#[cfg(feature = "acp")]
impl RecordedLine<'_> {
    pub fn new(at: Timestamp) -> Self {
        Self { offshoot_acp_log: VERSION, at: at.to_string().into(), ..Self::default() }
    }
}

records! {
    /// The few fields that say what a line, or a message in one, is.
    Shape { offshoot_acp_log, method, error }
}

/// The format's version, if this is a line of a recording.
pub(crate) fn version_of(record: &[u8]) -> Option<u64> {
    serde_json::from_slice::<Shape<'_>>(record).ok()?.offshoot_acp_log.u64()
}

/// Decodes one session of a recording: the first one that is loaded or has any conversation.
///
/// The first session that is created is often the wrong choice, because editors create sessions that they never
/// prompt. For example, after `session/new` for A and for B and a prompt to B, this shows B. If A is prompted later, a
/// diagnostic names it.
pub(crate) struct Playback {
    normalizer: Normalizer,
    shown: Option<String>,
    others: HashSet<String>,
}

impl Playback {
    pub fn new(scope: Scope) -> Self {
        Self { normalizer: Normalizer::with_scope(scope), shown: None, others: HashSet::new() }
    }

    fn message(&mut self, entry: &RecordedLine<'_>, message: &str, out: &mut Output<'_>) -> Vec<Event> {
        let shape: Shape<'_> = serde_json::from_str(message).unwrap_or_default();
        // Each side numbers its own requests, so the client's error is not the end of the prompt with that number.
        if entry.from == Some(Side::Client) && shape.error.is_some() {
            return Vec::new();
        }
        let Some(session) = entry.session.as_deref().filter(|session| self.shown.as_deref() != Some(session)) else {
            return self.normalizer.push(message);
        };
        let loads = shape.method.is("session/load") || shape.method.is("session/resume");
        let is_new = !self.others.contains(session) && self.others.len() < MAX_DIAGNOSTICS;
        if !is_new || !(loads || has_conversation(message)) {
            let named = Event::new(AgentId::root(), SessionInfo::new().id(session)).rank(Rank::Weak);
            return if self.shown.is_none() { vec![named] } else { Vec::new() };
        }
        if self.shown.is_some() {
            self.others.insert(session.to_owned());
            let advice = format!("the log also holds session {session}; pass on the lines with that id to see it");
            out.report(DiagnosticKind::Orphaned, advice);
            return Vec::new();
        }
        self.shown = Some(session.to_owned());
        let mut events = self.normalizer.push(json!({"result": {"sessionId": session}}));
        events.extend(self.normalizer.push(message));
        events
    }
}

impl Decoder for Playback {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let entry = match serde_json::from_slice::<RecordedLine<'_>>(record) {
            Ok(entry) if entry.offshoot_acp_log <= VERSION => entry,
            Err(error) if version_of(record) <= Some(VERSION) => return Err(error),
            _ => {
                out.report(DiagnosticKind::Newer, "the log was recorded by a later release of Offshoot");
                return Ok(());
            }
        };
        let events = match (entry.message, entry.event.as_deref()) {
            (Some(message), _) => self.message(&entry, message.get(), out),
            (None, Some("exit")) => vec![Event::new(AgentId::root(), ProcessInfo::new(false)).source(Source::Acp)],
            (None, Some("gap")) => {
                out.report(DiagnosticKind::Limit, "some traffic was passed on without being recorded");
                Vec::new()
            }
            (None, _) => Vec::new(),
        };
        let at = entry.at.parse::<Timestamp>().ok();
        for event in events {
            let at = event.at.or(at);
            out.emit(event.at(at));
        }
        Ok(())
    }
}

fn has_conversation(message: &str) -> bool {
    let is_conversation = |event: &Event| {
        matches!(event.kind, EventKind::Text(_) | EventKind::Tool(_) | EventKind::Plan(_) | EventKind::Link(_))
    };
    Normalizer::with_scope(Scope::tree()).push(message).iter().any(is_conversation)
}
