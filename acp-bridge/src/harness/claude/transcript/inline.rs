//! Decodes the children of Claude Code 1.0, which have no files or ids of their own. Each child is a sidechain: a chain
//! of records inside the session's transcript, marked `isSidechain` and connected by `parentUuid`.

use std::collections::HashMap;

use offshoot_sdk::event::Link;
use offshoot_sdk::{EventKind, Source};

use super::conversation::MessageDecoder;
use crate::harness::Output;
use crate::harness::claude::agent_decoder::AgentDecoder;
use crate::harness::claude::records::{TranscriptRecord, agent_id, id_hash, texts_of};
use crate::harness::claude::session_state::text_hash;

#[derive(Default)]
pub(super) struct Sidechains {
    children: Vec<MessageDecoder>,
    /// For each record's hashed uuid, the index of its child in `children`.
    by_uuid: HashMap<u64, usize>,
    /// The hash of each child's last reply, by the child's index, until a launch's result is matched to it.
    reports: HashMap<usize, u64>,
}

impl Sidechains {
    pub fn is_empty(&self) -> bool {
        self.children.is_empty()
    }

    /// Passes a sidechain record to its child. That is the child that has the record's uuid or its parent's uuid. A
    /// prompt or reply that continues no chain starts a new child. Inherited records are skipped.
    pub fn decode(
        &mut self,
        record: &TranscriptRecord<'_>,
        inherited: bool,
        main: &AgentDecoder,
        out: &mut Output<'_>,
    ) {
        let is_message = record.r#type.is("user") || record.r#type.is("assistant");
        let known =
            [record.uuid, record.parent_uuid].into_iter().find_map(|uuid| self.by_uuid.get(&id_hash(uuid)?).copied());
        // If a damaged line has broken a chain, the parent is unknown. The record then most likely belongs to the child
        // that started last.
        let latest_child = if record.parent_uuid.is_some() { self.children.len().checked_sub(1) } else { None };
        let index = match known.or(latest_child) {
            _ if inherited => return,
            Some(index) => index,
            None if is_message => self.start_child(record, main, out),
            None => return,
        };
        if let Some(uuid) = id_hash(record.uuid) {
            self.by_uuid.insert(uuid, index);
        }
        if is_message {
            let child = &mut self.children[index];
            child.decoder.context.at = record.timestamp.time();
            child.decode(record, false, out);
            child.decoder.discoveries.clear();
            if record.r#type.is("assistant")
                && let Some(reply) = record.message.object()
                && let Some(text) = reply.texts().last()
            {
                self.reports.insert(index, text_hash(text));
            }
        }
    }

    /// Creates a child from its first record, and returns its index. Without an `agentId`, the record's uuid is its id.
    fn start_child(&mut self, record: &TranscriptRecord<'_>, main: &AgentDecoder, out: &mut Output<'_>) -> usize {
        let id = agent_id(record.agent_id).or_else(|| agent_id(record.uuid));
        let id = id.unwrap_or_else(|| format!("sidechain-{}", self.children.len() + 1).into());
        let mut child = MessageDecoder::new(AgentDecoder::new(id.clone(), Source::Transcript, &main.shared), false);
        child.decoder.context.at = record.timestamp.time();
        child.find_launch(&id, record, out);
        out.emit(child.decoder.context.event(EventKind::Ready));
        self.children.push(child);
        self.children.len() - 1
    }

    /// Links a child to the launch whose result repeats the child's last reply, if exactly one child has that reply.
    ///
    /// This is the only way to distinguish launches with the same prompt. For example, if two children were both asked
    /// to "Pick a number" and replied "3" and "7", the launch whose result is "7" belongs to the second.
    pub fn link_by_report(&mut self, record: &TranscriptRecord<'_>, main: &AgentDecoder, out: &mut Output<'_>) {
        if self.reports.is_empty() {
            return;
        }
        let Some(message) = record.message.object() else { return };
        for block in message.content.list() {
            let Some(call) = block.tool_use_id.filled().filter(|call| main.is_open_launch(call)) else { continue };
            let report = texts_of(block.content).last().map(|text| text_hash(text));
            let mut authors = self.reports.iter().filter(|(_, reply)| Some(**reply) == report).map(|(index, _)| *index);
            if let (Some(index), None) = (authors.next(), authors.next()) {
                self.reports.remove(&index);
                let child = &self.children[index].decoder.context.agent;
                out.emit(main.context.event_about(child, Link::new(&main.context.agent).call(call)));
            }
        }
    }
}
