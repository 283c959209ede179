//! Codex: one rollout for each thread, root or child, in `sessions/YYYY/MM/DD/` or `archived_sessions/`.

mod agent_state;
mod hook_settings;
mod hooks;
mod layout;
mod lineage;
mod names;
mod patch;
mod records;
mod rollout;
mod stream;
mod titles;
mod tools;
mod voice;

use std::path::{Path, PathBuf};

use self::lineage::Lineage;
use self::records::{Meta, Shape};
use self::rollout::Rollout;
use self::titles::Titles;
use super::{Decoder, Format, Harness, HookSettings};
use crate::Home;

#[derive(Debug, Default)]
pub(crate) struct Codex {
    lineage: Lineage,
    titles: Titles,
}

impl Harness for Codex {
    fn name(&self) -> &str {
        "codex"
    }

    fn decoder(&self, transcript: &Path) -> Box<dyn Decoder> {
        Box::new(Rollout::of_root(names::thread_of(transcript), self.titles.clone()))
    }

    fn hook_decoder(&self) -> Option<Box<dyn Decoder>> {
        Some(Box::<hooks::Hooks>::default())
    }

    fn hook_settings(&self, home: &Home) -> Option<HookSettings> {
        Some(hook_settings::hook_settings(self.folder(home)?, home))
    }

    fn stream_decoder(&self) -> Option<Box<dyn Decoder>> {
        Some(Box::<stream::Stream>::default())
    }

    fn recognize(&self, record: &[u8]) -> Option<Format> {
        let shape: Shape<'_> = serde_json::from_slice(record).ok()?;
        if shape.hook_event_name.is_some() {
            // Claude Code's payloads have the same keys, but always a transcript, and by another name.
            let is_rollout = shape.transcript_path.str().is_some_and(|path| names::thread_in(&path).is_some());
            return (is_rollout || shape.transcript_path.is_null()).then_some(Format::Hooks);
        }
        match &*shape.r#type.str()? {
            "session_meta" => shape.payload.object::<Meta<'_>>().id.is_some().then_some(Format::Transcript),
            "response_item" | "event_msg" | "turn_context" => shape.payload.is_some().then_some(Format::Transcript),
            "thread.started" | "turn.started" | "turn.completed" | "turn.failed" => Some(Format::Stream),
            "item.started" | "item.updated" | "item.completed" => shape.item.is_some().then_some(Format::Stream),
            _ => None,
        }
    }

    fn folder(&self, home: &Home) -> Option<PathBuf> {
        layout::folder(home)
    }

    fn transcripts(&self, folder: &Path) -> Vec<PathBuf> {
        layout::rollouts(folder)
    }

    fn session_id(&self, transcript: &Path) -> String {
        let name = transcript.file_name().unwrap_or_default().to_string_lossy();
        names::thread_in(&name).unwrap_or(name.trim_end_matches(".zst").trim_end_matches(".jsonl")).to_owned()
    }

    fn root_of(&self, transcript: &Path, home: &Home) -> Option<PathBuf> {
        self.lineage.root_of(transcript, home)
    }
}
