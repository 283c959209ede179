//! Truncates text for titles and previews.

const HEADLINE_CHARS: usize = 80;

/// Returns the first line that is not blank, truncated to [`HEADLINE_CHARS`] characters plus an ellipsis.
pub(crate) fn headline(text: &str) -> Option<String> {
    let line = text.lines().map(str::trim).find(|line| !line.is_empty())?;
    // A line has no more characters than bytes.
    let cut = if line.len() > HEADLINE_CHARS { line.char_indices().nth(HEADLINE_CHARS) } else { None };
    Some(match cut {
        Some((end, _)) => [line[..end].trim_end(), "…"].concat(),
        None => line.to_owned(),
    })
}

/// Truncates long text to at most `limit` bytes and appends an ellipsis. Text that is longer than `limit` by no more
/// than the ellipsis is left unchanged, so a second call changes nothing. Returns the number of bytes that were cut.
pub(crate) fn clip(text: &mut String, limit: usize) -> usize {
    if text.len() <= limit + '…'.len_utf8() {
        return 0;
    }
    let end = (0..=limit).rev().find(|&end| text.is_char_boundary(end)).unwrap_or(0);
    let omitted = text.len() - end;
    text.truncate(end);
    text.push('…');
    text.shrink_to_fit();
    omitted
}

/// Whether a text has the length and the end that [`clip`] leaves.
#[cfg(feature = "diff")]
pub(super) fn looks_clipped(text: &str, limit: usize) -> bool {
    text.ends_with('…') && (limit..=limit + '…'.len_utf8()).contains(&text.len())
}
