//! Finds where in the base an overlay begins.
//!
//! A live source often joins a session that already has a history, and that history may contain the same words. Times
//! only break ties here, because the two sources may have different clocks, or none.

use std::cmp::Reverse;

use super::matching::is_same_role;
use super::step::Position;
use super::{Changes, Lists};
use crate::model::{Block, Body};
use crate::reducer::input::blocks::Entry;

/// How many of the overlay's first blocks decide where it begins.
const MAX_LEADING_BLOCKS: usize = 128;

#[derive(Clone, Copy, Debug)]
pub(super) struct Start {
    /// The first position of the base that a block of the overlay may match.
    pub position: usize,
    /// The furthest positions that the search looked at.
    seen: Position,
}

impl Start {
    /// The overlay's *leads* are its prompts or, if it begins without one, its replies. The overlay begins where the
    /// base has most of its leads in order, before the first call that both have. If no lead is in the base, it
    /// begins in the turn that was in progress at its first block.
    ///
    /// For example, the base has the prompts "go", "go", "stop", and the overlay has "go", "stop". The overlay begins
    /// at the second "go".
    pub fn find(lists: &Lists<'_>) -> Self {
        if lists.overlay.resumed_at(0).is_some() {
            // The source has said where the history ends, and the steps pass over it.
            return Self { position: 0, seen: Position { base: 0, overlay: 0 } };
        }
        let leading = &lists.overlay.entries[..lists.overlay.entries.len().min(MAX_LEADING_BLOCKS)];
        let first_shared_call = leading.iter().find_map(|&entry| lists.in_both(entry));
        let seen = first_shared_call.unwrap_or(Position { base: lists.base.len(), overlay: MAX_LEADING_BLOCKS });
        let base = &lists.base[..seen.base];
        let leading = &leading[..seen.overlay.min(leading.len())];
        let position = by_leads(lists, base, leading).unwrap_or_else(|| by_time(lists, base));
        Self { position, seen }
    }

    pub fn is_affected(&self, lists: &Lists<'_>, changes: Changes) -> bool {
        // The search reads the whole base, so it is not repeated for each chunk of a reply that follows a prompt.
        let entries = &lists.overlay.entries;
        let has_prompt_leads = first_lead(lists, entries).is_some_and(|lead| matches!(lead.body, Body::User(_)));
        let matters = |&entry: &Entry| !has_prompt_leads || lists.is_prompt(entry) || matches!(entry, Entry::Call(_));
        let overlay = changes.overlay.filter(|&from| from == 0 || entries.iter().skip(from).any(matters));
        Changes { overlay, ..changes }.affect(self.seen)
    }
}

fn first_lead<'a>(lists: &Lists<'a>, overlay: &[Entry]) -> Option<&'a Block> {
    let mut blocks = overlay.iter().take(MAX_LEADING_BLOCKS).filter_map(|&entry| lists.block(entry));
    blocks.find(|block| matches!(block.body, Body::User(_) | Body::Assistant(_)))
}

fn by_leads(lists: &Lists<'_>, base: &[Entry], overlay: &[Entry]) -> Option<usize> {
    let first = first_lead(lists, overlay)?;
    let is_lead = |entry: Entry| lists.block(entry).is_some_and(|block| is_same_role(block, first));
    let leads: Vec<Entry> = overlay.iter().copied().filter(|&entry| is_lead(entry)).collect();
    let base_leads: Vec<usize> = (0..base.len()).filter(|&position| is_lead(base[position])).collect();
    let is_replay = lists.is_replayed(leads[0]);
    let is_prompt = lists.is_prompt(leads[0]);
    // One equal reply in an earlier turn is a coincidence, such as "Done."
    let earliest_single = if is_prompt || is_replay { 0 } else { by_time(lists, base) };
    let candidate = |index: usize| {
        lists.compare(base[base_leads[index]], leads[0])?;
        // The base may have more in between. Hooks, for example, have only the last reply of each turn.
        let mut later = base_leads[index..].iter().take(MAX_LEADING_BLOCKS);
        let is_found = |&&lead: &&Entry| later.any(|&position| lists.compare(base[position], lead).is_some());
        let run = leads.iter().take_while(is_found).count();
        let position = base_leads[index];
        if run == 1 && position < earliest_single {
            return None;
        }
        let time_apart =
            lists.conversation.time_of(base[position]).zip(first.at).map(|(a, b)| a.since(b).max(b.since(a)));
        // A replay begins as early as it can, and anything else at the nearest time or as late as it can.
        let tie_break =
            if is_replay { (Reverse(None), usize::MAX - position) } else { (Reverse(time_apart), position) };
        Some((run, tie_break, position))
    };
    let (.., position) = (0..base_leads.len()).filter_map(candidate).max()?;
    if is_prompt {
        return Some(position);
    }
    // Thoughts and calls may come before the first reply.
    let previous_message = base[..position].iter().rposition(|&entry| is_lead(entry) || lists.is_prompt(entry));
    Some(previous_message.map_or(0, |previous| previous + 1))
}

/// The position of the last prompt that is not later than the overlay's first block.
fn by_time(lists: &Lists<'_>, base: &[Entry]) -> usize {
    let Some(&first) = lists.overlay.entries.first() else { return 0 };
    let began_at = lists.conversation.time_of(first);
    if lists.is_replayed(first) || (began_at.is_none() && lists.is_prompt(first)) {
        return 0;
    }
    let is_earlier = |entry: Entry| began_at.is_none() || lists.conversation.time_of(entry) <= began_at;
    base.iter().rposition(|&entry| lists.is_prompt(entry) && is_earlier(entry)).unwrap_or(0)
}
