//! Defines [`Lazy`], a JSON field that borrows its text from the record and is parsed only when it is used. This saves
//! the work of parsing unused fields, and keeps one bad field from making the whole record unreadable.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::fast_deserializer::parse_text;
use super::repair::repair_text;
use super::skip::{end_of_plain_text, end_of_string};
use super::unescape::unescape;
use crate::limits::MAX_JSON_DEPTH;
use crate::model::RawJson;
use crate::time::Timestamp;

/// A field of a JSON record that is parsed only when it is used. If the value has the wrong type, only this field is
/// lost, and the rest of the record can still be read.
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
#[doc(alias = "RawValue")]
pub struct Lazy<'a>(&'a str);

impl<'de: 'a, 'a> Deserialize<'de> for Lazy<'a> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // `serde_json` is human-readable. The deserializer behind `parse` says that it is not, and gives the JSON text
        // of any value through `deserialize_bytes`.
        if deserializer.is_human_readable() {
            <&RawValue>::deserialize(deserializer).map(|raw| Self(raw.get()))
        } else {
            deserializer.deserialize_bytes(JsonTextVisitor).map(Self)
        }
    }
}

/// Receives the JSON text of a value from the deserializer behind [`parse`](super::parse).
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
    #[inline]
    pub(super) fn from_json(json: &'a str) -> Self {
        Self(json)
    }

    /// Returns the JSON text of the value, or an empty string if the field is absent.
    #[inline]
    pub fn json(self) -> &'a str {
        self.0
    }

    /// Whether the field is present and not null.
    #[inline]
    pub fn is_some(self) -> bool {
        !self.0.is_empty() && !self.is_null()
    }

    /// Whether the field is an explicit null.
    #[inline]
    pub fn is_null(self) -> bool {
        self.json() == "null"
    }

    /// Returns the value if it is a string. An unpaired surrogate escape is replaced by U+FFFD.
    #[inline]
    #[doc(alias = "as_str")]
    pub fn str(self) -> Option<Cow<'a, str>> {
        let inner = self.json().strip_prefix('"')?.strip_suffix('"')?;
        if end_of_plain_text(inner.as_bytes()).is_none() { Some(inner.into()) } else { self.unescaped(inner) }
    }

    fn unescaped(self, inner: &str) -> Option<Cow<'a, str>> {
        // In WebAssembly, the size of the download matters more than this shortcut.
        if !cfg!(target_family = "wasm")
            && let Some(text) = unescape(inner)
        {
            return Some(text.into());
        }
        let repaired = || serde_json::from_str(&repair_text(self.json().into())?).ok();
        self.parse::<String>().or_else(repaired).map(Cow::Owned)
    }

    /// Returns the value if it is a string that is not empty.
    #[inline]
    #[doc(alias = "non_empty", alias = "non_empty_str")]
    pub fn filled(self) -> Option<Cow<'a, str>> {
        self.str().filter(|text| !text.is_empty())
    }

    /// Whether the value is a string equal to `text`. Escapes in the value are not decoded for the comparison.
    #[inline]
    #[doc(alias = "eq_str")]
    pub fn is(self, text: &str) -> bool {
        self.json().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) == Some(text)
    }

    /// Returns the value if it is a boolean.
    #[inline]
    pub fn bool(self) -> Option<bool> {
        self.json().parse().ok()
    }

    /// Returns the value if it is a whole number that fits in a `u64`.
    ///
    /// Gateways and converters spell numbers in different ways, so `5`, `5.0`, `5e0` and `"5"` all give 5.
    #[inline]
    pub fn u64(self) -> Option<u64> {
        if self.0.is_empty() {
            return None;
        }
        self.json().parse().ok().or_else(|| self.i64()?.try_into().ok())
    }

    /// Returns the value if it is a whole number that fits in an `i64`, in any spelling that [`u64`](Self::u64) takes.
    pub fn i64(self) -> Option<i64> {
        /// Up to here, an `f64` holds every whole number exactly.
        const MAX_EXACT: u64 = 1 << f64::MANTISSA_DIGITS;
        self.unquoted().parse().ok().or_else(|| {
            let number = self.f64()?;
            let whole = number as i64;
            (whole as f64 == number && whole.unsigned_abs() <= MAX_EXACT).then_some(whole)
        })
    }

    /// Returns the value if it is a number, or a string that holds one.
    pub fn f64(self) -> Option<f64> {
        let text = self.unquoted();
        // Checking the first byte saves building an error for the many values that are null.
        if matches!(text.bytes().next()?, b'-' | b'0'..=b'9') { Lazy(text).parse() } else { None }
    }

    fn unquoted(self) -> &'a str {
        self.0.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(self.0).trim_ascii()
    }

    /// Returns the value as a time, if it is an RFC 3339 string or a number of milliseconds since the Unix epoch.
    #[doc(alias = "timestamp")]
    pub fn time(self) -> Option<Timestamp> {
        match self.str() {
            Some(text) => text.parse().ok(),
            None => self.f64().map(|millis| Timestamp::from_millis(millis as i64)),
        }
    }

    /// Deserializes the value as a `T`. Returns `None` if the field is absent or is not a valid `T`.
    pub fn parse<T: Deserialize<'a>>(self) -> Option<T> {
        (!self.0.is_empty()).then(|| serde_json::from_str(self.0).ok())?
    }

    /// Deserializes a JSON object as a `T`. Returns `T::default()` if the value is not an object or is not a valid `T`.
    pub fn object<T: Deserialize<'a> + Default>(self) -> T {
        if self.json().starts_with('{') { parse_text(self.0).unwrap_or_default() } else { T::default() }
    }

    /// Returns the items of an array, or an empty list if the value is not an array.
    #[doc(alias = "array")]
    pub fn items(self) -> Vec<Lazy<'a>> {
        if self.json().starts_with('[') { parse_text(self.0).unwrap_or_default() } else { Vec::new() }
    }

    /// Returns an owned copy of the value, on one line and with unpaired surrogates replaced, so that any JSON parser
    /// accepts it. Returns `None` if the field is absent, null, malformed or nested deeper than [`MAX_JSON_DEPTH`], or
    /// if it has a number that is too large for an `f64`.
    pub fn raw(self) -> Option<RawJson> {
        // JavaScript reads such a number as infinity, so the WebAssembly needs no check for it.
        let has_huge_number = || !cfg!(target_family = "wasm") && has_huge_number(self.0.as_bytes());
        if !self.is_some() || too_deep(self.0.as_bytes()) || has_huge_number() {
            return None;
        }
        let mut one_line = repair_text(self.0.into()).unwrap_or_else(|| self.0.to_owned());
        if memchr::memchr2(b'\n', b'\r', one_line.as_bytes()).is_some() {
            one_line = one_line.replace(['\n', '\r'], " ");
        }
        RawValue::from_string(one_line).ok().map(RawJson::new)
    }
}

