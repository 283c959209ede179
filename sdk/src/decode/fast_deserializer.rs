//! A fast serde deserializer for JSON, which parses the structure of a record and skips unread values without
//! validating them.
//!
//! Most bytes of a transcript are tool output that is never read. `serde_json` is slow on those bytes, because it stops
//! at each escape and checks each value again as UTF-8. This deserializer handles only the common cases: after any
//! error, the record is parsed again with `serde_json`.
//!
//! Here and in `skip`, inlining is not forced for WebAssembly, where the size of the download matters more.

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{self, Deserialize, DeserializeSeed, Visitor};
use serde_json::{Error, Result};

use super::skip::{end_of_plain_text, length_of_value};

/// The deepest nesting that is parsed here, which bounds recursion. Deeper records are left to `serde_json`. The typed
/// parts of a record are only a few levels deep, and the nesting inside a `Lazy` field does not count.
const MAX_TYPED_DEPTH: u8 = 16;

/// Parses a JSON record into a struct of [`Lazy`](super::Lazy) fields, faster than `serde_json` does.
///
/// A value that is not read is only checked for balanced quotes and brackets. Any error that is returned comes from
/// `serde_json`.
#[inline]
#[doc(alias = "from_slice", alias = "deserialize")]
pub fn parse<'a, T: Deserialize<'a>>(record: &'a [u8]) -> Result<T> {
    match simdutf8::basic::from_utf8(record) {
        Ok(text) => parse_text(text),
        Err(_) => serde_json::from_slice(record),
    }
}

/// Like [`parse`], for input that is known to be UTF-8.
#[inline]
pub(crate) fn parse_text<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T> {
    let mut deserializer = FastDeserializer { rest: text, depth: 0 };
    let mut parsed = T::deserialize(&mut deserializer);
    if parsed.is_err() || deserializer.depth > 0 || deserializer.peek().is_some() {
        parsed = serde_json::from_str(text);
    }
    parsed
}

/// Returns the error that makes `parse_text` fall back to `serde_json`. Its message is never shown. It has
/// `serde_json`'s error type, because converting a `Result` to another error type would copy the record in it.
#[cold]
fn fallback_error() -> Error {
    de::Error::custom("")
}

struct FastDeserializer<'a> {
    /// The input that has not been read yet.
    rest: &'a str,
    /// The number of objects and arrays that have been entered and not read to their end.
    depth: u8,
}

impl<'a> FastDeserializer<'a> {
    /// Skips whitespace, and returns the next byte without consuming it.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn peek(&mut self) -> Option<u8> {
        match self.rest.as_bytes() {
            [first, ..] if *first > b' ' => Some(*first),
            _ => self.skip_whitespace(),
        }
    }

    #[cold]
    fn skip_whitespace(&mut self) -> Option<u8> {
        self.rest = self.rest.trim_start_matches([' ', '\t', '\n', '\r']);
        self.rest.bytes().next()
    }

    /// Consumes the next byte after any whitespace if it is `byte`, and returns whether it was.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn eat(&mut self, byte: u8) -> bool {
        self.peek() == Some(byte) && self.take(1).is_some()
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn take(&mut self, length: usize) -> Option<&'a str> {
        let taken;
        (taken, self.rest) = self.rest.split_at_checked(length)?;
        Some(taken)
    }

    /// Consumes the next value, and returns its JSON text.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn value(&mut self) -> Result<&'a str> {
        self.peek();
        length_of_value(self.rest.as_bytes()).and_then(|length| self.take(length)).ok_or_else(fallback_error)
    }

    /// Consumes the next value if it is a string with no escapes, and returns the text between its quotes.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn plain_string(&mut self) -> Option<&'a str> {
        let inside = self.rest.strip_prefix('"')?;
        let (text, rest) = inside.split_at_checked(end_of_plain_text(inside.as_bytes())?)?;
        self.rest = rest.strip_prefix('"')?;
        Some(text)
    }

    /// Consumes the opening bracket of an object or array that ends with `CLOSE`.
    #[inline]
    fn enter<const CLOSE: u8>(&mut self) -> Result<ContainerAccess<'_, 'a, CLOSE>> {
        self.depth += 1;
        self.take(1).ok_or_else(fallback_error)?;
        if self.depth > MAX_TYPED_DEPTH {
            return Err(fallback_error());
        }
        Ok(ContainerAccess { deserializer: self, first: true, closed: false })
    }

    /// Deserializes a value that is not an object or array. This is rarely needed, so it is not inlined.
    #[inline(never)]
    fn scalar<V: Visitor<'a>>(&mut self, visitor: V) -> Result<V::Value> {
        match self.plain_string() {
            Some(text) => visitor.visit_borrowed_str(text),
            None => de::Deserializer::deserialize_any(&mut serde_json::Deserializer::from_str(self.value()?), visitor),
        }
    }
}

