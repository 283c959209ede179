//! One lane of an agent's conversation: the list of blocks that one group of sources produced.
//!
//! A lane joins text chunks into messages, and tracks where it has changed since the lanes were last merged.

use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;

use super::blocks::{Blocks, Entry};
use super::plan_links::keep_links;
use crate::decode::{EscapeFilter, remove_escapes};
use crate::event::{Role, TextUpdate};
use crate::model::{Attachment, Block, Body, Notice, Plan, Text};
use crate::present::headline;
use crate::time::Timestamp;

#[derive(Debug, Default)]
pub(in crate::reducer) struct Lane {
    pub entries: Vec<Entry>,
    /// The first position that was added or changed since the last merge.
    pub changed_from: Option<usize>,
    /// Each position from which the source continued an existing session, with the time at which it did so.
    pub resumes: Vec<(usize, Option<Timestamp>)>,
    /// Whether new blocks are part of a replay of history.
    pub is_replaying: bool,
    /// Whether the source can only guess that the current text is this agent's.
    is_guessing: bool,
    /// The number of user and assistant messages, not counting inherited ones.
    pub messages: usize,
    /// The number of tool calls, not counting inherited ones.
    pub own_calls: usize,
    /// The first line of the agent's first own prompt, for use as a title.
    pub first_prompt: Option<String>,
    /// The index among the agent's blocks of its last own reply.
    pub last_reply: Option<u32>,
    /// When the latest call of this lane started.
    pub last_call_at: Option<Timestamp>,
    /// The position of each block that has a key. Keys are only compared, so only their hashes are stored.
    by_key: HashMap<u64, usize>,
    /// The block that the next chunk without a key extends, provided that it is still the last block.
    streaming: Option<(Role, usize)>,
    /// The index among the agent's blocks of the current turn's plan.
    plan: Option<u32>,
    /// The same for the latest plan of any turn.
    pub latest_plan: Option<u32>,
    /// Each mark, with the number of entries that the lane had then.
    marks: HashMap<u64, usize>,
    /// The positions before `rewind_end` that no rewind has covered, in order. A rewind visits only these and newer
    /// ones, so that many rewinds to the same place do not take quadratic time.
    not_rewound: Vec<usize>,
    /// The number of entries that the lane had at its last rewind.
    rewind_end: usize,
    /// Where the latest chunk of a prompt or notice ended, in case that was within an escape sequence.
    escapes: EscapeFilter,
}

impl Lane {
    pub fn push(&mut self, entry: Entry) {
        self.mark_changed(self.entries.len());
        self.entries.push(entry);
    }

    pub fn add_block(&mut self, blocks: &mut Blocks, block: Block) -> u32 {
        let index = blocks.add(block, self.is_replaying, self.is_guessing);
        self.push(Entry::Block(index));
        index
    }

    pub fn mark_changed(&mut self, position: usize) {
        self.changed_from = Some(self.changed_from.map_or(position, |earlier| earlier.min(position)));
    }

    /// Adds a text block, or updates the block that the text belongs to.
    ///
    /// Text with a key belongs to the block with the same role and key. A chunk without a key belongs to the last
    /// block, if that block is still being streamed in the same role. Any other text starts a new block. For example,
    /// the chunks "Hel" and "lo" make one block, but they make two if a tool call comes between them.
    ///
    /// If `keep_text` is false, only the last reply keeps its text, because the tree shows no other text.
    pub fn apply_text(&mut self, blocks: &mut Blocks, update: TextUpdate, at: Option<Timestamp>, keep_text: bool) {
        let TextUpdate { role, mut text, mut attachments, key, chunk, inherited } = update;
        self.remove_escapes(role, &mut text, chunk);
        let is_empty = text.is_empty() && attachments.is_empty();
        if !keep_text {
            attachments = Vec::new();
        }
        let key = key.map(|key| hash_key((role, key)));
        let existing = match (key, self.streaming) {
            (Some(key), _) => self.by_key.get(&key).copied(),
            (None, Some((streaming_role, position)))
                if chunk && streaming_role == role && position + 1 == self.entries.len() =>
            {
                Some(position)
            }
            (None, _) => None,
        };
        if let Some(position) = existing {
            if let Entry::Block(index) = self.entries[position]
                && (keep_text || self.last_reply == Some(index))
            {
                update_text(blocks, index, text, attachments, chunk);
                self.mark_changed(position);
            }
            return;
        }
        if is_empty {
            return;
        }
        let position = self.entries.len();
        if let Some(key) = key {
            self.by_key.insert(key, position);
        }
        self.streaming = (chunk && key.is_none()).then_some((role, position));
        self.messages += usize::from(!inherited && matches!(role, Role::User | Role::Assistant));
        if role == Role::User && !inherited && self.first_prompt.is_none() {
            self.first_prompt = headline(&text);
        }
        let is_own_reply = role == Role::Assistant && !inherited;
        if !keep_text && !is_own_reply {
            text = String::new();
        }
        let body = match role {
            Role::User => Body::User(Text { text, attachments }),
            Role::Assistant => Body::Assistant(Text { text, attachments }),
            Role::Thought => Body::Thought(Text { text, attachments }),
            Role::Notice | Role::Unknown => Body::Notice(Notice { text }),
            Role::Error => Body::Error(Notice { text }),
        };
        let index = self.add_block(blocks, Block { inherited, ..Block::new(body, at) });
        if is_own_reply
            && let Some(previous_reply) = self.last_reply.replace(index)
            && !keep_text
            && let Some(earlier) = blocks.edit(previous_reply).text_mut()
        {
            *earlier = String::new();
        }
    }

