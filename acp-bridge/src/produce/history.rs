use std::collections::{HashMap, HashSet};
use std::path::Path;

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::{ToolCallId, ToolStatus};
use serde_json::Value;

use crate::Error;
use crate::harness::qwen::records::{Function, Message, Part, Payload, Record, Response, result_status};
use crate::open::each_record;

/// The conversation that an agent goes on from, read from one transcript in Qwen Code's form.
///
/// It follows the current branch alone. Calls with no result are left out, since a model refuses those, and so are the
/// readiness markers that trail them. A call that failed keeps its error.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct History {
    /// What to give the model, oldest first.
    pub entries: Vec<Entry>,
    /// The calls that were left out.
    pub unfinished: Vec<ToolCallId>,
    /// The record that the next one follows.
    pub(super) last_kept_uuid: Option<String>,
}

/// One item of a [`History`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Entry {
    /// A prompt.
    User(String),
    /// A reply.
    Assistant(String),
    /// Reasoning.
    Thought(String),
    /// A tool call.
    #[non_exhaustive]
    Call {
        /// Its id.
        id: ToolCallId,
        /// The tool.
        name: String,
        /// Its arguments.
        input: Value,
    },
    /// A call's result.
    #[non_exhaustive]
    Result {
        /// The call's id.
        id: ToolCallId,
        /// How it ended.
        status: ToolStatus,
        /// Its output or error.
        output: String,
    },
}

struct ChainRecord {
    uuid: String,
    parent: Option<usize>,
    entries: Vec<Entry>,
    /// It stands for all that came before, as a compaction or a fork's copy of its parent does.
    replaces_history: bool,
}

impl History {
    /// Reads a transcript, the root's or a child's. A damaged line costs only itself.
    pub fn read(transcript: impl AsRef<Path>) -> Result<Self, Error> {
        let (path, mut records, mut index_by_uuid) = (transcript.as_ref(), Vec::new(), HashMap::new());
        each_record(path, |record| {
            let record: Record<'_> = serde_json::from_slice(record)?;
            let Some(uuid) = record.uuid.filled().map(String::from) else { return Ok(()) };
            // A parent that is not there was on a damaged line, so the record before that stands in.
            let parent = record
                .parent_uuid
                .filled()
                .and_then(|parent| index_by_uuid.get(&*parent).copied().or(records.len().checked_sub(1)));
            index_by_uuid.insert(uuid.clone(), records.len());
            records.push(chain_record(uuid, parent, &record));
            Ok(())
        })
        .map_err(Error::io(path))?;
        if records.is_empty() {
            return Err(Error::Unrecognized { path: path.to_owned(), problem: "has no record to resume from" });
        }
        Ok(Self::from_chain(&records))
    }

    fn from_chain(records: &[ChainRecord]) -> Self {
        let previous =
            |record: &&ChainRecord| record.parent.filter(|_| !record.replaces_history).map(|parent| &records[parent]);
        let (mut answered, mut history) =
            (HashSet::new(), Self { entries: Vec::new(), unfinished: Vec::new(), last_kept_uuid: None });
        for record in std::iter::successors(records.last(), previous) {
            for entry in record.entries.iter().rev() {
                match entry {
                    Entry::Call { id, .. } if !answered.remove(id) => {
                        history.unfinished.push(id.clone());
                        continue;
                    }
                    Entry::Result { id, .. } => drop(answered.insert(id)),
                    _ => {}
                }
                history.last_kept_uuid.get_or_insert_with(|| record.uuid.clone());
                history.entries.push(entry.clone());
            }
        }
        // A result whose call was lost would be refused as well.
        history.entries.retain(|entry| !matches!(entry, Entry::Result { id, .. } if answered.remove(id)));
        history.entries.reverse();
        history.unfinished.reverse();
        history
    }
}

fn chain_record(uuid: String, parent: Option<usize>, record: &Record<'_>) -> ChainRecord {
    let payload: Payload<'_> = record.system_payload.object();
    let embedded = [payload.history, payload.compressed_history].into_iter().find(|history| history.is_some());
    let messages = embedded.map_or_else(|| vec![record.message], Lazy::items);
    let mut entries = Vec::new();
    for message in messages.into_iter().map(Lazy::object::<Message<'_>>) {
        entries.extend(
            message
                .parts
                .items()
                .into_iter()
                .filter_map(|part| parse_entry(part.object(), message.role.is("user"), record)),
        );
    }
    ChainRecord { uuid, parent, entries, replaces_history: embedded.is_some() }
}

fn parse_entry(part: Part<'_>, from_user: bool, record: &Record<'_>) -> Option<Entry> {
    if let Some(text) = part.text.str().filter(|text| !text.trim().is_empty()) {
        let model_entry = if part.thought.bool() == Some(true) { Entry::Thought } else { Entry::Assistant };
        return Some(if from_user { Entry::User(text.into()) } else { model_entry(text.into()) });
    }
    let function: Function<'_> =
        if part.function_call.is_some() { part.function_call } else { part.function_response }.object();
    let (name, id) = (function.name.filled()?, function.id.filled());
    let id = id.unwrap_or(name.clone()).into();
    if part.function_call.is_some() {
        return Some(Entry::Call {
            id,
            name: name.into(),
            input: function.args.raw().map(|input| input.to_value()).unwrap_or_default(),
        });
    }
    let response: Response<'_> = function.response.object();
    let output = [response.output, response.error].into_iter().find_map(Lazy::str).unwrap_or_default().into();
    Some(Entry::Result { id, status: result_status(&record.tool_call_result.object(), &response), output })
}
