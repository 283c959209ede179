//! `Window`: a queue of numbered items that is bounded in count, in bytes and in age.

use std::collections::VecDeque;

use offshoot_sdk::Timestamp;
use offshoot_sdk::limits::{MAX_BACKLOG, MAX_BACKLOG_AGE, MAX_BACKLOG_BYTES};

/// The latest items, which arrive in batches.
///
/// An item leaves when the batches after its own exceed [`MAX_BACKLOG_BYTES`]. Its own batch does not count. Otherwise
/// a batch that is larger than the limit would be gone before any subscriber could take it.
#[derive(Debug)]
pub(super) struct Window<T> {
    /// Oldest first.
    slots: VecDeque<Slot<T>>,
    /// The size of all items that were ever added.
    total_bytes: u64,
}

#[derive(Debug)]
struct Slot<T> {
    seq: u64,
    item: T,
    at: Timestamp,
    /// The window's `total_bytes` just after this item's batch.
    total_bytes: u64,
}

impl<T> Default for Window<T> {
    fn default() -> Self {
        Self { slots: VecDeque::new(), total_bytes: 0 }
    }
}

impl<T> Window<T> {
    /// Adds items with rising numbers, which take `bytes` together, and drops those that are past a limit. An empty
    /// batch only lets time pass.
    pub fn push_batch(&mut self, items: Vec<(u64, T)>, bytes: usize, now: Timestamp) {
        self.total_bytes += bytes as u64;
        let total_bytes = self.total_bytes;
        for (seq, item) in items {
            if self.slots.len() == MAX_BACKLOG {
                self.slots.pop_front();
            }
            self.slots.push_back(Slot { seq, item, at: now, total_bytes });
        }
        let is_expired = |slot: &Slot<T>| {
            total_bytes - slot.total_bytes > MAX_BACKLOG_BYTES as u64 || now.since(slot.at) > MAX_BACKLOG_AGE
        };
        while self.slots.front().is_some_and(is_expired) {
            self.slots.pop_front();
        }
        if self.slots.is_empty() {
            self.slots.shrink_to_fit();
        }
    }

    pub fn get(&self, seq: u64) -> Option<&T> {
        let index = self.slots.binary_search_by_key(&seq, |slot| slot.seq).ok()?;
        Some(&self.slots[index].item)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(window: &Window<()>) -> Vec<u64> {
        (0..9).filter(|&seq| window.get(seq).is_some()).collect()
    }

    #[test]
    fn items_age_while_nothing_arrives() {
        let mut window = Window::default();
        let minute = |count| Timestamp::from_millis(0).plus(MAX_BACKLOG_AGE * count);
        window.push_batch(vec![(1, ())], 1, minute(0));
        window.push_batch(vec![(2, ())], 1, minute(1));
        window.push_batch(Vec::new(), 0, minute(2));
        assert_eq!(kept(&window), [2]);
    }

    #[test]
    fn a_batch_over_the_limit_stays_until_as_much_has_followed() {
        let mut window = Window::default();
        let now = Timestamp::from_millis(0);
        window.push_batch(vec![(1, ())], 1, now);
        window.push_batch(vec![(2, ()), (3, ())], 3 * MAX_BACKLOG_BYTES, now);
        window.push_batch(vec![(4, ())], MAX_BACKLOG_BYTES, now);
        assert_eq!(kept(&window), [2, 3, 4]);
        window.push_batch(vec![(5, ())], 1, now);
        assert_eq!(kept(&window), [4, 5]);
    }
}
