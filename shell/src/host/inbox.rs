//! What hooks and proxies have said lately, which a session that is opened later still has to hear.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;

use offshoot_acp_bridge::hooks::Routed;
use offshoot_sdk::Event;
use offshoot_sdk::limits::MAX_INBOX_BYTES;

#[derive(Default)]
pub struct Inbox {
    senders: HashMap<String, Sender>,
    /// The session and the weight of each letter, oldest first.
    arrivals: VecDeque<(String, usize)>,
    bytes: usize,
    received: u64,
}

#[derive(Default)]
struct Sender {
    transcript: Option<PathBuf>,
    /// Each delivery's events, under a number that rises.
    letters: VecDeque<(u64, Vec<Event>)>,
}

impl Inbox {
    pub fn put(&mut self, routed: &Routed, payload_bytes: usize) {
        let sender = self.senders.entry(routed.session_id.clone()).or_default();
        sender.transcript = routed.transcript.clone().or(sender.transcript.take());
        self.received += 1;
        sender.letters.push_back((self.received, routed.events.clone()));
        let weight = payload_bytes + size_of_val(routed.events.as_slice());
        self.arrivals.push_back((routed.session_id.clone(), weight));
        self.bytes += weight;
        while self.bytes > MAX_INBOX_BYTES && self.forget_oldest().is_some() {}
    }

    fn forget_oldest(&mut self) -> Option<()> {
        let (id, weight) = self.arrivals.pop_front()?;
        self.bytes -= weight;
        let letters = &mut self.senders.get_mut(&id)?.letters;
        letters.pop_front();
        if letters.is_empty() {
            self.senders.remove(&id);
        }
        Some(())
    }

    /// The one last heard from comes last.
    pub fn sessions(&self) -> impl Iterator<Item = &str> {
        let mut senders: Vec<_> = self.senders.iter().collect();
        senders.sort_by_key(|(_, sender)| sender.letters.back().map(|(number, _)| *number));
        senders.into_iter().map(|(id, _)| id.as_str())
    }

    pub fn has(&self, id: &str) -> bool {
        self.senders.contains_key(id)
    }

    pub fn transcript(&self, id: &str) -> Option<PathBuf> {
        self.senders.get(id)?.transcript.clone()
    }

    /// The session's events after `position`, which moves past them.
    pub fn events_after(&self, id: &str, position: &mut u64) -> Vec<Event> {
        let seen = std::mem::replace(position, self.received);
        let Some(Sender { letters, .. }) = self.senders.get(id) else { return Vec::new() };
        let unread = letters.range(letters.partition_point(|(number, _)| *number <= seen)..);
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
    fn the_oldest_letters_make_room_and_each_is_read_once() {
        let home = tempfile::tempdir().unwrap();
        let (mut router, mut inbox) = (Router::new(&Bridge::new(Home::at(home.path()))), Inbox::default());
        for id in ["a", "b", "c"] {
            let delivery = Delivery::hook("claude", format!(r#"{{"session_id": "{id}", "hook_event_name": "Stop"}}"#));
            inbox.put(&router.route(&delivery, Timestamp::from_millis(0)).unwrap(), MAX_INBOX_BYTES / 3);
        }
        assert_eq!(inbox.sessions().collect::<Vec<_>>(), ["b", "c"]);
        let mut position = 0;
        assert_eq!([(); 2].map(|()| inbox.events_after("b", &mut position).is_empty()), [false, true]);
    }
}
