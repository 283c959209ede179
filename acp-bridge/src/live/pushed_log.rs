//! The events that hooks, proxies and callers have pushed to one session, and the rule for which of them are kept.
//!
//! Pushed events are in no file. They are kept so that they can be applied again when the session is read from its
//! start, for example after its transcript was replaced.

use std::collections::BTreeSet;
use std::io;

use offshoot_sdk::event::Role;
use offshoot_sdk::limits::MAX_INBOX_BYTES;
use offshoot_sdk::{AgentId, Diagnostic, DiagnosticKind, Event, EventKind, Source};

#[derive(Debug, Default)]
pub(crate) struct PushedLog {
    /// Oldest first, each with its size in bytes.
    events: Vec<(Event, usize)>,
    bytes: usize,
    /// Whether any text or tool call was dropped.
    lost_conversation: bool,
    /// Whether any event that shapes the tree was dropped.
    lost_structure: bool,
    /// The agents whose requests were dropped, so that their tokens are not called exact.
    lost_usage: BTreeSet<(AgentId, Source)>,
}

/// How much an event matters when the session is read again.
#[derive(Clone, Copy, PartialEq)]
enum Importance {
    /// A later event says the same or replaces it.
    Superseded,
    /// Text or an ordinary tool call. A transcript, if there is one, has it too.
    Conversation,
    /// It decides which agents exist, their status, their tokens or the title.
    Structure,
}

impl PushedLog {
    pub fn push(&mut self, event: Event) {
        let size = size_in_bytes(&event);
        self.bytes += size;
        self.events.push((event, size));
        if self.bytes > MAX_INBOX_BYTES {
            // Trimming walks the whole log, so it makes room for many further events at once.
            self.trim_to(MAX_INBOX_BYTES / 4 * 3);
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn is_empty(&self) -> bool {
        self.events.is_empty() && !self.lost_conversation && !self.lost_structure
    }

    /// Drops events until no more than `limit` bytes are left.
    ///
    /// Superseded events go first, then conversation, and events that shape the tree go last. Within each group the
    /// oldest go first. For example, if a child asks for permission and its siblings then stream 40 MB of text, the
    /// oldest text is dropped, and the child is still `waiting` when the session is read again.
    pub fn trim_to(&mut self, limit: usize) {
        for expendable in [Importance::Superseded, Importance::Conversation, Importance::Structure] {
            if self.bytes <= limit {
                break;
            }
            let importances = importances(&self.events);
            for ((event, size), importance) in std::mem::take(&mut self.events).into_iter().zip(importances) {
                if self.bytes > limit && importance == expendable {
                    self.bytes -= size;
                    self.record_loss(event, importance);
                } else {
                    self.events.push((event, size));
                }
            }
        }
    }

    fn record_loss(&mut self, event: Event, importance: Importance) {
        self.lost_conversation |= importance == Importance::Conversation;
        self.lost_structure |= importance == Importance::Structure;
        if matches!(event.kind, EventKind::Usage(_) | EventKind::UsageGap) {
            self.lost_usage.insert((event.agent, event.source));
        }
    }

    /// The kept events in order, followed by events that say what was dropped. Dropped conversation is not reported if
    /// the session has files, because the conversation is then read from those.
    pub fn replay(&self, has_files: bool) -> impl Iterator<Item = Event> {
        let mut losses = Vec::new();
        for (agent, source) in &self.lost_usage {
            losses.push(Event::new(agent, EventKind::UsageGap).source(*source));
        }
        if self.lost_structure || (self.lost_conversation && !has_files) {
            let message = "the oldest events from hooks or a proxy were not kept";
            losses.push(Event::new(AgentId::root(), Diagnostic::new(DiagnosticKind::Limit, message)));
        }
        self.events.iter().map(|(event, _)| event.clone()).chain(losses)
    }
}

/// The importance of each event, in the same order.
fn importances(events: &[(Event, usize)]) -> Vec<Importance> {
    let is_prompt = |event: &Event| matches!(&event.kind, EventKind::Text(text) if text.role == Role::User);
    let first_prompt = events.iter().position(|(event, _)| is_prompt(event));
    let mut seen_later = BTreeSet::new();
    let mut importances = Vec::with_capacity(events.len());
    for (position, (event, _)) in events.iter().enumerate().rev() {
        // Of these kinds, only the latest event of each agent and source counts.
        let mut latest_only = |kind: &'static str| {
            let is_latest = seen_later.insert((&event.agent, event.source, kind));
            if is_latest { Importance::Structure } else { Importance::Superseded }
        };
        importances.push(match &event.kind {
            EventKind::Status(_) => latest_only("status"),
            EventKind::TurnStarted => latest_only("turn"),
            EventKind::Process(_) => latest_only("process"),
            EventKind::Activity => latest_only("activity"),
            // The first prompt is the title of a session that has no other.
            EventKind::Text(_) if Some(position) == first_prompt => Importance::Structure,
            EventKind::Tool(update) if update.launch.is_some() || update.subagent_session_ready.get().is_some() => {
                Importance::Structure
            }
            EventKind::Text(_) | EventKind::Tool(_) | EventKind::Plan(_) => Importance::Conversation,
            _ => Importance::Structure,
        });
    }
    importances.reverse();
    importances
}

/// An estimate of the memory that an event takes.
fn size_in_bytes(event: &Event) -> usize {
    let content = match &event.kind {
        // Streamed text is by far the most frequent event, and is cheap to measure directly.
        EventKind::Text(update) => update.text.len(),
        kind => {
            let mut counter = ByteCounter(0);
            serde_json::to_writer(&mut counter, kind).ok();
            counter.0
        }
    };
    size_of::<(Event, usize)>() + content
}

struct ByteCounter(usize);

impl io::Write for ByteCounter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use offshoot_sdk::event::{Link, RequestUsage, TextUpdate};
    use offshoot_sdk::{Certainty, Reducer, Session, Status, Tokens};

