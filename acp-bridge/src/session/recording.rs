//! The format of the recordings that `offshoot proxy --record` writes, and the decoder that plays them back.
//!
//! A recording is JSON Lines. Each line carries the format's version, so any part of a recording can be read alone.

use std::borrow::Cow;

use offshoot_sdk::event::ProcessInfo;
use offshoot_sdk::{AgentId, DiagnosticKind, Event, Side, Source, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::acp_log::AcpLog;
use crate::harness::{Decoder, Output};

const VERSION: u64 = 1;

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
    /// The field that marks a line of a recording.
    Shape { offshoot_acp_log }
}

/// The format's version, if this is a line of a recording.
pub(crate) fn version_of(record: &[u8]) -> Option<u64> {
    serde_json::from_slice::<Shape<'_>>(record).ok()?.offshoot_acp_log.u64()
}

/// Decodes one session of a recording. Unlike a plain log, a recording gives the sender and the time of each message.
pub(crate) struct Playback(pub AcpLog);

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
        let log = &mut self.0;
        let at = entry.at.parse::<Timestamp>().ok().or(out.received_at());
        match (entry.message, entry.event.as_deref()) {
            (Some(message), _) => {
                // In an excerpt of a recording, only this label says which root a child's update belongs to.
                if let Some(session) = entry.session.as_deref().filter(|session| !session.is_empty()) {
                    let opened = log.connection.open_session(session, at);
                    log.emit(opened, out);
                }
                let sessions = log.connection.push(entry.from, message.get(), at);
                log.emit(sessions, out);
            }
            (None, Some("exit")) => {
                let closed = log.connection.close(at);
                log.emit(closed, out);
                // The agent may have exited before it had a session.
                out.emit(Event::new(AgentId::root(), ProcessInfo::new(false)).source(Source::Acp).at(at));
            }
            (None, Some("gap")) => {
                out.report(DiagnosticKind::Limit, "some traffic was passed on without being recorded")
            }
            (None, _) => {}
        }
        Ok(())
    }

    fn caught_up(&mut self, out: &mut Output<'_>) {
        self.0.caught_up(out);
    }
}
