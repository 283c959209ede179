//! Chooses the words of a text that a transcript must have in order to match.

use std::cmp::Reverse;

use regex::RegexBuilder;

/// Each word costs a pass over the transcripts that have all words before it, and further words exclude few more.
const MAX_WORDS: usize = 6;
/// A longer word is cut. Its start is rare enough, and its pattern stays small.
const MAX_WORD_CHARS: usize = 32;

/// A run of characters that is stored in one piece, and that JSON can escape only as `\uXXXX`.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Word<'a> {
    pub text: &'a str,
    /// The word that follows, if only spaces are between the two.
    pub next: Option<&'a str>,
}

/// The longest words of `text`, longest first. A word that the decoder may have written itself is left out.
pub(super) fn required_words<'a>(text: &'a str, own_phrases: &[&str]) -> Vec<Word<'a>> {
    let own_phrases = own_phrases.join("\n");
    let is_own = |word: &str| {
        let pattern = RegexBuilder::new(&regex::escape(word)).case_insensitive(true).build();
        pattern.is_ok_and(|pattern| pattern.is_match(&own_phrases))
    };
    let mut words = Vec::new();
    for phrase in text.split(|character| character != ' ' && !is_in_word(character)) {
        let mut parts = phrase.split(' ').filter(|part| !part.is_empty()).peekable();
        while let Some(part) = parts.next() {
            // A decoder writes the numbers in a diff's heading itself, with a minus before the first.
            let whole = part.trim_start_matches('-');
            let text = shortened(whole);
            let next = if text == whole { parts.peek().copied().map(shortened) } else { None };
            words.push(Word { text, next });
        }
    }
    words.sort_by_key(|word| Reverse(word.text.len()));
    words.into_iter().filter(|word| !word.text.is_empty() && !is_own(word.text)).take(MAX_WORDS).collect()
}

/// Punctuation ends a word, because JSON escapes some of it, and decoders add some, as in `author: message`. They also
/// end a shortened text with `…`, and replace a damaged character.
fn is_in_word(character: char) -> bool {
    match character {
        '_' | '-' | '.' => true,
        '…' | char::REPLACEMENT_CHARACTER => false,
        _ => !character.is_ascii_punctuation() && !character.is_whitespace() && !character.is_control(),
    }
}

fn shortened(word: &str) -> &str {
    word.char_indices().nth(MAX_WORD_CHARS).map_or(word, |(end, _)| &word[..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_words_come_first_and_the_decoders_own_are_left_out() {
        let word = |text, next| Word { text, next };
        assert_eq!(
            required_words("see the \"src/main.rs\"\nCOMPACT", &["Context compacted"]),
            [word("main.rs", None), word("see", Some("the")), word("the", None), word("src", None)]
        );
        assert_eq!(required_words("\"{}\"", &[]), []);
    }
}
