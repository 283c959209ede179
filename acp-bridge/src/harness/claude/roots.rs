//! Finds the transcript with which a session begins, from any of the session's transcripts, and the date at which the
//! last of them ends.

use std::path::{Path, PathBuf};

use super::first_record::FirstRecord;
use super::last_records::conversation_end;
use super::layout;
use super::project_index::Reach;
use super::sibling_index::SiblingIndex;
use crate::harness::SessionDate;
use crate::harness::inputs;
use crate::harness::kit::is_safe_name;

/// Far more often than a session is sent to the background. A longer chain is taken for a cycle.
const MAX_CONTINUATIONS: usize = 64;

/// The root transcript, or `None` if this transcript is a root itself or its root is gone.
pub(super) fn root_of(transcript: &Path, index: &SiblingIndex) -> Option<PathBuf> {
    let mut root = parent_transcript(transcript, index)?;
    for _ in 0..MAX_CONTINUATIONS {
        match FirstRecord::of(&root).and_then(|first| index.origins.origin_of(&first)) {
            Some(origin) => root = origin,
            None => return Some(root),
        }
    }
    None
}

/// The session's transcript that this one directly belongs to.
///
/// A file under `<session>/subagents/` belongs to `<session>.jsonl`, which may be in another project. Any other
/// `agent-<id>.jsonl` belongs to the session that its first record names. A session's own file belongs to its lead if
/// it is a teammate's, and otherwise to the transcript that it continues.
fn parent_transcript(transcript: &Path, index: &SiblingIndex) -> Option<PathBuf> {
    if layout::agent_of(transcript).is_some() {
        if let Some(root) = layout::root_above(transcript) {
            return index.projects.locate(root);
        }
        let session = FirstRecord::of(transcript)?.session.filter(|session| is_safe_name(session))?;
        let root = transcript.with_file_name(format!("{session}.jsonl"));
        return inputs::metadata(&root).is_ok_and(|root| root.is_file() && root.len() > 0).then_some(root);
    }
    match FirstRecord::of(transcript) {
        Some(first) => {
            let first_part = || index.projects.split.first_part(transcript);
            index.lead_transcript(&first).or_else(first_part).or_else(|| index.origins.origin_of(&first))
        }
        // Bookkeeping, such as a title, can be written to the old place after the conversation has moved.
        None => {
            let mut places = index.projects.other_places(transcript, Reach::Everywhere).into_iter();
            places.find(|place| FirstRecord::of(place).is_some())
        }
    }
}

/// The files of the root's conversation that begins in this transcript, in order.
pub(super) fn parts_of(transcript: &Path, index: &SiblingIndex) -> Vec<PathBuf> {
    let mut parts = vec![transcript.to_owned()];
    parts.extend(index.projects.split.later_parts(transcript));
    for _ in 0..MAX_CONTINUATIONS {
        let next = parts.last().and_then(|last| conversation_end(last).1);
        let beside = next.map(|session| transcript.with_file_name(format!("{session}.jsonl")));
        match beside.and_then(|beside| index.projects.locate(beside)) {
            Some(continuation) if !parts.contains(&continuation) => parts.push(continuation),
            _ => break,
        }
    }
    parts
}

/// The date of the conversation that begins in this transcript.
pub(super) fn date_of(transcript: &Path, index: &SiblingIndex) -> SessionDate {
    let last_part = index.projects.split.later_parts(transcript).pop();
    let part_end = last_part.map(|part| conversation_end(&part)).filter(|(date, _)| matches!(date, SessionDate::At(_)));
    let (mut date, mut next) = part_end.unwrap_or_else(|| conversation_end(transcript));
    for _ in 0..MAX_CONTINUATIONS {
        let beside = next.map(|session| transcript.with_file_name(format!("{session}.jsonl")));
        let Some(continuation) = beside.and_then(|beside| index.projects.locate(beside)) else { break };
        let later_date;
        (later_date, next) = conversation_end(&continuation);
        if matches!(later_date, SessionDate::At(_)) {
            date = later_date;
        }
    }
    date
}
