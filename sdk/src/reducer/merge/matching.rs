//! Decides whether a block of the overlay and a block of the base are the same block.
//!
//! Text has no id that all sources share, so it is compared by its words. White space is ignored, because sources join
//! and trim the parts of a message differently.

use super::Lists;
use crate::model::{Block, Body, Tool};
use crate::reducer::input::blocks::Entry;

/// Two texts that begin with this many equal bytes are one message, even if a source has rewritten a later part, such
/// as a citation. It is also the length from which finding one prompt inside another is no coincidence.
const DISTINCTIVE_BYTES: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Match {
    Same,
    /// The overlay has only the start of the base's text.
    Shorter,
    /// The overlay's text goes on after the base's.
    Longer,
}

impl<'a> Lists<'a> {
    pub(super) fn block(&self, entry: Entry) -> Option<&'a Block> {
        match entry {
            Entry::Block(index) => Some(&self.conversation.blocks[index].block),
            Entry::Call(_) => None,
        }
    }

    pub(super) fn is_prompt(&self, entry: Entry) -> bool {
        self.block(entry).is_some_and(|block| matches!(block.body, Body::User(_)))
    }

    pub(super) fn is_replayed(&self, entry: Entry) -> bool {
        matches!(entry, Entry::Block(index) if self.conversation.blocks[index].replayed)
    }

    pub(super) fn compare(&self, base: Entry, overlay: Entry) -> Option<Match> {
        let (Entry::Call(base_call), Entry::Call(overlay_call)) = (base, overlay) else {
            return compare_blocks(self.block(base)?, self.block(overlay)?);
        };
        let calls = &self.conversation.calls;
        let is_same = base_call == overlay_call || {
            let [base_call, overlay_call] = [base_call, overlay_call].map(|call| &calls[call as usize]);
            let has_other_id = base_call.lane_positions[self.lane].is_none() && self.in_base(overlay).is_none();
            has_other_id && is_same_call(base_call.tool(), overlay_call.tool(), overlay_call.has_local_id)
        };
        is_same.then_some(Match::Same)
    }

    /// Whether the text of `whole` contains the text of `part`, and both have the same role.
    pub(super) fn contains(&self, whole: Entry, part: Entry) -> bool {
        let (Some(whole), Some(part)) = (self.block(whole), self.block(part)) else { return false };
        is_same_role(whole, part)
            && whole.text().zip(part.text()).is_some_and(|(whole, part)| whole.contains(part.trim()))
    }

    /// Whether the base has all of a text of the overlay, in several blocks from the first of `pieces` on. A stream
    /// without message ids joins replies that the transcript keeps apart.
    pub(super) fn has_in_pieces(&self, pieces: &[Entry], overlay: Entry) -> bool {
        let Some(whole) = self.block(overlay) else { return false };
        let pieces = pieces.iter().filter_map(|&entry| self.block(entry)).filter(|piece| is_same_role(piece, whole));
        let joined = pieces.filter_map(Block::text).flat_map(visible_bytes);
        compare_bytes(joined, visible_bytes(whole.text().unwrap_or_default()))
            .is_some_and(|found| found != Match::Longer)
    }
}

pub(super) fn is_same_role(a: &Block, b: &Block) -> bool {
    std::mem::discriminant(&a.body) == std::mem::discriminant(&b.body)
}

/// Whether two calls with different ids are one. If the overlay's source is known to make ids up, the same kind of call
/// at the same place is enough. Otherwise a new call could be taken for an earlier one that only the transcript has.
fn is_same_call(base: &Tool, overlay: &Tool, has_local_id: bool) -> bool {
    let is_same_kind = base.is_launch() || base.tool_kind == overlay.tool_kind || base.name == overlay.name;
    let is_same_input = (&base.name, &base.title) == (&overlay.name, &overlay.title);
    base.is_launch() == overlay.is_launch() && (is_same_input || (has_local_id && is_same_kind))
}

fn compare_blocks(base: &Block, overlay: &Block) -> Option<Match> {
    let same_if = |is_same: bool| is_same.then_some(Match::Same);
    match (&base.body, &overlay.body) {
        (Body::Assistant(base), Body::Assistant(overlay)) | (Body::Thought(base), Body::Thought(overlay)) => {
            compare_texts(&base.text, &overlay.text)
        }
        // A transcript has a command such as `/compact` as a notice.
        (Body::User(_) | Body::Notice(_), Body::User(_)) => same_if(is_same_prompt(base, overlay)),
        // An adapter sends the output of such a command, or an error, as a reply.
        (Body::Notice(base), Body::Assistant(overlay)) | (Body::Error(base), Body::Assistant(overlay)) => {
            same_if(compare_texts(&base.text, &overlay.text) == Some(Match::Same))
        }
        // Each source has its own words for an error, and a turn has at most one plan.
        (Body::Error(_), Body::Error(_)) | (Body::Plan(_), Body::Plan(_)) => Some(Match::Same),
        (Body::Notice(base) | Body::Error(base), Body::Notice(overlay) | Body::Error(overlay)) => {
            same_if(base.text.contains(overlay.text.trim()) || overlay.text.contains(base.text.trim()))
        }
        _ => None,
    }
}

/// Whether two blocks are one prompt.
///
/// A harness may add to what the user typed, and it spells attachments in its own way. So one prompt may only contain
/// the other. That alone proves little, since "go" is part of many prompts. It counts if the common part is long, if
/// there are attachments, or if the base's prompt was written after the overlay's was sent.
fn is_same_prompt(base: &Block, overlay: &Block) -> bool {
    let base_text = base.text().unwrap_or_default().trim();
    let overlay_text = overlay.text().unwrap_or_default();
    if visible_bytes(base_text).eq(visible_bytes(overlay_text)) {
        return true;
    }
    let is_placeholder =
        |line: &&str| overlay.attachments().iter().any(|attachment| attachment.placeholder.as_deref() == Some(line));
    let lines = overlay_text.lines().map(str::trim).filter(|line| !is_placeholder(line));
    let typed = lines.max_by_key(|line| line.len()).unwrap_or_default();
    let has_other_evidence = !overlay.attachments().is_empty() || overlay.at.is_some_and(|sent| base.at >= Some(sent));
    let is_inside = |whole: &str, part: &str| {
        !part.is_empty() && (has_other_evidence || part.len() >= DISTINCTIVE_BYTES) && whole.contains(part)
    };
    is_inside(base_text, typed) || is_inside(overlay_text, base_text)
}

fn compare_texts(base: &str, overlay: &str) -> Option<Match> {
    if base == overlay { Some(Match::Same) } else { compare_bytes(visible_bytes(base), visible_bytes(overlay)) }
}

fn compare_bytes(mut base: impl Iterator<Item = u8>, mut overlay: impl Iterator<Item = u8>) -> Option<Match> {
    let mut equal_bytes = 0;
    loop {
        match (base.next(), overlay.next()) {
            (None, None) => return Some(Match::Same),
            (Some(_), None) => return Some(Match::Shorter),
            (None, Some(_)) => return (equal_bytes > 0).then_some(Match::Longer),
            (a, b) if a == b => equal_bytes += 1,
            _ => return (equal_bytes >= DISTINCTIVE_BYTES).then_some(Match::Same),
        }
    }
}

fn visible_bytes(text: &str) -> impl Iterator<Item = u8> {
    text.bytes().filter(|byte| !byte.is_ascii_whitespace())
}
