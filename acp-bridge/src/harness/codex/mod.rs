//! Support for the Codex harness: recognizes its three formats (rollouts, hook payloads and `codex exec --json`) and
//! creates their decoders.
//!
//! Codex calls an agent a thread, and its transcript a rollout. Each thread, root or child, has a rollout in
//! `sessions/YYYY/MM/DD/` or `archived_sessions/`, and one more for each time that the user went back to an earlier
//! prompt. Codex has two versions of its agent tools: v1 names a child by its thread id, and v2 by a path such as
//! `/root/review`.

mod child_state;
mod date;
mod emitter;
mod file_names;
mod history;
mod hook_settings;
#[cfg(feature = "hooks")]
pub(super) mod hook_trust;
mod hooks;
mod images;
mod index;
mod items;
mod layout;
mod patch;
mod prompt;
mod queries;
mod records;
mod rollout;
mod root_cache;
mod stream;
mod titles;
mod tools;

use std::path::{Path, PathBuf};

use self::index::RolloutIndex;
use self::records::{FormatProbe, SessionMeta, SessionMetaRecord};
use self::rollout::RolloutFile;
use self::root_cache::RootCache;
use self::titles::TitleCache;
use super::inputs::Queries;
use super::{Decoder, Format, Harness, HookEnvelope, HookSettings, SessionDate, StoredText};
use crate::Home;
use crate::harness::kit::first_record;

#[derive(Debug, Default)]
pub(crate) struct Codex {
    index: RolloutIndex,
    root_cache: RootCache,
    titles: TitleCache,
}

impl Harness for Codex {
    fn name(&self) -> &str {
        "codex"
    }

    fn title(&self) -> &str {
        "Codex"
    }

    fn decoder(&self, transcript: &Path) -> Box<dyn Decoder> {
        Box::new(RolloutFile::of_root(transcript, self.index.clone(), self.titles.clone()))
    }

    fn hook_decoder(&self) -> Option<Box<dyn Decoder>> {
        Some(Box::<hooks::CodexHookDecoder>::default())
    }

    fn hook_envelope(&self, payload: &[u8]) -> Option<HookEnvelope> {
        // Gemini CLI and Qwen Code give every payload a time, and Cursor gives its release. Codex does neither.
        records! { "snake_case"; ForeignFields { timestamp, cursor_version } }
        let fields: ForeignFields<'_> = serde_json::from_slice(payload).ok()?;
        if fields.timestamp.is_some() || fields.cursor_version.is_some() {
            return None;
        }
        HookEnvelope::from_common_form(payload)
    }

    fn hook_settings(&self, home: &Home) -> Option<HookSettings> {
        Some(hook_settings::hook_settings(self.folder(home)?, home))
    }

    fn stored_text(&self) -> Option<StoredText> {
        let phrases = [
            records::IMAGE_PLACEHOLDER,
            "sent a task or a message, which Codex keeps encrypted.",
            "The conversation was compacted.",
        ];
        Some(phrases.into_iter().fold(StoredText::new(), StoredText::own_phrase))
    }

    fn stream_decoder(&self) -> Option<Box<dyn Decoder>> {
        Some(Box::<stream::ExecStreamDecoder>::default())
    }

    fn recognize(&self, record: &[u8]) -> Option<Format> {
        let shape: FormatProbe<'_> = serde_json::from_slice(record).ok()?;
        if shape.hook_event_name.is_some() {
            // Other harnesses send the same keys. Only Codex sends a `turn_id`, a null path or the name of a rollout.
            records! { "snake_case"; TurnField { turn_id } }
            self.hook_envelope(record)?;
            let has_turn = serde_json::from_slice::<TurnField<'_>>(record).is_ok_and(|fields| fields.turn_id.is_some());
            let path = shape.transcript_path.str().unwrap_or_default();
            let is_rollout = path.rsplit(['/', '\\']).next().is_some_and(|name| name.starts_with("rollout-"));
            return (has_turn || is_rollout || shape.transcript_path.is_null()).then_some(Format::Hooks);
        }
        match &*shape.r#type.str()? {
            "session_meta" => shape.payload.object::<SessionMeta<'_>>().id.is_some().then_some(Format::Transcript),
            "response_item" | "event_msg" | "turn_context" => shape.payload.is_some().then_some(Format::Transcript),
            "thread.started" | "turn.started" | "turn.completed" | "turn.failed" => Some(Format::Stream),
            "item.started" | "item.updated" | "item.completed" => shape.item.is_some().then_some(Format::Stream),
            _ => None,
        }
    }

    fn folder(&self, home: &Home) -> Option<PathBuf> {
        layout::folder(home)
    }

    fn project_of(&self, transcript: &Path) -> Option<String> {
        records! { Located { payload, cwd } }
        let cwd = |record: &[u8]| {
            let record: Located<'_> = serde_json::from_slice(record).ok()?;
            record.payload.object::<Located<'_>>().cwd.filled().map(String::from)
        };
        first_record(transcript, cwd).ok().flatten()
    }

    fn transcripts(&self, folder: &Path) -> Vec<PathBuf> {
        self.index.list(&layout::rollout_folders(folder))
    }

    fn session_id(&self, transcript: &Path) -> String {
        let name = transcript.file_name().unwrap_or_default().to_string_lossy();
        file_names::thread_id_in(&name).unwrap_or(name.trim_end_matches(".zst").trim_end_matches(".jsonl")).to_owned()
    }

    fn root_of(&self, transcript: &Path, home: &Home) -> Option<PathBuf> {
        self.root_cache.root_of(transcript, &self.index, home)
    }

    fn date_of(&self, transcript: &Path) -> SessionDate {
        let folders = layout::rollout_folders_near(transcript, None);
        let rollouts = file_names::thread_id_of(transcript).map(|thread| self.index.rollouts_of(thread, &folders));
        match rollouts.filter(|rollouts| rollouts.len() > 1) {
            Some(rollouts) => date::date_of_thread(&history::in_order(rollouts)),
            None => date::date_of_thread(&[transcript.to_owned()]),
        }
    }

    fn release_of(&self, record: &[u8]) -> Option<String> {
        let record: SessionMetaRecord<'_> = serde_json::from_slice(record).ok()?;
        record.payload.cli_version.filled().filter(|_| record.r#type.is("session_meta")).map(String::from)
    }

    fn queries(&self) -> Option<&dyn Queries> {
        Some(self)
    }
}
