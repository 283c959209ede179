//! Decodes the escapes in a JSON string.
//!
//! `serde_json` writes such a string to a buffer that grows step by step, and then copies it. Here it is written once.

use super::skip::end_of_plain_text;

/// Decodes the text between the quotes of a JSON string. Returns `None` if the string is invalid, and also if it has
/// the escape of a surrogate, which is rare and is left to `serde_json`.
pub(super) fn unescape(escaped: &str) -> Option<String> {
    // Unlike `any`, this has no early exit, so the compiler can use SIMD.
    let has_control = escaped.bytes().fold(u8::MAX, u8::min) < b' ';
    if has_control {
        return None;
    }
    let mut text = String::with_capacity(escaped.len());
    let mut rest = escaped;
    while let Some(end) = end_of_plain_text(rest.as_bytes()) {
        let (plain, escape) = rest.split_at_checked(end)?;
        let (character, length) = match escape.as_bytes() {
            [b'\\', b'n', ..] => ('\n', 2),
            [b'\\', b't', ..] => ('\t', 2),
            [b'\\', b'r', ..] => ('\r', 2),
            [b'\\', b'b', ..] => ('\u{8}', 2),
            [b'\\', b'f', ..] => ('\u{c}', 2),
            [b'\\', byte @ (b'"' | b'\\' | b'/'), ..] => (char::from(*byte), 2),
            [b'\\', b'u', digits @ ..] => {
                let add_digit = |code: u32, digit: &u8| Some(code * 16 + char::from(*digit).to_digit(16)?);
                (char::from_u32(digits.get(..4)?.iter().try_fold(0, add_digit)?)?, 6)
            }
            _ => return None,
        };
        text.push_str(plain);
        text.push(character);
        rest = escape.get(length..)?;
    }
    text.push_str(rest);
    Some(text)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn it_agrees_with_serde_json(
            escaped in r#"([aé ]{1,20}|\\[ntrbf"\\/]|\\u[0-9][0-9a-fA-F]{3}){0,6}(\\[xé]|\\u[+0]0[aé]?|["\\\t])?a?"#
        ) {
            prop_assert_eq!(unescape(&escaped), serde_json::from_str(&format!("\"{escaped}\"")).ok());
        }
    }
}
