//! Makes the patches for one agent's blocks.

use super::patches::leave_out;
use crate::model::{Body, Preview, Tool};
use crate::patch::{Change, KeptField};
use crate::reducer::input::blocks::{Entry, SentBlock};
use crate::reducer::input::call::SentOutput;
use crate::reducer::input::conversation::{Conversation, owned_by};
use crate::reducer::node::Node;

/// No patch inserts a block, so the blocks after it are sent again. If that concerns more blocks than this, as when a
/// long history is added to a live session, a snapshot is sent instead.
const MAX_MOVED_BLOCKS: usize = 256;

impl Node {
    /// The indexes at which the client has a different block, or none.
    fn new_block_indexes(&self) -> impl Iterator<Item = usize> {
        let shown = self.shown();
        let first = self.derived.shown.changed_from.unwrap_or(shown.len()).min(self.sent.blocks.len());
        (first..shown.len()).filter(|&index| self.sent.blocks.get(index) != Some(&shown[index]))
    }

    /// Whether patches cannot express the change, or not cheaply. No patch removes a block.
    pub(super) fn blocks_need_snapshot(&self) -> bool {
        let sent = self.sent.blocks.len();
        self.shown().len() < sent
            || self.new_block_indexes().take_while(|&index| index < sent).count() > MAX_MOVED_BLOCKS
    }

    /// Adds a change for each block that was edited, replaced or added since the last drain.
    pub(super) fn block_changes(&mut self, changes: &mut Vec<Change>) {
        let conversation = &self.input.conversation;
        let edited_calls = conversation.edited_calls.iter().map(|&index| Entry::Call(index));
        let edited = edited_calls.chain(conversation.blocks.edited.iter().map(|&index| Entry::Block(index)));
        let mut indexes: Vec<usize> = edited.filter_map(|entry| conversation.sent_index(entry)).collect();
        indexes.extend(self.new_block_indexes());
        indexes.sort_unstable();
        indexes.dedup();
        for index in indexes {
            let entry = self.shown()[index];
            changes.extend(match (self.sent.blocks.get(index).copied(), entry) {
                (Some(sent), Entry::Call(call)) if sent == entry => self.call_change(index, call as usize),
                (Some(Entry::Block(sent)), Entry::Block(block)) => self.text_change(index, sent, block),
                _ => Some(self.whole_block_change(index)),
            });
        }
    }

    pub(super) fn whole_block_change(&self, index: usize) -> Change {
        let block = self.input.conversation.block(self.shown()[index], &self.id);
        Change::Block { agent_id: self.id.clone(), index, block }
    }

    /// The change at an index where the client has the block `sent`, and where `current` is now. They may be the same
    /// block, and neither is a call.
    fn text_change(&self, index: usize, sent: u32, current: u32) -> Option<Change> {
        let blocks = &self.input.conversation.blocks;
        let text = blocks[current].block.text().unwrap_or_default();
        let append_from = |length: usize| {
            (length < text.len()).then(|| Change::Text {
                agent_id: self.id.clone(),
                index,
                append: text[length..].to_owned(),
            })
        };
        if let Some(SentBlock::TextLength(length)) = blocks[sent].sent_form
            && sent == current
        {
            return append_from(length);
        }
        // A source that sends a growing text whole each time still causes only appends.
        let mut extended = owned_by(blocks[sent].as_sent(), &self.id);
        let mut sent_length = 0;
        if let Some(sent_text) = extended.text_mut()
            && let Some(more) = text.strip_prefix(sent_text.as_str())
        {
            sent_length = sent_text.len();
            sent_text.push_str(more);
        }
        let block = self.input.conversation.block(Entry::Block(current), &self.id);
        let mut attachments = Vec::new();
        if let Some(message) = extended.message_mut()
            && let Some(more) = block.attachments().strip_prefix(&message.attachments[..])
        {
            attachments = more.to_vec();
            message.attachments.extend_from_slice(more);
        }
        let agent_id = self.id.clone();
        if extended != block {
            Some(Change::Block { agent_id, index, block })
        } else if attachments.is_empty() {
            append_from(sent_length)
        } else {
            Some(Change::TextUpdate { agent_id, index, append: text[sent_length..].to_owned(), attachments })
        }
    }

