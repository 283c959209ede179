//! Parses Markdown into a small tree, which `web/client/src/ui/markdown.js` turns into elements.
//!
//! A node is a string, a range `[start, end]` of the source, or an element `[tag, attributes?, ...children]`. For
//! example, `Run **the whole suite**` is `[["p", "Run ", ["strong", [6, 21]]]]`. Ranges keep an export from holding
//! each reply twice. `web/client/parser/tree.js` must give the same elements for pages that have no host.

use std::borrow::Cow;

use offshoot_sdk::decode::remove_escapes;
use pulldown_cmark::{Alignment, CodeBlockKind, Event, Options, Parser, Tag};
use serde_json::{Value, json};

use super::{Highlighter, utf16_len};

/// The top-level nodes of a text.
pub type Tree = Vec<Value>;

/// In UTF-16 code units. This is several times what a model writes in one reply.
const MAX_TEXT_LENGTH: usize = 500_000;
/// A browser needs about a second to lay out this many elements.
const MAX_ELEMENTS: usize = 50_000;
/// Elements that are nested deeper leave only their text. A list takes two levels.
const MAX_DEPTH: usize = 20;
/// Shorter text takes less room as a string than as a range.
const MIN_RANGE_BYTES: usize = 10;
/// Stands for `<` while parsing. Like `<`, this rare character is punctuation and takes one UTF-16 code unit.
const HIDDEN_BRACKET: char = '\u{2e42}';

/// Returns the tree of `text`, or `None` if it is too large. With a highlighter, code blocks include their tokens.
pub fn parse(text: &str, highlighter: Option<&mut Highlighter>) -> Option<Tree> {
    if utf16_len(text) > MAX_TEXT_LENGTH {
        return None;
    }
    let mut source = Cow::from(text);
    if text.contains(['\x1b', '\u{9b}']) {
        remove_escapes(source.to_mut());
    }
    let has_same_positions = source.len() == text.len();
    let hides_brackets = source.contains('<') && !source.contains(HIDDEN_BRACKET);
    if hides_brackets {
        source = hide_html(&source).into();
    }
    let mut builder =
        Builder { source: &source, has_same_positions, hides_brackets, highlighter, ..Builder::default() };
    // The parser fills up a table's short rows. Without this limit, a few bytes could make thousands of cells.
    let max_elements = MAX_ELEMENTS.min(text.len() + MAX_DEPTH);
    let events = Parser::new_ext(&source, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH);
    for (event, range) in events.into_offset_iter() {
        builder.add(event, range.start);
        if builder.element_count > max_elements {
            return None;
        }
    }
    builder.flush_text();
    Some(builder.children)
}

/// HTML is shown as text, but the parser cannot be told so: it would leave the Markdown after a tag such as
/// `<summary>` unparsed. So this hides each `<`, unless it is escaped, or starts a web address or a link's target.
fn hide_html(text: &str) -> String {
    let hide = |(at, character): (usize, char)| {
        let (before, rest) = text.split_at(at);
        let is_markdown = || {
            before.ends_with('\\')
                || before.ends_with("](")
                || rest.starts_with("<http://")
                || rest.starts_with("<https://")
        };
        if character == '<' && !is_markdown() { HIDDEN_BRACKET } else { character }
    };
    text.char_indices().map(hide).collect()
}

