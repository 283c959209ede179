//! Finds the end of a record that a newline does not delimit: an item of an array, or an indented record.
//!
//! A whole record ends where its brackets are balanced. A torn one never does, so the layout is used too. Otherwise it
//! would swallow all the records after it.

use offshoot_sdk::limits::MAX_LINE_BYTES;
use offshoot_sdk::{Diagnostic, DiagnosticKind};

#[derive(Default)]
pub(super) struct ValueScanner {
    text: Vec<u8>,
    /// Whether the record is over the length limit, so that its bytes are being discarded.
    too_long: bool,
    depth: usize,
    in_string: bool,
    after_backslash: bool,
    /// Whether the record has had more than opening braces.
    has_content: bool,
    layout: Layout,
    /// The indentation of the line on which the record began.
    first_indent: usize,
    /// The indentation of the current line, and whether only white space has been seen on it.
    indent: usize,
    in_indent: bool,
    newlines: u64,
    is_torn: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Layout {
    /// A newline ends the record.
    #[default]
    OneLine,
    /// Only the record's last line has as little indentation as its first.
    Indented,
    /// The record has several lines, and their indentation says nothing.
    Flat,
}

impl ValueScanner {
    pub fn start(&mut self, indent: usize) {
        *self = Self { first_indent: indent, indent, ..Self::default() };
    }

    /// Returns how many of the bytes belong to the record, and whether the record has ended with them.
    pub fn feed(&mut self, bytes: &[u8]) -> (usize, bool) {
        let end = self.find_end(bytes);
        let used = end.unwrap_or(bytes.len());
        self.too_long |= self.text.len() + used > MAX_LINE_BYTES;
        if self.too_long {
            self.text = Vec::new()
        } else {
            self.text.extend_from_slice(&bytes[..used])
        }
        (used, end.is_some())
    }

    pub fn text(&self) -> Result<&[u8], Diagnostic> {
        if self.too_long {
            let message = format!("a record of more than {} MiB was skipped", MAX_LINE_BYTES >> 20);
            return Err(Diagnostic::new(DiagnosticKind::Limit, message));
        }
        Ok(self.text.trim_ascii_end())
    }

    pub fn newlines(&self) -> u64 {
        self.newlines
    }

    /// The indentation of the line on which the record ended.
    pub fn last_indent(&self) -> usize {
        self.indent
    }

    /// Removes the white space between the tokens of a record of several lines, so that a decoder gets the same bytes
    /// as from JSON Lines. A torn record is left alone, because it is not known which of its bytes are in strings.
    pub fn remove_indentation(&mut self) {
        if self.newlines == 0 || self.is_torn || self.depth > 0 {
            return;
        }
        let mut in_string = false;
        let mut after_backslash = false;
        self.text.retain(|&byte| {
            in_string ^= byte == b'"' && !after_backslash;
            after_backslash = byte == b'\\' && !after_backslash;
            in_string || !byte.is_ascii_whitespace()
        });
    }

    fn find_end(&mut self, bytes: &[u8]) -> Option<usize> {
        let mut at = 0;
        loop {
            if self.in_string && !self.after_backslash {
                at += bytes[at..].iter().position(|byte| matches!(byte, b'"' | b'\\' | b'\n' | 0))?;
            }
            let byte = *bytes.get(at)?;
            if self.ends_before(byte) {
                return Some(at);
            }
            at += 1;
            if self.take(byte) {
                return Some(at);
            }
        }
    }

    /// Whether this byte cannot be part of the record.
    fn ends_before(&self, byte: u8) -> bool {
        match byte {
            0 => true,
            b'\n' => self.layout == Layout::OneLine && (self.has_content || self.depth == 0),
            b'{' | b'[' => self.is_back_at_first_indent(),
            // This ends an item of an array that is no object.
            b',' | b']' => self.depth == 0 && !self.in_string,
            _ => false,
        }
    }

    fn is_back_at_first_indent(&self) -> bool {
        self.in_indent && self.layout == Layout::Indented && self.indent <= self.first_indent
    }

    /// Takes one byte of the record. Returns whether it is the last one.
    fn take(&mut self, byte: u8) -> bool {
        let is_escaped = std::mem::take(&mut self.after_backslash);
        match byte {
            b'\n' => self.start_line(),
            b'"' if self.in_string => self.in_string = is_escaped,
            _ if self.in_string => self.after_backslash = byte == b'\\' && !is_escaped,
            b' ' | b'\t' | b'\r' => self.indent += usize::from(self.in_indent),
            _ => return self.take_token(byte),
        }
        false
    }

    fn start_line(&mut self) {
        // No JSON string holds a newline.
        self.is_torn |= std::mem::take(&mut self.in_string);
        if self.layout == Layout::OneLine {
            self.layout = Layout::Indented;
        }
        self.newlines += 1;
        self.indent = 0;
        self.in_indent = true;
    }

    fn take_token(&mut self, byte: u8) -> bool {
        let is_outermost = self.is_back_at_first_indent();
        if is_outermost && !self.has_content {
            self.layout = Layout::Flat;
        }
        self.has_content |= byte != b'{';
        self.in_indent = false;
        match byte {
            b'"' => self.in_string = true,
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' => {
                self.depth = self.depth.saturating_sub(1);
                return self.depth == 0 || is_outermost;
            }
            _ => {}
        }
        false
    }
}
