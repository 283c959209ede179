//! Recognizes the history that `/fork` has copied into a session.
//!
//! A fork's file has its own `session.start`, then the events of its origin unchanged, and then a `session.info` that
//! names both sessions. Nothing marks the copies themselves, but they are older than the start.

use offshoot_sdk::decode::parse;
use offshoot_sdk::{Status, Timestamp};

use super::{Entry, EventDecoder, ROOT};
use crate::harness::Output;
use crate::harness::copilot::records::{Data, Record, RecordKind};
use crate::harness::kit::each_record;

#[derive(Default)]
pub(super) struct ForkState {
    session: Option<String>,
    /// The time of `session.start`, until the event after it has been compared with it.
    started_at: Option<Timestamp>,
    /// Whether the event after the start was older than the start.
    follows_older_event: bool,
    is_copying: bool,
}

impl ForkState {
    pub fn on_start(&mut self, session: Option<&str>, at: Option<Timestamp>) {
        if self.session.is_none() {
            self.session = session.map(str::to_owned);
            self.started_at = at;
        }
    }

    /// Decides at the event after the start whether a copied history begins. An older event alone does not prove it,
    /// because the clock may have been set back.
    pub fn on_record(&mut self, at: Option<Timestamp>, out: &Output<'_>) {
        let Some((started_at, session)) = self.started_at.take().zip(self.session.as_deref()) else { return };
        self.follows_older_event = at.is_some_and(|at| at < started_at);
        self.is_copying = self.follows_older_event && has_fork_record(session, out);
    }
}

/// Whether the file says that the session began as a fork. A pipe cannot be read ahead, so there it is assumed.
fn has_fork_record(session: &str, out: &Output<'_>) -> bool {
    let finder = memchr::memmem::Finder::new("\"fork\"");
    let mut found = false;
    let outcome = each_record(out.path(), |record| {
        found = found
            || (finder.find(record).is_some()
                && parse::<Record<'_>>(record)
                    .is_ok_and(|record| record.data.object::<Data<'_>>().starts_fork(session)));
        Ok(())
    });
    found || outcome.is_err()
}

impl EventDecoder {
    /// Handles an event if it is a copy, and returns whether it was. Only the root's conversation is shown, as
    /// inherited. A copy brings no children, tokens or files.
    pub(super) fn on_copied(&mut self, record: &Record<'_>, entry: &Entry<'_>, out: &mut Output<'_>) -> bool {
        let root = &mut self.agents[ROOT];
        if self.fork.session.as_deref().is_some_and(|session| entry.data.starts_fork(session)) {
            if std::mem::take(&mut self.fork.follows_older_event) && !self.fork.is_copying && out.is_following() {
                // The file was still being written when it was searched for this event.
                out.read_again();
            }
            self.fork.is_copying = false;
            root.context.copied = false;
            root.open_calls.clear();
            root.emit_setting(Status::Completed, out);
            return false;
        }
        if !self.fork.is_copying {
            return false;
        }
        root.context.copied = true;
        match entry.kind {
            RecordKind::Usage | RecordKind::Shutdown => self.usage.on_inherited(entry, !record.agent_id.is_some()),
            _ if record.agent_id.is_some() || entry.data.parent_tool_call_id.is_some() => {}
            RecordKind::Prompt => root.emit_prompt(entry, out),
            RecordKind::Reply => {
                root.emit_reply(entry, out);
                self.on_requested_calls(ROOT, entry, out);
            }
            RecordKind::CallEnd => self.on_call_end(ROOT, entry, out),
            _ => {}
        }
        true
    }
}
