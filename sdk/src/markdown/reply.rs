//! Writes an agent's Markdown again from its parsed form, so that it keeps its formatting but stays in its place.
//!
//! Every fence is closed, HTML becomes text, an image becomes a link, and headings rank below the document's own. Link
//! definitions are resolved here, so that they cannot affect another part of the document.

use pulldown_cmark::{Alignment, CodeBlockKind, Event, Options, Parser, Tag, TagEnd, TextMergeStream};

use super::escape;

/// A reply with more levels of lists and quotations is shown as plain text. Each level adds to every line inside it.
const MAX_DEPTH: usize = 16;
/// A longer destination is not written as text. It is data, such as a whole image, and no path that a reader could use.
const MAX_DESTINATION_BYTES: usize = 500;
/// The largest number that Markdown accepts in front of a list item.
const MAX_ITEM_NUMBER: u64 = 999_999_999;

pub(super) fn rewrite(markdown: &str) -> String {
    let markdown = escape::printable(markdown);
    let options =
        Options::ENABLE_FOOTNOTES | Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut writer = Writer::default();
    for event in TextMergeStream::new(Parser::new_ext(&markdown, options)) {
        writer.write(event);
        if writer.containers.len() > MAX_DEPTH {
            return escape::fenced(&markdown, "");
        }
    }
    writer.lines.join("\n")
}

#[derive(Default)]
struct Writer {
    lines: Vec<String>,
    /// The line that is being written, without the prefixes of its containers.
    line: String,
    /// The open quotations and list items, outermost first, each as the prefix of its next line.
    containers: Vec<String>,
    /// For each open list, the number of its next item, or `None` if it has bullets.
    lists: Vec<Option<u64>>,
    links: Vec<OpenLink>,
    /// The language and the text of the open block of code or HTML.
    code: Option<(String, String)>,
    columns: Vec<Alignment>,
    in_heading: bool,
    needs_blank_line: bool,
}

enum OpenLink {
    /// A link to this web address.
    Followable(String),
    /// A link to anything else, such as a file. Its destination is written as text, unless its own text says the same.
    Text { destination: String, start: usize },
}

