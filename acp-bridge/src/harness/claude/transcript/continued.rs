//! Reads on in the transcript that a `continued-in` record names, as `/background` writes it.
//!
//! That transcript begins with a copy of the conversation. A second decoder takes over the state of the first and skips
//! the records that it has seen, so the two files read like one.

use std::mem::{replace, take};
use std::path::PathBuf;

use offshoot_sdk::{AgentId, EventKind};

use super::{TranscriptDecoder, TranscriptKind};
use crate::harness::Output;
use crate::harness::claude::files::SessionFiles;
use crate::harness::claude::project_index::Reach;
use crate::harness::claude::records::TranscriptRecord;

#[derive(Default)]
pub(super) struct Continuation {
    /// The session that the last `continued-in` record names, unless the conversation went on in this file after it.
    pub next: Option<String>,
    /// Whether another decoder has taken over, because the conversation continues in the next transcript.
    pub is_handed_over: bool,
    /// Whether this transcript continues an earlier one.
    pub has_origin: bool,
    /// Whether it does so under another session id.
    pub has_new_id: bool,
}

impl TranscriptDecoder {
    /// Call this for each prompt, reply and result. If the old session is resumed, the new one is only a fork of it.
    pub(super) fn cancel_continuation(&mut self, out: &mut Output<'_>) {
        self.continuation.next = None;
        if self.continuation.is_handed_over {
            out.read_again();
        }
    }

    /// Whether the record is part of the copy with which a continuation begins.
    pub(super) fn is_from_origin(&self, record: &TranscriptRecord<'_>, inherited: bool) -> bool {
        let is_marked = inherited || record.forked_from.is_some();
        self.continuation.has_origin && (is_marked || self.chain.is_in_earlier_file(record.uuid))
    }

    /// Call this at the end of the file. Requests the next transcript as soon as it exists.
    pub(super) fn hand_over(&mut self, out: &mut Output<'_>) {
        let is_root = self.kind == TranscriptKind::Session && self.files.owner == AgentId::root();
        if !is_root || self.continuation.is_handed_over {
            return;
        }
        let Some(path) = self.next_transcript() else { return };
        self.continuation.is_handed_over = true;
        if out.is_following() && !path.exists() {
            self.watch_worktrees_for(path.clone(), out);
        }
        let files = SessionFiles { transcript: path.as_path().into(), ..self.files.clone() };
        let mut next = Self::new(files, AgentId::root(), TranscriptKind::Session);
        next.messages = replace(&mut self.messages, next.messages);
        next.chain = take(&mut self.chain).in_next_file();
        next.exit.is_fork = self.exit.is_fork;
        next.identified = self.identified;
        next.continuation.has_origin = true;
        next.continuation.has_new_id = path.file_name() != self.files.transcript.file_name();
        next.prefix.finish();
        out.read_lines(path, next);
    }

    /// The transcript of the session that this one continues in, or else this session's next part in another project.
    fn next_transcript(&mut self) -> Option<PathBuf> {
        let (own, projects) = (&*self.files.transcript, &self.files.siblings.projects);
        let Some(session) = self.continuation.next.take() else {
            return projects.split.later_parts(own).into_iter().next();
        };
        let beside = own.with_file_name(format!("{session}.jsonl"));
        (beside != own).then(|| projects.locate(beside.clone()).unwrap_or(beside))
    }

    /// Reads the session again if the next transcript appears in a worktree's project, and not at the `expected` path.
    fn watch_worktrees_for(&self, expected: PathBuf, out: &mut Output<'_>) {
        let projects = self.files.siblings.projects.clone();
        out.probe(move |out| {
            let is_awaited = !expected.exists();
            let has_records = |place: &PathBuf| place.metadata().is_ok_and(|file| file.len() > 0);
            if is_awaited && projects.other_places(&expected, Reach::Repository).iter().any(has_records) {
                out.read_again();
            }
            is_awaited
        });
    }

    /// Call this when the next transcript is first found. Its process and its hooks know the session by the new id.
    pub(super) fn start_continuation(&self, session: &str, out: &mut Output<'_>) {
        out.emit(self.messages.decoder.context.event(EventKind::Alias { alias: session.into() }).at(None));
        let mut facts = self.files.shared.lock();
        facts.continued_as = Some(session.to_owned());
        facts.has_copied_history = true;
    }
}
