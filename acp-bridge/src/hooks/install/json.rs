//! Edits one object or array of a JSON text and preserves every other byte, including whitespace, comments and key
//! order. The user's settings file therefore keeps its formatting.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

const WHITESPACE: [char; 4] = [' ', '\t', '\r', '\n'];

/// Replaces each byte of a comment with a space, so that a JSON parser reads the text and all offsets stay the same.
pub fn blank_comments(text: &str) -> String {
    // The crate also blanks a trailing comma, which no harness allows. So it is not shown any commas.
    let mut blanked = text.replace(',', ";").into_bytes();
    if json_strip_comments::strip_slice(&mut blanked).is_err() {
        return text.to_owned();
    }
    let bytes = text.bytes().zip(blanked).map(|(before, after)| if after == b';' { before } else { after });
    String::from_utf8(bytes.collect()).unwrap_or_else(|_| text.to_owned())
}

/// Splits the space between two tokens into its comments, and the whitespace after the last of them.
fn split_comments(space: &str) -> (&str, &str) {
    space.split_at(space.trim_end_matches(WHITESPACE).len())
}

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
    /// The whitespace and comments before the closing bracket.
    closing_space: String,
}

pub struct JsonItem {
    /// The whitespace and comments before the item.
    leading_space: String,
    /// The key as written, with the colon and whitespace up to the value. Empty in an array.
    key_text: String,
    pub value: String,
    /// The whitespace and comments between the value and the following comma.
    trailing_space: String,
}

impl JsonItem {
    /// The decoded key. Empty in an array, and for a key that is not valid Unicode.
    pub fn key(&self) -> String {
        String::deserialize(&mut serde_json::Deserializer::from_str(&self.key_text)).unwrap_or_default()
    }
}

impl JsonContainer {
    /// Parses an object. `text` must have no whitespace around it, and `depth` is the number of enclosing containers.
    /// Returns `None` if the text is not an object.
    pub fn object(text: &str, depth: usize) -> Option<Self> {
        let json = blank_comments(text);
        let members = serde_json::Deserializer::from_str(&json).deserialize_map(RawMembersVisitor).ok()?;
        Some(Self::from_parts(text, &json, depth, members))
    }

    /// Parses an array, in the same way as [`object`](Self::object).
    pub fn list(text: &str, depth: usize) -> Option<Self> {
        let json = blank_comments(text);
        let values: Vec<&RawValue> = serde_json::from_str(&json).ok()?;
        Some(Self::from_parts(text, &json, depth, values.into_iter().map(|value| (value, value)).collect()))
    }

    /// Splits `text` into items. `json` is the same text with its comments blanked. Each pair holds an item's first
    /// token (its key, or in an array its value) and its value. Both must be slices of `json`, because their addresses
    /// give their offsets.
    fn from_parts(text: &str, json: &str, depth: usize, parts: Vec<(&RawValue, &RawValue)>) -> Self {
        let offset = |part: &RawValue| part.get().as_ptr().addr() - json.as_ptr().addr();
        let mut items = Vec::<JsonItem>::new();
        let mut end = 1;
        for (first, value) in parts {
            let gap = &text[end..offset(first)];
            let comma = json[end..offset(first)].find(',');
            let (trailing_space, leading_space) = comma.map_or(("", gap), |at| (&gap[..at], &gap[at + 1..]));
            end = offset(value) + value.get().len();
            if let Some(last) = items.last_mut() {
                last.trailing_space = trailing_space.to_owned();
            }
            let key_text = text[offset(first)..offset(value)].to_owned();
            items.push(JsonItem {
                leading_space: leading_space.to_owned(),
                key_text,
                value: text[offset(value)..end].to_owned(),
                trailing_space: String::new(),
            });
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

    /// Appends an item. A comment after the last item stays before the new one.
    fn add(&mut self, key_text: String, value: String, style: JsonStyle<'_>) {
        let (comments, closing_space) = split_comments(&self.closing_space);
        let spaces = || self.items.iter().map(|item| split_comments(&item.leading_space).1);
        let own_line = style.line_break(self.depth + 1);
        let space = match spaces().rfind(|space| space.contains('\n')) {
            Some(space) => space,
            // A comment may run to the end of its line.
            None if !comments.is_empty() => closing_space,
            None => spaces().next_back().unwrap_or(&own_line),
        };
        let leading_space = format!("{comments}{space}");
        self.closing_space = if self.is_empty() { style.line_break(self.depth) } else { closing_space.to_owned() };
        self.items.push(JsonItem { leading_space, key_text, value, trailing_space: String::new() });
    }

    /// Removes the items that `keep` refuses. The comments around a removed item stay.
    pub fn retain(&mut self, mut keep: impl FnMut(&mut JsonItem) -> bool) {
        // The space around the items that were removed since the last one that was kept.
        let mut removed_space = String::new();
        let keep_comments = |removed_space: &mut String, next_space: &mut String| {
            let (comments, after_comments) = split_comments(removed_space);
            if !comments.is_empty() {
                let is_on_new_line = next_space.trim_start_matches([' ', '\t']).starts_with(['\r', '\n']);
                next_space.insert_str(0, &[comments, if is_on_new_line { "" } else { after_comments }].concat());
            }
            removed_space.clear();
        };
        self.items.retain_mut(|item| {
            let is_kept = keep(item);
            if is_kept {
                keep_comments(&mut removed_space, &mut item.leading_space);
            } else {
                removed_space.extend([&*item.leading_space, &*item.trailing_space]);
            }
            is_kept
        });
        // The last item's trailing space is not written, so a comment in it moves to the end as well.
        if let Some(last) = self.items.last_mut() {
            removed_space.insert_str(0, &last.trailing_space);
            last.trailing_space.clear();
        }
        keep_comments(&mut removed_space, &mut self.closing_space);
    }

    /// Whether the container has neither an item nor a comment.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty() && split_comments(&self.closing_space).0.is_empty()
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
        if self.items.is_empty() && !self.is_empty() {
            f.write_str(&self.closing_space)?;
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
