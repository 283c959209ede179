//! Checks the token counts of a request.

use offshoot_sdk::decode::Lazy;

/// Whether any of these fields has a value that is no count, such as `-5` or `"many"`. A decoder takes it for 0, and
/// should mark the request as partial. A field that is absent or null is fine.
pub fn has_unreadable_count<'a>(counts: impl IntoIterator<Item = Lazy<'a>>) -> bool {
    counts.into_iter().any(|count| count.is_some() && count.u64().is_none())
}
