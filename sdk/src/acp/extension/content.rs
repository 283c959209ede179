//! Reads the content blocks that Offshoot's encoder sends. A block is either text, or an attachment whose fields are in
//! `_meta.offshoot.attachment` and whose content is in the block itself.

use crate::acp::wire::wire;
use crate::decode::Lazy;
use crate::model::Attachment;

wire! {
    /// A content block, an item of a tool call's content, or an embedded resource.
    EncodedBlock { r#type, content, text, data, blob, resource, meta: "_meta" }
    /// A block's `_meta`, or the `offshoot` object in it.
    BlockMeta { offshoot, attachment }
}

#[derive(Default)]
pub(super) struct Content {
    pub text: Option<String>,
    pub attachments: Vec<Attachment>,
}

impl Content {
    /// Reads a message's `content`: one block, or a list of them.
    pub fn of_message(content: Lazy<'_>) -> Self {
        Self::of_blocks(content.items().into_iter().chain([content]))
    }

    /// Reads a tool call's `content`, whose items wrap the blocks.
    pub fn of_call(content: Lazy<'_>) -> Self {
        Self::of_blocks(content.items().into_iter().map(|item| item.object::<EncodedBlock<'_>>().content))
    }

    fn of_blocks<'a>(blocks: impl Iterator<Item = Lazy<'a>>) -> Self {
        let mut content = Self::default();
        for block in blocks.map(Lazy::object::<EncodedBlock<'_>>) {
            let fields = block.meta.object::<BlockMeta<'_>>().offshoot.object::<BlockMeta<'_>>().attachment;
            if let Some(attachment) = fields.parse::<Attachment>() {
                let resource: EncodedBlock<'_> = block.resource.object();
                let data = block.data.str().or_else(|| resource.blob.str());
                content.attachments.push(attachment.data(data).text(resource.text.str()));
            } else if block.r#type.is("text")
                && let Some(text) = block.text.str()
            {
                content.text.get_or_insert_default().push_str(&text);
            }
        }
        content
    }
}
