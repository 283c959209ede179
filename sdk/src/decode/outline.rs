//! Reads a record's outline, and steps over the values in it without checking them.
//!
//! Most bytes of a transcript are tool output that nobody asks for. `serde_json` stops at each escape in it and checks
//! each value again as UTF-8, which was half the cost of reading. Whatever is unusual here is left to `serde_json`.

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{self, Deserialize, DeserializeSeed, Visitor};

/// Records nest their typed parts a few levels deep. Lazy parts may be of any depth.
const DEEPEST: u8 = 16;

/// Parses a record into a struct of [`Lazy`](super::Lazy) fields, about three times as fast as `serde_json` does.
///
/// A value that is not read is only checked for balanced quotes and brackets. Errors are `serde_json`'s own.
pub fn parse<'a, T: Deserialize<'a>>(record: &'a [u8]) -> serde_json::Result<T> {
    simdutf8::basic::from_utf8(record).map_or_else(|_| serde_json::from_slice(record), parse_text)
}

pub(super) fn parse_text<'a, T: Deserialize<'a>>(text: &'a str) -> serde_json::Result<T> {
    let mut outline = Outline { text, at: 0, depth: 0 };
    match T::deserialize(&mut outline) {
        Ok(value) if outline.peek().is_none() => Ok(value),
        _ => serde_json::from_str(text),
    }
}

#[derive(Debug, thiserror::Error)]
#[error("left to serde_json")]
struct Unusual;

impl de::Error for Unusual {
    fn custom<T>(_: T) -> Self {
        Self
    }
}

struct Outline<'a> {
    text: &'a str,
    at: usize,
    depth: u8,
}

impl<'a> Outline<'a> {
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b' ' | b'\t' | b'\n' | b'\r' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    #[inline]
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    /// Steps over the next value, and gives its text.
    #[inline]
    fn value(&mut self) -> Result<&'a str, Unusual> {
        let (first, start, bytes) = (self.peek(), self.at, self.text.as_bytes());
        let end = match first {
            Some(b'"') => end_of_string(bytes, start + 1),
            Some(b'{' | b'[') => end_of_brackets(bytes, start),
            Some(b'-' | b'0'..=b'9' | b't' | b'f' | b'n') => {
                let length = bytes[start..].iter().position(|byte| matches!(byte, b',' | b'}' | b']' | ..=b' '));
                Some(length.map_or(bytes.len(), |length| start + length))
            }
            _ => None,
        };
        self.at = end.ok_or(Unusual)?;
        self.text.get(start..self.at).ok_or(Unusual)
    }

    fn enter(&mut self, close: u8) -> Result<Items<'_, 'a>, Unusual> {
        (self.at, self.depth) = (self.at + 1, self.depth + 1);
        if self.depth > DEEPEST { Err(Unusual) } else { Ok(Items { outline: self, close, first: true }) }
    }
}

/// The offset after the quote that closes a string whose text begins at `at`.
#[inline]
fn end_of_string(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        let quote = at + next_quote(bytes.get(at..)?)?;
        at = quote + 1;
        if bytes[..quote].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 0 {
            return Some(at);
        }
    }
}

/// Most strings are keys and ids, for which calling `memchr` costs more than looking at eight bytes at a time.
#[inline]
fn next_quote(bytes: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::MAX / 255;
    let mut passed = 0;
    for word in bytes.as_chunks::<8>().0.iter().take(6) {
        let zero_at_quotes = u64::from_le_bytes(*word) ^ (ONES * u64::from(b'"'));
        let quotes = zero_at_quotes.wrapping_sub(ONES) & !zero_at_quotes & (ONES << 7);
        if quotes != 0 {
            return Some(passed + quotes.trailing_zeros() as usize / 8);
        }
        passed += 8;
    }
    memchr::memchr(b'"', &bytes[passed..]).map(|found| passed + found)
}

