//! `offshoot search`: finds text in the conversations of all sessions, and prints each hit as soon as it is found.

mod lines;

use std::io::{self, BufWriter, Write};

use anyhow::Result;
use clap::error::ErrorKind;
use offshoot_acp_bridge::search::{Hits, Query};

use self::lines::HitLines;
use super::ls::{Paging, searched_folders};
use crate::context::{Context, clock};
use crate::filter::SessionFilter;
use crate::render::line::{Line, Tone};
use crate::render::{self, RenderOptions};
use crate::selection::ContentFilter;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The text to find, as it is written but in any letter case. Put -- before a text that begins with a dash
    #[arg(required = true)]
    text: Vec<String>,

    #[command(flatten)]
    filter: SessionFilter,

    #[command(flatten)]
    content: ContentFilter,

    #[command(flatten)]
    paging: Paging,

    /// Print the hits as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(context: &Context, args: Args) -> Result<()> {
    let query = Query::new(&args.text.join(" "))
        .unwrap_or_else(|error| clap::Error::raw(ErrorKind::ValueValidation, format!("{error}\n")).exit());
    let (offset, limit) = args.paging.offset_and_limit(args.json);
    let selection = args.content.selection(&args.filter, &context.catalog);
    let mut hits = args.filter.bridge(&context.bridge).search(query, selection).stops_early(limit < usize::MAX);
    hits.by_ref().take(offset).for_each(drop);
    if args.json {
        print_json(&mut hits, limit)?;
    } else {
        print_text(&mut hits, limit, &args, context)?;
    }
    render::warn(&hits.diagnostics(), None, &context.catalog);
    Ok(())
}

/// Prints a `SearchResults` hit by hit, because a common word can have millions.
fn print_json(hits: &mut Hits, limit: usize) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    write!(out, r#"{{"hits":"#)?;
    serde::Serializer::collect_seq(&mut serde_json::Serializer::new(&mut out), hits.take(limit))?;
    write!(out, r#","more":{},"diagnostics":"#, hits.next().is_some())?;
    serde_json::to_writer(&mut out, &hits.diagnostics())?;
    writeln!(out, "}}")?;
    out.flush()
}

fn print_text(hits: &mut Hits, limit: usize, args: &Args, context: &Context) -> io::Result<()> {
    let options = RenderOptions::for_stdout(&context.catalog, clock());
    let mut lines = HitLines::new(&context.bridge, options);
    let mut shown = 0;
    while shown < limit
        && let Some(first) = hits.next()
    {
        let ready = hits.size_hint().0.min(limit - shown - 1);
        let batch: Vec<_> = [first].into_iter().chain(hits.take(ready)).collect();
        shown += batch.len();
        render::print(lines.render(&batch))?;
    }
    if shown == 0 {
        let key = if args.filter.is_set() || args.content.is_set() { "cli.noHitsInSelection" } else { "cli.noHits" };
        let folders = searched_folders(&args.filter.bridge(&context.bridge));
        let no_hits = || Line::of(Tone::Plain, &options.catalog.format(key, &[("folders", &folders)]));
        render::print([args.paging.missing_page(options).unwrap_or_else(no_hits)])
    } else if hits.next().is_some() {
        render::print([Line::new(), args.paging.next_page(options)])
    } else {
        Ok(())
    }
}
