//! Defines [`CompactReader`], which reads a record's fields straight into their places.
//!
//! Code that serde derives collects each struct's fields first, and then copies the struct once for each level that it
//! is returned through. For the large records that make up most of a transcript, that costs as much as the parsing.

use std::borrow::Cow;

use super::Lazy;
use super::skip::{end_of_plain_text, length_of_value};
use super::unescape::unescape;

/// Reads JSON that has no whitespace between its tokens and no escapes in its keys.
///
/// Each method returns `None` for any other input, and for invalid input. The caller then reads the whole record again
/// with [`parse`](super::parse), which gives the result or the error.
#[derive(Debug)]
pub struct CompactReader<'a> {
    text: &'a str,
    /// The offset of the next byte to read.
    at: usize,
}

impl<'a> CompactReader<'a> {
    /// Calls `read`, and checks that it has read the whole record.
    #[inline]
    pub fn read(record: &'a [u8], read: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let mut reader = Self { text: simdutf8::basic::from_utf8(record).ok()?, at: 0 };
        read(&mut reader)?;
        (reader.at == record.len()).then_some(())
    }

    /// Returns the first byte of the next value.
    #[inline(always)]
    pub fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    /// Reads an array. `item` is called for each item, and must read it.
    #[inline(always)]
    pub fn array(&mut self, mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        let mut has_next = self.enter(b'[', b']')?;
        while has_next {
            item(self)?;
            has_next = self.has_next(b']')?;
        }
        Some(())
    }

    /// Reads any value into `field`, or skips it if there is no field. Like serde, it refuses to set a field twice.
    #[inline(always)]
    pub fn value(&mut self, field: Option<&mut Lazy<'a>>) -> Option<()> {
        let start = self.at;
        self.at += length_of_value(self.text.as_bytes().get(start..)?)?;
        match field {
            Some(field) if field.json().is_empty() => *field = Lazy::from_json(self.text.get(start..self.at)?),
            Some(_) => return None,
            None => {}
        }
        Some(())
    }

    /// Reads a string.
    #[inline(always)]
    pub fn string(&mut self) -> Option<Cow<'a, str>> {
        let mut value = Lazy::default();
        self.value(Some(&mut value))?;
        let inner = value.json().strip_prefix('"')?.strip_suffix('"')?;
        if end_of_plain_text(inner.as_bytes()).is_none() { Some(inner.into()) } else { unescape(inner).map(Cow::Owned) }
    }

    /// Consumes the next byte if it is `byte`, and returns whether it was.
    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        if is_next {
            self.at += 1;
        }
        is_next
    }

    /// Consumes an opening bracket, and returns whether an item follows.
    #[inline(always)]
    pub fn enter(&mut self, open: u8, close: u8) -> Option<bool> {
        self.eat(open).then(|| !self.eat(close))
    }

    /// Consumes the comma or the closing bracket after an item, and returns whether another item follows.
    #[inline(always)]
    pub fn has_next(&mut self, close: u8) -> Option<bool> {
        if self.eat(b',') { Some(true) } else { self.eat(close).then_some(false) }
    }

    /// Consumes `text` if it comes next, and returns whether it did.
    #[inline(always)]
    pub fn eat_text(&mut self, text: &str) -> bool {
        let is_next = self.text.as_bytes().get(self.at..).is_some_and(|rest| rest.starts_with(text.as_bytes()));
        if is_next {
            self.at += text.len();
        }
        is_next
    }

    /// Consumes a key and its colon.
    #[inline(always)]
    pub fn key(&mut self) -> Option<&'a str> {
        let inside = self.text.as_bytes().get(self.at..)?.strip_prefix(b"\"")?;
        let length = end_of_plain_text(inside)?;
        inside.get(length..)?.strip_prefix(b"\":")?;
        let start = self.at + 1;
        self.at = start + length + 2;
        self.text.get(start..start + length)
    }
}
