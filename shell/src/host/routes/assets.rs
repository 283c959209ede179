//! Serves the static files of the web interface and of the JavaScript client. A release build embeds them. A debug
//! build reads them from disk, so edits show without recompiling.

use axum::http::{Uri, header};
use axum::response::IntoResponse;
use rust_embed::Embed;

use crate::host::error::{HostError, HostResult};

#[derive(Embed)]
#[folder = "web/app"]
struct AppAssets;

#[derive(Embed)]
#[folder = "web/client/src"]
struct ClientAssets;

pub async fn file(uri: Uri) -> HostResult<impl IntoResponse> {
    let path = if uri.path() == "/" { "index.html" } else { uri.path().trim_start_matches('/') };
    let file = path.strip_prefix("client/").map_or_else(|| AppAssets::get(path), ClientAssets::get);
    let file = file.ok_or_else(|| HostError::no_such("file", uri.path()))?;
    Ok(([(header::CONTENT_TYPE, media_type(path))], file.data))
}

fn media_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("json") => "application/json",
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    }
}
