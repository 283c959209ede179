//! Support for the Qwen Code harness: recognizes its transcripts, lists them and creates their decoder.
//!
//! In a project's folder, the root's transcript is `chats/<session>.jsonl`. The transcripts and sidecars of all its
//! descendants are in `subagents/<session>/`.

mod calls;
mod layout;
mod open_calls;
pub mod produce;
mod records;
mod results;
mod root;
mod sidecar;
mod state;
mod system;
mod team;
mod telemetry;
mod transcript;

use std::path::{Path, PathBuf};

use self::records::QwenFormatProbe;
use self::root::RootDecoder;
use super::kit::transcripts_under;
use super::{Decoder, Format, Harness};
use crate::Home;
use crate::harness::kit::first_record;

#[derive(Debug)]
pub(crate) struct Qwen;

impl Harness for Qwen {
    fn name(&self) -> &str {
        "qwen"
    }

    fn title(&self) -> &str {
        "Qwen Code"
    }

    fn decoder(&self, _: &Path) -> Box<dyn Decoder> {
        Box::new(RootDecoder::new())
    }

    fn recognize(&self, record: &[u8]) -> Option<Format> {
        let shape: QwenFormatProbe<'_> = serde_json::from_slice(record).ok()?;
        let has_body = shape.message.object::<records::Message<'_>>().parts.is_some() || shape.system_payload.is_some();
        (shape.uuid.is_some() && has_body).then_some(Format::Transcript)
    }

    fn folder(&self, home: &Home) -> Option<PathBuf> {
        home.variable("QWEN_RUNTIME_DIR").or_else(|| home.folder("QWEN_HOME", ".qwen"))
    }

    fn project_of(&self, transcript: &Path) -> Option<String> {
        records! { Located { cwd } }
        let cwd = |record: &[u8]| Some(serde_json::from_slice::<Located<'_>>(record).ok()?.cwd.filled()?.into_owned());
        first_record(transcript, cwd).ok().flatten()
    }

    fn team_folder(&self, home: &Home) -> Option<PathBuf> {
        // Teams stay here when `QWEN_RUNTIME_DIR` moves the sessions.
        home.folder("QWEN_HOME", ".qwen")
    }

    fn transcripts(&self, folder: &Path) -> Vec<PathBuf> {
        let mut transcripts = transcripts_under(&folder.join("projects"), 4);
        transcripts.retain(|path| layout::is_chat(path) || layout::root_of(path).is_some());
        transcripts
    }

    fn sessions(&self, folder: &Path) -> Vec<PathBuf> {
        let projects = folder.join("projects").read_dir().into_iter().flatten().flatten();
        projects
            .flat_map(|project| transcripts_under(&project.path().join("chats"), 2))
            .filter(|path| layout::is_chat(path))
            .collect()
    }

    fn root_of(&self, transcript: &Path, _: &Home) -> Option<PathBuf> {
        layout::root_of(transcript).filter(|root| root.is_file())
    }
}
