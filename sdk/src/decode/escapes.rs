//! Removes terminal escape sequences, such as colour codes, from text.

const ESCAPE: char = '\x1b';
/// The one-character form of `ESC [`.
const CONTROL_SEQUENCE: char = '\u{9b}';
const BELL: char = '\x07';

/// Removes colour codes and all other terminal escape sequences from `text`. The words of a terminal link are kept.
///
/// A [`Reducer`](crate::Reducer) does this to prompts, titles and notices itself, so a decoder needs it only before it
/// compares or shortens such text.
///
/// ```
/// let mut text = "Set model to \x1b[1mOpus\x1b[22m.".to_owned();
/// offshoot_sdk::decode::remove_escapes(&mut text);
/// assert_eq!(text, "Set model to Opus.");
/// ```
#[doc(alias = "strip_ansi")]
pub fn remove_escapes(text: &mut String) {
    EscapeFilter::default().apply(text);
}

/// The position within an escape sequence. Keep it between the chunks of one text, since a chunk can end anywhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum EscapeFilter {
    #[default]
    Outside,
    AfterEscape,
    /// In a sequence such as `ESC [ 1 ; 31 m`.
    InParameters,
    /// In a sequence that holds text, such as a window's title or a link's address.
    InString,
}

impl EscapeFilter {
    pub fn apply(&mut self, text: &mut String) {
        if *self != Self::Outside || memchr::memchr2(ESCAPE as u8, CONTROL_SEQUENCE as u8, text.as_bytes()).is_some() {
            text.retain(|character| self.keeps(character));
        }
    }

    fn keeps(&mut self, character: char) -> bool {
        let keeps;
        (*self, keeps) = match (*self, character) {
            (_, ESCAPE) => (Self::AfterEscape, false),
            (_, CONTROL_SEQUENCE) | (Self::AfterEscape, '[') => (Self::InParameters, false),
            (Self::AfterEscape, ']' | 'P' | 'X' | '^' | '_') => (Self::InString, false),
            (Self::AfterEscape, ' '..='/') | (Self::InParameters, ' '..='?') => (*self, false),
            (Self::AfterEscape | Self::InParameters, '0'..='~') => (Self::Outside, false),
            (Self::InString, BELL | '\u{9c}') => (Self::Outside, false),
            // A string that is never ended removes at most the rest of its line.
            (Self::InString, _) if character != '\n' => (Self::InString, false),
            _ => (Self::Outside, true),
        };
        keeps
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_sequence_is_removed_wherever_the_text_is_cut() {
        let text =
            "a\x1b[38;5;196m创\x1b(Bb\x1b]8;;http://x\x1b\\c\x1b]0;t\x07d\u{9b}2Ke\x1b7\x1b[?25l四\x1b]open\nf\x1bé[1m";
        for (cut, _) in text.char_indices() {
            let mut filter = EscapeFilter::default();
            let mut chunks = [text[..cut].to_owned(), text[cut..].to_owned()];
            chunks.iter_mut().for_each(|chunk| filter.apply(chunk));
            assert_eq!(chunks.concat(), "a创bcde四\nfé[1m");
        }
    }
}
