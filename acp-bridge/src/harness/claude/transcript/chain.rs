//! Follows the `parentUuid` links between a session's records. The links show when a person rewinds the conversation.
//! The uuids also show which `summary` records describe this session, and so can be its title.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{Rank, SessionInfo};
use offshoot_sdk::{AgentId, Event, EventKind};

use crate::harness::Output;
use crate::harness::claude::agent_decoder::AgentDecoder;
use crate::harness::claude::records::{TranscriptRecord, id_hash};

/// The number of a record's transcript, and its line there.
type Position = (u32, u32);

#[derive(Default)]
pub(super) struct RecordChain {
    /// The position of each record, and whether a prompt that continues from it can be a rewind, by hashed uuid.
    records: HashMap<u64, (Position, bool)>,
    last_prompt: Option<Position>,
    /// How many transcripts of the session came before the current one.
    file: u32,
    /// The summaries whose last record has not been seen, by that record's hashed uuid. Most of them describe other
    /// sessions.
    summaries: HashMap<u64, String>,
}

impl RecordChain {
    /// Adds a record to the chain, and emits a rewind if the record is a prompt whose parent comes before the previous
    /// prompt. For example, after prompt A, reply A, prompt B and reply B, a prompt whose parent is reply A rewinds the
    /// session to the end of reply A. Times play no part, because the clock may jump.
    ///
    /// Returns the mark to emit after the record's blocks, so that a later rewind can return to it.
    pub fn follow(
        &mut self,
        record: &TranscriptRecord<'_>,
        decoder: &AgentDecoder,
        out: &mut Output<'_>,
    ) -> Option<u64> {
        let own = id_hash(record.uuid)?;
        // Release 1.0 reuses one meta record, a caveat, as the parent of each local command. Continuing from a
        // meta record therefore does not count as a rewind.
        let is_meta = record.is_meta.bool() == Some(true);
        let position = (self.file, out.line().map_or(0, |line| line.try_into().unwrap_or(u32::MAX)));
        match self.records.entry(own) {
            Entry::Occupied(_) => return None,
            Entry::Vacant(entry) => entry.insert((position, !is_meta)),
        };
        if !self.summaries.is_empty()
            && let Some(summary) = self.summaries.remove(&own)
        {
            emit_title(summary, out);
        }
        let is_prompt =
            record.r#type.is("user") && record.message.object().is_some_and(|message| !message.has("tool_result"));
        if !is_prompt {
            return Some(own);
        }
        // The results of parallel calls also branch the chain, so a branch is a rewind only if it skips a prompt.
        if let Some(parent) = id_hash(record.parent_uuid)
            && let Some(&(parent_position, true)) = self.records.get(&parent)
            && Some(parent_position) < self.last_prompt
        {
            out.emit(decoder.context.event(EventKind::RewindToMark { mark: parent }));
            self.last_prompt = None;
        }
        if !is_meta {
            self.last_prompt = Some(position);
        }
        Some(own)
    }

    /// The same chain, for the transcript in which the session continues.
    pub fn in_next_file(self) -> Self {
        Self { file: self.file + 1, ..self }
    }

    pub fn is_in_earlier_file(&self, uuid: Lazy<'_>) -> bool {
        id_hash(uuid).and_then(|uuid| self.records.get(&uuid)).is_some_and(|((file, _), _)| *file < self.file)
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
