//! One step of a merge: looks at the next block of the base and of the overlay, and decides which to show.
//!
//! An *anchor* is a pair of blocks, one from each list, that are the same. The blocks between two anchors are in only
//! one list, and are shown in order of time. A step looks only a limited way ahead, and records how far it looked.

use super::Lists;
use super::matching::Match;
use crate::model::Body;
use crate::reducer::input::blocks::Entry;
use crate::reducer::input::status_reports::MAX_WRITE_DELAY;
use crate::time::Timestamp;

/// How many blocks a step looks ahead or back. A call that both lists have is found at any distance, by its id.
const WINDOW: usize = 32;

/// A position in each list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Position {
    pub base: usize,
    pub overlay: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    taken: Taken,
    /// Where the next step begins.
    next: Position,
    /// The furthest positions that this step or an earlier one looked at. The length of a list means its end.
    pub seen: Position,
    /// The length of the output after this step.
    pub output_length: usize,
    /// Whether there has been an anchor since the overlay began or resumed.
    is_anchored: bool,
    /// The position in the overlay of the first prompt since its last matched prompt that the base did not have.
    queued_prompt: Option<usize>,
}

/// Which blocks a step took from the lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Taken {
    Both(Match),
    Base,
    Overlay,
}

/// Makes the step that follows `steps`, and returns it with the block that it shows. `None` at the end of both lists.
pub(super) fn next(lists: &Lists<'_>, steps: &[Step], start: usize) -> Option<(Step, Option<Entry>)> {
    let at = Position { base: start, overlay: 0 };
    let first =
        Step { taken: Taken::Base, next: at, seen: at, output_length: 0, is_anchored: false, queued_prompt: None };
    let previous = steps.last().copied().unwrap_or(first);
    let mut search = Search { lists, steps, at: previous.next, step: previous };
    let shown = search.decide()?;
    Some((search.step, shown))
}

/// A step that is being made.
struct Search<'a, 'b> {
    lists: &'a Lists<'b>,
    steps: &'a [Step],
    at: Position,
    step: Step,
}

impl Search<'_, '_> {
    fn decide(&mut self) -> Option<Option<Entry>> {
        let lists = self.lists;
        self.look_at(self.at);
        let base = lists.base.get(self.at.base).copied();
        let overlay = lists.overlay.entries.get(self.at.overlay).copied();
        let resumed_at = lists.overlay.resumed_at(self.at.overlay);
        if resumed_at.is_some() {
            self.step.is_anchored = false;
            self.step.queued_prompt = None;
        }
        let (Some(base), Some(overlay)) = (base, overlay) else {
            return match base {
                Some(base) => Some(self.take_base(base)),
                None => Some(self.take_overlay(overlay?)),
            };
        };
        if resumed_at.is_some_and(|resumed_at| self.is_history(base, resumed_at)) {
            return Some(self.take_base(base));
        }
        if let Some(found) = lists.compare(base, overlay) {
            return Some(self.take_both(base, overlay, found));
        }
        let is_misplaced_call = lists
            .in_base(overlay)
            .is_some_and(|position| position < self.at.base || lists.in_overlay(overlay).is_none());
        if is_misplaced_call {
            return Some(self.take_overlay(overlay));
        }
        let base_goes_first = match self.next_anchor() {
            Some(anchor) if anchor == self.at => return Some(self.take_both(base, overlay, Match::Same)),
            Some(anchor) if anchor.base == self.at.base => false,
            Some(anchor) if anchor.overlay == self.at.overlay => true,
            _ => self.is_earlier(base, overlay),
        };
        Some(if base_goes_first { self.take_base(base) } else { self.take_overlay(overlay) })
    }

    fn look_at(&mut self, position: Position) {
        let seen = &mut self.step.seen;
        seen.base = seen.base.max(position.base);
        seen.overlay = seen.overlay.max(position.overlay);
    }

