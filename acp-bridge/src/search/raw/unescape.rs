//! Resolves the escapes in a line of JSON without parsing it, so that it also works for a part of a document.

/// Resolves one level of escapes, and puts each string on a line of its own. A terminal sequence that is never ended
/// then stops with its string, as it does in the decoded text. Anything that is not a valid escape stays as it is.
pub(super) fn unescape(json: &str) -> String {
    let mut text = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(start) = memchr::memchr2(b'\\', b'"', rest.as_bytes()) {
        text.push_str(&rest[..start]);
        let (character, length) = match rest.as_bytes()[start..] {
            [b'"', ..] => ('\n', 1),
            [_, escaped @ (b'"' | b'\\' | b'/'), ..] => (char::from(escaped), 2),
            [_, b'n', ..] => ('\n', 2),
            [_, b'r', ..] => ('\r', 2),
            [_, b't', ..] => ('\t', 2),
            [_, b'b', ..] => ('\x08', 2),
            [_, b'f', ..] => ('\x0c', 2),
            _ => unicode_escape(&rest[start..]).unwrap_or(('\\', 1)),
        };
        text.push(character);
        rest = &rest[start + length..];
    }
    text + rest
}

/// The character that the `\uXXXX` or the pair of them at the start of `text` stands for, and the length in bytes.
fn unicode_escape(text: &str) -> Option<(char, usize)> {
    const LENGTH: usize = r"\uXXXX".len();
    let unit = |start: usize| u16::from_str_radix(text.get(start..start + LENGTH)?.strip_prefix(r"\u")?, 16).ok();
    let units = [unit(0)?].into_iter().chain(unit(LENGTH));
    let character = char::decode_utf16(units).next()?.unwrap_or(char::REPLACEMENT_CHARACTER);
    Some((character, LENGTH * character.len_utf16()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_level_is_resolved() {
        let json = r#"["\"a\/\u00E9\u00e9\ud83d\ude00\ud83d \\u0041 \é\u12"]\"#;
        assert_eq!(unescape(json), "[\n\"a/éé😀\u{fffd} \\u0041 \\é\\u12\n]\\");
    }
}
