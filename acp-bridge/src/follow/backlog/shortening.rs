//! Works out what a change to a tool call means for subscribers whose scope [shortens](Tool::shorten) tool calls.
//!
//! Such a subscriber holds only the start of a long output. An append that falls beyond it changes nothing there, and
//! the append that crosses the limit cannot be expressed as an append at all.

use std::hash::{BuildHasher, Hasher, RandomState};
use std::io;

use foldhash::HashMap;
use offshoot_sdk::limits::{MAX_BACKLOG, MAX_PREVIEW_BYTES};
use offshoot_sdk::{AgentId, Attachment, Block, Body, Change, Diff, KeptField, Preview, Reducer, Tool};
use serde::Serialize;

/// The longest output that [`Tool::shorten`] leaves as it is.
const MAX_WHOLE_OUTPUT_BYTES: usize = MAX_PREVIEW_BYTES + '…'.len_utf8();

/// What to send to a subscriber whose scope shortens tool calls.
#[derive(Debug)]
pub(in crate::follow) enum Shortened {
    /// The change, after [`shorten`].
    Change,
    /// This `Block` change instead.
    WholeBlock(Box<Change>),
    /// Nothing, because the shortened call stays the same.
    Nothing,
}

/// Remembers what the shortened calls look like, in order to notice the changes that leave them the same.
#[derive(Debug, Default)]
pub(super) struct ShortenedCalls {
    /// By agent and block index. Forgetting a call costs at most one needless patch.
    hashes: HashMap<(AgentId, usize), PartHashes>,
    hasher: RandomState,
}

/// A hash of each part of a shortened block that a patch can replace separately. `None` if the part is not known.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct PartHashes {
    launch: Option<u64>,
    preview: Option<u64>,
    attachments: Option<u64>,
    output: Option<u64>,
    rest: Option<u64>,
}

impl ShortenedCalls {
    /// Call this for each change of a drain, in order, before the reducer gets further events.
    pub fn observe(&mut self, change: &Change, reducer: &mut Reducer) -> Shortened {
        let Some((agent, index)) = change.changed_block() else { return Shortened::Change };
        let key = (agent.clone(), index);
        let before = self.hashes.remove(&key).unwrap_or_default();
        let mut adds_items = false;
        // `edited` is the number of bytes that the change removes or adds at `offset`, whichever is larger.
        let (mut hashes, offset, edited) = match change {
            Change::Block { block, .. } if block.tool().is_some() => (self.hash(block, &[], before), 0, 0),
            Change::ToolUpdate { block, keep, retract, append, offset, attachments, diffs, .. } => {
                adds_items = !attachments.is_empty() || !diffs.is_empty();
                let mut hashes = self.hash(block, keep, before);
                hashes.attachments = self.extend_hash(hashes.attachments, attachments, Attachment::shorten);
                hashes.preview = self.extend_hash(hashes.preview, diffs, Diff::shorten);
                (hashes, *offset, append.len().max(retract.len()))
            }
            Change::Output { append, offset, .. } => (before, *offset, append.len()),
            _ => return Shortened::Change,
        };
        let mut shortened = if hashes == before && !adds_items { Shortened::Nothing } else { Shortened::Change };
        if edited > 0 && offset <= MAX_WHOLE_OUTPUT_BYTES {
            hashes.output = None;
            shortened = Shortened::Change;
            if offset + edited > MAX_WHOLE_OUTPUT_BYTES
                && let Some(mut whole) = reducer.expand(change)
            {
                shorten(&mut whole);
                if let Change::Block { block, .. } = &whole {
                    hashes = self.hash(block, &[], before);
                }
                shortened = if hashes == before { Shortened::Nothing } else { Shortened::WholeBlock(Box::new(whole)) };
            }
        }
        if self.hashes.len() == MAX_BACKLOG {
            self.hashes.clear();
        }
        self.hashes.insert(key, hashes);
        shortened
    }

    /// Hashes a tool call's block in its shortened form. The parts in `keep` have the hashes that they had `before`.
    fn hash(&self, block: &Block, keep: &[KeptField], before: PartHashes) -> PartHashes {
        let mut block = block.clone();
        let Body::Tool(tool) = &mut block.body else { return PartHashes::default() };
        tool.shorten();
        let unless_kept = |field, before, hash| if keep.contains(&field) { before } else { hash };
        let preview = match tool.preview.take() {
            Some(Preview::Diff { diffs, .. }) => self.extend_hash(Some(0), &diffs, Diff::shorten),
            other => self.hash_json(&other),
        };
        let attachments = self.extend_hash(Some(0), &std::mem::take(&mut tool.attachments), Attachment::shorten);
        PartHashes {
            launch: unless_kept(KeptField::Launch, before.launch, self.hash_json(&tool.launch.take())),
            preview: unless_kept(KeptField::Preview, before.preview, preview),
            attachments: unless_kept(KeptField::Attachments, before.attachments, attachments),
            output: unless_kept(KeptField::Output, before.output, self.hash_json(&tool.output.take())),
            rest: self.hash_json(&block),
        }
    }

    /// Adds items to the hash of a list, so that a list has the same hash whether it arrived whole or in parts.
    fn extend_hash<T: Clone + Serialize>(&self, hash: Option<u64>, items: &[T], shorten: fn(&mut T)) -> Option<u64> {
        items.iter().cloned().try_fold(hash?, |hash, mut item| {
            shorten(&mut item);
            self.hash_json(&(hash, item))
        })
    }

    fn hash_json(&self, value: &impl Serialize) -> Option<u64> {
        let mut writer = HashWriter(self.hasher.build_hasher());
        serde_json::to_writer(&mut writer, value).ok()?;
        Some(writer.0.finish())
    }
}

/// Shortens the tool call in a change, and removes an append that falls beyond the shortened output.
pub(in crate::follow) fn shorten(change: &mut Change) {
    if let Change::Block { block, .. } | Change::ToolUpdate { block, .. } = change
        && let Body::Tool(tool) = &mut block.body
    {
        Tool::shorten(tool);
    }
    if let Change::ToolUpdate { retract, append, offset, attachments, diffs, .. } = change {
        if *offset > MAX_WHOLE_OUTPUT_BYTES {
            retract.clear();
            append.clear();
        }
        attachments.iter_mut().for_each(Attachment::shorten);
        diffs.iter_mut().for_each(Diff::shorten);
    }
}

struct HashWriter<H>(H);

impl<H: Hasher> io::Write for HashWriter<H> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
