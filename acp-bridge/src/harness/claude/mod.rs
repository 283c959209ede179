//! The [`Harness`] for Claude Code. It finds Claude Code's sessions, recognizes its three formats (transcripts, hook
//! payloads and headless output), and creates a decoder for each.
//!
//! A session's transcript is `projects/<project>/<session>.jsonl`. Depending on the release, a child's records are in
//! that same file, in a file beside it, or in a file under `<session>/subagents/`.

mod agent_decoder;
mod any_shape;
mod continuations;
mod files;
mod first_record;
mod hook_settings;
mod hooks;
mod layout;
mod process;
mod records;
mod session_state;
mod sibling_index;
mod sidecar;
mod stream;
mod tasks;
mod transcript;
mod user_text;

use std::fmt;
use std::path::{Path, PathBuf};

use self::first_record::FirstRecord;
use self::sibling_index::SiblingIndex;
use self::transcript::TranscriptDecoder;
use super::kit::{is_safe_name, transcripts_under};
use super::{Decoder, Format, Harness, HookSettings};
use crate::Home;
use crate::harness::kit::first_record;

records! {
    /// The fields that show whether a record is from Claude Code, and in which format it is.
    FormatFields {
        r#type, subtype, uuid, session_id, leaf_uuid, is_sidechain, message, role, content, parts, snapshot,
        #[serde(rename = "session_id")] live_session_id, #[serde(rename = "hook_event_name")] hook_event_name,
        #[serde(rename = "transcript_path")] transcript_path,
    }
}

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

    fn hook_settings(&self, home: &Home) -> Option<HookSettings> {
        self.folder(home).map(|folder| hook_settings::hook_settings(&folder, self.sessions(&folder)))
    }

    fn stream_decoder(&self) -> Option<Box<dyn Decoder>> {
        Some(Box::new(stream::StreamDecoder::default()))
    }

    /// Decides the format from the record's fields. A hook payload has `hook_event_name`. Headless output has
    /// `session_id`, where a transcript has `sessionId`. A transcript's record must also have a type that Claude Code
    /// writes, with the fields of that type: for example, a `summary` counts only if it has a `leafUuid`.
    fn recognize(&self, record: &[u8]) -> Option<Format> {
        let fields: FormatFields<'_> = serde_json::from_slice(record).ok()?;
        if fields.hook_event_name.is_some() {
            // Other harnesses send the same fields. The registry asks those first.
            return if fields.transcript_path.is_null() { None } else { Some(Format::Hooks) };
        }
        let kind = fields.r#type.str()?;
        let message = fields.message.object::<FormatFields<'_>>();
        let is_message =
            matches!(&*kind, "user" | "assistant") && message.content.is_some() && !message.parts.is_some();
        if fields.live_session_id.is_some() && !fields.session_id.is_some() {
            let is_stream = is_message || (matches!(&*kind, "system" | "result") && fields.subtype.is_some());
            return is_stream.then_some(Format::Stream);
        }
        let is_own = match &*kind {
            "user" | "assistant" => {
                is_message && (fields.session_id.is_some() || fields.uuid.is_some() || message.role.is_some())
            }
            "attachment" | "progress" => fields.uuid.is_some() && fields.is_sidechain.is_some(),
            "summary" => fields.leaf_uuid.is_some(),
            "file-history-snapshot" => fields.snapshot.is_some(),
            "queue-operation" | "permission-mode" | "mode" | "agent-setting" => fields.session_id.is_some(),
            kind => kind == "fork-context-ref",
        };
        is_own.then_some(Format::Transcript)
    }

    fn folder(&self, home: &Home) -> Option<PathBuf> {
        home.folder("CLAUDE_CONFIG_DIR", ".claude")
    }

    fn project_of(&self, transcript: &Path) -> Option<String> {
        records! { Located { cwd } }
        let cwd = |record: &[u8]| Some(serde_json::from_slice::<Located<'_>>(record).ok()?.cwd.filled()?.into_owned());
        first_record(transcript, cwd).ok().flatten()
    }

    fn team_folder(&self, home: &Home) -> Option<PathBuf> {
        self.folder(home)
    }

    fn transcripts(&self, folder: &Path) -> Vec<PathBuf> {
        let projects = folder.join("projects");
        let mut transcripts = transcripts_under(&projects, 6);
        transcripts.retain(|path| layout::agent_of(path).is_some() || path.ancestors().nth(2) == Some(&projects));
        transcripts
    }

    fn sessions(&self, folder: &Path) -> Vec<PathBuf> {
        let projects = folder.join("projects").read_dir().into_iter().flatten().flatten();
        let transcripts = projects.flat_map(|project| transcripts_under(&project.path(), 1));
        transcripts.filter(|path| layout::agent_of(path).is_none()).collect()
    }

    /// Finds the root transcript in one of three ways. A session's own file has a root only if it is a teammate's, and
    /// the root is then the lead's transcript. A file under `<session>/subagents/` belongs to `<session>.jsonl`. Any
    /// other `agent-<id>.jsonl` belongs to the session that its first record names.
    fn root_of(&self, transcript: &Path, _: &Home) -> Option<PathBuf> {
        let root = if layout::agent_of(transcript).is_none() {
            self.siblings.lead_transcript(&FirstRecord::of(transcript)?)?
        } else if let Some(root) = layout::root_above(transcript) {
            root
        } else {
            let session = FirstRecord::of(transcript)?.session.filter(|session| is_safe_name(session))?;
            transcript.with_file_name(format!("{session}.jsonl"))
        };
        root.metadata().is_ok_and(|root| root.is_file() && root.len() > 0).then_some(root)
    }
}

impl fmt::Debug for Claude {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Claude")
    }
}
