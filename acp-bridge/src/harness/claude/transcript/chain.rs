//! The chain of a session's records, which shows rewinds and tells which summaries are its own.

use foldhash::HashMap;
use offshoot_sdk::event::{Rank, SessionInfo};
use offshoot_sdk::{AgentId, Event, EventKind, Timestamp};

use crate::harness::Output;
use crate::harness::claude::agent_decoder::AgentDecoder;
use crate::harness::claude::records::{TranscriptRecord, id_hash};

#[derive(Default)]
pub(super) struct RecordChain {
    /// Each record's line and time, by its uuid.
    records: HashMap<u64, (Option<u64>, Option<Timestamp>)>,
    last_prompt: Option<u64>,
    /// By the record that each sums up to. Most are about other sessions.
    summaries: HashMap<u64, String>,
}

impl RecordChain {
    pub fn follow(&mut self, record: &TranscriptRecord<'_>, decoder: &AgentDecoder, out: &mut Output<'_>) {
        let Some(own) = id_hash(record.uuid) else { return };
        // 1.0 puts its one caveat before each local command, so going on from such a record is no rewind.
        let is_meta = record.is_meta.bool() == Some(true);
        if self.records.insert(own, (out.line(), decoder.at.filter(|_| !is_meta))).is_some() {
            return;
        }
        if !self.summaries.is_empty()
            && let Some(summary) = self.summaries.remove(&own)
        {
            emit_title(summary, out);
        }
        let is_prompt =
            record.r#type.is("user") && record.message.object().is_some_and(|message| !message.has("tool_result"));
        if !is_prompt {
            return;
        }
        // Parallel results branch too, so only a branch that leaves out a prompt is a rewind.
        if let Some(&(line, Some(to))) = id_hash(record.parent_uuid).and_then(|parent| self.records.get(&parent))
            && line < self.last_prompt
        {
            out.emit(decoder.event(EventKind::Rewind { to }));
            self.last_prompt = None;
        }
        if !is_meta {
            self.last_prompt = out.line();
        }
    }

    pub fn summarize(&mut self, leaf: u64, summary: String, out: &mut Output<'_>) {
        if self.records.contains_key(&leaf) {
            emit_title(summary, out);
        } else {
            self.summaries.insert(leaf, summary);
        }
    }
}

fn emit_title(summary: String, out: &mut Output<'_>) {
    out.emit(Event::new(AgentId::root(), SessionInfo::new().title(summary)).rank(Rank::Weak));
}
