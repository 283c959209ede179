//! The events that hooks, proxies and callers have pushed to one session, and the rule for which of them are kept.
//!
//! Pushed events are in no file. They are kept so that they can be applied again when the session is read from its
//! start, for example after its transcript was replaced.

mod importance;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use foldhash::HashSet;
use offshoot_sdk::event::Field;
use offshoot_sdk::limits::MAX_INBOX_BYTES;
use offshoot_sdk::{AgentId, Diagnostic, DiagnosticKind, Event, EventKind, Source, Timestamp};

use self::importance::{Importance, Rating};
use super::json_size;

/// Stands in a call's output for chunks that were dropped, so that the rest is not taken for the whole.
const GAP_MARK: &str = "[…]\n";

#[derive(Debug, Default)]
pub(crate) struct PushedLog {
    /// Oldest first, each with its size in bytes.
    events: Vec<(Event, usize)>,
    bytes: usize,
    /// Whether any text or tool call was dropped.
    lost_conversation: bool,
    /// Whether anything was dropped that the session's files may not have.
    lost_structure: bool,
    /// The agents whose requests were dropped, so that their tokens are not called exact.
    lost_usage: BTreeSet<(AgentId, Source)>,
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

    /// Drops what happened after `after` and up to `until`, except what is about the session or its connection as a
    /// whole.
    pub fn erase(&mut self, after: Timestamp, until: Timestamp) {
        self.events.retain(|(event, size)| {
            let outlasts_turn = matches!(
                event.kind,
                EventKind::Session(_)
                    | EventKind::Process(_)
                    | EventKind::State(_)
                    | EventKind::ReplayStarted
                    | EventKind::Resumed
            );
            let is_kept = outlasts_turn || !event.at.is_some_and(|at| after < at && at <= until);
            if !is_kept {
                self.bytes -= size;
            }
            is_kept
        });
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn is_empty(&self) -> bool {
        self.events.is_empty() && !self.lost_conversation && !self.lost_structure
    }

    /// Drops events until no more than `limit` bytes are left.
    ///
    /// The least [important](Importance) events go first, and among those the oldest. For example, if a child asks for
    /// permission and its siblings then stream 40 MB of text, the oldest messages are dropped, and the child is still
    /// `waiting` when the session is read again.
    pub fn trim_to(&mut self, limit: usize) {
        use Importance::{Conversation, Essential, Output, Structure, Superseded, Unfinished};
        if self.bytes <= limit {
            return;
        }
        let ratings = importance::rate(&self.events.iter().map(|(event, _)| event).collect::<Vec<_>>());
        let mut rated: Vec<_> = std::mem::take(&mut self.events).into_iter().zip(ratings).collect();
        for expendable in [Superseded, Output, Conversation, Unfinished, Structure, Essential] {
            if self.bytes > limit {
                self.drop_oldest(&mut rated, expendable, limit);
            }
        }
        self.events = rated.into_iter().map(|(event, _)| event).collect();
    }

    /// Drops the oldest events of one importance, until the log fits the limit or none is left.
    fn drop_oldest(&mut self, events: &mut Vec<((Event, usize), Rating)>, expendable: Importance, limit: usize) {
        let drops_groups = expendable >= Importance::Conversation;
        let mut dropped_groups = HashSet::default();
        // The calls whose output so far ends in a `GAP_MARK`.
        let mut marked_calls = HashSet::default();
        events.retain_mut(|((event, size), rating)| {
            let is_dropped = (rating.importance == expendable && self.bytes > limit)
                || (drops_groups && dropped_groups.contains(&rating.group));
            if !is_dropped {
                if matches!(&event.kind, EventKind::Tool(update) if update.output != Field::Keep) {
                    marked_calls.remove(&rating.group);
                }
                return true;
            }
            self.bytes -= *size;
            self.record_loss(event, expendable);
            if drops_groups {
                dropped_groups.insert(rating.group);
            }
            if expendable == Importance::Output
                && marked_calls.insert(rating.group)
                && let EventKind::Tool(update) = &mut event.kind
            {
                update.output = Field::Set(GAP_MARK.to_owned());
                *size = size_in_bytes(event);
                self.bytes += *size;
                return true;
            }
            false
        });
    }

    fn record_loss(&mut self, event: &Event, importance: Importance) {
        self.lost_conversation |= importance > Importance::Superseded;
        self.lost_structure |= importance >= Importance::Unfinished;
        if matches!(event.kind, EventKind::Usage(_) | EventKind::UsageGap) {
            self.lost_usage.insert((event.agent.clone(), event.source));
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

/// An estimate of the memory that an event takes.
fn size_in_bytes(event: &Event) -> usize {
    let content = match &event.kind {
        // Streamed text is by far the most frequent event, and is cheap to measure directly.
        EventKind::Text(update) if update.attachments.is_empty() => update.text.len(),
        kind => json_size(kind),
    };
    size_of::<(Event, usize)>() + content
}
