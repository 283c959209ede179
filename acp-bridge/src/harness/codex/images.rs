//! Converts the images in Codex's prompts and tool outputs to attachments. An image is a URL, which usually holds the
//! image itself, or the path of a local file.

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::{Attachment, AttachmentKind};

use super::records::{ContentPart, IMAGE_PLACEHOLDER, Payload};

/// The images of a prompt, in the order of their placeholders.
pub(super) fn in_prompt(prompt: &Payload<'_>) -> Vec<Attachment> {
    let mut images = in_parts(prompt.content);
    images.extend(prompt.images.items().into_iter().map(from_url));
    images.extend(prompt.local_images.items().into_iter().map(from_path));
    images
}

/// The images in a list of parts.
pub(super) fn in_parts(content: Lazy<'_>) -> Vec<Attachment> {
    let parts = content.items().into_iter().map(Lazy::object::<ContentPart<'_>>).filter(ContentPart::is_image);
    parts.map(from_part).collect()
}

/// The image that the model generated, from its Base64 text.
pub(super) fn generated(data: Lazy<'_>) -> Option<Attachment> {
    Some(Attachment::new(AttachmentKind::Image).mime_type("image/png").data(data.filled()?))
}

fn from_part(part: ContentPart<'_>) -> Attachment {
    if part.path.is_some() {
        from_path(part.path)
    } else if part.data.is_some() {
        // This is the form of an MCP tool's result.
        empty_image().mime_type(part.mime_type.filled()).data(part.data.filled())
    } else {
        from_url(part.image_url)
    }
}

fn empty_image() -> Attachment {
    Attachment::new(AttachmentKind::Image).placeholder(IMAGE_PLACEHOLDER)
}

fn from_url(url: Lazy<'_>) -> Attachment {
    let url = url.filled();
    match url.as_deref().and_then(|url| url.strip_prefix("data:")?.split_once(";base64,")) {
        Some((mime_type, data)) => empty_image().mime_type(mime_type).data(data),
        None => empty_image().uri(url),
    }
}

/// Works on the path's text alone, since the rollout may come from another operating system. A relative path becomes a
/// relative URI.
fn from_path(path: Lazy<'_>) -> Attachment {
    let Some(path) = path.filled() else { return empty_image() };
    let has_drive = path.get(1..2) == Some(":");
    let path = if has_drive { format!("/{}", path.replace('\\', "/")) } else { path.into_owned() };
    let mut uri = String::from(if path.starts_with('/') { "file://" } else { "" });
    for byte in path.bytes() {
        if byte.is_ascii_alphanumeric() || b"/:-._~".contains(&byte) {
            uri.push(byte.into());
        } else {
            uri += &format!("%{byte:02X}");
        }
    }
    empty_image().name(path.rsplit('/').next()).uri(uri)
}
