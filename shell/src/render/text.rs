//! Text helpers for terminal output: removes escape sequences from untrusted text, truncates text to a width, and
//! formats token counts.

use offshoot_sdk::{Certainty, Usage};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Removes escape sequences, control characters and bidirectional overrides, and expands tabs. Line breaks are kept.
pub fn plain(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    // Strip each line separately, so that an unterminated escape sequence removes at most the rest of its line.
    for line in text.split_inclusive('\n') {
        for c in anstream::adapter::strip_str(line.trim_end_matches('\n')).flat_map(str::chars) {
            match c {
                '\t' => safe.push_str("    "),
                '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {}
                c if c.is_control() => {}
                c => safe.push(c),
            }
        }
        if line.ends_with('\n') {
            safe.push('\n');
        }
    }
    safe
}

/// Like [`plain`], but also trims the text and replaces line breaks with spaces.
pub fn one_line(text: &str) -> String {
    plain(text).trim().replace('\n', " ")
}

/// Truncates a line to `width` columns, ending it with an ellipsis if it was longer.
pub fn fit(line: &str, width: usize) -> String {
    if line.width() <= width {
        return line.to_owned();
    }
    let mut fitted = String::new();
    // One column is reserved for the ellipsis.
    let mut used = 1;
    for c in line.chars() {
        used += c.width().unwrap_or(0);
        if used > width {
            break;
        }
        fitted.push(c);
    }
    if width > 0 {
        fitted.push('…');
    }
    fitted
}

/// Returns the last component of a Unix or Windows path.
pub fn folder_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(path)
}

/// Formats a number compactly, such as `950`, `12.3k` or `4.1M`.
pub fn count(number: u64) -> String {
    match number {
        0..1_000 => number.to_string(),
        1_000..999_950 => format!("{:.1}k", number as f64 / 1e3),
        999_950..999_950_000 => format!("{:.1}M", number as f64 / 1e6),
        _ => format!("{:.1}B", number as f64 / 1e9),
    }
}

/// Formats the total of all tokens. A lower bound starts with `≥`, and an unknown total is a dash.
pub fn tokens(usage: &Usage) -> String {
    match usage.certainty {
        Certainty::Exact => count(usage.tokens.total()),
        Certainty::LowerBound => format!("≥{}", count(usage.tokens.total())),
        _ => "–".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_that_a_terminal_obeys_is_left() {
        assert_eq!(plain("a\x1b[31mb\x1b]0;title\x07c\r\u{9b}d\u{202e}e\x1b]8;;open\nf"), "abcde\nf");
    }

    #[test]
    fn wide_characters_count_twice() {
        assert_eq!(fit("创建中创建中", 6), "创建…");
        assert_eq!(fit("short", 5), "short");
    }
}
