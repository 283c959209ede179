//! `Query`: the text to look for, and how it is compared with a block's text.

use std::ops::Range;

use offshoot_sdk::decode::remove_escapes;
use regex::{Regex, RegexBuilder};

/// The maximum length of a query, which is a long paragraph.
pub const MAX_QUERY_CHARS: usize = 2000;

/// A text to look for. It is matched as it is written, in any letter case. A line break also matches `\r\n`, and colour
/// codes are ignored.
#[derive(Clone, Debug)]
pub struct Query {
    text: String,
    pattern: Regex,
}

/// Why a text cannot be searched for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum QueryError {
    /// The text is empty, or has only white space.
    #[error("the text to search for is empty")]
    Empty,
    /// The text is longer than [`MAX_QUERY_CHARS`].
    #[error("the text to search for has more than {MAX_QUERY_CHARS} characters; search for a part of it")]
    TooLong,
}

impl Query {
    /// Creates the query for this text.
    pub fn new(text: &str) -> Result<Self, QueryError> {
        if text.chars().nth(MAX_QUERY_CHARS).is_some() {
            return Err(QueryError::TooLong);
        }
        let mut text = text.replace("\r\n", "\n");
        remove_escapes(&mut text);
        if text.trim().is_empty() {
            return Err(QueryError::Empty);
        }
        let pattern = regex::escape(&text).replace('\n', r"\r?\n");
        // An escaped text is always a valid pattern, so only its size can be refused.
        let pattern = RegexBuilder::new(&pattern).case_insensitive(true).build().map_err(|_| QueryError::TooLong)?;
        Ok(Self { text, pattern })
    }

    /// The text that is looked for.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The bytes of the first match in `text`.
    pub fn find(&self, text: &str) -> Option<Range<usize>> {
        self.pattern.find(text).map(|found| found.range())
    }
}
