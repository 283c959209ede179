//! What `offshoot export` and the host's download share: the formats, and writing an export in each of them.

mod modules;
mod page;
mod trees;
pub mod web_files;

use std::io::{self, Write};

use anyhow::{Result, bail};
use offshoot_otlp::{Options, Trace};
use offshoot_sdk::{Catalog, Export, ExportedRequest, Reducer, Timestamp};

use crate::context::clock;
use crate::render;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// One web page that works offline
    Html,
    /// A document for GitHub and the like
    #[value(alias = "md")]
    #[serde(alias = "md")]
    Markdown,
    /// Data that tree, show and export open again
    Json,
    /// An OpenTelemetry trace
    Otlp,
}

/// Writes the export. A trace is written with its default options, and so without the conversation's text.
pub fn write(export: Export, format: Format, catalog: &Catalog, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Html => page::write(export, catalog, out),
        Format::Markdown => out.write_all(export.into_markdown(catalog).as_bytes()),
        Format::Json => {
            serde_json::to_writer(&mut *out, &export)?;
            writeln!(out)
        }
        Format::Otlp => {
            let requests = export.requests.iter().map(ExportedRequest::as_request);
            Trace::new(&export.session, requests, &Options::new()).write_json(out)
        }
    }
}

/// Returns the time against which the timers of a session that has been read are drawn. `now` is the flag `--now`.
///
/// The clock of an opened export stands still. If its agents were at work, a note says so on standard error, because
/// they have probably finished since.
pub fn time_shown(reducer: &Reducer, now: Option<Timestamp>, catalog: &Catalog) -> Result<Timestamp> {
    let Some(export) = reducer.opened_export() else { return Ok(now.unwrap_or_else(clock)) };
    if now.is_some() {
        bail!("an export has the session at one moment only, so --now cannot be used with it");
    }
    if let Some(time) = export.as_of {
        render::warn_that(&catalog.format("cli.exportedAtWork", &[("time", &time)]), catalog);
    }
    Ok(export.as_of.unwrap_or_else(clock))
}
