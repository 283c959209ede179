//! `WordPattern`: finds one word in stored JSON, however it is escaped.

use memchr::{memchr, memmem, memrchr};
use offshoot_sdk::decode::remove_escapes;
use regex::bytes::Regex;

use super::unescape::unescape;
use super::words::Word;
use crate::harness::Join;

/// How often JSON is looked for inside a JSON string. Real transcripts have it two levels deep.
const MAX_ESCAPE_LEVELS: usize = 4;

/// What may follow a word in place of the next one, if the decoder has joined the two with a space: the end of a
/// string, a tag, an escape, or the `_` in a name such as `idle_notification`.
const WORD_END: &str = r#" *(?:["<\\_\x00-\x1f]|$)"#;

/// The one-character form of `ESC [`, which JSON does not escape.
const CONTROL_SEQUENCE: &str = "\u{9b}";

pub(super) struct WordPattern {
    word: Regex,
    /// Matches the word, and also everything that could hide it. So one pass finds the few lines to look at closely.
    notable: Regex,
    control_sequence: memmem::Finder<'static>,
    joins: Vec<Join>,
}

impl WordPattern {
    pub fn new(word: &Word<'_>, joins: &[Join]) -> Option<Self> {
        let mut pattern = format!("(?i:{})", regex::escape(word.text));
        if let Some(next) = word.next {
            pattern += &format!("(?: +(?i:{})|{WORD_END})", regex::escape(next));
        }
        // Only these escapes can stand for a colour code or an ASCII letter. Without regard to case, `s` also matches
        // U+017F, and `k` matches U+212A.
        let is_ascii = word.text.is_ascii() && word.next.is_none_or(str::is_ascii);
        let escape = if is_ascii { r"\\u(?:00|01|21)" } else { r"\\u[0-9a-fA-F]" };
        let markers = joins.iter().map(|join| regex::escape(join.marker));
        let notable: Vec<_> = [pattern.clone(), escape.to_owned()].into_iter().chain(markers).collect();
        Some(Self {
            word: Regex::new(&pattern).ok()?,
            notable: Regex::new(&notable.join("|")).ok()?,
            control_sequence: memmem::Finder::new(CONTROL_SEQUENCE),
            joins: joins.to_vec(),
        })
    }

    /// Whether the word may be in the text that is decoded from these whole lines.
    pub fn may_be_in(&self, lines: &[u8]) -> bool {
        let mut position = 0;
        while let Some(found) = self.notable.find_at(lines, position) {
            let start = memrchr(b'\n', &lines[..found.start()]).map_or(0, |line_break| line_break + 1);
            position = memchr(b'\n', &lines[found.start()..]).map_or(lines.len(), |length| found.start() + length);
            if self.may_be_in_line(&lines[start..position]) {
                return true;
            }
        }
        // This is not part of `notable`, because a pattern of two bytes would make that search several times slower.
        self.control_sequence.find(lines).is_some()
    }

    /// Tries the line as it is, and then with one level of escapes after the other resolved.
    fn may_be_in_line(&self, line: &[u8]) -> bool {
        if self.matches(line) {
            return true;
        }
        if !has_unicode_escape(line) {
            return false;
        }
        let mut text = String::from_utf8_lossy(line).into_owned();
        for _ in 0..MAX_ESCAPE_LEVELS {
            text = unescape(&text);
            let mut without_colours = text.clone();
            remove_escapes(&mut without_colours);
            let has_colours = without_colours.len() < text.len();
            if self.matches(text.as_bytes()) || (has_colours && self.matches(without_colours.as_bytes())) {
                return true;
            }
            if !has_unicode_escape(text.as_bytes()) {
                break;
            }
        }
        false
    }

    fn matches(&self, line: &[u8]) -> bool {
        let has_pieces = |join: &Join| memmem::find(line, join.marker.as_bytes()).is_some() && (join.has_pieces)(line);
        self.word.is_match(line) || self.joins.iter().any(has_pieces)
    }
}

fn has_unicode_escape(text: &[u8]) -> bool {
    memmem::find(text, br"\u").is_some()
}
