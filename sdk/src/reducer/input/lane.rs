//! One lane of an agent's conversation: the list of blocks that one group of sources produced.
//!
//! A lane joins text chunks into messages, and tracks which blocks have changed since the last drain.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;

use crate::event::{Role, TextUpdate};
use crate::model::{Block, Body, Notice, Permission, Plan, Text};
use crate::present::headline;
use crate::time::Timestamp;

/// One block of a lane.
#[derive(Debug)]
pub(in crate::reducer) enum LaneEntry {
    /// An index into the agent's calls, which all lanes share.
    Call(usize),
    Block(Box<Block>),
}

/// How a block has changed since it was sent to the client.
#[derive(Clone, Copy, Debug)]
pub(in crate::reducer) enum BlockEdit {
    Replaced,
    /// Text was appended. The number is the length in bytes that the client has.
    Extended(usize),
}

#[derive(Debug, Default)]
pub(in crate::reducer) struct Lane {
    pub entries: Vec<LaneEntry>,
    /// How many entries the client has received.
    pub sent: usize,
    /// The changes to those entries since the last drain, by index.
    pub edits: BTreeMap<usize, BlockEdit>,
    /// The number of user and assistant messages, not counting inherited ones.
    pub messages: usize,
    /// The number of tool calls, not counting inherited ones.
    pub own_calls: usize,
    /// The first line of the agent's first own prompt, for use as a title.
    pub first_prompt: Option<String>,
    last_reply: Option<usize>,
    /// The index of each block that has a key. Keys are only compared, so only their hashes are stored.
    by_key: HashMap<u64, usize>,
    /// The block that the next chunk without a key extends, provided that it is still the last block.
    streaming: Option<(Role, usize)>,
    /// The index of the current turn's plan.
    plan: Option<usize>,
}

impl Lane {
    /// Adds a text block, or updates the block that the text belongs to.
    ///
    /// Text with a key belongs to the block with the same role and key. A chunk without a key belongs to the last
    /// block, if that block is still being streamed in the same role. Any other text starts a new block. For example,
    /// the chunks "Hel" and "lo" make one block, but they make two if a tool call comes between them.
    ///
    /// If `keep_text` is false, only the last reply keeps its text, because the tree shows no other text.
    pub fn apply_text(&mut self, update: TextUpdate, at: Option<Timestamp>, keep_text: bool) {
        let TextUpdate { role, mut text, attachments, key, chunk, inherited } = update;
        let key = key.map(|key| hash_key((role, key)));
        let existing = match (key, self.streaming) {
            (Some(key), _) => self.by_key.get(&key).copied(),
            (None, Some((streaming_role, index)))
                if chunk && streaming_role == role && index + 1 == self.entries.len() =>
            {
                Some(index)
            }
            (None, _) => None,
        };
        if let Some(index) = existing {
            return self.update_text(index, text, chunk, keep_text);
        }
        if text.is_empty() {
            return;
        }
        let index = self.entries.len();
        if let Some(key) = key {
            self.by_key.insert(key, index);
        }
        self.streaming = (chunk && key.is_none()).then_some((role, index));
        self.messages += usize::from(!inherited && matches!(role, Role::User | Role::Assistant));
        if role == Role::User && !inherited && self.first_prompt.is_none() {
            self.first_prompt = headline(&text);
        }
        if role == Role::Assistant && !inherited {
            let previous_reply = self.last_reply.replace(index);
            if !keep_text
                && let Some(previous_reply) = previous_reply
                && let Some(earlier) = self.text_mut(previous_reply)
            {
                *earlier = String::new();
            }
        } else if !keep_text {
            text = String::new();
        }
        let body = match role {
            Role::User => Body::User(Text { text, attachments }),
            Role::Assistant => Body::Assistant(Text { text, attachments }),
            Role::Thought => Body::Thought(Text { text, attachments }),
            Role::Notice | Role::Unknown => Body::Notice(Notice { text }),
            Role::Error => Body::Error(Notice { text }),
        };
        self.entries.push(LaneEntry::Block(Box::new(Block { inherited, ..Block::new(body, at) })));
    }

