//! Keeps the large content of attachments outside the blocks, so that it is not copied into snapshots and patches.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use crate::event::{EventKind, Field};
use crate::limits::{MAX_ATTACHMENT_BYTES, MAX_INLINE_ATTACHMENT_BYTES};
use crate::model::{Attachment, AttachmentData};

#[derive(Debug, Default)]
pub(in crate::reducer) struct AttachmentStore {
    by_id: HashMap<String, AttachmentData>,
    /// The ids, oldest first.
    order: VecDeque<String>,
    bytes: usize,
}

impl AttachmentStore {
    pub fn get(&self, id: &str) -> Option<&AttachmentData> {
        self.by_id.get(id)
    }

    /// Replaces the large content in an event's attachments with ids.
    pub fn extract(&mut self, kind: &mut EventKind) {
        let attachments = match kind {
            EventKind::Text(update) => &mut update.attachments,
            EventKind::Tool(update) => match &mut update.attachments {
                Field::Set(attachments) => attachments,
                _ => return,
            },
            _ => return,
        };
        for attachment in attachments {
            self.extract_from(attachment);
        }
    }

    fn extract_from(&mut self, attachment: &mut Attachment) {
        let decoded_size = |data: &String| data.trim_end_matches('=').len() as u64 * 3 / 4;
        attachment.size = attachment.data.as_ref().map(decoded_size).or(attachment.size);
        let Some(data) = attachment.data.take_if(|data| data.len() > MAX_INLINE_ATTACHMENT_BYTES) else { return };
        let content = AttachmentData { mime_type: attachment.mime_type.clone(), data };
        // The id comes from the content, so that an image that both the stream and the transcript have is stored once.
        let hash = |seed| FixedState::with_seed(seed).hash_one((&content.mime_type, &content.data));
        let id = format!("{:016x}{:016x}", hash(1), hash(2));
        attachment.data_id = Some(id.clone());
        if self.by_id.contains_key(&id) {
            return;
        }
        self.bytes += content.data.len();
        self.by_id.insert(id.clone(), content);
        self.order.push_back(id);
        while self.bytes > MAX_ATTACHMENT_BYTES
            && let Some(oldest) = self.order.pop_front()
        {
            self.bytes -= self.by_id.remove(&oldest).map_or(0, |content| content.data.len());
        }
    }
}
