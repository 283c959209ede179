//! Reads ACP's content blocks, which make up prompts, replies, thoughts and the results of tool calls.

use super::wire::wire;
use crate::decode::Lazy;
use crate::model::{Attachment, AttachmentKind};

wire! {
    /// The one field of a text block. Most blocks are text, so this is parsed first.
    TextBlock { text }
    /// Any other content block, or the `resource` inside one.
    OtherBlock { r#type, text, name, title, description, uri, mime_type, size, data, blob, resource }
}

/// One or more content blocks.
#[derive(Debug, Default)]
pub(super) struct Content {
    /// The texts of the blocks, joined by newlines. A block that has no text is shown as its name, URI or type in
    /// brackets, for example `[image]`.
    pub text: String,
    pub attachments: Vec<Attachment>,
    block_count: usize,
}

impl Content {
    /// Reads a content block or a list of them.
    pub fn read(blocks: Lazy<'_>) -> Self {
        let mut content = Self::default();
        content.add(blocks);
        content
    }

    /// Appends a content block or a list of them.
    pub fn add(&mut self, blocks: Lazy<'_>) {
        if blocks.json().starts_with('[') {
            blocks.items().into_iter().for_each(|block| self.add_block(block));
        } else {
            self.add_block(blocks);
        }
    }

    fn add_block(&mut self, block: Lazy<'_>) {
        if let Some(text) = block.object::<TextBlock<'_>>().text.str() {
            return self.add_text(text.into());
        }
        let block: OtherBlock<'_> = block.object();
        let resource: OtherBlock<'_> = block.resource.object();
        let uri = block.uri.filled().or(resource.uri.filled());
        let Some(label) = block.name.filled().or(uri.clone()).or(block.r#type.filled()) else { return };
        let placeholder = format!("[{label}]");
        let kind = match block.r#type.str().as_deref() {
            Some("image") => AttachmentKind::Image,
            Some("audio") => AttachmentKind::Audio,
            Some("resource_link") => AttachmentKind::Link,
            Some("resource") => AttachmentKind::Resource,
            _ => return self.add_text(placeholder),
        };
        let attachment = Attachment::new(kind)
            .placeholder(&*placeholder)
            .name(block.name.filled().or(block.title.filled()))
            .description(block.description.filled())
            .uri(uri)
            .mime_type(block.mime_type.filled().or(resource.mime_type.filled()))
            .size(block.size.u64())
            .text(resource.text.str())
            .data(block.data.filled().or(resource.blob.filled()));
        self.attachments.push(attachment);
        self.add_text(placeholder);
    }

    fn add_text(&mut self, text: String) {
        if self.block_count == 0 {
            self.text = text;
        } else {
            self.text.push('\n');
            self.text.push_str(&text);
        }
        self.block_count += 1;
    }
}