    /// Appends a chunk to the text block at `index`, or replaces the block's text if `chunk` is false.
    fn update_text(&mut self, index: usize, text: String, chunk: bool, keep_text: bool) {
        if !keep_text && self.last_reply != Some(index) {
            return;
        }
        let Some(known) = self.text_mut(index) else { return };
        if chunk && !text.is_empty() {
            let length = known.len();
            known.push_str(&text);
            if index < self.sent {
                self.edits.entry(index).or_insert(BlockEdit::Extended(length));
            }
        } else if !chunk && *known != text {
            *known = text;
            self.mark_replaced(index);
        }
    }

    /// Replaces the plan of the current turn, or adds a block for it if the turn has none.
    pub fn apply_plan(&mut self, plan: Plan, at: Option<Timestamp>) {
        let index = *self.plan.get_or_insert(self.entries.len());
        self.set_block(index, Body::Plan(plan), at);
    }

    /// Adds a permission request, or replaces the one with the same request id and tool call id.
    pub fn apply_permission(&mut self, permission: Box<Permission>, at: Option<Timestamp>) {
        let key = hash_key((permission.request_id.to_string(), &permission.tool_call_id));
        let index = *self.by_key.entry(key).or_insert(self.entries.len());
        self.set_block(index, Body::Permission(permission), at);
    }

    fn set_block(&mut self, index: usize, body: Body, at: Option<Timestamp>) {
        match self.entries.get_mut(index) {
            Some(LaneEntry::Block(block)) => block.body = body,
            _ => self.entries.push(LaneEntry::Block(Box::new(Block::new(body, at)))),
        }
        self.mark_replaced(index);
    }

    pub fn start_turn(&mut self) {
        self.plan = None;
        self.end_message();
    }

    pub fn end_message(&mut self) {
        self.streaming = None;
    }

    /// Appends the lane of another node that turned out to be the same agent.
    ///
    /// `call` receives a call's index in the other conversation, and the position that its entry would get here. It
    /// returns the call's index in this conversation, or `None` if this lane already has the call.
    pub fn absorb(&mut self, other: Self, mut call: impl FnMut(usize, usize) -> Option<usize>) {
        let mut moved = HashMap::default();
        for (old, entry) in other.entries.into_iter().enumerate() {
            moved.insert(old, self.entries.len());
            match entry {
                LaneEntry::Call(index) => {
                    if let Some(index) = call(index, self.entries.len()) {
                        self.entries.push(LaneEntry::Call(index));
                    }
                }
                block => self.entries.push(block),
            }
        }
        self.by_key.extend(other.by_key.into_iter().map(|(key, old)| (key, moved[&old])));
        self.last_reply = other.last_reply.map(|old| moved[&old]).or(self.last_reply);
        self.first_prompt = self.first_prompt.take().or(other.first_prompt);
        self.streaming = other.streaming.map(|(role, old)| (role, moved[&old])).or(self.streaming);
        self.messages += other.messages;
    }

    /// Marks a block to be sent again in full, if the client already has it.
    pub fn mark_replaced(&mut self, index: usize) {
        if index < self.sent {
            self.edits.insert(index, BlockEdit::Replaced);
        }
    }

    pub fn last_reply(&self) -> Option<&str> {
        self.text_at(self.last_reply?)
    }

    pub fn text_at(&self, index: usize) -> Option<&str> {
        match self.entries.get(index)? {
            LaneEntry::Block(block) => block.text(),
            LaneEntry::Call(_) => None,
        }
    }

    fn text_mut(&mut self, index: usize) -> Option<&mut String> {
        match self.entries.get_mut(index)? {
            LaneEntry::Block(block) => block.text_mut(),
            LaneEntry::Call(_) => None,
        }
    }
}

fn hash_key(key: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(key)
}
