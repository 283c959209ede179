//! The children of 1.0, which have no ids and are chains of records within their session's file.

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
    by_uuid: HashMap<u64, usize>,
    /// The last reply of each child whose launch has no result yet.
    reports: HashMap<usize, u64>,
}

impl Sidechains {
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
        // Where a damaged line has broken a chain, its rest most likely follows its start.
        let latest_child = self.children.len().checked_sub(1).filter(|_| record.parent_uuid.is_some());
        let index = match known.or(latest_child) {
            _ if inherited => return,
            Some(index) => index,
            None if is_message => self.start_child(record, main, out),
            None => return,
        };
        self.by_uuid.extend(id_hash(record.uuid).map(|uuid| (uuid, index)));
        if is_message {
            let child = &mut self.children[index];
            child.decoder.at = record.timestamp.time();
            child.decode(record, false, out);
            child.decoder.discoveries.clear();
            let reply = record.message.object().filter(|_| record.r#type.is("assistant"));
            self.reports.extend(reply.and_then(|reply| Some((index, text_hash(reply.texts().last()?)))));
        }
    }

    fn start_child(&mut self, record: &TranscriptRecord<'_>, main: &AgentDecoder, out: &mut Output<'_>) -> usize {
        let id = agent_id(record.agent_id).or_else(|| agent_id(record.uuid));
        let id = id.unwrap_or_else(|| format!("sidechain-{}", self.children.len() + 1).into());
        let mut child = MessageDecoder::new(AgentDecoder::new(id.clone(), Source::Transcript, &main.shared), false);
        child.decoder.at = record.timestamp.time();
        child.find_launch(&id, record, out);
        out.emit(child.decoder.event(EventKind::Ready));
        self.children.push(child);
        self.children.len() - 1
    }

    /// Launches with the same prompt can be told apart only by the reports that their results repeat.
    pub fn link_by_report(&mut self, record: &TranscriptRecord<'_>, main: &AgentDecoder, out: &mut Output<'_>) {
        let Some(message) = record.message.object().filter(|_| !self.reports.is_empty()) else { return };
        for block in message.content.list() {
            let Some(call) = block.tool_use_id.filled().filter(|call| main.is_open_launch(call)) else { continue };
            let report = texts_of(block.content).last().map(|text| text_hash(text));
            let mut authors = self.reports.iter().filter(|(_, reply)| Some(**reply) == report).map(|(index, _)| *index);
            if let (Some(index), None) = (authors.next(), authors.next()) {
                self.reports.remove(&index);
                out.emit(main.event_about(&self.children[index].decoder.agent, Link::new(&main.agent).call(call)));
            }
        }
    }
}
