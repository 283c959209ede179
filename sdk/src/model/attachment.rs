//! Defines `Attachment`, an image, a sound, a link or an embedded file in a message or in a tool's result.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A part of a message, or of a tool's result, that is not plain text. Every field is untrusted.
#[doc(alias("image", "ResourceLink", "ContentBlock"))]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Attachment {
    /// The kind of attachment.
    pub kind: AttachmentKind,
    /// The words that stand for the attachment in the block's text or output, such as `[image]`. A frontend that draws
    /// the attachment can draw it in their place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub placeholder: Option<String>,
    /// A name to display, such as a file's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// A description of the content.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Where the content is or came from. Offshoot never opens it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub uri: Option<String>,
    /// The media type, such as `image/png`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mime_type: Option<String>,
    /// The size of the content in bytes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub size: Option<u64>,
    /// The content of an embedded text file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// How many bytes were cut from the end of `text`. Absent if it is whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub omitted_bytes: Option<usize>,
    /// Binary content in base64. In a session, large content has a `dataId` instead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<String>,
    /// The id with which to fetch large binary content. It is the same wherever the same content appears.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data_id: Option<String>,
}

impl Attachment {
    /// Creates an attachment of which only the kind is known.
    pub fn new(kind: AttachmentKind) -> Self {
        Self {
            kind,
            placeholder: None,
            name: None,
            description: None,
            uri: None,
            mime_type: None,
            size: None,
            text: None,
            omitted_bytes: None,
            data: None,
            data_id: None,
        }
    }
}

setters!(Attachment {
    placeholder: String,
    name: String,
    description: String,
    uri: String,
    mime_type: String,
    size: u64,
    text: String,
    data: String,
});

/// The kinds of attachment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum AttachmentKind {
    /// An image.
    Image,
    /// A sound.
    Audio,
    /// A link to a resource, without its content.
    Link,
    /// A file or other resource, with its content.
    Resource,
    /// A kind that a later release added.
    #[serde(other)]
    Unknown,
}

/// The content that an attachment's `dataId` stands for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct AttachmentData {
    /// The media type, as the agent or the user stated it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mime_type: Option<String>,
    /// The content in base64.
    pub data: String,
}
