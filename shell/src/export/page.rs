//! Writes an export as one web page that makes no request. `web/export` has the page's own scripts.
//!
//! The session is in the page as JSON, in many small data blocks. The scripts parse a block only when it comes into
//! view, so a large session opens quickly. `web/export/store.js` reads these blocks by their ids.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use offshoot_sdk::{Block, Body, Catalog, Diff, Export, Preview};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::{modules, trees, web_files};
use crate::markup::Highlighter;
use crate::render::text;

/// How many of a conversation's blocks are parsed together.
const PAGE_BLOCKS: usize = 200;

/// What the page needs before it can draw anything.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Index<'a> {
    /// The export without its blocks, requests and attachments.
    export: &'a Export,
    /// The number of blocks of each agent, in the order of the agents.
    block_counts: Vec<usize>,
    page_blocks: usize,
    /// The name for people of the session's harness.
    harness_title: &'a str,
}

pub fn write(mut export: Export, catalog: &Catalog, out: &mut dyn Write) -> io::Result<()> {
    // The conversation of a child that cannot be opened is not shown, so it is not in the file either.
    let take_blocks = |agent: &mut offshoot_sdk::Agent| {
        let blocks = agent.blocks.take().unwrap_or_default();
        if agent.can_open() { blocks } else { Vec::new() }
    };
    let mut conversations: Vec<_> = export.session.agents.iter_mut().map(take_blocks).collect();
    let attachments = std::mem::take(&mut export.attachments);
    export.requests.clear();

    write_start(export.session.title.as_deref(), catalog, out)?;
    let registry = crate::harnesses::registry();
    let harness = &export.session.harness;
    let index = Index {
        export: &export,
        block_counts: conversations.iter().map(Vec::len).collect(),
        page_blocks: PAGE_BLOCKS,
        harness_title: registry.harness_title(harness).unwrap_or(harness),
    };
    write_data("index", &index, out)?;
    let mut highlighter = Highlighter::default();
    for (agent, blocks) in conversations.iter_mut().enumerate() {
        blocks.iter_mut().for_each(prepare_call);
        for (page, blocks) in blocks.chunks(PAGE_BLOCKS).enumerate() {
            write_data(&format!("blocks-{agent}-{page}"), &blocks, out)?;
            write_data(&format!("trees-{agent}-{page}"), &trees::of_blocks(blocks, &mut highlighter), out)?;
        }
    }
    write_data("trees", &trees::of_session(&export.session, &mut highlighter), out)?;
    for (data_id, content) in &attachments {
        write_data(&format!("attachment-{data_id}"), content, out)?;
    }
    writeln!(out, "</body>\n</html>")
}

fn write_start(title: Option<&str>, catalog: &Catalog, out: &mut dyn Write) -> io::Result<()> {
    let import_map = modules::import_map();
    let styles = modules::styles();
    let start_script = format!("import '{}';", modules::MAIN);
    let policy = format!(
        "default-src 'none'; script-src {} {} data:; style-src {}; img-src data:; base-uri 'none'; form-action 'none'",
        hash_source(&import_map),
        hash_source(&start_script),
        hash_source(&styles),
    );
    let language = escape(catalog.language());
    let title = escape(&text::one_line(title.unwrap_or(catalog.get("web.session.untitled"))));
    let no_script = escape(catalog.get("web.export.noScript"));
    let icon = BASE64_STANDARD.encode(web_files::get("/app/icon.svg").unwrap_or_default());
    write!(
        out,
        r#"<!doctype html>
<html lang="{language}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta http-equiv="X-DNS-Prefetch-Control" content="off">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="referrer" content="no-referrer">
<title>{title}</title>
<link rel="icon" href="data:image/svg+xml;base64,{icon}">
<style>{styles}</style>
<script type="importmap">{import_map}</script>
<script type="module">{start_script}</script>
</head>
<body>
<noscript><p>{no_script}</p></noscript>
<div id="app"></div>
"#
    )
}

/// Allows one inline script or style in a content security policy.
fn hash_source(text: &str) -> String {
    format!("'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(text)))
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}

/// Only `<` can end a script element or change how it is parsed. In JSON it occurs only inside strings, where an
/// escape can replace it.
fn write_data(id: &str, value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    let json = serde_json::to_string(value)?.replace('<', "\\u003c");
    writeln!(out, r#"<script type="application/json" id="{}">{json}</script>"#, escape(id))
}

/// Compares the lines of a call's diffs, and removes what the page does not show: the raw output, and a raw input that
/// would only repeat a file's text or a child's prompt.
fn prepare_call(block: &mut Block) {
    if let Body::Tool(tool) = &mut block.body {
        tool.raw_output = None;
        if let Some(Preview::Diff { diffs }) = &mut tool.preview {
            diffs.iter_mut().for_each(Diff::compare);
            tool.raw_input = None;
        } else if tool.is_launch() {
            tool.raw_input = None;
        }
    }
}