    /// The end of the part of the base that this step may look at.
    fn base_window_end(&self) -> usize {
        self.lists.base.len().min(self.at.base + WINDOW)
    }

    /// Whether a block of the base is from before the overlay's source resumed the session.
    ///
    /// If a call that the source sent afterwards also seems to be from before, the two clocks differ and prove nothing.
    fn is_history(&mut self, base: Entry, resumed_at: Option<Timestamp>) -> bool {
        let lists = self.lists;
        let is_older = |entry| lists.conversation.time_of(entry).is_none_or(|at| Some(at) < resumed_at);
        if !is_older(base) {
            return false;
        }
        let end = self.base_window_end();
        self.look_at(Position { base: end, ..self.at });
        let is_sent_later = |entry| lists.in_overlay(entry).is_some_and(|position| position >= self.at.overlay);
        !lists.base[self.at.base..end].iter().any(|&entry| is_sent_later(entry) && is_older(entry))
    }

    /// Orders two blocks that are each in only one list. A request stays directly after the call that it is about.
    fn is_earlier(&self, base: Entry, overlay: Entry) -> bool {
        let body = self.lists.block(overlay).map(|block| &block.body);
        if self.step.is_anchored && matches!(body, Some(Body::Permission(_) | Body::Question(_))) {
            return false;
        }
        let conversation = self.lists.conversation;
        conversation.time_of(base).zip(conversation.time_of(overlay)).is_none_or(|(base, overlay)| base <= overlay)
    }

    /// Finds the nearest anchor. No text is matched across a call that both lists have, or across a resume.
    fn next_anchor(&mut self) -> Option<Position> {
        let lists = self.lists;
        let at = self.at;
        let overlay_window = at.overlay + 1..lists.overlay.entries.len().min(at.overlay + WINDOW);
        let resume = overlay_window.clone().find(|&position| lists.overlay.resumed_at(position).is_some());
        let window_end = Position { base: self.base_window_end(), overlay: resume.unwrap_or(overlay_window.end) };
        let is_ahead = |call: &Position| {
            call.base >= at.base && call.overlay >= at.overlay && resume.is_none_or(|resume| call.overlay < resume)
        };
        let first_call = |entries: &[Entry]| entries.iter().filter_map(|&entry| lists.in_both(entry)).find(is_ahead);
        let calls = [
            first_call(&lists.overlay.entries[at.overlay..window_end.overlay]),
            first_call(&lists.base[at.base..window_end.base]),
        ];
        let call = calls.into_iter().flatten().min_by_key(|call| call.base + call.overlay);
        self.look_at(Position {
            base: calls[1].map_or(window_end.base, |call| call.base),
            overlay: calls[0].map_or(window_end.overlay, |call| call.overlay),
        });
        for call in calls.into_iter().flatten() {
            self.look_at(call);
        }
        let end = call.map_or(window_end, |call| Position {
            base: call.base.min(window_end.base),
            overlay: call.overlay.min(window_end.overlay),
        });
        let anchor = self.nearest_match(end, call.is_some()).or(call);
        self.reworded_prompt(anchor, end).or(anchor)
    }

