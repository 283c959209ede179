//! `RecordDecoder`: passes the records of a JSON Lines file to a harness's decoder, and marks those that a cursor has
//! already counted.

use offshoot_sdk::decode::{explain, repair};
use offshoot_sdk::{AgentId, DiagnosticKind, Event, EventKind};

use crate::disk::Record;
use crate::harness::kit::stable_hash;
use crate::harness::{Decoder, Output};
use crate::session::cursor::FilePosition;

/// How much of the first record a cursor compares. Stored cursors depend on this number, so it must never change.
const FIRST_RECORD_BYTES: usize = 256;

pub(super) struct RecordDecoder {
    pub decoder: Box<dyn Decoder>,
    pub since: Option<FilePosition>,
    /// The file no longer has the bytes that it had before the cursor.
    pub has_lost_mark: bool,
    /// The cursor's offset is in the middle of a record.
    is_offset_in_record: bool,
    pub first: Option<u64>,
    /// The highest number that the decoder has given to a record with `Output::set_sequence`. A cursor then stores such
    /// a number in place of the offset, which lets it outlast a harness that cuts its file and writes on.
    pub highest_sequence: Option<u64>,
}

impl RecordDecoder {
    pub fn new(decoder: Box<dyn Decoder>, since: Option<FilePosition>) -> Self {
        Self { decoder, since, has_lost_mark: false, is_offset_in_record: false, first: None, highest_sequence: None }
    }

    pub fn decode(&mut self, found: Record<'_>, out: &mut Output<'_>) -> serde_json::Result<()> {
        out.line = Some(found.line);
        out.records_ahead = found.number - found.line;
        let record = match found.content {
            Ok(record) => record,
            Err(problem) => {
                out.emit(Event::new(AgentId::root(), problem));
                let is_before_cursor = self.since.is_some_and(|position| found.offset < position.offset);
                if found.damage.starts_with(b"{") && !is_before_cursor {
                    self.decoder.damaged(found.damage, out);
                }
                return Ok(());
            }
        };
        if self.first.is_none() {
            self.check_first(record, out);
        }
        let counted = self.since.map(|position| position.offset);
        out.accounted = Some(found.offset) < counted;
        let decode = |out: &mut Output<'_>| try_decode(self.decoder.as_mut(), record, out);
        let outcome = out.with_numbers(counted, &mut self.highest_sequence, decode);
        if let Some(counted) = counted {
            // The offset after a record that had no newline yet is one past that record's start.
            let inside = found.offset + 2..found.offset + record.len() as u64;
            self.is_offset_in_record |= outcome.is_ok() && inside.contains(&counted);
        }
        outcome
    }

    /// Gives the cursor up if the file is not the one that it was taken from. Nothing shows which records are new then,
    /// and counting all of them loses none.
    fn check_first(&mut self, record: &[u8], out: &mut Output<'_>) {
        self.first = Some(stable_hash(&record[..record.len().min(FIRST_RECORD_BYTES)]));
        let Some(position) = self.since.filter(|position| position.offset > 0) else { return };
        let problem = if Some(position.first_record) != self.first {
            "the file was replaced after the cursor, so all of it is counted"
        } else if self.has_lost_mark {
            "the file was cut or rewritten after the cursor, so all of it is counted"
        } else {
            return;
        };
        self.since = None;
        out.report(DiagnosticKind::Damaged, problem);
    }

    /// Reports a cut after a cursor of release 0.1, which has no mark. `end` is the offset after the first read.
    ///
    /// The cut shows only if the cursor's offset is now past the end or inside a record. By then it is too late to
    /// count the earlier records.
    pub fn check_unmarked_cursor(&self, end: u64, out: &mut Output<'_>) {
        let Some(position) = self.since.filter(|position| position.mark.is_none()) else { return };
        let has_offsets = self.first.is_some() && self.highest_sequence.is_none();
        if has_offsets && (self.is_offset_in_record || end < position.offset) {
            out.line = None;
            out.accounted = false;
            out.report(DiagnosticKind::Damaged, "the file was cut after the cursor, so some requests may be missing");
            out.emit(Event::new(AgentId::root(), EventKind::UsageGap));
        }
    }
}

/// Passes a record to a decoder. If that fails, the record's text is repaired and tried once more. A record that still
/// fails becomes a diagnostic, and false is returned.
pub(crate) fn decode(decoder: &mut dyn Decoder, record: &[u8], out: &mut Output<'_>) -> bool {
    let outcome = try_decode(decoder, record, out);
    if let Err(error) = &outcome {
        out.emit(Event::new(AgentId::root(), explain(error)));
    }
    outcome.is_ok()
}

fn try_decode(decoder: &mut dyn Decoder, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
    let outcome = decoder.record(record, out);
    outcome.or_else(|error| repair(record).map_or(Err(error), |repaired| decoder.record(repaired.as_bytes(), out)))
}
