//! Finds the whole records in a text that is not one record.
//!
//! Two writers can put their records on one line, and a writer that was killed leaves a torn record, to which the next
//! one appends. The danger is to take an object inside a torn record for a record. Text inside a string cannot be
//! mistaken, because its quotes are escaped.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::de::IgnoredAny;

/// The first two keys of a record are looked for in this many bytes.
const HEAD_BYTES: usize = 160;
/// The first keys of this many records at the start of the input are remembered.
const LEARNED_RECORDS: usize = 64;
/// The search parses at most this many times the length of the text. Only deeply nested input gets near the limit.
const MAX_PASSES: usize = 16;

static OBJECT_START: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new(b"{\""));

/// A part of a text: a whole record, or the damaged bytes between two.
pub(super) struct Part {
    pub range: Range<usize>,
    pub is_whole: bool,
}

/// What is known about how the input's records begin. It tells a record from a nested object where the syntax does not.
#[derive(Default)]
pub(super) struct RecordStarts {
    known_keys: Vec<FirstKeys>,
    records_seen: usize,
    /// The first bytes of the latest record that does not begin with the key `type`, as many nested objects do.
    latest: [u8; 8],
}

/// The hashes of an object's first two keys. The second is absent if the object is cut short before it.
type FirstKeys = (u64, Option<u64>);

impl RecordStarts {
    pub fn learn(&mut self, record: &[u8]) {
        self.records_seen += 1;
        if self.records_seen <= LEARNED_RECORDS
            && let Some(keys @ (_, Some(_))) = first_keys(record)
            && !self.known_keys.contains(&keys)
        {
            self.known_keys.push(keys);
        }
    }

    /// A quick test of whether a text needs [`parts`](Self::parts). It cannot be left to the decoder to refuse such a
    /// text, because a decoder may skip a record after a look at its first bytes.
    pub fn may_be_joined(&mut self, text: &[u8]) -> bool {
        if let Some(start) = text.first_chunk()
            && start.starts_with(b"{\"")
            && !start.starts_with(b"{\"type\"")
        {
            self.latest = *start;
        }
        let may_start_record = |start: usize| {
            if expects_value(&text[..start]) {
                text[start..].starts_with(&self.latest)
            } else {
                // Before these characters, the quote ends a string whose last character is a brace.
                !matches!(text.get(start + 2), Some(b',' | b':' | b'}' | b']'))
            }
        };
        !text.ends_with(b"}") || OBJECT_START.find_iter(&text[1..]).any(|at| may_start_record(at + 1))
    }

    /// Divides a text into whole records and the damage around them.
    ///
    /// An object at the start of the text, or directly after a whole record, is a record. One after damage is a record
    /// if nothing but another object follows it, and if it [cannot be nested](Self::may_follow_damage).
    pub fn parts(&self, text: &[u8]) -> Vec<Part> {
        let mut parts = Vec::new();
        let mut budget = MAX_PASSES * text.len();
        let mut rest = skip_separators(text, 0);
        for start in memchr::memchr_iter(b'{', text) {
            if start < rest || (start > rest && !self.may_follow_damage(&text[rest..start], &text[start..])) {
                continue;
            }
            let length = object_length(&text[start..]);
            let (Ok(parsed) | Err(parsed)) = length;
            let next = if length.is_ok() { skip_separators(text, start + parsed) } else { rest };
            if length.is_ok() && (start == rest || matches!(text.get(next), None | Some(b'{'))) {
                if start > rest {
                    parts.push(Part { range: rest..start, is_whole: false });
                }
                parts.push(Part { range: start..start + parsed, is_whole: true });
                rest = next;
            } else if parsed < budget {
                budget -= parsed;
            } else {
                break;
            }
        }
        if rest < text.len() {
            parts.push(Part { range: rest..text.len(), is_whole: false });
        }
        parts
    }

    /// Whether the object at the start of `object` may be a record, if it comes directly after `damage`.
    ///
    /// `{"a":` followed by `{"b":1}` can be a torn record and a whole one, or a record that lacks only its last brace.
    /// There the object must begin with the same keys as the torn record or an earlier one. So must an object after
    /// text that is no JSON, since a message may quote one.
    fn may_follow_damage(&self, damage: &[u8], object: &[u8]) -> bool {
        let Some(keys) = first_keys(object) else { return false };
        if !expects_value(damage) && (damage.starts_with(b"{") || self.known_keys.is_empty()) {
            return true;
        }
        self.known_keys.contains(&keys) || first_keys(damage).is_some_and(|torn| torn == keys || torn == (keys.0, None))
    }
}

/// Whether JSON that ends in this way can go on with a nested value.
fn expects_value(before: &[u8]) -> bool {
    match before.trim_ascii_end() {
        [.., b'[' | b','] => true,
        [key @ .., b':'] => key.trim_ascii_end().ends_with(b"\""),
        _ => false,
    }
}

fn first_keys(object: &[u8]) -> Option<FirstKeys> {
    // The pieces are the brace, the first key, and then the colon with a value that is no string, or without one.
    let mut pieces = object[..object.len().min(HEAD_BYTES)].split(|byte| *byte == b'"');
    if pieces.next()?.trim_ascii_end() != b"{" {
        return None;
    }
    let first = pieces.next()?;
    let has_string_value = pieces.next()?.trim_ascii() == b":";
    let second = pieces.nth(if has_string_value { 2 } else { 0 }).filter(|_| pieces.next().is_some());
    let hash = |key: &[u8]| foldhash::fast::FixedState::default().hash_one(key);
    Some((hash(first), second.map(hash)))
}

/// The length of the JSON object at the start of `text`. If there is none, the error is how many bytes were parsed.
fn object_length(text: &[u8]) -> Result<usize, usize> {
    let mut values = serde_json::Deserializer::from_slice(text).into_iter::<IgnoredAny>();
    match values.next() {
        Some(Ok(_)) => Ok(values.byte_offset()),
        Some(Err(error)) if error.line() == 1 => Err(error.column()),
        _ => Err(text.len()),
    }
}

/// Returns the first position from `start` on that is not in white space or a byte order mark.
fn skip_separators(text: &[u8], start: usize) -> usize {
    let is_separator = |byte: &&u8| byte.is_ascii_whitespace() || matches!(byte, 0xef | 0xbb | 0xbf);
    start + text[start..].iter().take_while(is_separator).count()
}
