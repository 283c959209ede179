//! Follows the `parentUuid` links between a session's records. The links show when a person rewinds the conversation.
//! The uuids also show which `summary` records describe this session, and so can be its title.

use foldhash::HashMap;
use offshoot_sdk::event::{Rank, SessionInfo};
use offshoot_sdk::{AgentId, Event, EventKind, Timestamp};

use crate::harness::Output;
use crate::harness::claude::agent_decoder::AgentDecoder;
use crate::harness::claude::records::{TranscriptRecord, id_hash};

#[derive(Default)]
pub(super) struct RecordChain {
    /// The line number and time of each record, by hashed uuid.
    records: HashMap<u64, (Option<u64>, Option<Timestamp>)>,
    /// The line number of the latest prompt.
    last_prompt: Option<u64>,
    /// The summaries whose last record has not been seen, by that record's hashed uuid. Most of them describe other
    /// sessions.
    summaries: HashMap<u64, String>,
}

impl RecordChain {
    /// Adds a record to the chain, and emits a rewind if the record is a prompt whose parent comes before the previous
    /// prompt. For example, after prompt A, reply A, prompt B and reply B, a prompt whose parent is reply A rewinds the
    /// session to the time of reply A.
    pub fn follow(&mut self, record: &TranscriptRecord<'_>, decoder: &AgentDecoder, out: &mut Output<'_>) {
        let Some(own) = id_hash(record.uuid) else { return };
        // Release 1.0 reuses one meta record, a caveat, as the parent of each local command. A meta record is stored
        // without a time, so that continuing from it does not count as a rewind.
        let is_meta = record.is_meta.bool() == Some(true);
        let at = if is_meta { None } else { decoder.context.at };
        let is_repeat = self.records.insert(own, (out.line(), at)).is_some();
        if is_repeat {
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
        // The results of parallel calls also branch the chain, so a branch is a rewind only if it skips a prompt.
        if let Some(&(line, Some(to))) = id_hash(record.parent_uuid).and_then(|parent| self.records.get(&parent))
            && line < self.last_prompt
        {
            out.emit(decoder.context.event(EventKind::Rewind { to }));
            self.last_prompt = None;
        }
        if !is_meta {
            self.last_prompt = out.line();
        }
    }

    /// Uses a summary as the title if `leaf`, the last record that it covers, is in this file. Otherwise the summary is
    /// kept until that record appears.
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
