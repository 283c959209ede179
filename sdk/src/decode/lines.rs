use crate::limits::MAX_LINE_BYTES;
use crate::model::{Diagnostic, DiagnosticKind};

const BOM: &[u8] = b"\xef\xbb\xbf";
/// A buffer that one huge line has grown is given back at once, since a followed file keeps its splitter for hours.
const MAX_IDLE_CAPACITY: usize = 256 << 10;

/// One record, or the reason why there is none.
#[derive(Debug)]
#[non_exhaustive]
pub struct Line<'a> {
    /// The line's number, from 1.
    pub number: u64,
    /// The offset of its first byte in the input.
    pub offset: u64,
    /// The record without the white space around it, or what was wrong in its place.
    pub record: Result<&'a [u8], Diagnostic>,
}

/// Splits bytes into JSON Lines records, however they are cut into chunks.
///
/// It holds one unfinished line at most, and none past [`MAX_LINE_BYTES`]. A byte order mark, carriage returns and blank
/// lines vanish. A run of NUL, which a crash leaves, ends a record and is reported.
#[derive(Debug, Default)]
pub struct LineSplitter {
    /// The start of a record whose end has not come.
    partial: Vec<u8>,
    /// The offset of that record's first byte.
    start: u64,
    /// How many bytes were fed.
    bytes_fed: u64,
    /// How many newlines were fed.
    newlines: u64,
    too_long: bool,
    nul_reported: bool,
}

impl LineSplitter {
    /// A splitter at the start of its input.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the next bytes, and passes on each line that they complete.
    pub fn feed(&mut self, mut bytes: &[u8], mut each: impl FnMut(Line<'_>)) {
        while let Some(end) = memchr::memchr2(b'\n', 0, bytes) {
            self.complete_line(&bytes[..end], &mut each);
            let mut separator = 1;
            if bytes[end] == b'\n' {
                self.newlines += 1;
                self.nul_reported = false;
            } else {
                separator = bytes[end..].iter().take_while(|&&byte| byte == 0).count();
                if !std::mem::replace(&mut self.nul_reported, true) {
                    each(self.error_line(DiagnosticKind::Damaged, "NUL bytes stand where records should be".into()));
                }
            }
            self.bytes_fed += (end + separator) as u64;
            self.start = self.bytes_fed;
            bytes = &bytes[end + separator..];
        }
        self.buffer(bytes);
        self.bytes_fed += bytes.len() as u64;
        if self.partial.is_empty() {
            self.partial = Vec::new();
        }
    }

    /// Passes on a last line that has no newline. Do not call this while the input may still grow.
    pub fn finish(&mut self, mut each: impl FnMut(Line<'_>)) {
        self.complete_line(&[], &mut each);
        self.start = self.bytes_fed;
    }

    /// The unfinished line that is held back, if there is one.
    pub fn held_line(&self) -> Option<Line<'_>> {
        if self.too_long { Some(self.too_long_line()) } else { self.line(&self.partial) }
    }

    /// The offset up to which all lines have been passed on.
    pub fn offset(&self) -> u64 {
        self.start
    }

    fn buffer(&mut self, bytes: &[u8]) {
        self.too_long |= self.partial.len() + bytes.len() > MAX_LINE_BYTES;
        if self.too_long { self.partial = Vec::new() } else { self.partial.extend_from_slice(bytes) }
    }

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
        let record = bytes.strip_prefix(BOM).unwrap_or(bytes).trim_ascii();
        (!record.is_empty()).then_some(Line { number: self.newlines + 1, offset: self.start, record: Ok(record) })
    }

    fn too_long_line(&self) -> Line<'static> {
        self.error_line(DiagnosticKind::Limit, format!("a line of more than {} MiB was skipped", MAX_LINE_BYTES >> 20))
    }

    fn error_line(&self, kind: DiagnosticKind, message: String) -> Line<'static> {
        let number = self.newlines + 1;
        Line { number, offset: self.start, record: Err(Diagnostic::new(kind, message).line(number)) }
    }
}
