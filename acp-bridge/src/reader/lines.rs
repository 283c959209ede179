//! Reads a JSON Lines file that may grow. Each read decodes only the new lines, and detects a file that was cut,
//! rewritten or replaced.

use std::io::{self, Read};
use std::time::Duration;

use super::read_bytes::{ReadBytes, has_mark};
use super::record_decoder::RecordDecoder;
use super::{CHUNK_BYTES, Progress};
use crate::disk::{FileStamp, RecordSplitter, is_absence, is_compressed, open};
use crate::harness::{Decoder, Output, ReadTask};
use crate::session::cursor::FilePosition;

/// The times of files advance in steps of some milliseconds. A file that was written this recently can be written again
/// and keep its stamp.
const SETTLING_TIME: Duration = Duration::from_millis(20);

pub(crate) struct LinesFile {
    records: RecordDecoder,
    splitter: Box<RecordSplitter>,
    /// The file as it was last read to its end.
    stamp: Option<FileStamp>,
    bytes: ReadBytes,
    /// The file was read from its start just after a write, so a rewrite may still have been going on.
    is_unsettled: bool,
    /// The decoder is holding records back, and must be called again even if the file does not grow.
    pub wants_poll_again: bool,
    reported: Option<Problem>,
}

#[derive(Clone, Copy, PartialEq)]
enum Problem {
    /// An error that may pass, such as a lack of file descriptors or of permission.
    Unreadable,
    /// The file was missing in a final read, or its compressed data is damaged.
    Lasting,
}

impl LinesFile {
    pub fn new(decoder: Box<dyn Decoder>, since: Option<FilePosition>) -> Self {
        Self {
            records: RecordDecoder::new(decoder, since),
            splitter: Box::default(),
            stamp: None,
            bytes: ReadBytes::default(),
            is_unsettled: false,
            wants_poll_again: false,
            reported: None,
        }
    }

    /// Sets the position from which tokens and files are counted. Call it before reading.
    pub fn count_from(&mut self, since: Option<FilePosition>) {
        self.records.since = since;
    }

    pub fn position(&self) -> Option<FilePosition> {
        let counted = self.records.since.map_or(0, |position| position.offset);
        let offset = self.records.highest_sequence.map_or(self.splitter.offset(), |highest| highest.max(counted));
        let mark = if self.records.highest_sequence.is_none() { self.bytes.mark(offset) } else { None };
        Some(FilePosition { offset, first_record: self.records.first?, mark })
    }

    /// Reads what is new. An error is returned only the first time; later reads try the file again without reporting.
    ///
    /// A diagnostic cannot be taken back, so the reader becomes stale when the error has passed.
    pub fn read(&mut self, required: bool, buffer: &mut Vec<u8>, out: &mut Output<'_>) -> io::Result<Progress> {
        let is_first_read = self.stamp.is_none();
        let outcome =
            FileStamp::of(out.path).and_then(|stamp| self.read_to(stamp.ok_or(io::ErrorKind::NotFound)?, buffer, out));
        out.line = None;
        out.accounted = false;
        match outcome {
            Err(error) if is_absence(&error) && self.stamp.is_some() => Ok(Progress::Stale),
            Err(error) if required => Err(error),
            Err(error) if is_absence(&error) => {
                if out.following && self.reported == Some(Problem::Unreadable) {
                    return Ok(Progress::Stale);
                }
                if !out.following && self.reported.is_none() {
                    self.reported = Some(Problem::Lasting);
                    self.records.decoder.missing(out);
                }
                Ok(Progress::CaughtUp)
            }
            Err(error) => {
                // A compressed file is not read again while it stays the same, so its error would only seem to pass.
                let has_failed_to_unpack = is_compressed(out.path) && is_first_read && self.stamp.is_some();
                let problem = if has_failed_to_unpack { Problem::Lasting } else { Problem::Unreadable };
                if self.reported.replace(problem).is_none() { Err(error) } else { Ok(Progress::CaughtUp) }
            }
            Ok(_) if out.following && self.reported == Some(Problem::Unreadable) => Ok(Progress::Stale),
            Ok(progress) => Ok(progress),
        }
    }

