//! `Log`: decodes input that is not a file, such as standard input or messages that arrive one by one.

use std::fmt;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use offshoot_sdk::event::{Rank, SessionInfo};
use offshoot_sdk::{AgentId, DiagnosticKind, Event, Scope, Timestamp};

use super::lines::LinesFile;
use crate::harness::{Decoder, Output};
use crate::session::acp_log::WantedSession;
use crate::session::detect::{FileFormat, describe, refusal};
use crate::session::export::ExportCollector;
use crate::{Bridge, Error};

/// Decodes a log of ACP messages, hook payloads, headless output or transcript records, or an export's JSON.
/// The format is detected from the first record that any harness recognizes.
///
/// No other file is read. The end of a log does not mean that its agent has ended, so open calls stay open.
///
/// ```
/// use offshoot_acp_bridge::{Bridge, Home, Log};
/// use offshoot_sdk::{Reducer, Scope};
///
/// let mut log = Log::new(&Bridge::new(Home::at("nowhere")), Scope::full());
/// let mut reducer = Reducer::new();
/// log.feed(br#"{"sessionUpdate": "tool_call", "toolCallId": "c1"}"#, None, &mut reducer);
/// log.finish(&mut reducer)?;
/// assert!(reducer.session().root().tool("c1").is_some());
/// # Ok::<(), offshoot_acp_bridge::Error>(())
/// ```
#[doc(alias("stdin", "pipe", "stream"))]
pub struct Log {
    export: ExportCollector,
    lines: LinesFile,
    scope: Scope,
    bridge: Bridge,
    recognized: Arc<OnceLock<()>>,
    start: Vec<u8>,
    wanted: Option<WantedSession>,
}

impl Log {
    /// A log in any format that the bridge knows.
    pub fn new(bridge: &Bridge, scope: Scope) -> Self {
        Self::with_wanted(bridge, scope, None)
    }

    /// A log of ACP messages that is read for the session with this id or prefix, and not for the first one that was
    /// used. If no session or several match, [`finish`](Self::finish) fails.
    pub fn for_session(bridge: &Bridge, scope: Scope, id: &str) -> Self {
        Self::with_wanted(bridge, scope, Some(WantedSession::new(id)))
    }

    fn with_wanted(bridge: &Bridge, scope: Scope, wanted: Option<WantedSession>) -> Self {
        let recognized = Arc::default();
        let sniffer = DetectingDecoder {
            bridge: bridge.clone(),
            decoder: None,
            recognized: Arc::clone(&recognized),
            wanted: wanted.clone(),
        };
        Self {
            export: ExportCollector::default(),
            lines: LinesFile::new(Box::new(sniffer), None),
            scope,
            bridge: bridge.clone(),
            recognized,
            start: Vec::new(),
            wanted,
        }
    }

    /// Decodes the next bytes, which may end in the middle of a line.
    ///
    /// For live input, pass the current time as `now`. It becomes the time of events that have none of their own.
    pub fn feed(&mut self, bytes: &[u8], now: Option<Timestamp>, events: &mut impl Extend<Event>) {
        self.start.extend(bytes.iter().take(2_usize.saturating_sub(self.start.len())));
        let bytes = &*self.export.pass(bytes);
        self.with_output(now, true, events, |lines, out| {
            lines.feed(bytes, out);
            if bytes.ends_with(b"\n") {
                lines.reach_end(true, out);
            }
        });
    }

    /// Decodes a last line that has no newline. It is an error if no record was of a known format.
    pub fn finish(&mut self, events: &mut impl Extend<Event>) -> Result<(), Error> {
        if let Some(export) = self.export.finish() {
            events.extend([Event::new(AgentId::root(), export.map_err(Error::io("the input"))?)]);
            return Ok(());
        }
        self.with_output(None, false, events, |lines, out| {
            lines.reach_end(true, out);
        });
        let unrecognized = || refusal(self.bridge.harnesses(), Path::new("the input"), describe(&self.start));
        self.recognized.get().ok_or_else(unrecognized)?;
        self.wanted.as_ref().map_or(Ok(()), |wanted| wanted.resolve().map(drop))
    }

    fn with_output(
        &mut self,
        received_at: Option<Timestamp>,
        following: bool,
        events: &mut impl Extend<Event>,
        work: impl FnOnce(&mut LinesFile, &mut Output<'_>),
    ) {
        let sink = &mut |event| events.extend([event]);
        // A log has no folder, so the files that its decoder asks for are not read.
        let requests = &mut Vec::new();
        let mut out = Output::new(sink, requests, &self.scope, self.bridge.home(), Path::new(""));
        out.received_at = received_at;
        out.following = following;
        work(&mut self.lines, &mut out);
    }
}

impl fmt::Debug for Log {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Log").field("recognized", &self.recognized.get().is_some()).finish_non_exhaustive()
    }
}

/// Waits for a record of a known format, and then passes all records to that format's decoder.
struct DetectingDecoder {
    bridge: Bridge,
    decoder: Option<Box<dyn Decoder>>,
    recognized: Arc<OnceLock<()>>,
    wanted: Option<WantedSession>,
}

impl Decoder for DetectingDecoder {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        if self.decoder.is_none()
            && let Some(kind) = FileFormat::of(self.bridge.harnesses(), record)
        {
            self.recognized.get_or_init(|| ());
            out.emit(Event::new(AgentId::root(), SessionInfo::new().harness(kind.name())).rank(Rank::Weak));
            self.decoder.insert(kind.decoder(out.path, out.scope, self.wanted.take())).start(out);
        }
        match &mut self.decoder {
            Some(decoder) => decoder.record(record, out),
            None => serde_json::from_slice::<serde::de::IgnoredAny>(record)
                .map(|_| out.report(DiagnosticKind::Newer, "a record is of no known format")),
        }
    }

    fn damaged(&mut self, remains: &[u8], out: &mut Output<'_>) {
        if let Some(decoder) = &mut self.decoder {
            decoder.damaged(remains, out);
        }
    }

    fn caught_up(&mut self, out: &mut Output<'_>) {
        if let Some(decoder) = &mut self.decoder {
            decoder.caught_up(out);
        }
    }
}