    use super::*;

    fn log_with_a_waiting_child() -> PushedLog {
        let mut log = PushedLog::default();
        log.push(Event::new(AgentId::root(), TextUpdate::user("Take stock")));
        log.push(Event::new(AgentId::root(), RequestUsage::new("first", Tokens::new(1, 0, 0, 1))));
        log.push(Event::new("child", Link::new(AgentId::root())));
        log.push(Event::new("child", Status::Waiting));
        log
    }

    fn replayed(log: &PushedLog, has_files: bool) -> Session {
        let mut reducer = Reducer::new();
        reducer.extend(log.replay(has_files));
        reducer.into_session()
    }

    #[test]
    fn old_text_is_dropped_before_anything_that_shapes_the_tree() {
        let mut log = log_with_a_waiting_child();
        for number in 0..40 {
            log.push(Event::new(AgentId::root(), TextUpdate::assistant(format!("{number}{}", " ".repeat(1 << 20)))));
        }
        assert!(log.bytes() <= MAX_INBOX_BYTES);
        let session = replayed(&log, false);
        assert_eq!(session.agents[1].status, Status::Waiting);
        assert_eq!(session.title.as_deref(), Some("Take stock"));
        assert_eq!(session.root().blocks().last().unwrap().text().unwrap().trim(), "39");
        assert_eq!(session.diagnostics[0].kind, DiagnosticKind::Limit);
        assert_eq!(replayed(&log, true).diagnostics, []);
    }

    #[test]
    fn superseded_statuses_are_dropped_without_a_loss() {
        let mut log = log_with_a_waiting_child();
        let before = log.bytes();
        for _ in 0..100 {
            log.push(Event::new("child", Status::Running));
            log.push(Event::new("child", Status::Waiting));
        }
        log.trim_to(before);
        assert_eq!(replayed(&log, false), replayed(&log_with_a_waiting_child(), false));
    }

    #[test]
    fn tokens_are_not_exact_once_a_request_was_dropped() {
        let mut log = log_with_a_waiting_child();
        let before = log.bytes();
        log.push(Event::new(AgentId::root(), RequestUsage::new("second", Tokens::new(1, 0, 0, 1))));
        log.trim_to(log.bytes() - before);
        let session = replayed(&log, true);
        assert_eq!(session.root().usage.certainty, Certainty::LowerBound);
        assert_eq!(session.diagnostics[0].kind, DiagnosticKind::Limit);
    }
}
