//! What to do about a record that `serde_json` refuses.

use std::borrow::Cow;

use serde_json::error::Category;

use crate::model::{Diagnostic, DiagnosticKind};

/// The record with U+FFFD for invalid UTF-8 and for halves of surrogate pairs, which Node writes. `None` if it has neither.
pub fn repair(record: &[u8]) -> Option<String> {
    repair_text(String::from_utf8_lossy(record))
}

pub(super) fn repair_text(mut text: Cow<'_, str>) -> Option<String> {
    let mut next = 0;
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

fn code_unit(text: &str, start: usize) -> Option<u16> {
    u16::from_str_radix(text.get(start..start + 6)?.strip_prefix("\\u")?, 16).ok()
}

/// The diagnostic for a record that could not be parsed. It has no column, so that repeats are counted as one.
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
