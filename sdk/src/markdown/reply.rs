//! Writes an agent's Markdown again from its parsed form, so that it keeps its formatting but stays in its place.
//!
//! Every fence is closed, HTML becomes text, an image becomes a link, and headings rank below the document's own. Link
//! definitions are resolved here, so that they cannot affect another part of the document.

use pulldown_cmark::{Alignment, CodeBlockKind, Event, Options, Parser, Tag, TagEnd, TextMergeStream};

use super::escape;

/// A reply with more levels of lists and quotations is shown as plain text. Each level adds to every line inside it.
const MAX_DEPTH: usize = 16;
/// The largest number that Markdown accepts in front of a list item.
const MAX_ITEM_NUMBER: u64 = 999_999_999;

pub(super) fn rewrite(markdown: &str) -> String {
    let markdown = escape::printable(markdown);
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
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
    /// For each open link, its destination if that can be followed.
    links: Vec<Option<String>>,
    /// The language and the text of the open block of code or HTML.
    code: Option<(String, String)>,
    columns: Vec<Alignment>,
    in_heading: bool,
    needs_blank_line: bool,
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
            TagEnd::Paragraph | TagEnd::Table => self.end_block(),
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
        let address = if self.links.iter().any(Option::is_some) { None } else { escape::web_address(url) };
        // An exclamation mark in front of a link would make it an image.
        if self.line.ends_with('!') {
            self.line.pop();
            self.line += "&#33;";
        }
        if address.is_some() {
            self.line.push('[');
        }
        self.links.push(address);
    }

    fn end_link(&mut self) {
        let Some(Some(address)) = self.links.pop() else { return };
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
