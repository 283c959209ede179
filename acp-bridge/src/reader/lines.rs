//! Reads a JSON Lines file that may grow. Each read decodes only the new lines, and detects a file that was cut or
//! replaced.

use std::io::{self, Read};

use offshoot_sdk::decode::{explain, repair};
use offshoot_sdk::{AgentId, DiagnosticKind, Event};

use super::{CHUNK_BYTES, Progress};
use crate::disk::{FileStamp, Record, RecordSplitter, is_absence, is_compressed, open};
use crate::harness::kit::stable_hash;
use crate::harness::{Decoder, Output, ReadTask, Sequence};
use crate::session::cursor::FilePosition;

/// How much of the first record, and of the last bytes read, is compared to see whether a file was rewritten or has
/// grown.
const SAMPLE_BYTES: usize = 256;

pub(crate) struct LinesFile {
    records: RecordDecoder,
    splitter: Box<RecordSplitter>,
    /// The file as it was last read to its end.
    stamp: Option<FileStamp>,
    /// The last bytes that were read.
    tail: Vec<u8>,
    /// The decoder is holding records back, and must be called again even if the file does not grow.
    pub wants_poll_again: bool,
    reported: bool,
}

struct RecordDecoder {
    decoder: Box<dyn Decoder>,
    since: Option<FilePosition>,
    first: Option<u64>,
    /// The highest number that the decoder has given to a record with `Output::set_sequence`. A cursor then stores such
    /// a number in place of the offset, which lets it outlast a harness that cuts its file and writes on.
    highest_sequence: Option<u64>,
}

impl LinesFile {
    pub fn new(decoder: Box<dyn Decoder>, since: Option<FilePosition>) -> Self {
        let records = RecordDecoder { decoder, since, first: None, highest_sequence: None };
        Self {
            records,
            splitter: Box::default(),
            stamp: None,
            tail: Vec::new(),
            wants_poll_again: false,
            reported: false,
        }
    }

    /// Sets the position from which tokens and files are counted. Call it before reading.
    pub fn count_from(&mut self, since: Option<FilePosition>) {
        self.records.since = since;
    }

    pub fn position(&self) -> Option<FilePosition> {
        let counted = self.records.since.map_or(0, |position| position.offset);
        let offset = self.records.highest_sequence.map_or(self.splitter.offset(), |highest| highest.max(counted));
        Some(FilePosition { offset, first_record: self.records.first? })
    }

    /// Reads what is new. An error is returned only the first time; later reads try the file again without reporting.
    pub fn read(&mut self, required: bool, buffer: &mut Vec<u8>, out: &mut Output<'_>) -> io::Result<Progress> {
        let outcome =
            FileStamp::of(out.path).and_then(|stamp| self.read_to(stamp.ok_or(io::ErrorKind::NotFound)?, buffer, out));
        out.line = None;
        out.accounted = false;
        match outcome {
            Err(error) if is_absence(&error) && self.stamp.is_some() => Ok(Progress::Stale),
            Err(error) if required => Err(error),
            Err(error) if is_absence(&error) => {
                if !out.following && !self.reported {
                    self.reported = true;
                    self.records.decoder.missing(out);
                }
                Ok(Progress::CaughtUp)
            }
            Err(_) if self.reported => Ok(Progress::CaughtUp),
            Err(error) => {
                self.reported = true;
                Err(error)
            }
            Ok(progress) => Ok(progress),
        }
    }

