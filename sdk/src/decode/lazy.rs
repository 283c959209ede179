use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::fast_deserializer::parse_text;
use super::repair::repair_text;
use super::skip::end_of_plain_text;
use crate::limits::MAX_JSON_DEPTH;
use crate::model::RawJson;
use crate::time::Timestamp;

/// A field of a record that is read only when asked, so that a value of the wrong shape costs that field alone.
///
/// ```
/// use offshoot_sdk::decode::Lazy;
///
/// #[derive(Default, serde::Deserialize)]
/// #[serde(default, bound(deserialize = "'de: 'a"))]
/// struct Record<'a> {
///     name: Lazy<'a>,
///     size: Lazy<'a>,
/// }
///
/// let record: Record = offshoot_sdk::decode::parse(br#"{"name": "a", "size": "big"}"#)?;
/// assert_eq!((record.name.str().as_deref(), record.size.u64()), (Some("a"), None));
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Lazy<'a>(&'a str);

impl<'de: 'a, 'a> Deserialize<'de> for Lazy<'a> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            <&RawValue>::deserialize(deserializer).map(|raw| Self(raw.get()))
        } else {
            deserializer.deserialize_bytes(JsonTextVisitor).map(Self)
        }
    }
}

/// Takes a value's text from [`parse`](super::parse).
struct JsonTextVisitor;

impl<'de> serde::de::Visitor<'de> for JsonTextVisitor {
    type Value = &'de str;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("JSON text")
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<&'de str, E> {
        Ok(text)
    }
}

impl<'a> Lazy<'a> {
    /// The JSON text, which is empty if the field is absent.
    #[inline]
    pub fn json(self) -> &'a str {
        self.0
    }

    /// Whether the field is there and not null.
    #[inline]
    pub fn is_some(self) -> bool {
        !self.0.is_empty() && !self.is_null()
    }

    /// Whether the field is an explicit null.
    #[inline]
    pub fn is_null(self) -> bool {
        self.json() == "null"
    }

    /// The string, with U+FFFD for half a surrogate pair.
    #[inline]
    pub fn str(self) -> Option<Cow<'a, str>> {
        let inner = self.json().strip_prefix('"')?.strip_suffix('"')?;
        if end_of_plain_text(inner.as_bytes()).is_none() { Some(inner.into()) } else { self.unescaped() }
    }

    fn unescaped(self) -> Option<Cow<'a, str>> {
        let repaired = || serde_json::from_str(&repair_text(self.json().into())?).ok();
        self.parse::<String>().or_else(repaired).map(Cow::Owned)
    }

    /// The string, unless it is empty.
    #[inline]
    pub fn filled(self) -> Option<Cow<'a, str>> {
        self.str().filter(|text| !text.is_empty())
    }

    /// Whether the field is this string, written without escapes.
    #[inline]
    pub fn is(self, text: &str) -> bool {
        self.json().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) == Some(text)
    }

    /// The boolean.
    #[inline]
    pub fn bool(self) -> Option<bool> {
        self.json().parse().ok()
    }

    /// The whole number, unless it is negative.
    #[inline]
    pub fn u64(self) -> Option<u64> {
        self.json().parse().ok()
    }

    /// The time, from an RFC 3339 string or from milliseconds since the epoch.
    pub fn time(self) -> Option<Timestamp> {
        match self.str() {
            Some(text) => text.parse().ok(),
            None => self.json().parse().ok().map(Timestamp::from_millis),
        }
    }

    /// The value as any type.
    pub fn parse<T: Deserialize<'a>>(self) -> Option<T> {
        (!self.0.is_empty()).then(|| serde_json::from_str(self.0).ok())?
    }

    /// The object as a struct, or the struct's default if the field is no object.
    pub fn object<T: Deserialize<'a> + Default>(self) -> T {
        if self.json().starts_with('{') { parse_text(self.0).unwrap_or_default() } else { T::default() }
    }

    /// The items of the array, or none if the field is no array.
    pub fn items(self) -> Vec<Lazy<'a>> {
        if self.json().starts_with('[') { parse_text(self.0).unwrap_or_default() } else { Vec::new() }
    }

    /// A copy to keep, fit for any JSON parser. `None` if the field is absent, null, malformed or nested past the limit.
    pub fn raw(self) -> Option<RawJson> {
        if !self.is_some() || too_deep(self.0.as_bytes()) {
            return None;
        }
        let mut one_line = repair_text(self.0.into()).unwrap_or_else(|| self.0.to_owned());
        if memchr::memchr2(b'\n', b'\r', one_line.as_bytes()).is_some() {
            one_line = one_line.replace(['\n', '\r'], " ");
        }
        RawValue::from_string(one_line).ok().map(RawJson::new)
    }
}

fn too_deep(json: &[u8]) -> bool {
    if memchr::memchr2_iter(b'[', b'{', json).nth(MAX_JSON_DEPTH).is_none() {
        return false;
    }
    let (mut depth, mut in_string, mut bytes) = (0, false, json.iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string && depth == MAX_JSON_DEPTH => return true,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth -= 1,
            _ => {}
        }
    }
    false
}
