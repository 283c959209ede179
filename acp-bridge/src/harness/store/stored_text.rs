//! `StoredText`: how the text of a harness's blocks differs from the strings in its records.

/// A harness's promise that every word of its blocks is in a JSON string of its transcripts, with the exceptions listed
/// here. A search can then skip a session whose bytes lack a word. See
/// [`Harness::stored_text`](crate::harness::Harness::stored_text).
///
/// No exception is needed for JSON's escapes, for JSON inside a string, for colour codes, for text that the decoder
/// leaves out between two lines, or for strings that it joins with a space or a line break.
///
/// ```
/// use offshoot_acp_bridge::harness::StoredText;
///
/// // The decoder writes a notice of its own, and appends each `delta` to the reply before it.
/// let stored = StoredText::new().own_phrase("Context compacted").joins_at("\"delta\"");
/// ```
#[derive(Clone, Debug, Default)]
pub struct StoredText {
    pub(crate) own_phrases: Vec<&'static str>,
    pub(crate) joins: Vec<Join>,
}

/// A kind of record from which the decoder may put a word together.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "search"), allow(dead_code))]
pub(crate) struct Join {
    pub marker: &'static str,
    pub has_pieces: fn(&[u8]) -> bool,
}

impl StoredText {
    /// The promise with no exception.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names a text that the decoder puts into a block although no record has it.
    #[must_use]
    pub fn own_phrase(mut self, phrase: &'static str) -> Self {
        self.own_phrases.push(phrase);
        self
    }

    /// Says that the decoder may put a word together from pieces, if a transcript has this marker. A search always
    /// decodes such a session.
    #[must_use]
    pub fn joins_at(self, marker: &'static str) -> Self {
        self.joins_if(marker, |_| true)
    }

    /// Like [`joins_at`](Self::joins_at), for a marker that is common. `has_pieces` decides for each line that has the
    /// marker. It must return true for a line that it cannot parse, because that may be part of an indented record.
    #[must_use]
    pub fn joins_if(mut self, marker: &'static str, has_pieces: fn(&[u8]) -> bool) -> Self {
        self.joins.push(Join { marker, has_pieces });
        self
    }
}
