//! Encodes attachments as ACP content blocks.

use offshoot_sdk::{Attachment, AttachmentData, AttachmentKind};
use serde_json::{Value, json};

use crate::acp::json::without_nulls;

/// Fetches the content that an attachment's `dataId` stands for.
pub(super) type FetchAttachment<'a> = &'a dyn Fn(&str) -> Option<AttachmentData>;

/// ACP requires a URI for an embedded resource, but a pasted document has none.
const UNNAMED_RESOURCE: &str = "urn:offshoot:attachment";
const UNKNOWN_MIME_TYPE: &str = "application/octet-stream";

/// The content block for an attachment, or `None` if it has neither content nor an absolute URI. The block's
/// `_meta.offshoot.attachment` has the attachment's other fields.
pub(super) fn content_block(attachment: &Attachment, fetch: FetchAttachment<'_>) -> Option<Value> {
    let data = attachment.data.clone().or_else(|| Some(fetch(attachment.data_id.as_deref()?)?.data));
    let uri = attachment.uri.as_deref().filter(|uri| uri.contains(':'));
    let mime_type = attachment.mime_type.as_deref();
    let media = |kind: &str, data: String| json!({"type": kind, "data": data, "mimeType": mime_type.unwrap_or(UNKNOWN_MIME_TYPE)});
    let resource = |key: &str, content: String| {
        let resource = json!({"uri": uri.unwrap_or(UNNAMED_RESOURCE), "mimeType": mime_type, key: content});
        json!({"type": "resource", "resource": without_nulls(resource)})
    };
    let mut block = match (attachment.kind, data, &attachment.text) {
        (AttachmentKind::Image, Some(data), _) => media("image", data),
        (AttachmentKind::Audio, Some(data), _) => media("audio", data),
        (_, Some(data), _) => resource("blob", data),
        (_, None, Some(text)) => resource("text", text.clone()),
        (_, None, None) => {
            let uri = uri?;
            without_nulls(json!({
                "type": "resource_link", "uri": uri, "name": attachment.name.as_deref().unwrap_or(uri),
                "mimeType": mime_type, "description": attachment.description,
            }))
        }
    };
    block["_meta"]["offshoot"]["attachment"] = without_nulls(json!({
        "kind": attachment.kind, "placeholder": attachment.placeholder, "name": attachment.name,
        "description": attachment.description, "uri": attachment.uri, "mimeType": mime_type, "size": attachment.size,
    }));
    Some(block)
}
