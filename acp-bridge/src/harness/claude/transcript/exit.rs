//! Decodes `cost-state`, the record that Claude Code writes when it leaves a session. It states the session's total of
//! tokens, and shows that unfinished work was stopped, as by `--max-budget-usd`.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use offshoot_sdk::event::{Rank, StatedUsage, WakeFact};
use offshoot_sdk::{AgentId, Status, Timestamp, decode};

use super::TranscriptDecoder;
use crate::harness::Output;
use crate::harness::claude::agent_decoder::{Discovery, TurnPhase};
use crate::harness::claude::usage::stated_total;
use crate::harness::claude::{layout, process};

records! {
    CostState { model_usage, start_time, total_duration }
}

/// What the records of a session's main agent have shown, as far as an exit needs it.
#[derive(Default)]
pub(super) struct ExitState {
    /// Whether the session began as a copy of another. Its total then includes that session's tokens.
    pub is_fork: bool,
    /// The time of the last prompt, reply or result. `cost-state` has no time of its own.
    pub last_message_at: Option<Timestamp>,
    /// The background children whose end the transcript has not stated.
    running: BTreeSet<AgentId>,
}

impl ExitState {
    pub fn on_discovery(&mut self, discovery: &Discovery) {
        match discovery {
            Discovery::Child { id, background: true } => self.running.extend([id.clone()]),
            Discovery::Ended(id) => _ = self.running.remove(id),
            _ => {}
        }
    }
}

impl TranscriptDecoder {
    pub(super) fn on_exit(&mut self, line: &[u8], out: &mut Output<'_>) {
        let state: CostState<'_> = decode::parse(line).unwrap_or_default();
        let decoder = &self.messages.decoder;
        let since = state.start_time.time();
        if decoder.context.agent == AgentId::root()
            && !self.exit.is_fork
            && let Some(total) = stated_total(state.model_usage)
        {
            out.emit(decoder.context.event(StatedUsage::new(total).since(since)));
        }
        // Use `Weak`, so that a source which knows why the turn ended wins. The turn's phase and its open calls are
        // kept, so that any later records of the turn are still understood.
        if matches!(decoder.turn, TurnPhase::Prompted | TurnPhase::Working) {
            out.emit(decoder.context.event(Status::Cancelled).at(self.exit.last_message_at).rank(Rank::Weak));
        }
        let stated_end = since.zip(state.total_duration.u64()).map(|(at, ms)| at.plus(Duration::from_millis(ms)));
        if let Some(at) = stated_end.max(self.exit.last_message_at) {
            out.emit(decoder.context.event(WakeFact::Exited).at(at));
            self.cancel_background_children(at, out);
            self.cancel_unfinished_agents(at, stated_end.is_some(), out);
        }
    }

    /// Cancels the children that ended with the process. A child's own outcome, or a later record of it, wins.
    fn cancel_background_children(&mut self, at: Timestamp, out: &mut Output<'_>) {
        let running = std::mem::take(&mut self.exit.running);
        if running.is_empty() || !out.scope().wants_tree() {
            return;
        }
        if process_may_live_on(&self.files.transcript, at) {
            return;
        }
        let mut facts = self.files.shared.lock();
        for child in running {
            facts.stopped_at.insert(child.clone(), at);
            out.emit(self.messages.decoder.context.event_about(child, Status::Cancelled).at(at).rank(Rank::Weak));
        }
    }

    /// Cancels the background agents of any depth whose own transcripts end in the middle of a turn.
    ///
    /// If the exit states no time, `at` is only that of the main agent's last message. What a child wrote after it was
    /// then still written before the exit, unless the session has been resumed.
    fn cancel_unfinished_agents(&self, at: Timestamp, is_stated: bool, out: &mut Output<'_>) {
        let context = self.messages.decoder.context.clone();
        if context.agent != AgentId::root() || !out.scope().wants_tree() {
            return;
        }
        let (shared, transcript) = (self.files.shared.clone(), self.files.transcript.clone());
        shared.lock().session_changes += 1;
        let changes = shared.lock().session_changes;
        let mut lives_on = None;
        let mut has_assumed_order = false;
        out.after_files(move |out| {
            let facts = &mut *shared.lock();
            let is_last = facts.session_changes == changes;
            // The session has been resumed, so a later record of a child may be from after the exit.
            if has_assumed_order && !is_last {
                out.read_again();
            }
            for (child, (last, written_for)) in &facts.last_records {
                let was_before_exit = *last <= at || (is_last && !is_stated && *written_for == transcript);
                let is_stopped = facts.ended.contains(child) || facts.stopped_at.get(child) >= Some(last);
                if was_before_exit
                    && !is_stopped
                    && !*lives_on.get_or_insert_with(|| process_may_live_on(&transcript, at))
                {
                    has_assumed_order |= *last > at;
                    let stopped_at = at.max(*last);
                    facts.stopped_at.insert(child.clone(), stopped_at);
                    out.emit(context.event_about(child, Status::Cancelled).at(stopped_at).rank(Rank::Weak));
                }
            }
            is_last && lives_on != Some(true)
        });
    }
}

/// `/clear` leaves a session too, but its process and its children go on under a new session's id. So nothing is
/// cancelled while a process that could be that one is alive.
fn process_may_live_on(transcript: &Path, at: Timestamp) -> bool {
    let place = layout::config_folder(transcript).zip(layout::stem(transcript));
    place.is_some_and(|(config, session)| process::other_session_runs_since(config, session, at))
}
