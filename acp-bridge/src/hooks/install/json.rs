//! Edits one level of a JSON text, keeping every other byte of it.

use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

const WHITESPACE: [char; 4] = [' ', '\t', '\r', '\n'];

/// How a document is laid out, so that what is added looks like the rest.
#[derive(Clone, Copy)]
pub struct JsonStyle<'a> {
    /// Both are empty in a document of one line.
    newline: &'a str,
    indent: &'a str,
}

impl<'a> JsonStyle<'a> {
    pub fn of(document: &'a str) -> Self {
        let newline = if document.contains("\r\n") { "\r\n" } else { "\n" };
        match document.split_once('"').map(|(start, _)| start.rsplit_once('{').unwrap_or_default().1.rsplit_once('\n'))
        {
            None => Self { newline, indent: "  " },
            Some(None) => Self { newline: "", indent: "" },
            Some(Some((_, indent))) => Self { newline, indent },
        }
    }

    fn line_break(self, depth: usize) -> String {
        self.newline.to_owned() + &self.indent.repeat(depth)
    }
}

/// An object or a list, whose items stay text.
pub struct JsonContainer {
    is_object: bool,
    depth: usize,
    pub items: Vec<JsonItem>,
    /// The space before the closing bracket.
    closing_space: String,
}

pub struct JsonItem {
    /// The space before it.
    leading_space: String,
    /// A member's key as written, and all that stands between it and the value.
    key_text: String,
    pub value: String,
    /// The space before its comma.
    trailing_space: String,
}

impl JsonItem {
    /// Empty in a list, and for a key that is no text.
    pub fn key(&self) -> String {
        serde_json::from_str(self.key_text.trim_end_matches(WHITESPACE).trim_end_matches(':')).unwrap_or_default()
    }
}

impl JsonContainer {
    /// `None` unless the text is an object with no space around it. `depth` is how many containers it is inside.
    pub fn object(text: &str, depth: usize) -> Option<Self> {
        let members = serde_json::Deserializer::from_str(text).deserialize_map(RawMembersVisitor).ok()?;
        Some(Self::from_parts(text, depth, members))
    }

    /// Likewise for a list.
    pub fn list(text: &str, depth: usize) -> Option<Self> {
        let values: Vec<&RawValue> = serde_json::from_str(text).ok()?;
        Some(Self::from_parts(text, depth, values.into_iter().map(|value| (value, value)).collect()))
    }

    /// Each pair is what an item begins with and its value, both borrowed from `text`.
    fn from_parts(text: &str, depth: usize, parts: Vec<(&RawValue, &RawValue)>) -> Self {
        let offset = |part: &RawValue| part.get().as_ptr().addr() - text.as_ptr().addr();
        let (mut items, mut end) = (Vec::<JsonItem>::new(), 1);
        for (first, value) in parts {
            let gap = &text[end..offset(first)];
            let (trailing_space, leading_space) = gap.split_once(',').unwrap_or(("", gap));
            items.last_mut().into_iter().for_each(|last| last.trailing_space = trailing_space.to_owned());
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

    /// The value of the last member with this key, which is the one that counts.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.items.iter().rfind(|item| item.key() == key).map(|item| &*item.value)
    }

    pub fn string(&self, key: &str) -> Option<String> {
        serde_json::from_str(self.get(key)?).ok()
    }

    /// Replaces a member's value, or adds the member last.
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

/// An object's keys and values in the order written, repeats included.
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
