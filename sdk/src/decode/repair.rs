//! Deals with a JSON record that `serde_json` rejects: [`repair`] fixes invalid Unicode so that the record can be
//! parsed again, and [`explain`] turns a parse error into a diagnostic.

use std::borrow::Cow;

use serde_json::error::Category;

use crate::model::{Diagnostic, DiagnosticKind};

/// Returns a copy of a record in which invalid UTF-8 and unpaired surrogate escapes are replaced by U+FFFD. Returns
/// `None` if the record has neither.
///
/// Node.js writes an unpaired surrogate, such as `\ud83d`, when a string was cut in the middle of a character.
#[doc(alias = "lossy", alias = "surrogate")]
pub fn repair(record: &[u8]) -> Option<String> {
    repair_text(String::from_utf8_lossy(record))
}

/// Replaces the unpaired surrogate escapes in `text`. Returns `None` if `text` is borrowed and needs no change.
pub(super) fn repair_text(mut text: Cow<'_, str>) -> Option<String> {
    // Most text has many escapes but none of this kind, and one search is quicker than a stop at each escape.
    let mut next = if text.contains("\\u") { 0 } else { text.len() };
    while let Some(found) = text.as_bytes().get(next..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        let start = next + found;
        next = match (code_unit(&text, start), code_unit(&text, start + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => start + 12,
            (Some(0xD800..=0xDFFF), _) => {
                text.to_mut().replace_range(start..start + 6, "\\ufffd");
                start + 6
            }
            _ => start + 2,
        };
    }
    match text {
        Cow::Owned(repaired) => Some(repaired),
        Cow::Borrowed(_) => None,
    }
}

/// Returns the UTF-16 code unit of the `\uXXXX` escape at `start`, if there is one.
fn code_unit(text: &str, start: usize) -> Option<u16> {
    u16::from_str_radix(text.get(start..start + 6)?.strip_prefix("\\u")?, 16).ok()
}

/// Returns the diagnostic for a record that could not be parsed. The message leaves out the position in the record, so
/// that repeats of the same error are equal and can be counted together.
#[doc(alias = "diagnose")]
pub fn explain(error: &serde_json::Error) -> Diagnostic {
    let message = match error.classify() {
        Category::Eof => "a record is cut short".to_owned(),
        Category::Data => {
            let text = error.to_string();
            let cause = text.rsplit_once(" at line ").map_or(text.as_str(), |(cause, _)| cause);
            let expected = cause.rfind("expected ").map_or(cause, |start| &cause[start..]);
            format!("a record has an unexpected shape: {expected}")
        }
        Category::Syntax | Category::Io => "a line is not JSON".to_owned(),
    };
    Diagnostic::new(DiagnosticKind::Damaged, message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_unpaired_surrogates_are_replaced() {
        assert_eq!(repair(br#""\ud83d\ude00 \\ud83d \n""#), None);
        assert_eq!(repair(br#""\ud83d \uDE00\ud83d\ud83d\ude00""#).unwrap(), r#""\ufffd \ufffd\ufffd\ud83d\ude00""#);
        assert_eq!(repair(b"\"\xff\\").unwrap(), "\"\u{fffd}\\");
    }
}
