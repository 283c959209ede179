//! A file that is one JSON document, and is replaced whole when it changes.

use std::io;

use offshoot_sdk::DiagnosticKind;
use offshoot_sdk::limits::MAX_LINE_BYTES;
use serde::de::IgnoredAny;

use super::lines::decode;
use crate::harness::{Decoder, Output};
use crate::open::{Stamp, is_absence};

pub(super) struct Document {
    decoder: Box<dyn Decoder>,
    seen: Seen,
    started: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Seen {
    Nothing,
    Absent,
    Unreadable,
    As(Stamp),
}

impl Document {
    pub fn new(decoder: Box<dyn Decoder>) -> Self {
        Self { decoder, seen: Seen::Nothing, started: false }
    }

    /// An error is returned once, and the file is tried again quietly after that.
    pub fn read(&mut self, out: &mut Output<'_>) -> io::Result<()> {
        match Stamp::of(out.path).and_then(|stamp| self.read_as(stamp.ok_or(io::ErrorKind::NotFound)?, out)) {
            Err(error) if is_absence(&error) => {
                if std::mem::replace(&mut self.seen, Seen::Absent) != Seen::Absent {
                    self.decoder.missing(out);
                }
                Ok(())
            }
            Err(_) if std::mem::replace(&mut self.seen, Seen::Unreadable) == Seen::Unreadable => Ok(()),
            outcome => outcome,
        }
    }

    fn read_as(&mut self, stamp: Stamp, out: &mut Output<'_>) -> io::Result<()> {
        if self.seen == Seen::As(stamp) {
            return Ok(());
        }
        if stamp.length > MAX_LINE_BYTES as u64 {
            self.seen = Seen::As(stamp);
            out.report(DiagnosticKind::Limit, format!("a file of more than {} MiB was skipped", MAX_LINE_BYTES >> 20));
            return Ok(());
        }
        let bytes = std::fs::read(out.path)?;
        let document = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes).trim_ascii();
        // Not every writer replaces by rename, so a followed document can be caught half-written.
        if out.following && serde_json::from_slice::<IgnoredAny>(document).is_err_and(|error| error.is_eof()) {
            return Ok(());
        }
        self.seen = Seen::As(stamp);
        if !std::mem::replace(&mut self.started, true) {
            self.decoder.start(out);
        }
        decode(self.decoder.as_mut(), document, out);
        self.decoder.caught_up(out);
        Ok(())
    }
}