/// Whether `json` has a number such as `2e308`, which would make `serde_json` refuse the whole session that holds it.
fn has_huge_number(json: &[u8]) -> bool {
    let mut at = 0;
    while let Some(byte) = json.get(at) {
        match byte {
            b'"' => at = end_of_string(json, at + 1).unwrap_or(json.len()),
            b'0'..=b'9' => {
                let is_in_number = |byte: &&u8| matches!(byte, b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-');
                let length = json[at..].iter().take_while(is_in_number).count();
                if serde_json::from_slice::<f64>(&json[at..at + length]).is_err() {
                    return true;
                }
                at += length;
            }
            _ => at += 1,
        }
    }
    false
}

/// Whether `json` nests objects and arrays more than `MAX_JSON_DEPTH` levels deep.
fn too_deep(json: &[u8]) -> bool {
    // Fast path: text with so few opening brackets cannot be too deep.
    if memchr::memchr2_iter(b'[', b'{', json).nth(MAX_JSON_DEPTH).is_none() {
        return false;
    }
    let mut depth = 0_usize;
    let mut at = 0;
    while let Some(byte) = json.get(at) {
        at += 1;
        match byte {
            b'"' => at = end_of_string(json, at).unwrap_or(json.len()),
            b'[' | b'{' if depth == MAX_JSON_DEPTH => return true,
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_number_is_the_same_in_every_spelling() {
        for json in ["50", "50.0", "5e1", "5.0E+1", "500e-1", r#""50""#, r#""50.00""#, r#"" 50 ""#] {
            assert_eq!((Lazy(json).u64(), Lazy(json).i64()), (Some(50), Some(50)), "{json}");
        }
        for json in ["", "null", "true", "5.5", "-5", "1e30", r#""""#, r#""5 tokens""#, r#""NaN""#, "[5]"] {
            assert_eq!(Lazy(json).u64(), None, "{json}");
        }
        assert_eq!([Lazy("-1.0").i64(), Lazy(r#""-1""#).i64()], [Some(-1); 2]);
        assert_eq!(Lazy("18446744073709551615").u64(), Some(u64::MAX));
    }
}
