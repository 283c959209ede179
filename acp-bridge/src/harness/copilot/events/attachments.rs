//! Reads the files, images and links that come with a prompt or with a call's result.

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::{Attachment, AttachmentKind};

records! {
    /// An item of a prompt's `attachments`, or of a result's `binaryResultsForLlm`.
    Item { r#type, display_name, title, description, path, file_path, url, text, data, mime_type, byte_length }
}

pub(super) fn read_list(list: Lazy<'_>) -> impl Iterator<Item = Attachment> {
    list.items().into_iter().map(|item| attachment(&item.object()))
}

fn attachment(item: &Item<'_>) -> Attachment {
    let uri = item.url.filled().or(item.path.filled()).or(item.file_path.filled());
    let kind = if item.mime_type.json().starts_with("\"image/") {
        AttachmentKind::Image
    } else if uri.is_some() && !item.text.is_some() {
        AttachmentKind::Link
    } else {
        AttachmentKind::Resource
    };
    Attachment::new(kind)
        .name(item.display_name.filled().or(item.title.filled()))
        .description(item.description.filled())
        .uri(uri)
        .mime_type(item.mime_type.filled())
        .size(item.byte_length.u64())
        .text(item.text.filled())
        .data(item.data.filled())
}

/// Removes the markers that stand for long pasted texts, and returns links to the files that have those texts. A marker
/// looks like `<pasted_content file="/…/paste-1.txt" size="31 KB" lines="700" />`.
pub(super) fn take_pasted_files(prompt: &mut String) -> Vec<Attachment> {
    let mut files = Vec::new();
    let mut typed = String::new();
    let mut rest = prompt.as_str();
    while let Some((before, marker)) = rest.split_once("<pasted_content file=\"")
        && let Some((attributes, after)) = marker.split_once("/>")
    {
        let path = attributes.split('"').next().unwrap_or_default();
        files.push(Attachment::new(AttachmentKind::Link).name(path.rsplit(['/', '\\']).next()).uri(path));
        typed.push_str(before);
        rest = after;
    }
    if !files.is_empty() {
        *prompt = (typed + rest).trim().to_owned();
    }
    files
}
