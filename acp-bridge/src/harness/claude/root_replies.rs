//! Remembers the main agent's replies, so that a copy of one is recognized among a child's records.

use foldhash::HashMap;
use offshoot_sdk::Timestamp;

use super::reply_line::{ReplyFacts, ReplyLine};
use crate::harness::kit::fast_hash;

/// How sure it is that a line copies one of the main agent's.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CopyEvidence {
    Certain,
    /// Only the counts and an id that may be reused agree.
    Likely,
}

#[derive(Default)]
pub(super) struct RootReplies {
    /// The time of the first line with each hash. A hash covers a line's id and some of its other properties.
    times: HashMap<u64, Option<Timestamp>>,
    /// The entries that are not in `times` yet. Only a child's reply needs the map, and many sessions have no child.
    unindexed: Vec<(u64, Option<Timestamp>)>,
    /// Whether two of the main agent's requests had the same id.
    pub has_reuse: bool,
    /// Whether a line was taken for a copy on the assumption that ids are not reused.
    pub has_assumed_copy: bool,
}

/// The hashes of a line, each of which includes its id.
struct LineHashes {
    content: u64,
    /// For a random id, the hash with the input count. Lines that share it are one request whatever their times.
    identity: Option<u64>,
    /// For any other id, the hash with the input and output counts.
    counts: Option<u64>,
}

impl LineHashes {
    fn of(facts: &ReplyFacts) -> Self {
        let ReplyFacts { input, output, has_random_id: is_random, .. } = *facts;
        let content = facts.with_id(facts.first_block);
        let by_input = facts.with_id(fast_hash(&input.to_le_bytes()));
        let identity = (is_random && input > 0).then_some(by_input);
        let counts = (!is_random && input > 0).then(|| by_input.rotate_left(2) ^ output);
        Self { content, identity, counts }
    }
}

impl RootReplies {
    /// `at` is the line's time, which the caller has parsed already.
    pub fn insert(&mut self, line: &ReplyLine<'_, '_>, at: Option<Timestamp>) {
        let hashes = LineHashes::of(line.facts);
        self.unindexed.extend([(line.facts.with_id(line.facts.stamp), at), (hashes.content, at)]);
        self.unindexed.extend(hashes.identity.or(hashes.counts).map(|hash| (hash, at)));
    }

    fn index(&mut self) {
        self.times.reserve(self.unindexed.len());
        for (hash, at) in std::mem::take(&mut self.unindexed) {
            self.times.entry(hash).or_insert(at);
        }
    }

    /// Whether the line copies one of the replies. Its `requestId` plays no part, because a copy may get a new one.
    ///
    /// A side question's copy can even get a new time and new counts, so the same content is enough. But a line that is
    /// older than the reply is no copy of it.
    pub fn original_of(&mut self, line: &ReplyLine<'_, '_>) -> Option<CopyEvidence> {
        if !self.unindexed.is_empty() {
            self.index();
        }
        if line.facts.id.is_none() {
            return None;
        } else if self.times.contains_key(&line.facts.with_id(line.facts.stamp)) {
            return Some(CopyEvidence::Certain);
        } else if self.has_reuse {
            return None;
        }
        let hashes = LineHashes::of(line.facts);
        let follows = |hash: u64| self.times.get(&hash).is_some_and(|original| *original <= line.timestamp.time());
        let evidence = if hashes.identity.is_some_and(|hash| self.times.contains_key(&hash)) || follows(hashes.content)
        {
            Some(CopyEvidence::Certain)
        } else {
            hashes.counts.is_some_and(follows).then_some(CopyEvidence::Likely)
        };
        self.has_assumed_copy |= evidence.is_some();
        evidence
    }
}
