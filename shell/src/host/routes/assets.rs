//! Serves the static files of the web interface and of the JavaScript client.

use axum::http::{Uri, header};
use axum::response::IntoResponse;

use crate::export::web_files;
use crate::host::error::{HostError, HostResult};

pub async fn file(uri: Uri) -> HostResult<impl IntoResponse> {
    let path = if uri.path() == "/" { "/index.html" } else { uri.path() };
    let folder = if path.starts_with("/client/") { "" } else { "/app" };
    let file = web_files::get(&format!("{folder}{path}")).ok_or_else(|| HostError::no_such("file", uri.path()))?;
    Ok(([(header::CONTENT_TYPE, media_type(path))], file))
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
