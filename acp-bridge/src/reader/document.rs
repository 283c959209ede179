//! Reads a file that is one JSON document: a sidecar, or a session that its harness rewrites whole. The document is
//! decoded again whenever the file changes.

use std::io;

use offshoot_sdk::limits::MAX_LINE_BYTES;
use offshoot_sdk::{AgentId, DiagnosticKind, Event, EventKind};
use serde::de::IgnoredAny;

use super::Progress;
use super::record_decoder::decode;
use crate::disk::{FileStamp, is_absence};
use crate::harness::{Decoder, Output, Sequence};

/// The largest document that is a whole session. It is held in memory while it is decoded. Any other document is
/// limited to the size of one record.
const MAX_SESSION_BYTES: usize = 256 << 20;

pub(super) struct DocumentFile {
    decoder: Box<dyn Decoder>,
    pub sequence: Sequence,
    last_read: LastRead,
    started: bool,
    /// The last read gave a diagnostic. That cannot be taken back, so the reader becomes stale when the file is mended.
    has_problem: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum LastRead {
    Nothing,
    Absent,
    Unreadable,
    As(FileStamp),
}

impl DocumentFile {
    pub fn new(decoder: Box<dyn Decoder>, sequence: Sequence) -> Self {
        Self { decoder, sequence, last_read: LastRead::Nothing, started: false, has_problem: false }
    }

    /// Reads the session's own document, which must exist.
    pub fn read_required(&mut self, out: &mut Output<'_>) -> io::Result<Progress> {
        match self.read_if_changed(MAX_SESSION_BYTES, out) {
            Err(error) if is_absence(&error) && self.started => Ok(Progress::Stale),
            outcome => outcome,
        }
    }

    /// Reads any other document. An error is returned only the first time; later reads try again without reporting.
    pub fn read_optional(&mut self, out: &mut Output<'_>) -> io::Result<Progress> {
        match self.read_if_changed(MAX_LINE_BYTES, out) {
            Ok(progress) => return Ok(progress),
            Err(error) if is_absence(&error) && self.has_problem && out.following => return Ok(Progress::Stale),
            Err(error) if is_absence(&error) => {
                if self.last_read != LastRead::Absent {
                    self.last_read = LastRead::Absent;
                    self.decoder.missing(out);
                }
            }
            Err(_) if self.last_read == LastRead::Unreadable => {}
            Err(error) => {
                self.last_read = LastRead::Unreadable;
                self.has_problem = true;
                return Err(error);
            }
        }
        Ok(Progress::CaughtUp)
    }

    fn read_if_changed(&mut self, max_bytes: usize, out: &mut Output<'_>) -> io::Result<Progress> {
        let stamp = FileStamp::of(out.path)?.ok_or(io::ErrorKind::NotFound)?;
        if self.last_read == LastRead::As(stamp) {
            return Ok(Progress::CaughtUp);
        }
        if stamp.length > max_bytes as u64 {
            self.last_read = LastRead::As(stamp);
            self.has_problem = true;
            out.report(DiagnosticKind::Limit, format!("a file of more than {} MiB was skipped", max_bytes >> 20));
            if max_bytes == MAX_SESSION_BYTES {
                out.emit(Event::new(AgentId::root(), EventKind::UsageGap));
            }
            return Ok(Progress::CaughtUp);
        }
        let bytes = std::fs::read(out.path)?;
        let document = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes).trim_ascii();
        // Not every writer replaces by rename, so a followed document can be caught half-written.
        if out.following && serde_json::from_slice::<IgnoredAny>(document).is_err_and(|error| error.is_eof()) {
            return Ok(Progress::CaughtUp);
        }
        self.last_read = LastRead::As(stamp);
        if !self.started {
            self.started = true;
            self.decoder.start(out);
        }
        let is_whole = out.with_sequence(&mut self.sequence, |out| decode(self.decoder.as_mut(), document, out));
        self.decoder.caught_up(out);
        let had_problem = std::mem::replace(&mut self.has_problem, !is_whole);
        Ok(if had_problem && is_whole && out.following { Progress::Stale } else { Progress::CaughtUp })
    }
}
