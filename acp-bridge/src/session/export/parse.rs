//! Parses and checks the JSON of an export. Every version of the format that was ever released must be read here.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashSet;
use offshoot_sdk::decode::Lazy;
use offshoot_sdk::{
    AttachmentData, Body, Diagnostic, DiagnosticKind, Export, ExportedRequest, RawJson, Session, Timestamp,
};
use serde::Deserialize;

/// The fields that every version has. They are read first, because the rest of a later version may look different.
#[derive(Deserialize)]
struct Header {
    format: Option<String>,
    version: Option<u64>,
}

/// What an export has beyond its session, and the raw JSON within the session's blocks.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope<'a> {
    as_of: Option<Timestamp>,
    has_content: Option<bool>,
    #[serde(default)]
    requests: Vec<ExportedRequest>,
    #[serde(default)]
    attachments: BTreeMap<String, AttachmentData>,
    #[serde(borrow)]
    agents: Vec<RawAgent<'a>>,
}

#[derive(Deserialize)]
struct RawAgent<'a> {
    #[serde(borrow)]
    blocks: Option<Vec<RawBlock<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RawBlock<'a> {
    #[serde(borrow)]
    raw_input: Lazy<'a>,
    #[serde(borrow)]
    raw_output: Lazy<'a>,
}

/// Returns the export, or a sentence that says what is wrong with it.
pub(super) fn export(mut json: Vec<u8>) -> Result<Export, String> {
    let header: Header = serde_json::from_slice(&json).map_err(damaged)?;
    let is_marked = header.format.as_deref() == Some(Export::FORMAT);
    match header.version {
        Some(version) if is_marked && version > Export::VERSION.into() => {
            return Err(format!("the export has version {version}, which needs a later release of Offshoot"));
        }
        None if is_marked => return Err("the export is damaged: it has no version".to_owned()),
        _ => {}
    }
    let Envelope { as_of, has_content, requests, attachments, agents } =
        serde_json::from_slice(&json).map_err(damaged)?;
    let (raw_fields, ranges) = copy_raw_fields(agents, &json);
    for range in ranges {
        blank(&mut json[range]);
    }
    let mut session: Session = serde_json::from_slice(&json).map_err(damaged)?;
    check_tree(&session)?;
    let blocks = session.agents.iter_mut().flat_map(|agent| agent.blocks.get_or_insert_default());
    for (block, [raw_input, raw_output]) in blocks.zip(raw_fields) {
        if let Body::Tool(tool) = &mut block.body {
            tool.raw_input = raw_input;
            tool.raw_output = raw_output;
        }
    }
    if !is_marked {
        let message = "the output of `--json` has only a part of a session; `offshoot export` saves all of it";
        session.diagnostics.push(Diagnostic::new(DiagnosticKind::Missing, message));
    }
    let mut export = Export::new(session, as_of);
    export.has_content = has_content.unwrap_or(true);
    export.requests = requests;
    export.attachments = attachments;
    Ok(export)
}

/// Returns each block's raw input and output as they are written, and the places in `json` where they are.
///
/// A block is deserialized through a buffer, which would sort the keys of these fields, round their numbers, and fail
/// on a number that is too large. So they are taken out of the text before that, and put back afterwards.
fn copy_raw_fields(agents: Vec<RawAgent<'_>>, json: &[u8]) -> (Vec<[Option<RawJson>; 2]>, Vec<Range<usize>>) {
    let mut ranges = Vec::new();
    let mut copy = |field: Lazy<'_>| {
        if field.is_some() {
            let start = field.json().as_ptr().addr() - json.as_ptr().addr();
            ranges.push(start..start + field.json().len());
        }
        field.raw()
    };
    let blocks = agents.into_iter().flat_map(|agent| agent.blocks).flatten();
    (blocks.map(|block| [copy(block.raw_input), copy(block.raw_output)]).collect(), ranges)
}

/// Replaces a JSON value with `0`. Everything after it keeps its line and column, for the messages of errors.
fn blank(value: &mut [u8]) {
    value.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    value[0] = b'0';
}

/// Frontends rely on the agents being one tree, with each parent before its children.
fn check_tree(session: &Session) -> Result<(), String> {
    let mut earlier = HashSet::default();
    for agent in &session.agents {
        let has_place = agent.parent_id.as_ref().map_or(earlier.is_empty(), |parent| earlier.contains(parent));
        if !has_place || !earlier.insert(&agent.id) {
            return Err(format!("the export is damaged: the agent `{}` does not fit into the tree", agent.id));
        }
    }
    Ok(())
}

fn damaged(error: serde_json::Error) -> String {
    if error.is_eof() { "the export is cut short".to_owned() } else { format!("the export is damaged: {error}") }
}