impl Writer {
    fn write(&mut self, event: Event<'_>) {
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => match &mut self.code {
                Some((_, code)) => code.push_str(&text),
                None if self.line.is_empty() => self.line = escape::text(&text),
                None => self.line += &escape::within_line(&text),
            },
            Event::Code(code) => self.line += &escape::code(&code),
            Event::SoftBreak | Event::HardBreak if self.in_heading => self.line.push(' '),
            // Agents write for a terminal, where every line break is shown.
            Event::SoftBreak | Event::HardBreak if !self.line.is_empty() => {
                self.line += "  ";
                self.end_line();
            }
            // Footnotes stay where they were written, since their labels could clash with those of other replies.
            Event::FootnoteReference(label) => self.line += &escape::within_line(&format!("[{label}]")),
            Event::Rule => self.write_block("___"),
            Event::TaskListMarker(is_done) => self.line += if is_done { "[x] " } else { "[ ] " },
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag<'_>) {
        match tag {
            Tag::Heading { level, .. } => {
                self.end_line();
                self.in_heading = true;
                self.line = format!("{} ", "#".repeat((level as usize + 2).min(6)));
            }
            Tag::FootnoteDefinition(label) => {
                self.end_line();
                self.line = escape::text(&format!("[{label}]")) + " ";
            }
            Tag::BlockQuote(_) => self.open_container("> ".to_owned()),
            Tag::List(first_number) => {
                self.end_line();
                self.lists.push(first_number);
            }
            Tag::Item => {
                let number = self.lists.last_mut().and_then(Option::as_mut);
                let number = number.map(|number| std::mem::replace(number, *number + 1).min(MAX_ITEM_NUMBER));
                self.open_container(number.map_or_else(|| "- ".to_owned(), |number| format!("{number}. ")));
            }
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                self.code = Some((info.split_whitespace().next().unwrap_or_default().to_owned(), String::new()));
            }
            Tag::CodeBlock(CodeBlockKind::Indented) | Tag::HtmlBlock => self.code = Some(Default::default()),
            Tag::Table(columns) => {
                if !self.line.is_empty() {
                    self.end_block();
                }
                self.columns = columns;
            }
            Tag::TableCell => self.line += "| ",
            Tag::Emphasis => self.line += "*",
            Tag::Strong => self.line += "**",
            Tag::Strikethrough => self.line += "~~",
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => self.start_link(&dest_url),
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Paragraph | TagEnd::Table | TagEnd::FootnoteDefinition => self.end_block(),
            TagEnd::Heading(_) => {
                self.in_heading = false;
                self.end_block();
            }
            TagEnd::BlockQuote(_) => {
                self.end_block();
                self.containers.pop();
            }
            TagEnd::List(_) => {
                self.lists.pop();
                self.needs_blank_line |= self.lists.is_empty();
            }
            TagEnd::Item => {
                self.end_line();
                self.containers.pop();
            }
            TagEnd::CodeBlock | TagEnd::HtmlBlock => {
                let (language, code) = self.code.take().unwrap_or_default();
                self.write_block(&escape::fenced(&code, &language));
            }
            TagEnd::TableCell => self.line += " ",
            TagEnd::TableHead | TagEnd::TableRow => {
                self.line += "|";
                self.end_line();
                if tag == TagEnd::TableHead {
                    self.line = self.columns.iter().map(column_rule).chain(["|"]).collect();
                    self.end_line();
                }
            }
            TagEnd::Emphasis => self.line += "*",
            TagEnd::Strong => self.line += "**",
            TagEnd::Strikethrough => self.line += "~~",
            TagEnd::Link | TagEnd::Image => self.end_link(),
            _ => {}
        }
    }

    fn start_link(&mut self, url: &str) {
        // A link cannot be inside another.
        let address = if self.links.iter().any(|link| matches!(link, OpenLink::Followable(_))) {
            None
        } else {
            escape::web_address(url)
        };
        // An exclamation mark in front of a link would make it an image.
        if self.line.ends_with('!') {
            self.line.pop();
            self.line += "&#33;";
        }
        if address.is_some() {
            self.line.push('[');
        }
        let as_text = || OpenLink::Text { destination: escape::within_line(url), start: self.line.len() };
        self.links.push(address.map_or_else(as_text, OpenLink::Followable));
    }

    fn end_link(&mut self) {
        let address = match self.links.pop() {
            Some(OpenLink::Followable(address)) => address,
            Some(OpenLink::Text { destination, start }) => {
                let is_repeated = self.line.get(start..) == Some(&destination);
                if !destination.is_empty() && destination.len() <= MAX_DESTINATION_BYTES && !is_repeated {
                    self.line += &format!(" ({destination})");
                }
                return;
            }
            None => return,
        };
        if self.line.ends_with('[') {
            self.line += &escape::within_line(&address);
        }
        self.line += &format!("]({address})");
    }

    fn open_container(&mut self, prefix: String) {
        self.end_line();
        self.write_blank_line_if_needed();
        self.containers.push(prefix);
    }

    fn write_block(&mut self, block: &str) {
        self.end_line();
        for line in block.split('\n') {
            self.write_line(line);
        }
        self.needs_blank_line = true;
    }

    fn end_block(&mut self) {
        self.end_line();
        self.needs_blank_line = true;
    }

    fn end_line(&mut self) {
        let line = std::mem::take(&mut self.line);
        if !line.is_empty() {
            self.write_line(&line);
        }
    }

    fn write_line(&mut self, line: &str) {
        self.write_blank_line_if_needed();
        self.lines.push(self.containers.concat() + line);
        // An item has its marker only on its first line.
        for prefix in self.containers.iter_mut().filter(|prefix| !prefix.starts_with('>')) {
            *prefix = " ".repeat(prefix.len());
        }
    }

    fn write_blank_line_if_needed(&mut self) {
        if std::mem::take(&mut self.needs_blank_line) {
            let begun = self.containers.iter().take_while(|prefix| prefix.starts_with([' ', '>']));
            self.lines.push(begun.map(String::as_str).collect::<String>().trim_end().to_owned());
        }
    }
}

fn column_rule(alignment: &Alignment) -> &'static str {
    match alignment {
        Alignment::None | Alignment::Left => "| --- ",
        Alignment::Center => "| :-: ",
        Alignment::Right => "| --: ",
    }
}
