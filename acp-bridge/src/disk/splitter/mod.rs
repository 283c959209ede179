//! Splits bytes into JSON records, in all the layouts in which records arrive.
//!
//! Nearly all input has one record on each line, and the SDK's `LineSplitter` handles that. The first characters of a
//! line show whether it begins an array or an indented record instead, and `value` finds the end of those. `joined`
//! takes apart a text that turns out to hold more than one record, or a torn record and a whole one.

mod joined;
mod output;
mod value;

use offshoot_sdk::decode::{Line, LineSplitter};

use self::output::{Position, RecordOutput};
pub(crate) use self::output::{Record, RecordVisitor};
use self::value::ValueScanner;

/// Splits bytes into records. The result does not depend on how the bytes are divided into chunks, and at most one
/// unfinished record is held in memory.
#[derive(Default)]
pub(crate) struct RecordSplitter {
    state: State,
    lines: LineSplitter,
    value: ValueScanner,
    output: RecordOutput,
    /// Whether the records are the items of an array.
    in_array: bool,
    bytes_fed: u64,
    newlines: u64,
    /// The number of spaces and tabs at the start of the current line.
    indent: usize,
    /// Whether the current line has had any other character.
    past_indent: bool,
    /// Where the current line began, or else where the last record on it ended. The next record has this offset.
    boundary: u64,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    #[default]
    BetweenRecords,
    /// This bracket began a line. The next character decides whether the line is an ordinary one.
    AfterBracket(u8),
    /// `lines` has the current line. Its offsets are lower than the input's by `skipped`.
    InLine { skipped: u64 },
    /// `value` has the current record, which began on this line.
    InValue { line: u64 },
}

impl RecordSplitter {
    /// Takes the next chunk of input, and calls `visit` for every record that the chunk completes.
    pub fn feed(&mut self, mut bytes: &[u8], visit: RecordVisitor<'_>) {
        while let Some(&next) = bytes.first() {
            let used = match self.state {
                State::BetweenRecords if !self.in_array && bytes.starts_with(b"{\"") => self.start_line(None),
                State::BetweenRecords => self.between_records(next),
                State::AfterBracket(bracket) => self.after_bracket(bracket, next),
                State::InLine { skipped } => self.continue_line(bytes, skipped, visit),
                State::InValue { line } => self.continue_value(bytes, line, visit),
            };
            self.bytes_fed += used as u64;
            bytes = &bytes[used..];
        }
    }

    /// Visits what has arrived of a last record that is not ended yet. Returns whether anything was visited.
    ///
    /// While the input may still grow, only complete objects are visited: `{"a":1}` at once, while `{"a":` waits for
    /// the rest. If `is_final`, the unfinished rest is visited too. Nothing is visited again when more input arrives.
    pub fn flush(&mut self, is_final: bool, visit: RecordVisitor<'_>) -> bool {
        let mut position = Position { line: self.newlines + 1, offset: self.boundary };
        let held = match &self.state {
            State::BetweenRecords => return false,
            State::AfterBracket(bracket) => Ok(std::slice::from_ref(bracket)),
            State::InLine { skipped } => {
                let Some(line) = self.lines.held_line() else { return false };
                position.offset = line.offset + skipped;
                line.record
            }
            State::InValue { .. } if !is_final => return false,
            State::InValue { line } => {
                position.line = *line;
                self.value.text()
            }
        };
        self.output.send_unfinished(position, held, is_final, visit)
    }

    /// An offset that is above those of all complete records so far, and not above that of any later record.
    pub fn offset(&self) -> u64 {
        self.boundary.max(self.output.whole_before())
    }

    /// Handles one byte outside any record. Like the other states' methods, it returns the number of bytes used.
    fn between_records(&mut self, next: u8) -> usize {
        match next {
            b'\n' => self.end_line(1),
            b' ' | b'\t' => self.indent += usize::from(!self.past_indent),
            // The last three are the bytes of a byte order mark. None of them can begin a JSON value.
            b'\r' | 0xef | 0xbb | 0xbf => {}
            b',' | b'[' | b']' if self.in_array => {
                self.in_array = next != b']';
                self.past_indent = true;
            }
            1.. if self.in_array => return self.start_value(None),
            b'{' | b'[' => self.state = State::AfterBracket(next),
            _ => return self.start_line(None),
        }
        1
    }

    fn after_bracket(&mut self, bracket: u8, next: u8) -> usize {
        match (bracket, next) {
            (_, b' ' | b'\t' | b'\r') => 1,
            (b'{', b'\n' | b'{') => self.start_value(Some(bracket)),
            (b'[', b'{' | b'\n') => {
                self.in_array = true;
                self.past_indent = true;
                self.state = State::BetweenRecords;
                0
            }
            _ => self.start_line(Some(bracket)),
        }
    }

    fn start_line(&mut self, bracket: Option<u8>) -> usize {
        self.state = State::InLine { skipped: self.boundary - self.lines.offset() };
        if let Some(bracket) = bracket {
            self.lines.feed(&[bracket], |_| {});
        }
        0
    }

    fn continue_line(&mut self, bytes: &[u8], skipped: u64, visit: RecordVisitor<'_>) -> usize {
        let Self { lines, output, newlines, .. } = self;
        let send = |line: Line<'_>| {
            output.send(Position { line: *newlines + 1, offset: line.offset + skipped }, line.record, visit);
        };
        let used = lines.feed_line(bytes, send);
        self.boundary = self.lines.offset() + skipped;
        if bytes[used - 1] == b'\n' {
            self.end_line(used);
        }
        used
    }

    /// Moves past a newline, which is the last of the next `length` bytes.
    fn end_line(&mut self, length: usize) {
        self.state = State::BetweenRecords;
        self.boundary = self.bytes_fed + length as u64;
        self.newlines += 1;
        self.indent = 0;
        self.past_indent = false;
    }

    fn start_value(&mut self, bracket: Option<u8>) -> usize {
        self.state = State::InValue { line: self.newlines + 1 };
        self.value.start(self.indent);
        self.value.feed(bracket.as_slice());
        0
    }

    fn continue_value(&mut self, bytes: &[u8], line: u64, visit: RecordVisitor<'_>) -> usize {
        let (used, has_ended) = self.value.feed(bytes);
        if has_ended {
            self.value.remove_indentation();
            self.output.send(Position { line, offset: self.boundary }, self.value.text(), visit);
            self.state = State::BetweenRecords;
            self.boundary = self.bytes_fed + used as u64;
            self.newlines += self.value.newlines();
            self.indent = self.value.last_indent();
            self.past_indent = true;
            self.value = ValueScanner::default();
        }
        used
    }
}