impl<'a> de::Deserializer<'a> for &mut FastDeserializer<'a> {
    type Error = Error;

    #[inline]
    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.peek() {
            Some(b'{') => visitor.visit_map(self.enter::<b'}'>()?),
            Some(b'[') => visitor.visit_seq(self.enter::<b']'>()?),
            _ => self.scalar(visitor),
        }
    }

    /// Leaves a struct that is no object to `serde_json`, so that no code for that case is generated here.
    #[inline]
    fn deserialize_struct<V: Visitor<'a>>(self, _name: &str, _fields: &[&str], visitor: V) -> Result<V::Value> {
        self.deserialize_map(visitor)
    }

    #[inline]
    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.peek() {
            Some(b'{') => visitor.visit_map(self.enter::<b'}'>()?),
            _ => Err(fallback_error()),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        match self.peek() {
            Some(b'n') if self.value()? == "null" => visitor.visit_none(),
            Some(b'n') => Err(fallback_error()),
            _ => visitor.visit_some(self),
        }
    }

    #[inline]
    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.value().and_then(|_| visitor.visit_unit())
    }

    /// Gives the visitor the JSON text of the next value, whatever its type. [`Lazy`](super::Lazy) relies on this.
    #[inline]
    fn deserialize_bytes<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_borrowed_str(self.value()?)
    }

    /// Returns false, which tells [`Lazy`](super::Lazy) that it can get JSON text from `deserialize_bytes`.
    fn is_human_readable(&self) -> bool {
        false
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string byte_buf unit unit_struct newtype_struct seq
        tuple tuple_struct enum identifier
    }
}

/// Reads the items of an array or the entries of an object, up to the closing bracket `CLOSE`.
struct ContainerAccess<'o, 'a, const CLOSE: u8> {
    deserializer: &'o mut FastDeserializer<'a>,
    first: bool,
    closed: bool,
}

impl<const CLOSE: u8> ContainerAccess<'_, '_, CLOSE> {
    /// Consumes the comma before the next item, or the closing bracket. Returns whether an item follows.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn has_next(&mut self) -> Result<bool> {
        if self.closed {
            Ok(false)
        } else if !self.first && self.deserializer.eat(b',') {
            Ok(true)
        } else if self.deserializer.eat(CLOSE) {
            self.closed = true;
            self.deserializer.depth -= 1;
            Ok(false)
        } else {
            std::mem::take(&mut self.first).then_some(true).ok_or_else(fallback_error)
        }
    }
}

impl<'a> de::SeqAccess<'a> for ContainerAccess<'_, 'a, b']'> {
    type Error = Error;

    #[inline]
    fn next_element_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<Option<T::Value>> {
        if self.has_next()? { seed.deserialize(&mut *self.deserializer).map(Some) } else { Ok(None) }
    }
}

impl<'a> de::MapAccess<'a> for ContainerAccess<'_, 'a, b'}'> {
    type Error = Error;

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn next_key_seed<K: DeserializeSeed<'a>>(&mut self, seed: K) -> Result<Option<K::Value>> {
        if !self.has_next()? {
            return Ok(None);
        }
        self.deserializer.peek();
        let key = self.deserializer.plain_string().ok_or_else(fallback_error)?;
        if !self.deserializer.eat(b':') {
            return Err(fallback_error());
        }
        seed.deserialize(BorrowedStrDeserializer::new(key)).map(Some)
    }

    #[inline]
    fn next_value_seed<V: DeserializeSeed<'a>>(&mut self, seed: V) -> Result<V::Value> {
        seed.deserialize(&mut *self.deserializer)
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
        fn it_agrees_with_serde_json_and_rejects_a_truncated_record(a in json(), b in json(), indented: bool, cut: prop::sample::Index) {
            let record = serde_json::json!({"a": a, "b": b});
            let text = if indented { format!("{record:#}") } else { record.to_string() };
            let fields: BTreeMap<String, Lazy<'_>> = parse(text.as_bytes()).unwrap();
            prop_assert_eq!(fields.into_values().map(|field| field.parse().unwrap()).collect::<Vec<Value>>(), [a, b]);
            prop_assert_eq!(parse::<Value>(text.as_bytes()).unwrap(), record);
            let truncated = &text.as_bytes()[..cut.index(text.len())];
            prop_assert!(parse::<BTreeMap<String, Lazy<'_>>>(truncated).is_err());
        }
    }

    #[test]
    fn a_list_that_is_read_only_in_part_is_refused_as_serde_json_refuses_it() {
        assert_eq!(parse::<Vec<(u8, u8)>>(b"[[1, 2], [3, 4]]").unwrap(), [(1, 2), (3, 4)]);
        for text in ["[[1, 2, 3]]", "[[1, 2]", "[[1, 2],]", "[,[1, 2]]"] {
            assert!(parse::<Vec<(u8, u8)>>(text.as_bytes()).is_err(), "{text}");
        }
    }
}
