//! Stores the blocks of one agent that are not tool calls, and remembers what each was like when it was last sent.

use std::ops::Index;

use crate::model::Block;

/// One block of a conversation, as an index. Lanes and the shown list hold these, so that a block is stored only once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::reducer) enum Entry {
    /// An index into the agent's calls, which all lanes share.
    Call(u32),
    /// An index into the agent's [`Blocks`].
    Block(u32),
}

#[derive(Debug)]
pub(in crate::reducer) struct StoredBlock {
    pub block: Block,
    /// Whether a live source sent the block as part of a replay of history.
    pub replayed: bool,
    /// Whether the source could only guess that the text is this agent's.
    pub is_guess: bool,
    /// The index at which the client has the block.
    pub sent_index: Option<u32>,
    /// What the client has, if the block has changed since it was sent.
    pub sent_form: Option<SentBlock>,
}

#[derive(Debug)]
pub(in crate::reducer) enum SentBlock {
    /// The client has this many bytes of the text. Nothing else has changed, so no copy is needed.
    TextLength(usize),
    Whole(Box<Block>),
}

#[derive(Debug, Default)]
pub(in crate::reducer) struct Blocks {
    pub items: Vec<StoredBlock>,
    /// The blocks that have a `sent_form`.
    pub edited: Vec<u32>,
}

impl Blocks {
    pub fn add(&mut self, block: Block, replayed: bool, is_guess: bool) -> u32 {
        self.items.push(StoredBlock { block, replayed, is_guess, sent_index: None, sent_form: None });
        self.items.len() as u32 - 1
    }

    pub fn append_text(&mut self, index: u32, more: &str) {
        let stored = &mut self.items[index as usize];
        let Some(text) = stored.block.text_mut() else { return };
        if stored.sent_index.is_some() && stored.sent_form.is_none() {
            stored.sent_form = Some(SentBlock::TextLength(text.len()));
            self.edited.push(index);
        }
        text.push_str(more);
    }

    /// Returns a block in order to change it, after saving what the client has.
    pub fn edit(&mut self, index: u32) -> &mut Block {
        let stored = &mut self.items[index as usize];
        if stored.sent_index.is_some() && !matches!(stored.sent_form, Some(SentBlock::Whole(_))) {
            if stored.sent_form.is_none() {
                self.edited.push(index);
            }
            stored.sent_form = Some(SentBlock::Whole(Box::new(stored.as_sent())));
        }
        &mut stored.block
    }
}

impl StoredBlock {
    /// A copy of the block as it was at the last drain.
    pub fn as_sent(&self) -> Block {
        match &self.sent_form {
            None => self.block.clone(),
            Some(SentBlock::Whole(block)) => Block::clone(block),
            Some(SentBlock::TextLength(length)) => {
                let mut block = self.block.clone();
                if let Some(text) = block.text_mut() {
                    text.truncate(*length);
                }
                block
            }
        }
    }
}

impl Index<u32> for Blocks {
    type Output = StoredBlock;

    fn index(&self, index: u32) -> &StoredBlock {
        &self.items[index as usize]
    }
}