    fn read_to(&mut self, stamp: FileStamp, buffer: &mut Vec<u8>, out: &mut Output<'_>) -> io::Result<Progress> {
        let start = match self.stamp {
            Some(before) if before == stamp => return Ok(self.reach_end(false, out)),
            Some(before)
                if before.identity != stamp.identity || stamp.length < before.length || is_compressed(out.path) =>
            {
                return Ok(Progress::Stale);
            }
            Some(before) => before.length - self.tail.len() as u64,
            None => 0,
        };
        let mut input = open(out.path, stamp, start)?;
        let mut overlap = vec![0; self.tail.len()];
        if input.read_exact(&mut overlap).is_err() || overlap != self.tail {
            return Ok(Progress::Stale);
        }
        if self.stamp.replace(stamp).is_none() {
            self.records.decoder.start(out);
        }
        // Most transcripts are small, and clearing a whole chunk for each would cost more than reading it.
        let wanted =
            if is_compressed(out.path) { CHUNK_BYTES } else { (stamp.length - start).min(CHUNK_BYTES as u64) as usize };
        buffer.resize(buffer.len().max(wanted), 0);
        let mut end = start + overlap.len() as u64;
        let outcome = loop {
            match input.read(buffer) {
                Ok(0) => break Ok(()),
                Ok(count) => {
                    self.feed(&buffer[..count], out);
                    end += count as u64;
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => break Err(error),
            }
        };
        if !is_compressed(out.path) {
            self.stamp = Some(FileStamp { length: end, ..stamp });
        }
        let progress = self.reach_end(true, out);
        outcome.map(|()| progress)
    }

    pub fn feed(&mut self, bytes: &[u8], out: &mut Output<'_>) {
        self.splitter.feed(bytes, &mut |record| self.records.decode(record, out));
        self.tail.extend_from_slice(&bytes[bytes.len().saturating_sub(SAMPLE_BYTES)..]);
        self.tail.drain(..self.tail.len().saturating_sub(SAMPLE_BYTES));
    }

    /// Handles a last line that has no newline, and tells the decoder that the end of the file was reached.
    ///
    /// While following, such a line is decoded only if it is a complete JSON object: `{"a":1}` is decoded at once, and
    /// `{"a":` waits for the rest. A final read decodes the line in either case.
    pub fn reach_end(&mut self, grew: bool, out: &mut Output<'_>) -> Progress {
        let mut decoded = grew;
        if grew || !out.following {
            decoded |= self.splitter.flush(!out.following, &mut |record| self.records.decode(record, out));
        }
        if decoded || self.wants_poll_again {
            self.records.decoder.caught_up(out);
            self.wants_poll_again = out.requests.iter().any(|request| matches!(request.task, ReadTask::PollAgain));
        }
        Progress::CaughtUp
    }
}

impl RecordDecoder {
    fn decode(&mut self, found: Record<'_>, out: &mut Output<'_>) -> serde_json::Result<()> {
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
            self.first = Some(stable_hash(&record[..record.len().min(SAMPLE_BYTES)]));
            if self.since.is_some_and(|position| position.offset > 0 && Some(position.first_record) != self.first) {
                self.since = None;
                out.report(DiagnosticKind::Damaged, "the file was replaced after the cursor, so all of it is counted");
            }
        }
        let counted = self.since.map(|position| position.offset);
        out.accounted = Some(found.offset) < counted;
        let mut sequence = Sequence { counted, highest: self.highest_sequence, ..Sequence::default() };
        let outcome;
        (outcome, out.accounted) =
            out.with_sequence(&mut sequence, |out| (try_decode(self.decoder.as_mut(), record, out), out.accounted));
        self.highest_sequence = sequence.highest;
        outcome
    }
}

/// Passes a record to a decoder. If that fails, the record's text is repaired and tried once more. A record that still
/// fails becomes a diagnostic.
pub(crate) fn decode(decoder: &mut dyn Decoder, record: &[u8], out: &mut Output<'_>) {
    if let Err(error) = try_decode(decoder, record, out) {
        out.emit(Event::new(AgentId::root(), explain(&error)));
    }
}

fn try_decode(decoder: &mut dyn Decoder, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
    let outcome = decoder.record(record, out);
    outcome.or_else(|error| repair(record).map_or(Err(error), |repaired| decoder.record(repaired.as_bytes(), out)))
}
