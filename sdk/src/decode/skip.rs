//! Finds where a JSON value ends, so that the value can be skipped. Only its quotes and brackets are checked.
//!
//! Most strings are short keys and ids, for which a call to `memchr` takes longer than the search itself. So this file
//! has its own SIMD search, which is inlined.

use wide::u8x16;

/// The number of bytes that `end_of_string` searches in one step.
const STRIDE: usize = 32;

/// Returns the length of the JSON value at the start of `bytes`, or `None` if no whole value is there.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(super) fn length_of_value(bytes: &[u8]) -> Option<usize> {
    match bytes.first()? {
        b'"' => end_of_string(bytes, 1),
        b'{' | b'[' => length_of_container(bytes),
        b'-' | b'0'..=b'9' | b't' | b'f' | b'n' => {
            Some(bytes.iter().position(|byte| matches!(byte, b',' | b'}' | b']' | ..=b' ')).unwrap_or(bytes.len()))
        }
        _ => None,
    }
}

/// Returns the offset of the first quote or backslash.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(super) fn end_of_plain_text(bytes: &[u8]) -> Option<usize> {
    let (chunks, rest) = bytes.as_chunks::<16>();
    for (number, chunk) in chunks.iter().enumerate() {
        let stops = match_mask(b'"', chunk) | match_mask(b'\\', chunk);
        if stops != 0 {
            return Some(number * 16 + stops.trailing_zeros() as usize);
        }
    }
    Some(chunks.len() * 16 + rest.iter().position(|byte| matches!(byte, b'"' | b'\\'))?)
}

/// Returns the offset just after the closing quote of the string whose content starts at `at`.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
pub(super) fn end_of_string(bytes: &[u8], mut at: usize) -> Option<usize> {
    let closes = |quote: usize| bytes[quote - 1] != b'\\' || !is_escaped(&bytes[..quote]);
    while let Some(([low, high], _)) = bytes.get(at..at + STRIDE).map(<[u8]>::as_chunks::<16>) {
        let mut quotes = match_mask(b'"', low) | match_mask(b'"', high) << 16;
        while quotes != 0 {
            let quote = at + quotes.trailing_zeros() as usize;
            if closes(quote) {
                return Some(quote + 1);
            }
            quotes &= quotes - 1;
        }
        at += STRIDE;
    }
    (at..bytes.len()).find(|&at| bytes[at] == b'"' && closes(at)).map(|quote| quote + 1)
}

/// Whether the byte that follows `before` is escaped, which is so after an odd number of backslashes.
fn is_escaped(before: &[u8]) -> bool {
    before.iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1
}

/// Returns the length of the object or array at the start of `bytes`, which must start with an opening bracket.
fn length_of_container(bytes: &[u8]) -> Option<usize> {
    let mut at = 0;
    let mut open = 0_usize;
    loop {
        at += 1;
        match bytes.get(at - 1)? {
            b'"' => at = end_of_string(bytes, at)?,
            b'{' | b'[' => open += 1,
            b'}' | b']' if open == 1 => return Some(at),
            b'}' | b']' => open -= 1,
            _ => {}
        }
    }
}

/// Returns a mask in which bit `i` is set if `chunk[i]` equals `byte`.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn match_mask(byte: u8, chunk: &[u8; 16]) -> u32 {
    u8x16::from(*chunk).simd_eq(u8x16::splat(byte)).to_bitmask()
}
