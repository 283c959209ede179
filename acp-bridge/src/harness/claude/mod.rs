//! Claude Code: `projects/<project>/<session>.jsonl`, with children inside it, beside it or in `<session>/subagents/`.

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
use super::{Decoder, Format, Harness, HookSettings, is_safe_name, transcripts_under};
use crate::Home;

records! {
    FormatFields {
        r#type, subtype, uuid, session_id, leaf_uuid, is_sidechain, message, role, content, parts, snapshot,
        #[serde(rename = "session_id")] live_session_id, #[serde(rename = "hook_event_name")] hook_event_name,
        #[serde(rename = "transcript_path")] transcript_path, #[serde(rename = "turn_id")] turn_id,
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

    fn recognize(&self, record: &[u8]) -> Option<Format> {
        let fields: FormatFields<'_> = serde_json::from_slice(record).ok()?;
        if fields.hook_event_name.is_some() {
            // Codex sends the same fields, and is known by its turns and the names of its transcripts.
            let path = fields.transcript_path.str().unwrap_or_default();
            let is_rollout = path.rsplit(['/', '\\']).next().is_some_and(|name| name.starts_with("rollout-"));
            return (!fields.turn_id.is_some() && !fields.transcript_path.is_null() && !is_rollout)
                .then_some(Format::Hooks);
        }
        let (kind, message) = (fields.r#type.str()?, fields.message.object::<FormatFields<'_>>());
        let is_message =
            matches!(&*kind, "user" | "assistant") && message.content.is_some() && !message.parts.is_some();
        if fields.live_session_id.is_some() && !fields.session_id.is_some() {
            return (is_message || (matches!(&*kind, "system" | "result") && fields.subtype.is_some()))
                .then_some(Format::Stream);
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
