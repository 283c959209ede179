//! A bounded map from a sender and a session to the router's state for that session.

use std::collections::HashMap;

use offshoot_sdk::limits::MAX_ROUTED_SESSIONS;

/// The number of ended sessions whose state is kept. A child's last hook can arrive after the end of its session, and
/// a user often resumes a session that has just ended.
const MAX_ENDED_SESSIONS: usize = 32;

/// The state of the most recently active sessions.
pub(super) struct Routes<R> {
    /// The key is the sender (a hook's harness name, or an ACP connection's id) and the session id.
    entries: HashMap<(String, String), Entry<R>>,
    use_count: u64,
}

struct Entry<R> {
    route: R,
    /// The `use_count` at the session's latest delivery. The entry with the lowest is evicted first.
    last_used: u64,
    /// Whether the latest delivery ended the session.
    has_ended: bool,
}

impl<R> Routes<R> {
    pub fn new() -> Self {
        Self { entries: HashMap::new(), use_count: 0 }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn get(&self, sender: &str, session: &str) -> Option<&R> {
        self.entries.get(&key(sender, session)).map(|entry| &entry.route)
    }

    pub fn take(&mut self, sender: &str, session: &str) -> Option<R> {
        self.entries.remove(&key(sender, session)).map(|entry| entry.route)
    }

    pub fn put(&mut self, sender: &str, session: &str, route: R) {
        if self.entries.len() >= MAX_ROUTED_SESSIONS {
            self.evict_oldest(|_| true);
        }
        self.use_count += 1;
        self.entries.insert(key(sender, session), Entry { route, last_used: self.use_count, has_ended: false });
    }

    pub fn mark_ended(&mut self, sender: &str, session: &str) {
        if let Some(entry) = self.entries.get_mut(&key(sender, session)) {
            entry.has_ended = true;
        }
        if self.entries.values().filter(|entry| entry.has_ended).count() > MAX_ENDED_SESSIONS {
            self.evict_oldest(|entry| entry.has_ended);
        }
    }

    fn evict_oldest(&mut self, is_candidate: impl Fn(&Entry<R>) -> bool) {
        let oldest = self.entries.values().filter(|entry| is_candidate(entry)).map(|entry| entry.last_used).min();
        self.entries.retain(|_, entry| Some(entry.last_used) != oldest);
    }
}

fn key(sender: &str, session: &str) -> (String, String) {
    (sender.to_owned(), session.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sessions_that_come_and_go_leave_few_entries_and_evict_no_live_one() {
        let mut routes = Routes::new();
        routes.put("harness", "quiet", ());
        for number in 0..2 * MAX_ROUTED_SESSIONS {
            routes.put("harness", &number.to_string(), ());
            routes.mark_ended("harness", &number.to_string());
        }
        assert_eq!((routes.len(), routes.get("harness", "quiet")), (MAX_ENDED_SESSIONS + 1, Some(&())));
    }
}