    /// The pair of equal blocks before `end` that skips the fewest blocks.
    ///
    /// What follows a prompt cannot have been written before that prompt was sent. This keeps a new "Done." from
    /// matching the previous turn's. The rule is not needed if a shared call shows that both lists are in the same
    /// turn.
    ///
    /// If both lists have a prompt, a block before it in the overlay cannot match a block after it in the base. This
    /// keeps a cancelled reply from matching the next turn's reply, which often begins with the same words.
    fn nearest_match(&self, end: Position, is_same_turn: bool) -> Option<Position> {
        let lists = self.lists;
        let mut nearest: Option<Position> = None;
        let mut skipped_prompt = None;
        let shared_prompts = self.shared_prompts(end);
        for overlay in self.at.overlay..end.overlay {
            let entry = lists.overlay.entries[overlay];
            let base_end = nearest
                .map_or(end.base, |nearest| end.base.min((nearest.base + nearest.overlay).saturating_sub(overlay)));
            let next_turn = shared_prompts.iter().find(|prompt| prompt.overlay > overlay);
            let base_end = match next_turn {
                Some(prompt) if !lists.is_prompt(entry) => base_end.min(prompt.base),
                _ => base_end,
            };
            let is_possible = |base: Entry| match skipped_prompt {
                None => true,
                Some(None) => lists.is_prompt(base),
                Some(sent_at) => lists.conversation.time_of(base) >= sent_at,
            };
            let is_match =
                |&base: &usize| is_possible(lists.base[base]) && lists.compare(lists.base[base], entry).is_some();
            if lists.in_base(entry).is_none()
                && let Some(base) = (self.at.base..base_end).find(is_match)
            {
                nearest = Some(Position { base, overlay });
            }
            if lists.is_prompt(entry) && !is_same_turn && !lists.is_replayed(entry) {
                skipped_prompt = Some(lists.conversation.time_of(entry));
            }
        }
        nearest
    }

    /// Each prompt of the base before `end`, with the first prompt of the overlay that is the same.
    fn shared_prompts(&self, end: Position) -> Vec<Position> {
        let lists = self.lists;
        let with_overlay = |base: usize| {
            let is_same = |&overlay: &usize| lists.compare(lists.base[base], lists.overlay.entries[overlay]).is_some();
            Some(Position { base, overlay: (self.at.overlay..end.overlay).find(is_same)? })
        };
        (self.at.base..end.base).filter(|&base| lists.is_prompt(lists.base[base])).filter_map(with_overlay).collect()
    }

    /// Pairs the overlay's next prompt with one that the harness has reworded, as it does when it expands a command.
    /// That is the base's last prompt before the next anchor or, with no anchor, one that was written just after it.
    fn reworded_prompt(&self, anchor: Option<Position>, end: Position) -> Option<Position> {
        let lists = self.lists;
        let prompt = lists.overlay.entries[self.at.overlay];
        if !lists.is_prompt(prompt) || anchor.is_some_and(|anchor| anchor.overlay == self.at.overlay) {
            return None;
        }
        let base_end = anchor.map_or(end.base, |anchor| anchor.base.min(end.base));
        let mut prompts = (self.at.base..base_end).filter(|&base| lists.is_prompt(lists.base[base]));
        let base = match anchor {
            Some(anchor) => {
                let between = &lists.overlay.entries
                    [self.at.overlay + 1..anchor.overlay.min(end.overlay).max(self.at.overlay + 1)];
                let is_next_turn =
                    between.iter().any(|&entry| lists.is_prompt(entry)) || lists.is_prompt(lists.base[anchor.base]);
                let is_too_far = anchor.base > end.base;
                if is_next_turn || is_too_far { None } else { prompts.next_back() }
            }
            None => None,
        };
        let sent_at = lists.conversation.time_of(prompt);
        let follows_closely = |&base: &usize| {
            let written_at = lists.conversation.time_of(lists.base[base]);
            sent_at
                .zip(written_at)
                .is_some_and(|(sent, written)| sent <= written && written.since(sent) <= MAX_WRITE_DELAY)
        };
        Some(Position { base: base.or_else(|| prompts.find(follows_closely))?, ..self.at })
    }

