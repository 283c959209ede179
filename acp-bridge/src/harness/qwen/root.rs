//! The decoder for the root transcript of a Qwen Code session. It asks for the children's transcripts and sidecars to
//! be read, watches the session's process, and decodes its own records like those of any other transcript.

use super::layout::{children_folder, is_chat};
use super::process::ProcessWatcher;
use super::sidecar::MetaFileDecoder;
use super::state::QwenDecoder;
use crate::harness::{Decoder, Output};

pub(super) struct RootDecoder(QwenDecoder);

impl RootDecoder {
    pub fn new() -> Self {
        Self(QwenDecoder::of_root())
    }
}

impl Decoder for RootDecoder {
    fn start(&mut self, out: &mut Output<'_>) {
        read_children(out);
        if out.scope().wants_tree() && is_chat(out.path()) {
            ProcessWatcher::start(out);
        }
    }

    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        self.0.record(record, out)
    }

    fn damaged(&mut self, remains: &[u8], out: &mut Output<'_>) {
        self.0.damaged(remains, out);
    }

    fn caught_up(&mut self, out: &mut Output<'_>) {
        self.0.first_prompt.caught_up(out);
    }

    fn missing(&mut self, out: &mut Output<'_>) {
        self.0.missing(out);
    }
}

fn read_children(out: &mut Output<'_>) {
    let Some(folder) = children_folder(out.path()) else { return };
    out.read_folder(folder, |path, out| {
        let Some(name) = path.file_name().and_then(|name| name.to_str()?.strip_prefix("agent-")) else { return };
        if let Some(id) = name.strip_suffix(".meta.json") {
            out.read_document(path, MetaFileDecoder(id.into()));
        } else if let Some(id) = name.strip_suffix(".jsonl") {
            out.read_lines(path, QwenDecoder::of_child(id.into()));
        }
    });
}
