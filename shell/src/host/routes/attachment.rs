//! The route that serves the content of a large attachment.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};

use crate::host::error::{HostError, HostErrorKind, HostResult, blocking};
use crate::host::state::Host;

/// The media types that a browser only displays or plays. SVG is not among them, because it can contain scripts.
const PASSIVE_TYPES: [&str; 15] = [
    "image/png",
    "image/jpeg",
    "image/gif",
    "image/webp",
    "image/avif",
    "image/bmp",
    "audio/aac",
    "audio/flac",
    "audio/mp3",
    "audio/mp4",
    "audio/mpeg",
    "audio/ogg",
    "audio/wav",
    "audio/webm",
    "audio/x-wav",
];

/// Responds with the decoded bytes.
///
/// An agent chooses both the content and its media type, and this origin's pages hold the token. So content that is not
/// of a passive type is only offered as a download. The access guard adds `nosniff`, as to every response.
pub async fn content(
    State(host): State<Arc<Host>>,
    Path((id, data_id)): Path<(String, String)>,
) -> HostResult<Response> {
    blocking(move || {
        let attachment = host.monitor.open(&id)?.attachment(&data_id);
        let attachment = attachment.ok_or_else(|| HostError::no_such("attachment", &data_id))?;
        let bytes = crate::attachment::decode(&attachment).map_err(|error| HostErrorKind::Unreadable.because(error))?;
        let (media_type, disposition) = match attachment.mime_type.as_deref().and_then(passive_type) {
            Some(media_type) => (media_type, "inline"),
            None => ("application/octet-stream", "attachment"),
        };
        Ok(([(header::CONTENT_TYPE, media_type), (header::CONTENT_DISPOSITION, disposition)], bytes).into_response())
    })
    .await
}

/// Returns our own spelling of a passive media type, so that the agent's text never reaches a header.
fn passive_type(stated: &str) -> Option<&'static str> {
    let without_parameters = stated.split(';').next()?.trim();
    PASSIVE_TYPES.into_iter().find(|known| known.eq_ignore_ascii_case(without_parameters))
}