    /// The change to a call that is still at the index where the client has it.
    fn call_change(&mut self, index: usize, call: usize) -> Option<Change> {
        let agent_id = self.id.clone();
        let call = &mut self.input.conversation.calls[call];
        let sent = call.sent_form.take()?;
        let output = call.tool_mut().output.take();
        let mut block = call.block();
        call.tool_mut().output = output;
        let output = call.tool().output.as_deref();
        let kept = kept_output(&sent.output, output);
        let (offset, retract) = kept.unwrap_or_default();
        let append = kept.and(output).map_or("", |output| &output[offset..]).to_owned();
        if kept.is_some() && retract.is_empty() && block == sent.block_without_output {
            return (!append.is_empty()).then_some(Change::Output { agent_id, index, append, offset });
        }
        let (Body::Tool(tool), Some(sent)) = (&mut block.body, sent.block_without_output.tool()) else { return None };
        let attachments = split_off_addition(&mut tool.attachments, &sent.attachments);
        let diffs = match (&mut tool.preview, &sent.preview) {
            (Some(Preview::Diff { diffs }), Some(Preview::Diff { diffs: sent })) => split_off_addition(diffs, sent),
            _ => Vec::new(),
        };
        let mut keep = leave_out_unchanged(tool, sent);
        if kept.is_some() && output.is_some() {
            keep.push(KeptField::Output);
        } else {
            tool.output = output.map(str::to_owned);
        }
        Some(if keep.is_empty() {
            Change::Block { agent_id, index, block }
        } else {
            let retract = retract.to_owned();
            Change::ToolUpdate { agent_id, index, block, keep, retract, append, offset, attachments, diffs }
        })
    }

    /// Records that the client has the current blocks.
    pub(super) fn mark_blocks_sent(&mut self) {
        let conversation = &mut self.input.conversation;
        for index in conversation.edited_calls.drain(..) {
            conversation.calls[index as usize].sent_form = None;
        }
        for index in conversation.blocks.edited.drain(..) {
            conversation.blocks.items[index as usize].sent_form = None;
        }
        let sent = &mut self.sent.blocks;
        let first = self.derived.shown.changed_from.take().map_or(sent.len(), |first| first.min(sent.len()));
        for entry in sent.drain(first..) {
            *conversation.sent_index_mut(entry) = None;
        }
        sent.extend(&self.derived.shown.entries(conversation)[first..]);
        for (index, &entry) in sent.iter().enumerate().skip(first) {
            *conversation.sent_index_mut(entry) = Some(index as u32);
        }
    }
}

impl Conversation {
    fn sent_index(&self, entry: Entry) -> Option<usize> {
        let index = match entry {
            Entry::Call(index) => self.calls[index as usize].sent_index,
            Entry::Block(index) => self.blocks[index].sent_index,
        };
        Some(index? as usize)
    }

    fn sent_index_mut(&mut self, entry: Entry) -> &mut Option<u32> {
        match entry {
            Entry::Call(index) => &mut self.calls[index as usize].sent_index,
            Entry::Block(index) => &mut self.blocks.items[index as usize].sent_index,
        }
    }
}

/// Returns the length of the start that the sent and the current output share, and the sent text after that start.
/// Returns `None` if it is cheaper to send the whole output.
fn kept_output<'a>(sent: &'a SentOutput, current: Option<&str>) -> Option<(usize, &'a str)> {
    match (sent, current) {
        (SentOutput::Length(length), _) => Some((*length, "")),
        (SentOutput::Whole(None), None) => Some((0, "")),
        // This is the usual case, and is much faster to check than comparing character by character.
        (SentOutput::Whole(Some(sent)), Some(current)) if current.starts_with(sent) => Some((sent.len(), "")),
        (SentOutput::Whole(Some(sent)), Some(current)) => {
            let common = sent.chars().zip(current.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum();
            let rest = &sent[common..];
            (rest.len() <= common).then_some((common, rest))
        }
        _ => None,
    }
}

/// Takes the items that were added to the end of a list since it was `sent`. Takes none if it has changed otherwise.
fn split_off_addition<T: PartialEq>(list: &mut Vec<T>, sent: &[T]) -> Vec<T> {
    if !sent.is_empty() && list.starts_with(sent) { list.split_off(sent.len()) } else { Vec::new() }
}

/// Empties the long fields of a call that the client already has, and returns their names.
fn leave_out_unchanged(tool: &mut Tool, sent: &Tool) -> Vec<KeptField> {
    let mut keep = Vec::new();
    leave_out(&mut tool.launch, &sent.launch, KeptField::Launch, &mut keep);
    leave_out(&mut tool.preview, &sent.preview, KeptField::Preview, &mut keep);
    leave_out(&mut tool.attachments, &sent.attachments, KeptField::Attachments, &mut keep);
    leave_out(&mut tool.raw_input, &sent.raw_input, KeptField::RawInput, &mut keep);
    leave_out(&mut tool.raw_output, &sent.raw_output, KeptField::RawOutput, &mut keep);
    keep
}
