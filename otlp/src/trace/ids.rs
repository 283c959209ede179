//! Derives the ids of a trace and its spans from the ids in the session.
//!
//! Back ends recognize a span that they already have by these ids. So what is hashed here must never change, not even
//! in a later release.

use std::collections::HashMap;

use offshoot_sdk::Session;
use sha2::{Digest, Sha256};

/// A shorter session id, such as `session-1`, is likely to be used by other sessions too.
const MIN_UNIQUE_ID_BYTES: usize = 16;

pub(super) fn trace_id(session: &Session) -> u128 {
    let start = session.root().started_at.filter(|_| session.id.len() < MIN_UNIQUE_ID_BYTES);
    let start = start.map_or(0, |start| start.millis());
    hash(&[session.harness.as_bytes(), session.id.as_bytes(), &start.to_be_bytes()]).max(1)
}

/// Gives out the ids of one trace's spans.
pub(super) struct SpanIds {
    trace_id: u128,
    /// How often each key has been used.
    uses: HashMap<u128, u64>,
}

impl SpanIds {
    pub fn new(trace_id: u128) -> Self {
        Self { trace_id, uses: HashMap::new() }
    }

    /// The id of an agent's turn, request or tool call. If a source repeats a key, each repeat gets an id of its own.
    pub fn next(&mut self, kind: &str, agent: &str, key: &str) -> u64 {
        let key = hash(&[&self.trace_id.to_be_bytes(), kind.as_bytes(), agent.as_bytes(), key.as_bytes()]);
        let uses = self.uses.entry(key).or_default();
        *uses += 1;
        // In OTLP the id 0 means that there is no span.
        (hash(&[&key.to_be_bytes(), &uses.to_be_bytes()]) as u64).max(1)
    }
}

/// Each part is hashed with its length, so that `["ab", "c"]` and `["a", "bc"]` differ.
pub(crate) fn hash(parts: &[&[u8]]) -> u128 {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_be_bytes());
        hasher.update(part);
    }
    hasher.finalize().iter().take(16).fold(0, |number, &byte| number << 8 | u128::from(byte))
}
