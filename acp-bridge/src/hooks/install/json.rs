//! Edits one level of a JSON text, keeping every other byte of it.

use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

const WHITESPACE: [char; 4] = [' ', '\t', '\r', '\n'];

/// How a document is laid out, so that what is added looks like the rest.
#[derive(Clone, Copy)]
pub struct Style<'a> {
    /// Both are empty in a document of one line.
    newline: &'a str,
    indent: &'a str,
}

impl<'a> Style<'a> {
    pub fn of(document: &'a str) -> Self {
        let newline = if document.contains("\r\n") { "\r\n" } else { "\n" };
        match document.split_once('"').map(|(start, _)| start.rsplit_once('{').unwrap_or_default().1.rsplit_once('\n'))
        {
            None => Self { newline, indent: "  " },
            Some(None) => Self { newline: "", indent: "" },
            Some(Some((_, indent))) => Self { newline, indent },
        }
    }

    fn line_at(self, depth: usize) -> String {
        self.newline.to_owned() + &self.indent.repeat(depth)
    }
}

/// An object or a list, whose items stay text.
pub struct Container {
    is_object: bool,
    depth: usize,
    pub items: Vec<Item>,
    /// The space before the closing bracket.
    tail: String,
}

pub struct Item {
    /// The space before it.
    lead: String,
    /// A member's key as written, and all that stands between it and the value.
    head: String,
    pub value: String,
    /// The space before its comma.
    trail: String,
}

impl Item {
    /// Empty in a list, and for a key that is no text.
    pub fn key(&self) -> String {
        serde_json::from_str(self.head.trim_end_matches(WHITESPACE).trim_end_matches(':')).unwrap_or_default()
    }
}

impl Container {
    /// `None` unless the text is an object with no space around it. `depth` is how many containers it is inside.
    pub fn object(text: &str, depth: usize) -> Option<Self> {
        let members = serde_json::Deserializer::from_str(text).deserialize_map(Members).ok()?;
        Some(Self::cut(text, depth, members))
    }

    /// Likewise for a list.
    pub fn list(text: &str, depth: usize) -> Option<Self> {
        let values: Vec<&RawValue> = serde_json::from_str(text).ok()?;
        Some(Self::cut(text, depth, values.into_iter().map(|value| (value, value)).collect()))
    }

    /// Each pair is what an item begins with and its value, both borrowed from `text`.
    fn cut(text: &str, depth: usize, parts: Vec<(&RawValue, &RawValue)>) -> Self {
        let offset = |part: &RawValue| part.get().as_ptr().addr() - text.as_ptr().addr();
        let (mut items, mut end) = (Vec::<Item>::new(), 1);
        for (first, value) in parts {
            let gap = &text[end..offset(first)];
            let (trail, lead) = gap.split_once(',').unwrap_or(("", gap));
            items.last_mut().into_iter().for_each(|last| last.trail = trail.to_owned());
            let head = text[offset(first)..offset(value)].to_owned();
            items.push(Item { lead: lead.to_owned(), head, value: value.get().to_owned(), trail: String::new() });
            end = offset(value) + value.get().len();
        }
        Self { is_object: text.starts_with('{'), depth, items, tail: text[end..text.len() - 1].to_owned() }
    }

    /// The value of the last member with this key, which is the one that counts.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.items.iter().rfind(|item| item.key() == key).map(|item| &*item.value)
    }

    pub fn string(&self, key: &str) -> Option<String> {
        serde_json::from_str(self.get(key)?).ok()
    }

    /// Replaces a member's value, or adds the member last.
    pub fn set(&mut self, key: &str, value: impl ToString, style: Style<'_>) {
        match self.items.iter_mut().rfind(|item| item.key() == key) {
            Some(item) => item.value = value.to_string(),
            None => {
                let space = if style.newline.is_empty() { "" } else { " " };
                self.add(format!("{}:{space}", serde_json::Value::from(key)), value.to_string(), style);
            }
        }
    }

    pub fn push(&mut self, value: impl ToString, style: Style<'_>) {
        self.add(String::new(), value.to_string(), style);
    }

    fn add(&mut self, head: String, value: String, style: Style<'_>) {
        if self.items.is_empty() {
            self.tail = style.line_at(self.depth);
        }
        let on_own_line = self.items.iter().rfind(|item| item.lead.contains('\n'));
        let lead =
            on_own_line.or(self.items.last()).map_or_else(|| style.line_at(self.depth + 1), |last| last.lead.clone());
        self.items.push(Item { lead, head, value, trail: String::new() });
    }
}

impl fmt::Display for Container {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (open, close) = if self.is_object { ('{', '}') } else { ('[', ']') };
        write!(f, "{open}")?;
        for (index, Item { lead, head, value, trail }) in self.items.iter().enumerate() {
            let (trail, comma) = if index + 1 == self.items.len() { (&self.tail, "") } else { (trail, ",") };
            write!(f, "{lead}{head}{value}{trail}{comma}")?;
        }
        write!(f, "{close}")
    }
}

/// An object's keys and values in the order written, repeats included.
struct Members;

impl<'de> Visitor<'de> for Members {
    type Value = Vec<(&'de RawValue, &'de RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
