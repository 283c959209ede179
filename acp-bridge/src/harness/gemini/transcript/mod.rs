//! The decoders for the files of one session: its root files, and one file for each child.
//!
//! A transcript is a log of changes to a list of messages. Gemini CLI replays it to get the history that the model
//! still sees. These decoders keep everything that happened, including the turns that were compacted or rewound.

mod calls;
mod changes;
mod conversation;
mod document;
mod links;
mod matching;
mod prompts;
mod replies;
mod turn;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use offshoot_sdk::AgentId;

use self::conversation::Conversation;
use self::document::TranscriptFile;
pub(super) use self::document::read_document;
use self::links::SharedLinks;
use super::store::RootFiles;
use super::{layout, lock, project};
use crate::harness::{Decoder, Output};

/// What the decoders of one session's root files share.
struct RootState {
    conversation: Conversation,
    links: SharedLinks,
    /// Whether a file has just grown, so that the harness may be in the middle of a change of several lines.
    may_be_writing: bool,
}

impl RootState {
    /// Emits what can only be decided once all files have been read to their ends.
    fn settle(&mut self, out: &mut Output<'_>) {
        let latest_unmatched_start = lock(&self.links).match_children(out);
        if !self.may_be_writing {
            self.conversation.settle(latest_unmatched_start, out);
        }
    }
}

/// Decodes one root file. The decoder of the first file asks for all other files of the session.
pub(super) struct RootDecoder {
    state: Arc<Mutex<RootState>>,
    file: TranscriptFile,
    /// `None` in the decoder of a later file.
    root_files: Option<RootFiles>,
    /// The session id whose children have been asked for.
    children_of: Option<String>,
    has_grown: bool,
    has_caught_up: bool,
}

impl RootDecoder {
    pub fn new(path: &Path, root_files: RootFiles) -> Self {
        let links = SharedLinks::default();
        let conversation = Conversation::new(AgentId::root(), links.clone());
        let state = Arc::new(Mutex::new(RootState { conversation, links, may_be_writing: false }));
        Self { root_files: Some(root_files), ..Self::of_later_file(path, state) }
    }

    fn of_later_file(path: &Path, state: Arc<Mutex<RootState>>) -> Self {
        let file = TranscriptFile::new(path);
        Self { state, file, root_files: None, children_of: None, has_grown: false, has_caught_up: false }
    }

    /// Asks for the session's other root files, and for any that appear later.
    fn read_other_root_files(&self, root_files: RootFiles, out: &mut Output<'_>) {
        let state = self.state.clone();
        let mut requested: HashSet<PathBuf> = HashSet::from([out.path().to_owned()]);
        out.probe(move |out| {
            for path in root_files.of_root(out.path()) {
                if requested.insert(path.clone()) {
                    read_file(&path, Self::of_later_file(&path, state.clone()), out);
                }
            }
            out.is_following()
        });
    }

    /// Asks for the children's files. Their folder is named by the whole id, which is in the header.
    fn read_children(&mut self, out: &mut Output<'_>) {
        let Some(root_files) = &self.root_files else { return };
        let state = lock(&self.state);
        if state.conversation.is_child || (self.children_of.is_some() && state.conversation.session_id.is_none()) {
            return;
        }
        let id = state.conversation.session_id.clone().or_else(|| root_files.session_id(out.path()));
        let Some(id) = id.filter(|id| self.children_of.as_ref() != Some(id)) else { return };
        let links = state.links.clone();
        out.read_folder(out.path().with_file_name(layout::children_folder_name(&id)), move |path, out| {
            if layout::has_transcript_extension(path) && !layout::stem(path).starts_with('.') {
                let child = AgentId::from(layout::stem(path));
                lock(&links).add_file(&child);
                let conversation = Conversation::new(child, links.clone());
                read_file(path, ChildDecoder { conversation, file: TranscriptFile::new(path) }, out);
            }
        });
        self.children_of = Some(id);
    }
}

fn read_file(path: &Path, decoder: impl Decoder + 'static, out: &mut Output<'_>) {
    if layout::is_document(path) { out.read_document(path, decoder) } else { out.read_lines(path, decoder) }
}

/// Whether the input is a pipe, beside which no other file is read.
fn is_pipe(out: &Output<'_>) -> bool {
    out.path().as_os_str().is_empty()
}

impl Decoder for RootDecoder {
    fn start(&mut self, out: &mut Output<'_>) {
        let Some(root_files) = self.root_files.clone().filter(|_| !is_pipe(out)) else { return };
        project::read_project(out);
        self.read_other_root_files(root_files, out);
        let state = self.state.clone();
        out.after_files(move |out| {
            lock(&state).settle(out);
            true
        });
    }

    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        self.has_grown = true;
        self.file.decode(record, &mut lock(&self.state).conversation, out)
    }

    fn damaged(&mut self, remains: &[u8], out: &mut Output<'_>) {
        lock(&self.state).conversation.on_damage(remains, out);
    }

    /// A reply and its calls are written as two lines, one right after the other, and the first alone looks like the
    /// end of the turn. So when a followed log has grown, the turn is not ended until the next poll finds nothing new.
    fn caught_up(&mut self, out: &mut Output<'_>) {
        lock(&self.state).conversation.turn.first_prompt.caught_up(out);
        if is_pipe(out) {
            return lock(&self.state).settle(out);
        }
        self.read_children(out);
        let has_grown = std::mem::take(&mut self.has_grown) && self.has_caught_up;
        self.has_caught_up = true;
        let mut state = lock(&self.state);
        state.may_be_writing =
            has_grown && out.is_following() && !layout::is_document(out.path()) && state.conversation.is_unsettled();
        if state.may_be_writing {
            out.poll_again();
        }
    }
}

struct ChildDecoder {
    conversation: Conversation,
    file: TranscriptFile,
}

impl Decoder for ChildDecoder {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        self.file.decode(record, &mut self.conversation, out)
    }

    fn damaged(&mut self, remains: &[u8], out: &mut Output<'_>) {
        self.conversation.on_damage(remains, out);
    }

    fn caught_up(&mut self, out: &mut Output<'_>) {
        self.conversation.settle(None, out);
    }
}
