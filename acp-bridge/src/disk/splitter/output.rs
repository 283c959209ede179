//! Passes the splitter's texts to a visitor as numbered records, and makes sure that none is passed twice.

use offshoot_sdk::decode::explain;
use offshoot_sdk::{Diagnostic, DiagnosticKind};

use super::joined::{Part, RecordStarts};

/// A record, or a diagnostic that says why some of the input is none.
pub(crate) struct Record<'a> {
    /// The line on which the record begins, starting at 1.
    pub line: u64,
    /// A number that rises with each record. It equals `line` unless lines have held several records.
    pub number: u64,
    /// A position in the input that rises with each record, and does not change when the input grows.
    pub offset: u64,
    pub content: Result<&'a [u8], Diagnostic>,
    /// The bytes that a diagnostic is about. Empty for a record, and for input that was too large to hold.
    pub damage: &'a [u8],
}

/// Receives each record. If it returns an error, it is called again: with the whole records in that text if there are
/// any, and otherwise with the error's diagnostic.
pub(crate) type RecordVisitor<'a> = &'a mut dyn FnMut(Record<'_>) -> serde_json::Result<()>;

#[derive(Clone, Copy)]
pub(super) struct Position {
    pub line: u64,
    pub offset: u64,
}

#[derive(Default)]
pub(super) struct RecordOutput {
    starts: RecordStarts,
    last_number: u64,
    /// The records below this offset were sent before their line had ended.
    sent_before: u64,
    /// The same, but counting only whole records.
    whole_before: u64,
}

impl RecordOutput {
    pub fn whole_before(&self) -> u64 {
        self.whole_before
    }

    /// Sends the records in a line or a value that has ended.
    pub fn send(&mut self, position: Position, text: Result<&[u8], Diagnostic>, visit: RecordVisitor<'_>) {
        let text = match text {
            Ok(text) => text,
            Err(problem) => return self.report(position, problem, &[], visit),
        };
        let was_sent = position.offset < self.sent_before;
        if was_sent || self.starts.may_be_joined(text) {
            let parts = self.parts_of(text);
            return self.send_parts(position, text, &parts, visit);
        }
        if let Err(error) = self.send_record(position, text, visit) {
            match &self.parts_of(text)[..] {
                [_] => self.report(position, explain(&error), text, visit),
                parts => self.send_parts(position, text, parts, visit),
            }
        }
    }

    /// Sends the records in a line or a value that has not ended. Returns whether any was new.
    pub fn send_unfinished(
        &mut self,
        position: Position,
        text: Result<&[u8], Diagnostic>,
        is_final: bool,
        visit: RecordVisitor<'_>,
    ) -> bool {
        let sent_before = self.sent_before;
        match text {
            Ok(text) if is_final || text.ends_with(b"}") => {
                let mut parts = self.parts_of(text);
                if !is_final {
                    // What looks like damage may be the first half of a record.
                    parts.truncate(parts.iter().take_while(|part| part.is_whole).count());
                }
                for part in &parts {
                    self.send_part(position, text, part, visit);
                    self.sent_before = self.sent_before.max(position.offset + part.range.start as u64 + 1);
                    if part.is_whole {
                        self.whole_before = self.sent_before;
                    }
                }
            }
            Err(problem) if is_final && position.offset >= sent_before => {
                self.report(position, problem, &[], visit);
                self.sent_before = position.offset + 1;
            }
            _ => {}
        }
        self.sent_before > sent_before
    }

    /// A text with no whole object is one part. The decoder gets it, because a decoder may accept other values too.
    fn parts_of(&self, text: &[u8]) -> Vec<Part> {
        let parts = self.starts.parts(text);
        if parts.iter().any(|part| part.is_whole) {
            parts
        } else {
            vec![Part { range: 0..text.len(), is_whole: false }]
        }
    }

    fn send_parts(&mut self, position: Position, text: &[u8], parts: &[Part], visit: RecordVisitor<'_>) {
        for part in parts {
            self.send_part(position, text, part, visit);
        }
    }

    fn send_part(&mut self, mut position: Position, text: &[u8], part: &Part, visit: RecordVisitor<'_>) {
        position.offset += part.range.start as u64;
        if position.offset < self.sent_before {
            return;
        }
        let bytes = &text[part.range.clone()];
        if part.is_whole || bytes.len() == text.len() {
            if let Err(error) = self.send_record(position, bytes, visit) {
                self.report(position, explain(&error), bytes, visit);
            }
        } else {
            let message = if bytes.starts_with(b"{") { "a record is cut short" } else { "a line is not JSON" };
            self.report(position, Diagnostic::new(DiagnosticKind::Damaged, message), bytes, visit);
        }
    }

    fn send_record(&mut self, position: Position, bytes: &[u8], visit: RecordVisitor<'_>) -> serde_json::Result<()> {
        let number = position.line.max(self.last_number + 1);
        visit(Record { line: position.line, number, offset: position.offset, content: Ok(bytes), damage: &[] })?;
        self.last_number = number;
        self.starts.learn(bytes);
        Ok(())
    }

    fn report(&self, position: Position, problem: Diagnostic, damage: &[u8], visit: RecordVisitor<'_>) {
        let Position { line, offset } = position;
        // A diagnostic cannot be refused.
        visit(Record { line, number: line.max(self.last_number), offset, content: Err(problem), damage }).ok();
    }
}
