//! Edits one object or array of a JSON text and preserves every other byte, including whitespace and key order. The
//! user's settings file therefore keeps its formatting.

use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

const WHITESPACE: [char; 4] = [' ', '\t', '\r', '\n'];

/// A document's line ending and indentation, so that added items are formatted like the rest.
#[derive(Clone, Copy)]
pub struct JsonStyle<'a> {
    /// Both fields are empty for a document on a single line.
    newline: &'a str,
    indent: &'a str,
}

impl<'a> JsonStyle<'a> {
    /// Detects the style from the whitespace before the first key. A document with no key gets two spaces.
    pub fn of(document: &'a str) -> Self {
        let newline = if document.contains("\r\n") { "\r\n" } else { "\n" };
        let Some((before_first_key, _)) = document.split_once('"') else {
            return Self { newline, indent: "  " };
        };
        let (_, after_brace) = before_first_key.rsplit_once('{').unwrap_or_default();
        match after_brace.rsplit_once('\n') {
            Some((_, indent)) => Self { newline, indent },
            None => Self { newline: "", indent: "" },
        }
    }

    fn line_break(self, depth: usize) -> String {
        self.newline.to_owned() + &self.indent.repeat(depth)
    }
}

/// A JSON object or array whose items are kept as unparsed text.
pub struct JsonContainer {
    is_object: bool,
    depth: usize,
    pub items: Vec<JsonItem>,
    /// The whitespace before the closing bracket.
    closing_space: String,
}

pub struct JsonItem {
    /// The whitespace before the item.
    leading_space: String,
    /// The key as written, with the colon and whitespace up to the value. Empty in an array.
    key_text: String,
    pub value: String,
    /// The whitespace between the value and the following comma.
    trailing_space: String,
}

impl JsonItem {
    /// The decoded key. Empty in an array, and for a key that is not valid Unicode.
    pub fn key(&self) -> String {
        serde_json::from_str(self.key_text.trim_end_matches(WHITESPACE).trim_end_matches(':')).unwrap_or_default()
    }
}

impl JsonContainer {
    /// Parses an object. `text` must have no whitespace around it, and `depth` is the number of enclosing containers.
    /// Returns `None` if the text is not an object.
    pub fn object(text: &str, depth: usize) -> Option<Self> {
        let members = serde_json::Deserializer::from_str(text).deserialize_map(RawMembersVisitor).ok()?;
        Some(Self::from_parts(text, depth, members))
    }

    /// Parses an array, in the same way as [`object`](Self::object).
    pub fn list(text: &str, depth: usize) -> Option<Self> {
        let values: Vec<&RawValue> = serde_json::from_str(text).ok()?;
        Some(Self::from_parts(text, depth, values.into_iter().map(|value| (value, value)).collect()))
    }

    /// Splits `text` into items. Each pair holds an item's first token (its key, or in an array its value) and its
    /// value. Both must be slices of `text`, because their addresses give their offsets.
    fn from_parts(text: &str, depth: usize, parts: Vec<(&RawValue, &RawValue)>) -> Self {
        let offset = |part: &RawValue| part.get().as_ptr().addr() - text.as_ptr().addr();
        let mut items = Vec::<JsonItem>::new();
        let mut end = 1;
        for (first, value) in parts {
            let gap = &text[end..offset(first)];
            let (trailing_space, leading_space) = gap.split_once(',').unwrap_or(("", gap));
            if let Some(last) = items.last_mut() {
                last.trailing_space = trailing_space.to_owned();
            }
            let key_text = text[offset(first)..offset(value)].to_owned();
            items.push(JsonItem {
                leading_space: leading_space.to_owned(),
                key_text,
                value: value.get().to_owned(),
                trailing_space: String::new(),
            });
            end = offset(value) + value.get().len();
        }
        Self { is_object: text.starts_with('{'), depth, items, closing_space: text[end..text.len() - 1].to_owned() }
    }

    /// Returns the value for a key. If the key is repeated, the last one wins, as in most JSON parsers.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.items.iter().rfind(|item| item.key() == key).map(|item| &*item.value)
    }

    pub fn string(&self, key: &str) -> Option<String> {
        serde_json::from_str(self.get(key)?).ok()
    }

    /// Replaces a member's value, or appends the member if it is missing.
    pub fn set(&mut self, key: &str, value: impl ToString, style: JsonStyle<'_>) {
        match self.items.iter_mut().rfind(|item| item.key() == key) {
            Some(item) => item.value = value.to_string(),
            None => {
                let space = if style.newline.is_empty() { "" } else { " " };
                self.add(format!("{}:{space}", serde_json::Value::from(key)), value.to_string(), style);
            }
        }
    }

    pub fn push(&mut self, value: impl ToString, style: JsonStyle<'_>) {
        self.add(String::new(), value.to_string(), style);
    }

    fn add(&mut self, key_text: String, value: String, style: JsonStyle<'_>) {
        if self.items.is_empty() {
            self.closing_space = style.line_break(self.depth);
        }
        let on_own_line = self.items.iter().rfind(|item| item.leading_space.contains('\n'));
        let leading_space = on_own_line
            .or(self.items.last())
            .map_or_else(|| style.line_break(self.depth + 1), |last| last.leading_space.clone());
        self.items.push(JsonItem { leading_space, key_text, value, trailing_space: String::new() });
    }
}

impl fmt::Display for JsonContainer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (open, close) = if self.is_object { ('{', '}') } else { ('[', ']') };
        write!(f, "{open}")?;
        for (index, JsonItem { leading_space, key_text, value, trailing_space }) in self.items.iter().enumerate() {
            let (trailing_space, comma) =
                if index + 1 == self.items.len() { (&self.closing_space, "") } else { (trailing_space, ",") };
            write!(f, "{leading_space}{key_text}{value}{trailing_space}{comma}")?;
        }
        write!(f, "{close}")
    }
}

/// Collects an object's keys and values in the order written, including repeated keys.
struct RawMembersVisitor;

impl<'de> Visitor<'de> for RawMembersVisitor {
    type Value = Vec<(&'de RawValue, &'de RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
