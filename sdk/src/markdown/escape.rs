//! Writes untrusted text as Markdown that shows exactly that text.
//!
//! Outside a fenced block, the result never has a `<` or a `![` of the text. So no Markdown parser finds HTML or an
//! image in it, even one that reads the rest differently than GitHub does.

use crate::decode::remove_escapes;

/// The languages that GitHub draws as a picture instead of showing the code.
const DRAWN_LANGUAGES: [&str; 5] = ["mermaid", "math", "geojson", "topojson", "stl"];

/// Removes what a terminal would obey and what reverses the direction of text. Line feeds and tabs stay.
pub(super) fn printable(text: &str) -> String {
    let mut text = text.to_owned();
    remove_escapes(&mut text);
    text.retain(|c| match c {
        '\n' | '\t' => true,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => false,
        c => !c.is_control(),
    });
    text
}

fn one_line(text: &str) -> String {
    printable(text).replace(['\n', '\t', '\u{2028}', '\u{2029}'], " ")
}

/// Text that continues a line. Only the characters that could have a meaning are escaped, so that it stays readable.
pub(super) fn within_line(text: &str) -> String {
    let text = one_line(text);
    let mut escaped = String::with_capacity(text.len());
    let mut previous = ' ';
    let mut characters = text.chars().peekable();
    while let Some(c) = characters.next() {
        let next = characters.peek().copied().unwrap_or(' ');
        match c {
            // A backslash would not do here, because a bare URL in front of it takes the backslash as its own.
            '<' => escaped.push_str("&lt;"),
            '&' if next == '#' || next.is_ascii_alphabetic() => escaped.push_str("&amp;"),
            '_' if previous.is_alphanumeric() && next.is_alphanumeric() => escaped.push(c),
            '#' if previous != ' ' => escaped.push(c),
            '\\' | '`' | '*' | '_' | '[' | ']' | '~' | '|' | '$' | '#' => escaped.extend(['\\', c]),
            c => escaped.push(c),
        }
        previous = c;
    }
    escaped
}

/// Text that may begin a line, where it must not start a list, a quotation, a table or a heading's underline.
pub(super) fn text(text: &str) -> String {
    let mut escaped = within_line(one_line(text).trim_start());
    let digits = escaped.bytes().take_while(u8::is_ascii_digit).count();
    let markers: &[char] = if digits == 0 { &['-', '+', '>', '=', ':'] } else { &['.', ')'] };
    if escaped[digits..].starts_with(markers) {
        escaped.insert(digits, '\\');
    }
    escaped
}

/// Text inside an HTML element on a line of its own, where Markdown's escapes do not work.
pub(super) fn html(text: &str) -> String {
    one_line(text).replace('&', "&amp;").replace('<', "&lt;").replace('[', "&#91;")
}

/// Code within a line. It can stand in a table's cell.
///
/// A bare URL in front of the code takes the opening backtick as its own, and the code is then read as Markdown. So
/// backticks are used only for code that would be harmless as Markdown.
pub(super) fn code(code: &str) -> String {
    let code = one_line(code);
    if code.trim().is_empty() {
        String::new()
    } else if code.contains(['<', '`', '|']) || code.contains("![") || code.contains("](") || code.starts_with('[') {
        format!("<code>{}</code>", within_line(&code))
    } else {
        format!("`{code}`")
    }
}

/// A fenced block whose fence is longer than any run of backticks in the text.
pub(super) fn fenced(text: &str, language: &str) -> String {
    let text = printable(text);
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat((longest_run + 1).max(3));
    let is_name = language.chars().all(|c| c.is_ascii_alphanumeric() || "+#-_".contains(c));
    let is_drawn = DRAWN_LANGUAGES.iter().any(|drawn| drawn.eq_ignore_ascii_case(language));
    let language = if is_name && !is_drawn { language } else { "" };
    format!("{fence}{language}\n{}\n{fence}", text.trim_end_matches('\n'))
}

/// A quotation of text that is not Markdown. Its line breaks and its indentation are kept.
pub(super) fn quoted(plain: &str) -> String {
    let plain = printable(plain).replace('\t', "    ");
    let lines: Vec<_> = plain.trim_matches('\n').lines().map(str::trim_end).collect();
    let line = |(index, line): (usize, &&str)| {
        if line.is_empty() {
            return ">".to_owned();
        }
        let indent = "&nbsp;".repeat(line.len() - line.trim_start_matches(' ').len());
        let line_break = if lines.get(index + 1).is_some_and(|next| !next.is_empty()) { "  " } else { "" };
        format!("> {indent}{}{line_break}", text(line))
    };
    lines.iter().enumerate().map(line).collect::<Vec<_>>().join("\n")
}

/// The destination of a link. `None` unless it is on the web, because any other leads nowhere for the reader.
pub(super) fn web_address(url: &str) -> Option<String> {
    let (scheme, _) = url.split_once("://")?;
    if !scheme.eq_ignore_ascii_case("http") && !scheme.eq_ignore_ascii_case("https") {
        return None;
    }
    let encoded = |byte: u8| {
        let is_plain = byte.is_ascii_alphanumeric() || b"-._~:/?#@&=+,;%".contains(&byte);
        if is_plain { char::from(byte).to_string() } else { format!("%{byte:02X}") }
    };
    Some(url.bytes().map(encoded).collect())
}