    /// Sets whether the text that follows may be another agent's. Such text is never joined with text that is certain.
    pub fn set_guessing(&mut self, is_guessing: bool) {
        if std::mem::replace(&mut self.is_guessing, is_guessing) != is_guessing {
            self.end_message();
        }
    }

    /// Removes terminal escape sequences from a prompt, a notice or an error.
    fn remove_escapes(&mut self, role: Role, text: &mut String, is_chunk: bool) {
        let unfinished = std::mem::take(&mut self.escapes);
        match role {
            Role::Assistant | Role::Thought => {}
            _ if is_chunk => {
                self.escapes = unfinished;
                self.escapes.apply(text);
            }
            _ => remove_escapes(text),
        }
    }

    pub fn add_mark(&mut self, mark: u64) {
        self.marks.insert(mark, self.entries.len());
    }

    /// The position of the first entry that was added after `mark`.
    pub fn position_after(&self, mark: u64) -> Option<usize> {
        self.marks.get(&mark).copied()
    }

    /// Records a rewind, and returns the positions from `first` on that no earlier rewind has covered.
    pub fn rewind(&mut self, first: usize) -> Vec<usize> {
        self.not_rewound.extend(self.rewind_end..self.entries.len());
        self.rewind_end = self.entries.len();
        self.not_rewound.split_off(self.not_rewound.partition_point(|&position| position < first))
    }

    /// Replaces the plan of the current turn, or adds a block for it if the turn has none.
    pub fn apply_plan(&mut self, blocks: &mut Blocks, mut plan: Plan, at: Option<Timestamp>) {
        if let Some(index) = self.latest_plan {
            keep_links(&mut plan, &blocks[index].block.body);
        }
        match self.plan {
            Some(index) => blocks.edit(index).body = Body::Plan(plan),
            None => self.plan = Some(self.add_block(blocks, Block::new(Body::Plan(plan), at))),
        }
        self.latest_plan = self.plan;
    }

    pub fn start_turn(&mut self) {
        self.plan = None;
        self.end_message();
    }

    pub fn end_message(&mut self) {
        self.streaming = None;
        self.escapes = EscapeFilter::default();
    }

    /// Records that the blocks from here on are new, and are no copies of the history from before `at`.
    pub fn resume(&mut self, at: Option<Timestamp>) {
        self.start_turn();
        self.mark_changed(self.entries.len());
        self.resumes.push((self.entries.len(), at));
    }

    /// The time at which the source continued the session, if the entry at `position` was its first after that.
    pub fn resumed_at(&self, position: usize) -> Option<Option<Timestamp>> {
        let after = self.resumes.partition_point(|(first, _)| *first <= position);
        let (first, at) = self.resumes[..after].last()?;
        (*first == position).then_some(*at)
    }

    /// Appends the lane of another node that turned out to be the same agent. That node's blocks now begin at the index
    /// `first_block`.
    ///
    /// `call` receives a call's index in the other conversation, and the position that its entry would get here. It
    /// returns the call's index in this conversation, or `None` if this lane already has the call.
    pub fn absorb(&mut self, other: Self, first_block: u32, mut call: impl FnMut(u32, usize) -> Option<u32>) {
        let mut moved = Vec::with_capacity(other.entries.len() + 1);
        for entry in other.entries {
            moved.push(self.entries.len());
            match entry {
                Entry::Call(index) => {
                    if let Some(index) = call(index, self.entries.len()) {
                        self.push(Entry::Call(index));
                    }
                }
                Entry::Block(index) => self.push(Entry::Block(first_block + index)),
            }
        }
        moved.push(self.entries.len());
        self.resumes.extend(other.resumes.into_iter().map(|(old, at)| (moved[old], at)));
        self.marks.extend(other.marks.into_iter().map(|(mark, old)| (mark, moved[old])));
        self.by_key.extend(other.by_key.into_iter().map(|(key, old)| (key, moved[old])));
        self.last_reply = other.last_reply.map(|old| first_block + old).or(self.last_reply);
        self.plan = other.plan.map(|old| first_block + old).or(self.plan);
        self.latest_plan = other.latest_plan.map(|old| first_block + old).or(self.latest_plan);
        self.first_prompt = self.first_prompt.take().or(other.first_prompt);
        self.streaming = other.streaming.map(|(role, old)| (role, moved[old])).or(self.streaming);
        self.last_call_at = self.last_call_at.max(other.last_call_at);
        self.messages += other.messages;
    }
}

/// Appends a chunk to the text block at `index`, or replaces the block's content if `chunk` is false.
fn update_text(blocks: &mut Blocks, index: u32, text: String, attachments: Vec<Attachment>, chunk: bool) {
    if chunk && attachments.is_empty() {
        return blocks.append_text(index, &text);
    }
    match &mut blocks.edit(index).body {
        Body::User(known) | Body::Assistant(known) | Body::Thought(known) if chunk => {
            known.text.push_str(&text);
            known.attachments.extend(attachments);
        }
        Body::User(known) | Body::Assistant(known) | Body::Thought(known) => *known = Text { text, attachments },
        Body::Notice(known) | Body::Error(known) if chunk => known.text.push_str(&text),
        Body::Notice(known) | Body::Error(known) => known.text = text,
        _ => {}
    }
}

fn hash_key(key: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(key)
}
