//! Prepares text for the web pages: Markdown becomes a tree, and code gets the kinds of its tokens.
//!
//! Positions and lengths count UTF-16 code units, as JavaScript does.

mod highlight;
mod markdown;

pub use highlight::Highlighter;
pub use markdown::{Tree, parse};

fn utf16_len(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}
