//! `SyncedList`: a long list of the session, together with the copy that the client has, so that a patch can hold only
//! the difference.

use std::cmp::Ordering;

use crate::patch::{ListEdit, list_edit};

#[derive(Debug)]
pub(super) struct SyncedList<T> {
    items: Vec<T>,
    sent: Vec<T>,
    /// The first index that may differ between the two.
    changed_from: Option<usize>,
}

impl<T> Default for SyncedList<T> {
    fn default() -> Self {
        Self { items: Vec::new(), sent: Vec::new(), changed_from: None }
    }
}

impl<T: Clone + PartialEq> SyncedList<T> {
    pub fn items(&self) -> &[T] {
        &self.items
    }

    pub fn into_items(self) -> Vec<T> {
        self.items
    }

    /// Returns the list in order to change it. The items before `start` must stay as they are.
    pub fn edit_from(&mut self, start: usize) -> &mut Vec<T> {
        self.changed_from = Some(self.changed_from.map_or(start, |earlier| earlier.min(start)));
        &mut self.items
    }

    pub fn replace(&mut self, items: Vec<T>) {
        *self.edit_from(0) = items;
    }

    /// Returns the edits that bring the client's copy up to date, and records that it has them.
    pub fn take_edits(&mut self, order: impl Fn(&T, &T) -> Ordering) -> Vec<ListEdit<T>> {
        let Some(start) = self.changed_from.take() else { return Vec::new() };
        let edits = difference(&self.sent, &self.items, start, order);
        list_edit::apply(edits.clone(), &mut self.sent);
        edits
    }
}

/// The order to give for a list that is not sorted. Items at the same index are then compared with each other.
pub(super) fn unsorted<T>(_: &T, _: &T) -> Ordering {
    Ordering::Equal
}

/// The edits that turn `old` into `new`. The lists are equal before `start`, and both are sorted by `order`.
pub(super) fn difference<T: Clone + PartialEq>(
    old: &[T],
    new: &[T],
    start: usize,
    order: impl Fn(&T, &T) -> Ordering,
) -> Vec<ListEdit<T>> {
    let start = start.min(old.len()).min(new.len());
    let common_end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let mut old = old[start..old.len() - common_end].iter().peekable();
    let mut new = new[start..new.len() - common_end].iter().peekable();
    let mut edits: Vec<ListEdit<T>> = Vec::new();
    let mut index = start;
    loop {
        let ordering = match (old.peek(), new.peek()) {
            (None, None) => return edits,
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
            (Some(old), Some(new)) => order(old, new),
        };
        let removed = if ordering.is_le() { old.next() } else { None };
        let inserted = if ordering.is_ge() { new.next() } else { None };
        if removed != inserted {
            let adjacent = edits.pop_if(|edit| edit.start + edit.insert.len() == index);
            let mut edit = adjacent.unwrap_or(ListEdit { start: index, remove: 0, insert: Vec::new() });
            edit.remove += usize::from(removed.is_some());
            edit.insert.extend(inserted.cloned());
            edits.push(edit);
        }
        index += usize::from(inserted.is_some());
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(11), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_edits_turn_any_list_into_any_other(old in prop::collection::vec(0..5, 0..12), new in prop::collection::vec(0..5, 0..12)) {
            let mut list = old.clone();
            list_edit::apply(difference(&old, &new, 0, unsorted), &mut list);
            prop_assert_eq!(list, new);
        }

        #[test]
        fn the_edits_of_a_sorted_list_hold_only_what_is_new(old: BTreeSet<u8>, new: BTreeSet<u8>) {
            let edits = difference(&Vec::from_iter(&old), &Vec::from_iter(&new), 0, Ord::cmp);
            let inserted: Vec<_> = edits.into_iter().flat_map(|edit| edit.insert).collect();
            prop_assert_eq!(inserted, Vec::from_iter(new.difference(&old)));
        }
    }
}
