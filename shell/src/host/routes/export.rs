//! The route that writes a session as a file to download.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, Query, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use offshoot_sdk::{AgentId, Catalog, Event, Export, Reducer, Scope};
use serde::Deserialize;

use super::language::Language;
use crate::export::{self, Format};
use crate::host::error::{HostErrorKind, HostResult, blocking};
use crate::host::state::Host;

#[derive(Deserialize)]
struct ExportQuery {
    format: Format,
    /// False leaves out all content.
    content: Option<bool>,
}

pub fn routes() -> Router<Arc<Host>> {
    Router::new().route("/api/sessions/{id}/export", get(download))
}

/// The file is always a download, and its name has nothing of the session in it. So a page is never opened in the
/// origin that holds the token, and no text of a transcript reaches a header.
async fn download(
    State(host): State<Arc<Host>>,
    Path(id): Path<String>,
    Query(ExportQuery { format, content }): Query<ExportQuery>,
    Language(catalog): Language,
) -> HostResult<Response> {
    blocking(move || {
        let export = read(&host, &id)?;
        let export = if content == Some(false) { export.without_content() } else { export };
        let export = if format == Format::Otlp { export } else { in_language(export, &catalog) };
        let mut body = Vec::new();
        export::write(export, format, &catalog, &mut body).map_err(|error| HostErrorKind::Unreadable.because(error))?;
        let (media_type, extension) = match format {
            Format::Html => ("text/html; charset=utf-8", "html"),
            Format::Markdown => ("text/markdown; charset=utf-8", "md"),
            Format::Json => ("application/json", "json"),
            Format::Otlp => ("application/json", "otlp.json"),
        };
        let disposition = format!("attachment; filename=\"offshoot-session.{extension}\"");
        Ok(([(header::CONTENT_TYPE, media_type), (header::CONTENT_DISPOSITION, &disposition)], body).into_response())
    })
    .await
}

/// The host keeps only the start of a tool's output, so the files are read again. A session that is known only from
/// hooks or a proxy has none, and is exported as the host has it.
fn read(host: &Host, id: &str) -> HostResult<Export> {
    let follower = host.monitor.open_lazily(id, &Scope::tree())?;
    Ok(match follower.file() {
        Some(file) => file.export()?,
        None => follower.export(),
    })
}

fn in_language(export: Export, catalog: &Catalog) -> Export {
    let mut reducer = Reducer::new().catalog(catalog.clone());
    reducer.apply(Event::new(AgentId::root(), export));
    reducer.into_export()
}