fn end_of_brackets(bytes: &[u8], mut at: usize) -> Option<usize> {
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

#[inline]
fn unescaped(value: &str) -> Option<&str> {
    let text = value.strip_prefix('"')?.strip_suffix('"')?;
    (!text.as_bytes().contains(&b'\\')).then_some(text)
}

impl<'a> de::Deserializer<'a> for &mut Outline<'a> {
    type Error = Unusual;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Unusual> {
        let (value, close) = match self.peek() {
            Some(b'{') => (visitor.visit_map(self.enter(b'}')?), b'}'),
            Some(b'[') => (visitor.visit_seq(self.enter(b']')?), b']'),
            _ => {
                let value = self.value()?;
                return match unescaped(value) {
                    Some(text) => visitor.visit_borrowed_str(text),
                    None => serde_json::Deserializer::from_str(value).deserialize_any(visitor).map_err(|_| Unusual),
                };
            }
        };
        self.depth -= 1;
        if value.is_ok() && !self.eat(close) { Err(Unusual) } else { value }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Unusual> {
        match self.peek() {
            Some(b'n') if self.value()? == "null" => visitor.visit_none(),
            Some(b'n') => Err(Unusual),
            _ => visitor.visit_some(self),
        }
    }

    #[inline]
    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Unusual> {
        self.value().and_then(|_| visitor.visit_unit())
    }

    /// This is how a [`Lazy`](super::Lazy) asks for the text of any value.
    #[inline]
    fn deserialize_bytes<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Unusual> {
        visitor.visit_borrowed_str(self.value()?)
    }

    /// And this is how it knows that it may.
    fn is_human_readable(&self) -> bool {
        false
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string byte_buf unit unit_struct newtype_struct seq
        tuple tuple_struct map struct enum identifier
    }
}

struct Items<'o, 'a> {
    outline: &'o mut Outline<'a>,
    close: u8,
    first: bool,
}

impl Items<'_, '_> {
    #[inline]
    fn has_next(&mut self) -> Result<bool, Unusual> {
        if self.outline.peek() == Some(self.close) {
            return Ok(false);
        }
        if std::mem::take(&mut self.first) || self.outline.eat(b',') { Ok(true) } else { Err(Unusual) }
    }
}

impl<'a> de::SeqAccess<'a> for Items<'_, 'a> {
    type Error = Unusual;

    fn next_element_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<Option<T::Value>, Unusual> {
        self.has_next()?.then(|| seed.deserialize(&mut *self.outline)).transpose()
    }
}

impl<'a> de::MapAccess<'a> for Items<'_, 'a> {
    type Error = Unusual;

    #[inline]
    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Result<Option<K::Value>, Unusual> {
        if !self.has_next()? {
            return Ok(None);
        }
        let key = unescaped(self.outline.value()?).ok_or(Unusual)?;
        seed.deserialize(BorrowedStrDeserializer::new(key)).map(Some)
    }

    #[inline]
    fn next_value_seed<V: DeserializeSeed<'a>>(&mut self, seed: V) -> Result<V::Value, Unusual> {
        if self.outline.eat(b':') { seed.deserialize(&mut *self.outline) } else { Err(Unusual) }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use serde_json::Value;

    use super::super::Lazy;
    use super::*;

    fn json() -> impl Strategy<Value = Value> {
        let text = || "[a\"\\\\{}\\[\\],: é\n]{0,70}";
        let leaf = prop_oneof![
            Just(Value::Null),
            any::<bool>().prop_map(Value::from),
            any::<i32>().prop_map(Value::from),
            text().prop_map(Value::from)
        ];
        leaf.prop_recursive(3, 20, 4, |inner| {
            let object = prop::collection::vec(("[a-c\"]{0,2}", inner.clone()), 0..4).prop_map(Value::from_iter);
            prop_oneof![prop::collection::vec(inner, 0..4).prop_map(Value::from), object]
        })
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn it_agrees_with_serde_json_and_refuses_a_torn_record(a in json(), b in json(), indented: bool, cut: prop::sample::Index) {
            let record = serde_json::json!({"a": a, "b": b});
            let text = if indented { format!("{record:#}") } else { record.to_string() };
            let fields: BTreeMap<String, Lazy<'_>> = parse(text.as_bytes()).unwrap();
            prop_assert_eq!(fields.into_values().map(|field| field.parse().unwrap()).collect::<Vec<Value>>(), [a, b]);
            prop_assert_eq!(parse::<Value>(text.as_bytes()).unwrap(), record);
            let torn = &text.as_bytes()[..cut.index(text.len())];
            prop_assert!(parse::<BTreeMap<String, Lazy<'_>>>(torn).is_err());
        }
    }
}
