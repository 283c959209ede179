//! The raw filter: decides from a transcript's stored bytes whether it may have a text, without decoding it.
//!
//! The filter may say yes in vain, but must never say no to a transcript whose blocks have the text. So it does not
//! look for the whole text, which JSON may have escaped and a decoder may have put together. It looks for single words,
//! all of which must be there. `words` chooses them, `pattern` finds one in some lines, and `file` reads the lines.

mod file;
mod pattern;
mod unescape;
mod words;

use std::io;

use self::pattern::WordPattern;
use crate::harness::{Harness, StoredSession, with_store};

/// The filter for one text and one harness.
pub(super) struct RawFilter {
    /// The word that is most likely to be absent comes first. With no words, every transcript passes.
    words: Vec<WordPattern>,
}

impl RawFilter {
    pub fn new(text: &str, harness: &dyn Harness) -> Self {
        let Some(stored) = harness.stored_text() else { return Self { words: Vec::new() } };
        let words = words::required_words(text, &stored.own_phrases);
        Self { words: words.iter().filter_map(|word| WordPattern::new(word, &stored.joins)).collect() }
    }

    /// Whether these transcripts of one agent may have the text. One that cannot be read may have it, and is passed to
    /// `on_error`.
    pub fn may_match(
        &self,
        harness: &dyn Harness,
        transcripts: &[StoredSession],
        mut on_error: impl FnMut(&StoredSession, io::Error),
    ) -> bool {
        for word in &self.words {
            let mut is_found = false;
            for transcript in transcripts {
                match has_word(harness, transcript, word) {
                    Ok(false) => continue,
                    Ok(true) => is_found = true,
                    // The file was deleted after it was listed.
                    Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                    Err(error) => {
                        on_error(transcript, error);
                        return true;
                    }
                }
                break;
            }
            if !is_found {
                return false;
            }
        }
        true
    }
}

fn has_word(harness: &dyn Harness, transcript: &StoredSession, word: &WordPattern) -> io::Result<bool> {
    let is_wanted = |lines: &[u8]| word.may_be_in(lines);
    if transcript.version.is_none() {
        file::any_lines(transcript.path(), is_wanted)
    } else {
        with_store(harness, |store| store.any_record(transcript, &is_wanted))
    }
}
