//! Reads a file that is one JSON document, such as a sidecar. The whole document is decoded again when the file changes.

use std::io;

use offshoot_sdk::DiagnosticKind;
use offshoot_sdk::limits::MAX_LINE_BYTES;
use serde::de::IgnoredAny;

use super::lines::decode;
use crate::harness::{Decoder, Output};
use crate::open::{FileStamp, is_absence};

pub(super) struct DocumentFile {
    decoder: Box<dyn Decoder>,
    last_read: LastRead,
    started: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum LastRead {
    Nothing,
    Absent,
    Unreadable,
    As(FileStamp),
}

impl DocumentFile {
    pub fn new(decoder: Box<dyn Decoder>) -> Self {
        Self { decoder, last_read: LastRead::Nothing, started: false }
    }

    /// Reads what is new. An error is returned only the first time; later reads try the file again without reporting.
    pub fn read(&mut self, out: &mut Output<'_>) -> io::Result<()> {
        match FileStamp::of(out.path).and_then(|stamp| self.read_as(stamp.ok_or(io::ErrorKind::NotFound)?, out)) {
            Err(error) if is_absence(&error) => {
                if std::mem::replace(&mut self.last_read, LastRead::Absent) != LastRead::Absent {
                    self.decoder.missing(out);
                }
                Ok(())
            }
            Err(_) if std::mem::replace(&mut self.last_read, LastRead::Unreadable) == LastRead::Unreadable => Ok(()),
            outcome => outcome,
        }
    }

    fn read_as(&mut self, stamp: FileStamp, out: &mut Output<'_>) -> io::Result<()> {
        if self.last_read == LastRead::As(stamp) {
            return Ok(());
        }
        if stamp.length > MAX_LINE_BYTES as u64 {
            self.last_read = LastRead::As(stamp);
            out.report(DiagnosticKind::Limit, format!("a file of more than {} MiB was skipped", MAX_LINE_BYTES >> 20));
            return Ok(());
        }
        let bytes = std::fs::read(out.path)?;
        let document = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes).trim_ascii();
        // Not every writer replaces by rename, so a followed document can be caught half-written.
        if out.following && serde_json::from_slice::<IgnoredAny>(document).is_err_and(|error| error.is_eof()) {
            return Ok(());
        }
        self.last_read = LastRead::As(stamp);
        if !std::mem::replace(&mut self.started, true) {
            self.decoder.start(out);
        }
        decode(self.decoder.as_mut(), document, out);
        self.decoder.caught_up(out);
        Ok(())
    }
}
