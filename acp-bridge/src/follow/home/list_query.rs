//! `ListQuery`: the words that a row of the list of sessions must have.

use crate::Bridge;

/// A session matches if each word is somewhere in its id, title or project, or in its harness's name or title. So
/// `claude fix lint` finds the Claude Code session "Please fix these lint errors".
pub(super) struct ListQuery<'a> {
    words: Vec<Word<'a>>,
}

struct Word<'a> {
    /// In lower case.
    text: String,
    /// The names of the harnesses whose titles have this word.
    harnesses: Vec<&'a str>,
}

impl<'a> ListQuery<'a> {
    pub fn new(query: &str, bridge: &'a Bridge) -> Self {
        let query = query.to_lowercase();
        let mut texts: Vec<_> = query.split_whitespace().collect();
        texts.sort_unstable();
        texts.dedup();
        let word = |text: &str| {
            let harnesses = bridge.harnesses().iter().filter(|harness| harness.title().to_lowercase().contains(text));
            Word { text: text.to_owned(), harnesses: harnesses.map(|harness| harness.name()).collect() }
        };
        Self { words: texts.into_iter().map(word).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// `search_text` is the row's [`search_text`](super::CachedRow::search_text).
    pub fn matches(&self, harness: &str, search_text: &str) -> bool {
        self.words.iter().all(|word| search_text.contains(&word.text) || word.harnesses.contains(&harness))
    }
}
