//! Caches the first and the last blocks of each agent of a finished session, since a conversation opens at one of its
//! ends. The blocks between them are not cached, or the cache would be a second copy of every transcript.
//!
//! The agents are stored in several parts, so that one page never reads much. A part is not checked against the
//! session's files. It counts only together with the index that has the same version, and the index is checked.

use std::collections::BTreeMap;
use std::ops::Range;

use offshoot_sdk::{Block, Reducer, Session};
use serde::{Deserialize, Serialize};

use crate::SessionFile;
use crate::cache::Slot;
use crate::disk::inputs::{Inputs, fingerprint};

/// Two of a client's usual pages, since it may round a page's start down.
const BLOCKS_AT_EACH_END: usize = 200;
/// A part ends with the agent that takes it past this size. Reading one then takes about a millisecond.
const PART_BYTES: usize = 1 << 20;
/// No further agents are stored past this size, so that one session cannot push most others out of the cache.
const MAX_SESSION_BYTES: usize = 32 << 20;

/// Says which part has each agent.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct BlockIndex {
    version: u64,
    part_by_agent: BTreeMap<String, usize>,
}

#[derive(Serialize, Deserialize)]
struct Part {
    version: u64,
    agents: BTreeMap<String, ConversationEnds>,
}

/// Each block is JSON text, so that a page parses only its own blocks.
#[derive(Serialize, Deserialize)]
struct ConversationEnds {
    total: usize,
    first: Vec<String>,
    last: Vec<String>,
}

impl BlockIndex {
    /// Stores the parts. `inputs` are what the reducer's session was read from.
    pub fn store(file: &SessionFile, tree: &Session, reducer: &mut Reducer, inputs: &Inputs) -> Self {
        let version = inputs.fingerprints.iter().map(|input| fingerprint(&input)).fold(0, u64::wrapping_add);
        let mut index = Self { version, part_by_agent: BTreeMap::new() };
        let mut agents = tree.agents.iter().peekable();
        let mut session_bytes = 0;
        let mut number = 0;
        while agents.peek().is_some() && session_bytes < MAX_SESSION_BYTES {
            let mut part = Part { version, agents: BTreeMap::new() };
            let mut part_bytes = 0;
            while part_bytes < PART_BYTES
                && let Some(agent) = agents.next()
            {
                let Some(ends) = ConversationEnds::of(reducer, &agent.id) else { continue };
                part_bytes += ends.first.iter().chain(&ends.last).map(String::len).sum::<usize>();
                part.agents.insert(agent.id.to_string(), ends);
                index.part_by_agent.insert(agent.id.to_string(), number);
            }
            if let Some(slot) = slot_of_part(file, number) {
                slot.put(&part, Inputs::default());
            }
            session_bytes += part_bytes;
            number += 1;
        }
        index
    }

    /// Some of an agent's blocks, and how many it has. `range` is given that number. `None` if the cache lacks any
    /// block in the range.
    pub fn blocks(
        &self,
        file: &SessionFile,
        agent: &str,
        range: impl FnOnce(usize) -> Range<usize>,
    ) -> Option<(Vec<Block>, usize)> {
        let part: Part = slot_of_part(file, *self.part_by_agent.get(agent)?)?.get()?;
        let ends = part.agents.get(agent).filter(|_| part.version == self.version)?;
        let blocks = range(ends.total).map(|index| serde_json::from_str(ends.block(index)?).ok());
        Some((blocks.collect::<Option<_>>()?, ends.total))
    }
}

fn slot_of_part(file: &SessionFile, number: usize) -> Option<Slot<'_>> {
    Slot::of(file, ("followed blocks", number))
}

impl ConversationEnds {
    fn of(reducer: &mut Reducer, agent: &str) -> Option<Self> {
        let (first, total) = reducer.blocks(agent, 0..BLOCKS_AT_EACH_END)?;
        let (last, _) = reducer.blocks(agent, total.saturating_sub(BLOCKS_AT_EACH_END).max(first.len())..total)?;
        let to_json = |blocks: &[Block]| blocks.iter().map(serde_json::to_string).collect::<Result<_, _>>().ok();
        Some(Self { total, first: to_json(&first)?, last: to_json(&last)? })
    }

    fn block(&self, index: usize) -> Option<&String> {
        self.first.get(index).or_else(|| self.last.get((index + self.last.len()).checked_sub(self.total)?))
    }
}
