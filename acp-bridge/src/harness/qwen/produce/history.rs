//! Reads a transcript in Qwen Code's format back into the list of messages that an agent gives its model when it
//! resumes. Each record names its parent record, so the conversation is found by following those links back from the
//! last record.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::{ToolCallId, ToolStatus};
use serde_json::Value;

use crate::Error;
use crate::harness::Harness;
use crate::harness::kit::each_record;
use crate::harness::qwen::Qwen;
use crate::harness::qwen::records::{Function, Message, Part, Payload, Record, Response, result_status};

/// The conversation from which an agent resumes, read from one transcript in Qwen Code's format.
///
/// The history holds only the current branch: the last record and its ancestors. Tool calls that have no result are
/// left out, because a model's API rejects them. The readiness records that follow such calls are left out too. A call
/// that failed is kept, with its error.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct History {
    /// The entries to give the model, oldest first.
    pub entries: Vec<Entry>,
    /// The ids of the tool calls that were left out because they have no result.
    pub unfinished: Vec<ToolCallId>,
    /// The `uuid` of the newest record that has an entry in the history. A resumed writer continues from that record.
    pub(super) last_kept_uuid: Option<String>,
}

/// One item of a [`History`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Entry {
    /// A prompt from the user.
    User(String),
    /// A reply from the model.
    Assistant(String),
    /// The model's reasoning.
    Thought(String),
    /// A tool call.
    #[non_exhaustive]
    Call {
        /// The id of the call.
        id: ToolCallId,
        /// The name of the tool.
        name: String,
        /// The arguments of the call.
        input: Value,
    },
    /// The result of a tool call.
    #[non_exhaustive]
    Result {
        /// The id of the call.
        id: ToolCallId,
        /// How the call ended.
        status: ToolStatus,
        /// The output of the call, or its error message.
        output: String,
    },
}

/// One record of the transcript, with the link to its parent record.
struct ChainRecord {
    uuid: String,
    /// The index of the parent in the list of records.
    parent: Option<usize>,
    entries: Vec<Entry>,
    /// Whether the record holds the whole earlier conversation, so that its ancestors are not read. A compaction does,
    /// and so does a forked agent's copy of its parent's history.
    replaces_history: bool,
}

impl History {
    /// Reads the transcript of the root or of a child. A damaged line is skipped, and the other lines are still read.
    pub fn read(transcript: impl AsRef<Path>) -> Result<Self, Error> {
        let path = transcript.as_ref();
        let mut records = Vec::new();
        let mut index_by_uuid = HashMap::new();
        each_record(path, |record| {
            let record: Record<'_> = serde_json::from_slice(record)?;
            let Some(uuid) = record.uuid.filled().map(String::from) else { return Ok(()) };
            // If the parent is not found, it was on a damaged line. Use the previous record as the parent instead.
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
            return Err(Error::Unrecognized {
                harnesses: vec![Qwen.title().to_owned()],
                path: path.to_owned(),
                problem: "has no record to resume from",
            });
        }
        Ok(Self::from_chain(&records))
    }

    /// Builds the history by following parent links back from the last record.
    ///
    /// In this direction a result comes before its call, so a call whose result has not been seen is unfinished. For
    /// example, the records "prompt, call A, result A, call B" give the first three as entries, and B as unfinished.
    fn from_chain(records: &[ChainRecord]) -> Self {
        let previous = |record: &&ChainRecord| {
            if record.replaces_history { None } else { record.parent.map(|parent| &records[parent]) }
        };
        let mut answered = HashSet::new();
        let mut history = Self { entries: Vec::new(), unfinished: Vec::new(), last_kept_uuid: None };
        for record in std::iter::successors(records.last(), previous) {
            for entry in record.entries.iter().rev() {
                match entry {
                    Entry::Call { id, .. } => {
                        let has_result = answered.remove(id);
                        if !has_result {
                            history.unfinished.push(id.clone());
                            continue;
                        }
                    }
                    Entry::Result { id, .. } => drop(answered.insert(id)),
                    _ => {}
                }
                history.last_kept_uuid.get_or_insert_with(|| record.uuid.clone());
                history.entries.push(entry.clone());
            }
        }
        // A model's API also rejects a result that has no call. The ids left in `answered` belong to such results.
        for entry in std::mem::take(&mut history.entries) {
            let lacks_call = match &entry {
                Entry::Result { id, .. } => answered.remove(id),
                _ => false,
            };
            if !lacks_call {
                history.entries.push(entry);
            }
        }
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

/// Converts one part of a message into an entry. A call or a result that has no id uses the tool's name as its id.
fn parse_entry(part: Part<'_>, from_user: bool, record: &Record<'_>) -> Option<Entry> {
    if let Some(text) = part.text.str().filter(|text| !text.trim().is_empty()) {
        let model_entry = if part.thought.bool() == Some(true) { Entry::Thought } else { Entry::Assistant };
        return Some(if from_user { Entry::User(text.into()) } else { model_entry(text.into()) });
    }
    let function: Function<'_> =
        if part.function_call.is_some() { part.function_call } else { part.function_response }.object();
    let name = function.name.filled()?;
    let id = function.id.filled().unwrap_or(name.clone()).into();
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
