//! Buffers recent events from hooks and proxies, so that a session that is opened later still receives them.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;

use offshoot_acp_bridge::hooks::Routed;
use offshoot_sdk::Event;
use offshoot_sdk::limits::MAX_INBOX_BYTES;

#[derive(Default)]
pub struct DeliveryBuffer {
    by_session: HashMap<String, SessionDeliveries>,
    /// The session and the size of each batch, oldest first.
    arrivals: VecDeque<(String, usize)>,
    bytes: usize,
    received: u64,
}

#[derive(Default)]
struct SessionDeliveries {
    transcript: Option<PathBuf>,
    /// Each delivery's events, under a number that rises.
    batches: VecDeque<(u64, Vec<Event>)>,
}

impl DeliveryBuffer {
    pub fn put(&mut self, routed: &Routed, payload_bytes: usize) {
        let session = self.by_session.entry(routed.session_id.clone()).or_default();
        session.transcript = routed.transcript.clone().or(session.transcript.take());
        self.received += 1;
        session.batches.push_back((self.received, routed.events.clone()));
        let size = payload_bytes + size_of_val(routed.events.as_slice());
        self.arrivals.push_back((routed.session_id.clone(), size));
        self.bytes += size;
        while self.bytes > MAX_INBOX_BYTES && self.evict_oldest().is_some() {}
    }

    fn evict_oldest(&mut self) -> Option<()> {
        let (id, size) = self.arrivals.pop_front()?;
        self.bytes -= size;
        let batches = &mut self.by_session.get_mut(&id)?.batches;
        batches.pop_front();
        if batches.is_empty() {
            self.by_session.remove(&id);
        }
        Some(())
    }

    /// The one last heard from comes last.
    pub fn sessions(&self) -> impl Iterator<Item = &str> {
        let mut by_session: Vec<_> = self.by_session.iter().collect();
        by_session.sort_by_key(|(_, session)| session.batches.back().map(|(number, _)| *number));
        by_session.into_iter().map(|(id, _)| id.as_str())
    }

    pub fn has(&self, id: &str) -> bool {
        self.by_session.contains_key(id)
    }

    pub fn transcript(&self, id: &str) -> Option<PathBuf> {
        self.by_session.get(id)?.transcript.clone()
    }

    /// The session's events after `position`, which moves past them.
    pub fn events_after(&self, id: &str, position: &mut u64) -> Vec<Event> {
        let last_read = std::mem::replace(position, self.received);
        let Some(SessionDeliveries { batches, .. }) = self.by_session.get(id) else { return Vec::new() };
        let unread = batches.range(batches.partition_point(|(number, _)| *number <= last_read)..);
        unread.flat_map(|(_, events)| events.iter().cloned()).collect()
    }
}

#[cfg(test)]
mod tests {
    use offshoot_acp_bridge::hooks::{Delivery, Router};
    use offshoot_acp_bridge::{Bridge, Home};
    use offshoot_sdk::Timestamp;

    use super::*;

    #[test]
    fn the_oldest_batches_are_evicted_and_each_is_read_once() {
        let home = tempfile::tempdir().unwrap();
        let (mut router, mut deliveries) =
            (Router::new(&Bridge::new(Home::at(home.path()))), DeliveryBuffer::default());
        for id in ["a", "b", "c"] {
            let delivery = Delivery::hook("claude", format!(r#"{{"session_id": "{id}", "hook_event_name": "Stop"}}"#));
            deliveries.put(&router.route(&delivery, Timestamp::from_millis(0)).unwrap(), MAX_INBOX_BYTES / 3);
        }
        assert_eq!(deliveries.sessions().collect::<Vec<_>>(), ["b", "c"]);
        let mut position = 0;
        assert_eq!([(); 2].map(|()| deliveries.events_after("b", &mut position).is_empty()), [false, true]);
    }
}
