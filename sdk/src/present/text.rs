//! Shortening text for titles and previews.

const HEADLINE_CHARS: usize = 80;

/// The start of the first line that has any text.
pub(crate) fn headline(text: &str) -> Option<String> {
    let line = text.lines().map(str::trim).find(|line| !line.is_empty())?;
    Some(match line.char_indices().nth(HEADLINE_CHARS) {
        Some((end, _)) => format!("{}…", line[..end].trim_end()),
        None => line.to_owned(),
    })
}

/// Cuts text to `limit` bytes and an ellipsis. Cutting it again changes nothing.
pub(crate) fn clip(text: &mut String, limit: usize) {
    if text.len() > limit + '…'.len_utf8() {
        let end = (0..=limit).rev().find(|&end| text.is_char_boundary(end)).unwrap_or(0);
        text.truncate(end);
        text.push('…');
        text.shrink_to_fit();
    }
}
