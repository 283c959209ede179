//! The children of 1.0, which have no ids and are chains of records within their session's file.

use std::collections::HashMap;

use offshoot_sdk::event::Link;
use offshoot_sdk::{EventKind, Source};

use super::conversation::Voice;
use crate::harness::Output;
use crate::harness::claude::records::{Record, agent_id, key, texts_of};
use crate::harness::claude::shared::prompt_key;
use crate::harness::claude::speaker::Speaker;

#[derive(Default)]
pub(super) struct Sidechains {
    voices: Vec<Voice>,
    by_uuid: HashMap<u64, usize>,
    /// The last reply of each child whose launch has no result yet.
    reports: HashMap<usize, u64>,
}

impl Sidechains {
    pub fn decode(&mut self, record: &Record<'_>, inherited: bool, main: &Speaker, out: &mut Output<'_>) {
        let speaks = record.r#type.is("user") || record.r#type.is("assistant");
        let known =
            [record.uuid, record.parent_uuid].into_iter().find_map(|uuid| self.by_uuid.get(&key(uuid)?).copied());
        // Where a damaged line has broken a chain, its rest most likely follows its start.
        let broken = self.voices.len().checked_sub(1).filter(|_| record.parent_uuid.is_some());
        let index = match known.or(broken) {
            _ if inherited => return,
            Some(index) => index,
            None if speaks => self.begin(record, main, out),
            None => return,
        };
        self.by_uuid.extend(key(record.uuid).map(|uuid| (uuid, index)));
        if speaks {
            let voice = &mut self.voices[index];
            voice.speaker.at = record.timestamp.time();
            voice.decode(record, false, out);
            voice.speaker.findings.clear();
            let reply = record.message.object().filter(|_| record.r#type.is("assistant"));
            self.reports.extend(reply.and_then(|reply| Some((index, prompt_key(reply.texts().last()?)))));
        }
    }

    fn begin(&mut self, record: &Record<'_>, main: &Speaker, out: &mut Output<'_>) -> usize {
        let id = agent_id(record.agent_id).or_else(|| agent_id(record.uuid));
        let id = id.unwrap_or_else(|| format!("sidechain-{}", self.voices.len() + 1).into());
        let mut voice = Voice::new(Speaker::new(id.clone(), Source::Transcript, &main.shared), false);
        voice.speaker.at = record.timestamp.time();
        voice.find_launch(&id, record, out);
        out.emit(voice.speaker.event(EventKind::Ready));
        self.voices.push(voice);
        self.voices.len() - 1
    }

    /// Launches with the same prompt can be told apart only by the reports that their results repeat.
    pub fn match_reports(&mut self, record: &Record<'_>, main: &Speaker, out: &mut Output<'_>) {
        let Some(message) = record.message.object().filter(|_| !self.reports.is_empty()) else { return };
        for block in message.content.list() {
            let Some(call) = block.tool_use_id.filled().filter(|call| main.is_open_launch(call)) else { continue };
            let report = texts_of(block.content).last().map(|text| prompt_key(text));
            let mut authors = self.reports.iter().filter(|(_, reply)| Some(**reply) == report).map(|(index, _)| *index);
            if let (Some(index), None) = (authors.next(), authors.next()) {
                self.reports.remove(&index);
                out.emit(main.about(&self.voices[index].speaker.agent, Link::new(&main.agent).call(call)));
            }
        }
    }
}
