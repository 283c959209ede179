//! Splits a stream of bytes into JSON Lines records. The bytes can arrive in chunks of any size, so the same code reads
//! a whole file, a file that is still growing, and a pipe.

use crate::limits::MAX_LINE_BYTES;
use crate::model::{Diagnostic, DiagnosticKind};

const BOM: &[u8] = b"\xef\xbb\xbf";
/// The largest buffer that is kept between lines. A followed file keeps its splitter for hours, so the memory that one
/// huge line needed is freed at once.
const MAX_IDLE_CAPACITY: usize = 256 << 10;

/// One line of the input: a record, or a diagnostic that says why the line has no usable record.
#[derive(Debug)]
#[non_exhaustive]
pub struct Line<'a> {
    /// The line number, starting at 1.
    pub number: u64,
    /// The offset of the line's first byte in the input.
    pub offset: u64,
    /// The record without the whitespace around it, or a diagnostic if the line is too long or has NUL bytes.
    pub record: Result<&'a [u8], Diagnostic>,
}

/// Splits bytes into JSON Lines records. The result does not depend on how the bytes are divided into chunks.
///
/// The splitter buffers at most one unfinished line. A line longer than [`MAX_LINE_BYTES`] is skipped and gives a
/// diagnostic. Blank lines are dropped, and so are a byte order mark before a record and a carriage return after it. A
/// run of NUL bytes, which a crash can leave in a file, ends the current record and gives a diagnostic.
#[derive(Debug, Default)]
#[doc(alias = "jsonl", alias = "ndjson")]
pub struct LineSplitter {
    /// The first part of a record whose end has not arrived yet.
    partial: Vec<u8>,
    /// The offset of the first byte of the current record.
    start: u64,
    /// The number of bytes fed so far.
    bytes_fed: u64,
    /// The number of newlines fed so far.
    newlines: u64,
    /// Whether the current record is over the length limit, so that its bytes are being discarded.
    too_long: bool,
    /// Whether the current line has already given a diagnostic for NUL bytes.
    nul_reported: bool,
}

impl LineSplitter {
    /// Creates a splitter at the start of its input.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the next chunk of input, and calls `each` for every line that the chunk completes.
    pub fn feed(&mut self, mut bytes: &[u8], mut each: impl FnMut(Line<'_>)) {
        while !bytes.is_empty() {
            bytes = &bytes[self.feed_line(bytes, &mut each)..];
        }
    }

    /// Like [`feed`](Self::feed), but stops after the first newline or run of NUL bytes. Returns how many bytes it
    /// took.
    pub fn feed_line(&mut self, bytes: &[u8], mut each: impl FnMut(Line<'_>)) -> usize {
        let Some(end) = memchr::memchr2(b'\n', 0, bytes) else {
            self.buffer(bytes);
            self.bytes_fed += bytes.len() as u64;
            return bytes.len();
        };
        self.complete_line(&bytes[..end], &mut each);
        let mut used = end + 1;
        if bytes[end] == b'\n' {
            self.newlines += 1;
            self.nul_reported = false;
        } else {
            used = end + bytes[end..].iter().take_while(|&&byte| byte == 0).count();
            if !std::mem::replace(&mut self.nul_reported, true) {
                each(self.error_line(DiagnosticKind::Damaged, "NUL bytes stand where records should be".into()));
            }
        }
        self.bytes_fed += used as u64;
        self.start = self.bytes_fed;
        // Free the buffer while no line is unfinished.
        if used == bytes.len() {
            self.partial = Vec::new();
        }
        used
    }

    /// Calls `each` for the last line, if that line has no newline. Do not call this while the input may still grow.
    pub fn finish(&mut self, mut each: impl FnMut(Line<'_>)) {
        self.complete_line(&[], &mut each);
        self.start = self.bytes_fed;
    }

    /// Returns the unfinished line that is waiting for its newline, if there is one.
    #[doc(alias = "partial_line")]
    pub fn held_line(&self) -> Option<Line<'_>> {
        if self.too_long { Some(self.too_long_line()) } else { self.line(&self.partial) }
    }

    /// Returns the offset in the input up to which all lines have been delivered.
    pub fn offset(&self) -> u64 {
        self.start
    }

    fn buffer(&mut self, bytes: &[u8]) {
        self.too_long |= self.partial.len() + bytes.len() > MAX_LINE_BYTES;
        if self.too_long { self.partial = Vec::new() } else { self.partial.extend_from_slice(bytes) }
    }

    /// Delivers the line that ends with `tail`. A line that lies wholly within one chunk is not copied.
    fn complete_line(&mut self, tail: &[u8], each: &mut impl FnMut(Line<'_>)) {
        let whole = self.partial.is_empty() && tail.len() <= MAX_LINE_BYTES;
        if !whole {
            self.buffer(tail);
        }
        if let Some(line) = if whole && !self.too_long { self.line(tail) } else { self.held_line() } {
            each(line);
        }
        self.too_long = false;
        self.partial.clear();
        self.partial.shrink_to(MAX_IDLE_CAPACITY);
    }

    fn line<'a>(&self, bytes: &'a [u8]) -> Option<Line<'a>> {
        Some(Line { number: self.newlines + 1, offset: self.start, record: Ok(trim_record(bytes)?) })
    }

    fn too_long_line(&self) -> Line<'static> {
        self.error_line(DiagnosticKind::Limit, format!("a line of more than {} MiB was skipped", MAX_LINE_BYTES >> 20))
    }

    fn error_line(&self, kind: DiagnosticKind, message: String) -> Line<'static> {
        let number = self.newlines + 1;
        Line { number, offset: self.start, record: Err(Diagnostic::new(kind, message).line(number)) }
    }
}

/// Removes a byte order mark and the whitespace around a record. Returns `None` if nothing is left.
pub(crate) fn trim_record(line: &[u8]) -> Option<&[u8]> {
    let record = line.strip_prefix(BOM).unwrap_or(line).trim_ascii();
    (!record.is_empty()).then_some(record)
}