    fn take_both(&mut self, base: Entry, overlay: Entry, mut found: Match) -> Option<Entry> {
        let lists = self.lists;
        if found == Match::Longer && lists.is_guess(overlay) && lists.has_transcript() {
            // The rest of the text may be a child's.
            found = Match::Same;
        } else if found == Match::Longer {
            let end = self.base_window_end();
            self.look_at(Position { base: end, ..self.at });
            if lists.has_in_pieces(&lists.base[self.at.base..end], overlay) {
                found = Match::Same;
            }
        }
        self.step.taken = Taken::Both(found);
        self.step.next = Position { base: self.at.base + 1, overlay: self.at.overlay + 1 };
        self.step.is_anchored = true;
        if lists.is_prompt(overlay) {
            self.step.queued_prompt = None;
        }
        // A transcript has a link only as words, and the live prompt has its URI.
        let attachments = |entry| lists.block(entry).map_or(0, |block| block.attachments().len());
        let has_more = found == Match::Longer || (found == Match::Same && attachments(overlay) > attachments(base));
        Some(if has_more { overlay } else { base })
    }

    /// Takes the base's block, and shows it unless the overlay's copy has been shown at an earlier place.
    fn take_base(&mut self, base: Entry) -> Option<Entry> {
        let lists = self.lists;
        self.step.taken = Taken::Base;
        self.step.next.base += 1;
        // A prompt that is sent while the agent works is written only when the agent takes it up.
        if let Some(queued) = self.step.queued_prompt
            && lists.is_prompt(base)
        {
            let end = self.at.overlay.min(queued + WINDOW);
            let is_same = |&position: &usize| lists.compare(base, lists.overlay.entries[position]).is_some();
            if let Some(position) = (queued..end).find(is_same) {
                self.step.queued_prompt =
                    (position + 1..end).find(|&later| lists.is_prompt(lists.overlay.entries[later]));
                return None;
            }
        }
        let is_shown = self.recent_steps().any(|step| {
            step.taken == Taken::Both(Match::Longer)
                && lists.contains(lists.overlay.entries[step.next.overlay - 1], base)
        });
        (!is_shown).then_some(base)
    }

    /// Takes the overlay's block, and shows it unless the base has it at another place.
    fn take_overlay(&mut self, overlay: Entry) -> Option<Entry> {
        let lists = self.lists;
        self.step.taken = Taken::Overlay;
        self.step.next.overlay += 1;
        let Some(block) = lists.block(overlay) else {
            return lists.in_base(overlay).is_none().then_some(overlay);
        };
        let is_reply = matches!(block.body, Body::Assistant(_) | Body::Thought(_));
        let is_shown = self.recent_steps().any(|step| match step.taken {
            Taken::Both(Match::Shorter) => lists.contains(lists.base[step.next.base - 1], overlay),
            Taken::Base if is_reply => lists.compare(lists.base[step.next.base - 1], overlay) == Some(Match::Same),
            _ => false,
        });
        // A replay is made from the transcript, so a notice in it is the adapter's wording of something already shown.
        let is_reworded = lists.is_replayed(overlay) && matches!(block.body, Body::Notice(_)) && lists.has_transcript();
        // An adapter may send an error as a reply, which the transcript's error has matched, and then again as an
        // error.
        let is_error = |entry| lists.block(entry).is_some_and(|block| matches!(block.body, Body::Error(_)));
        let follows_error =
            |step: &Step| matches!(step.taken, Taken::Both(_)) && is_error(lists.base[step.next.base - 1]);
        let repeats_error = is_error(overlay) && self.steps.last().is_some_and(follows_error);
        // Text whose speaker is a guess may be a child's. The transcript shows which of it is really this agent's.
        let is_guess = is_reply && lists.is_guess(overlay) && lists.has_transcript();
        if is_shown || is_reworded || repeats_error || is_guess {
            return None;
        }
        if lists.is_prompt(overlay) && !lists.is_replayed(overlay) {
            self.step.queued_prompt.get_or_insert(self.at.overlay);
        }
        Some(overlay)
    }

    /// The latest steps, newest first, as far back as the lists are known to describe the same part of the session.
    fn recent_steps(&self) -> impl Iterator<Item = &Step> {
        let count = if self.step.is_anchored { WINDOW } else { 0 };
        self.steps.iter().rev().take(count).take_while(|step| step.is_anchored)
    }
}
