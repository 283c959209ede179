//! The [`Harness`] for Claude Code. It finds Claude Code's sessions, recognizes its three formats (transcripts, hook
//! payloads and headless output), and creates a decoder for each.
//!
//! A session's transcript is `projects/<project>/<session>.jsonl`. Depending on the release, a child's records are in
//! that same file, in a file beside it, or in a file under `<session>/subagents/`.

mod agent_decoder;
mod any_shape;
mod billing;
mod compact_records;
mod continuations;
mod desktop;
mod files;
mod first_record;
mod hook_policy;
mod hook_settings;
mod hooks;
mod last_records;
mod layout;
mod origin_index;
mod process;
mod project_index;
mod prompt_markup;
mod queries;
mod recognition;
mod records;
mod reply_line;
mod request_ids;
mod root_replies;
mod roots;
mod session_folders;
mod session_state;
mod sibling_index;
mod sidecar;
mod split_sessions;
mod stream;
mod tasks;
mod transcript;
mod usage;
mod user_text;

use std::fmt;
use std::path::{Path, PathBuf};

use self::sibling_index::SiblingIndex;
use self::transcript::TranscriptDecoder;
use super::inputs::Queries;
use super::kit::transcripts_under;
use super::{Decoder, Format, Harness, HookEnvelope, HookSettings, SessionDate, StoredText};
use crate::Home;

#[derive(Default)]
pub(crate) struct Claude {
    siblings: SiblingIndex,
}

impl Harness for Claude {
    fn name(&self) -> &str {
        "claude"
    }

    fn title(&self) -> &str {
        "Claude Code"
    }

    fn decoder(&self, transcript: &Path) -> Box<dyn Decoder> {
        Box::new(TranscriptDecoder::of_root(transcript, self.siblings.clone()))
    }

    fn hook_decoder(&self) -> Option<Box<dyn Decoder>> {
        Some(Box::new(hooks::HookDecoder::default()))
    }

    fn hook_envelope(&self, payload: &[u8]) -> Option<HookEnvelope> {
        if recognition::is_foreign_hook(payload) { None } else { HookEnvelope::from_common_form(payload) }
    }

    fn hook_settings(&self, home: &Home) -> Option<HookSettings> {
        self.folder(home).map(|folder| hook_settings::hook_settings(home, &folder, self.sessions(&folder)))
    }

    fn stored_text(&self) -> Option<StoredText> {
        Some(StoredText::new().own_phrase("→").joins_at("pasted_content"))
    }

    fn stream_decoder(&self) -> Option<Box<dyn Decoder>> {
        Some(Box::new(stream::StreamDecoder::default()))
    }

    fn recognize(&self, record: &[u8]) -> Option<Format> {
        recognition::format_of(record)
    }

    fn release_of(&self, record: &[u8]) -> Option<String> {
        records::release_of(record)
    }

    fn folder(&self, home: &Home) -> Option<PathBuf> {
        home.folder("CLAUDE_CONFIG_DIR", ".claude")
    }

    fn folders(&self, home: &Home) -> Vec<PathBuf> {
        self.folder(home).into_iter().chain(desktop::task_roots(home)).collect()
    }

    fn project_of(&self, transcript: &Path) -> Option<String> {
        last_records::project_of(transcript)
    }

    fn date_of(&self, transcript: &Path) -> SessionDate {
        roots::date_of(transcript, &self.siblings)
    }

    fn team_folder(&self, home: &Home) -> Option<PathBuf> {
        self.folder(home)
    }

    fn may_have_team(&self, transcript: &Path) -> bool {
        // The results of creating a team and of spawning a teammate both have this field.
        let parts = roots::parts_of(transcript, &self.siblings);
        parts.iter().any(|part| super::team_files::has_json_string(part, "team_name"))
    }

    fn transcripts(&self, folder: &Path) -> Vec<PathBuf> {
        let mut all = Vec::new();
        for projects in desktop::config_folders(folder).into_iter().map(|config| config.join("projects")) {
            let is_own =
                |path: &PathBuf| layout::agent_of(path).is_some() || path.ancestors().nth(2) == Some(&projects);
            all.extend(transcripts_under(&projects, 6).into_iter().filter(is_own));
        }
        all
    }

    fn sessions(&self, folder: &Path) -> Vec<PathBuf> {
        let configs = desktop::config_folders(folder).into_iter();
        let projects = configs.flat_map(|config| config.join("projects").read_dir().into_iter().flatten().flatten());
        let transcripts = projects.flat_map(|project| transcripts_under(&project.path(), 1));
        let transcripts: Vec<_> = transcripts.filter(|path| layout::agent_of(path).is_none()).collect();
        self.siblings.projects.split.on_listing(folder, &transcripts);
        transcripts
    }

    fn root_of(&self, transcript: &Path, _: &Home) -> Option<PathBuf> {
        roots::root_of(transcript, &self.siblings)
    }

    fn queries(&self) -> Option<&dyn Queries> {
        Some(self)
    }
}

impl fmt::Debug for Claude {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Claude")
    }
}