/// A tag that has started and not yet ended.
enum Open {
    /// `siblings` are the nodes before the element.
    Element { tag: &'static str, attributes: Option<Value>, siblings: Vec<Value> },
    /// A tag that makes no element. Its content goes to its parent, followed by `suffix`.
    Transparent { suffix: &'static str },
}

#[derive(Default)]
struct Builder<'a> {
    source: &'a str,
    /// Whether a position in `source` is the same in the text that the page has.
    has_same_positions: bool,
    hides_brackets: bool,
    highlighter: Option<&'a mut Highlighter>,
    open: Vec<Open>,
    /// The finished children of the innermost open element.
    children: Vec<Value>,
    /// Text that is not yet in `children`, and the byte offset at which it starts.
    text: String,
    text_start: usize,
    /// The end of the last range, in bytes and in UTF-16 code units. Counting goes on from there.
    counted: (usize, usize),
    element_count: usize,
    alignments: Vec<Alignment>,
    is_in_table_head: bool,
}

impl Builder<'_> {
    fn add(&mut self, event: Event, at: usize) {
        match event {
            Event::Start(tag) => self.start(tag, at),
            Event::End(_) => self.end(at),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => self.push_text(&text, at),
            Event::SoftBreak | Event::HardBreak => self.push_text("\n", at),
            Event::Code(code) => {
                self.open_element("code", None);
                self.push_text(&code, at + 1);
                self.end(at);
            }
            Event::Rule => {
                self.open_element("hr", None);
                self.end(at);
            }
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag, at: usize) {
        let (name, attributes) = match tag {
            Tag::Paragraph | Tag::HtmlBlock => ("p", None),
            Tag::Heading { level, .. } => (["h1", "h2", "h3", "h4", "h5", "h6"][level as usize - 1], None),
            Tag::BlockQuote(_) => ("blockquote", None),
            Tag::CodeBlock(CodeBlockKind::Indented) => ("pre", None),
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                ("pre", info.split_whitespace().next().map(|language| json!({ "language": self.restored(language) })))
            }
            Tag::List(Some(start)) => ("ol", Some(json!({ "start": start }))),
            Tag::List(None) => ("ul", None),
            Tag::Item => ("li", None),
            Tag::Table(alignments) => {
                self.alignments = alignments;
                ("table", None)
            }
            Tag::TableHead | Tag::TableRow => {
                self.is_in_table_head = tag == Tag::TableHead;
                ("tr", None)
            }
            Tag::TableCell => (if self.is_in_table_head { "th" } else { "td" }, self.cell_attributes()),
            Tag::Emphasis => ("em", None),
            Tag::Strong => ("strong", None),
            Tag::Strikethrough if self.source[at..].starts_with("~~") => ("del", None),
            // A single tilde usually means "about" or the home folder.
            Tag::Strikethrough => {
                self.push_text("~", at);
                return self.open.push(Open::Transparent { suffix: "~" });
            }
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                ("a", Some(json!({ "href": self.restored(&dest_url) })))
            }
            _ => return self.open.push(Open::Transparent { suffix: "" }),
        };
        self.open_element(name, attributes);
    }

    fn cell_attributes(&self) -> Option<Value> {
        match self.alignments.get(self.children.len())? {
            Alignment::Center => Some(json!({ "align": "center" })),
            Alignment::Right => Some(json!({ "align": "end" })),
            Alignment::Left | Alignment::None => None,
        }
    }

    fn open_element(&mut self, tag: &'static str, attributes: Option<Value>) {
        if self.open.len() >= MAX_DEPTH {
            return self.open.push(Open::Transparent { suffix: if tag == "p" || tag == "li" { "\n" } else { "" } });
        }
        self.flush_text();
        self.element_count += 1;
        self.open.push(Open::Element { tag, attributes, siblings: std::mem::take(&mut self.children) });
    }

    fn end(&mut self, at: usize) {
        match self.open.pop() {
            Some(Open::Element { tag, mut attributes, siblings }) => {
                if tag == "pre" {
                    self.finish_code(attributes.as_mut());
                }
                self.flush_text();
                let children = std::mem::replace(&mut self.children, siblings);
                self.children.push([tag.into()].into_iter().chain(attributes).chain(children).collect());
            }
            Some(Open::Transparent { suffix }) => self.push_text(suffix, at),
            None => {}
        }
    }

    fn finish_code(&mut self, attributes: Option<&mut Value>) {
        if self.text.ends_with('\n') {
            self.text.pop();
        }
        let code = self.restored(&self.text);
        if let (Some(highlighter), Some(attributes)) = (&mut self.highlighter, attributes) {
            let tokens = highlighter.tokens(&code, attributes["language"].as_str().unwrap_or_default());
            attributes["tokens"] = tokens.into();
        }
    }

    fn push_text(&mut self, text: &str, at: usize) {
        if self.text.is_empty() {
            self.text_start = at;
        }
        self.text.push_str(text);
    }

    fn flush_text(&mut self) {
        let text = std::mem::take(&mut self.text);
        if !text.is_empty() {
            let node = self.range_of(&text).unwrap_or_else(|| self.restored(&text).into());
            self.children.push(node);
        }
    }

    /// Returns the range of the pending text, if the source has it letter for letter.
    fn range_of(&mut self, text: &str) -> Option<Value> {
        let (counted_bytes, counted_units) = self.counted;
        let skipped = self.source.get(counted_bytes..self.text_start)?;
        let is_in_source = self.has_same_positions && self.source[self.text_start..].starts_with(text);
        if !is_in_source || text.len() < MIN_RANGE_BYTES {
            return None;
        }
        let start = counted_units + utf16_len(skipped);
        self.counted = (self.text_start + text.len(), start + utf16_len(text));
        Some(json!([start, self.counted.1]))
    }

    fn restored(&self, text: &str) -> String {
        if self.hides_brackets { text.replace(HIDDEN_BRACKET, "<") } else { text.to_owned() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_text_is_a_range_in_utf16_units() {
        assert_eq!(json!(parse("😀 <b> **the whole suite**", None)), json!([["p", [0, 7], ["strong", [9, 24]]]]));
    }

    #[test]
    fn text_with_escape_sequences_has_no_ranges() {
        assert_eq!(json!(parse("\x1b[1mthe whole suite", None)), json!([["p", "the whole suite"]]));
    }

    #[test]
    fn what_would_grow_too_large_is_refused() {
        assert_eq!(parse(&"a".repeat(MAX_TEXT_LENGTH + 1), None), None);
        let short_rows = format!("{}\n{}\n{}", "|a".repeat(100), "|-".repeat(100), "|a\n".repeat(100));
        assert_eq!(parse(&short_rows, None), None);
    }

    #[test]
    fn deep_nesting_keeps_its_text() {
        let tree = json!(parse(&format!("{}deep", ">".repeat(50_000)), None)).to_string();
        assert_eq!(tree.matches("blockquote").count(), MAX_DEPTH);
        assert!(tree.contains("deep"));
    }
}
