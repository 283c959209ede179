//! Defines `ListEdit`, with which a patch changes part of a list without repeating the rest.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Replaces `remove` items of a list, from the index `start`, with the items of `insert`.
///
/// Apply the edits of a patch in order. Each index refers to the list as the earlier edits have left it.
#[doc(alias = "splice")]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "ListEditOf{T}")]
#[non_exhaustive]
pub struct ListEdit<T> {
    /// The index of the first item to remove, and of the first item to insert.
    pub start: usize,
    /// The number of items to remove.
    pub remove: usize,
    /// The items to insert.
    pub insert: Vec<T>,
}

/// Whether every edit stays inside a list that has `length` items at first.
pub(crate) fn fit<T>(edits: &[ListEdit<T>], length: usize) -> bool {
    let next_length = |length: usize, edit: &ListEdit<T>| {
        let after = length.checked_sub(edit.start)?.checked_sub(edit.remove)?;
        Some(edit.start + edit.insert.len() + after)
    };
    edits.iter().try_fold(length, next_length).is_some()
}

/// Applies edits that [`fit`] the list.
pub(crate) fn apply<T>(edits: Vec<ListEdit<T>>, list: &mut Vec<T>) {
    for edit in edits {
        list.splice(edit.start..edit.start + edit.remove, edit.insert);
    }
}
