use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::repair::repair_text;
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
/// let record: Record = serde_json::from_str(r#"{"name": "a", "size": "big"}"#)?;
/// assert_eq!((record.name.str().as_deref(), record.size.u64()), (Some("a"), None));
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Lazy<'a>(Option<&'a RawValue>);

impl<'de: 'a, 'a> Deserialize<'de> for Lazy<'a> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|raw| Self(Some(raw)))
    }
}

impl<'a> Lazy<'a> {
    /// The JSON text, which is empty if the field is absent.
    pub fn json(self) -> &'a str {
        self.0.map_or("", RawValue::get)
    }

    /// Whether the field is there and not null.
    pub fn is_some(self) -> bool {
        self.0.is_some() && !self.is_null()
    }

    /// Whether the field is an explicit null.
    pub fn is_null(self) -> bool {
        self.json() == "null"
    }

    /// The string, with U+FFFD for half a surrogate pair.
    pub fn str(self) -> Option<Cow<'a, str>> {
        let inner = self.json().strip_prefix('"')?.strip_suffix('"')?;
        if memchr::memchr(b'\\', inner.as_bytes()).is_none() {
            return Some(inner.into());
        }
        let repaired = || serde_json::from_str(&repair_text(self.json().into())?).ok();
        self.parse::<String>().or_else(repaired).map(Cow::Owned)
    }

    /// The string, unless it is empty.
    pub fn filled(self) -> Option<Cow<'a, str>> {
        self.str().filter(|text| !text.is_empty())
    }

    /// Whether the field is this string, written without escapes.
    pub fn is(self, text: &str) -> bool {
        self.json().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) == Some(text)
    }

    /// The boolean.
    pub fn bool(self) -> Option<bool> {
        self.json().parse().ok()
    }

    /// The whole number, unless it is negative.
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
        serde_json::from_str(self.0?.get()).ok()
    }

    /// The object as a struct, or the struct's default if the field is no object.
    pub fn object<T: Deserialize<'a> + Default>(self) -> T {
        if self.json().starts_with('{') { self.parse().unwrap_or_default() } else { T::default() }
    }

    /// The items of the array, or none if the field is no array.
    pub fn items(self) -> Vec<Lazy<'a>> {
        if self.json().starts_with('[') { self.parse().unwrap_or_default() } else { Vec::new() }
    }

    /// A copy to keep, fit for any JSON parser. `None` if the field is absent, null or nested past the limit.
    pub fn raw(self) -> Option<RawJson> {
        let raw = self.0.filter(|_| self.is_some() && !too_deep(self.json().as_bytes()))?;
        let repaired = repair_text(raw.get().into());
        if repaired.is_none() && memchr::memchr2(b'\n', b'\r', raw.get().as_bytes()).is_none() {
            return Some(RawJson::new(raw.to_owned()));
        }
        let one_line = repaired.as_deref().unwrap_or(raw.get()).replace(['\n', '\r'], " ");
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