    fn read_to(&mut self, stamp: FileStamp, buffer: &mut Vec<u8>, out: &mut Output<'_>) -> io::Result<Progress> {
        let Some(before) = self.stamp else { return self.read_first(stamp, buffer, out) };
        if before == stamp && !self.is_unsettled {
            return Ok(self.reach_end(false, out));
        }
        if before.identity != stamp.identity || stamp.length < before.length || is_compressed(out.path) {
            return Ok(Progress::Stale);
        }
        if stamp.length == before.length {
            // The stamp alone proves no rewrite: `touch` changes it too, and an append sets the time before the length.
            let is_unsettled = was_just_written(stamp);
            if !self.bytes.are_still_in(out.path, stamp)? {
                return Ok(Progress::Stale);
            }
            self.stamp = Some(stamp);
            self.is_unsettled = is_unsettled;
            return Ok(self.reach_end(false, out));
        }
        self.is_unsettled = false;
        let mut overlap = vec![0; self.bytes.tail().len()];
        let mut input = open(out.path, stamp, before.length - overlap.len() as u64)?;
        if input.read_exact(&mut overlap).is_err() || overlap != self.bytes.tail() {
            return Ok(Progress::Stale);
        }
        self.read_rest(&mut input, before.length, stamp, buffer, out)
    }

    fn read_first(&mut self, stamp: FileStamp, buffer: &mut Vec<u8>, out: &mut Output<'_>) -> io::Result<Progress> {
        let mut input = open(out.path, stamp, 0)?;
        if let Some(mark) = self.records.since.and_then(|position| position.mark) {
            self.records.has_lost_mark = !has_mark(out.path, stamp, mark).unwrap_or(false);
        }
        if out.following && !is_compressed(out.path) {
            self.bytes.keep_checksum();
            self.is_unsettled = was_just_written(stamp);
        }
        self.stamp = Some(stamp);
        self.records.decoder.start(out);
        let progress = self.read_rest(&mut input, 0, stamp, buffer, out)?;
        self.records.check_unmarked_cursor(self.splitter.offset(), out);
        Ok(progress)
    }

    /// Decodes `input`, which begins at the offset `start`.
    fn read_rest(
        &mut self,
        input: &mut dyn Read,
        start: u64,
        stamp: FileStamp,
        buffer: &mut Vec<u8>,
        out: &mut Output<'_>,
    ) -> io::Result<Progress> {
        // Most transcripts are small, and clearing a whole chunk for each would cost more than reading it.
        let wanted =
            if is_compressed(out.path) { CHUNK_BYTES } else { (stamp.length - start).min(CHUNK_BYTES as u64) as usize };
        buffer.resize(buffer.len().max(wanted), 0);
        let mut end = start;
        // The length of the unfinished line at the start of the buffer. The next read completes it in place, which
        // saves the splitter from copying it. Only a line that is longer than the buffer is passed on in pieces.
        let mut held = 0;
        let outcome = loop {
            match input.read(&mut buffer[held..]) {
                Ok(0) => break Ok(()),
                Ok(count) => {
                    let filled = held + count;
                    let passed = memchr::memrchr(b'\n', &buffer[held..filled]).map_or(filled, |at| held + at + 1);
                    self.feed(&buffer[..passed], out);
                    buffer.copy_within(passed..filled, 0);
                    held = filled - passed;
                    end += count as u64;
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => break Err(error),
            }
        };
        self.feed(&buffer[..held], out);
        if !is_compressed(out.path) {
            self.stamp = Some(FileStamp { length: end, ..stamp });
        }
        let progress = self.reach_end(true, out);
        outcome.map(|()| progress)
    }

    pub fn feed(&mut self, bytes: &[u8], out: &mut Output<'_>) {
        self.splitter.feed(bytes, &mut |record| self.records.decode(record, out));
        self.bytes.add(bytes);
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

fn was_just_written(stamp: FileStamp) -> bool {
    stamp.modified.and_then(|time| time.elapsed().ok()).is_some_and(|age| age < SETTLING_TIME)
}
