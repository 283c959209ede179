//! Claude Code: `projects/<project>/<session>.jsonl`, with children inside it, beside it or in `<session>/subagents/`.

mod files;
mod head;
mod hook_settings;
mod hooks;
mod layout;
mod neighbours;
mod process;
mod records;
mod shapes;
mod shared;
mod sidecar;
mod speaker;
mod stream;
mod successors;
mod tasks;
mod transcript;
mod words;

use std::fmt;
use std::path::{Path, PathBuf};

use self::head::Head;
use self::neighbours::Neighbours;
use self::transcript::Transcript;
use super::{Decoder, Format, Harness, HookSettings, is_safe_name, transcripts_under};
use crate::Home;

records! {
    Shape {
        r#type, subtype, uuid, session_id, leaf_uuid, is_sidechain, message, role, content, parts, snapshot,
        #[serde(rename = "session_id")] live_session_id, #[serde(rename = "hook_event_name")] hook_event_name,
        #[serde(rename = "transcript_path")] transcript_path, #[serde(rename = "turn_id")] turn_id,
    }
}

#[derive(Default)]
pub(crate) struct Claude {
    neighbours: Neighbours,
}

impl Harness for Claude {
    fn name(&self) -> &str {
        "claude"
    }

    fn decoder(&self, transcript: &Path) -> Box<dyn Decoder> {
        Box::new(Transcript::of_root(transcript, self.neighbours.clone()))
    }

    fn hook_decoder(&self) -> Option<Box<dyn Decoder>> {
        Some(Box::new(hooks::Hooks::default()))
    }

    fn hook_settings(&self, home: &Home) -> Option<HookSettings> {
        self.folder(home).map(|folder| hook_settings::hook_settings(&folder, self.sessions(&folder)))
    }

    fn stream_decoder(&self) -> Option<Box<dyn Decoder>> {
        Some(Box::new(stream::Stream::default()))
    }

    fn recognize(&self, record: &[u8]) -> Option<Format> {
        let shape: Shape<'_> = serde_json::from_slice(record).ok()?;
        if shape.hook_event_name.is_some() {
            // Codex sends the same fields, and is known by its turns and the names of its transcripts.
            let path = shape.transcript_path.str().unwrap_or_default();
            let is_rollout = path.rsplit(['/', '\\']).next().is_some_and(|name| name.starts_with("rollout-"));
            return (!shape.turn_id.is_some() && !shape.transcript_path.is_null() && !is_rollout)
                .then_some(Format::Hooks);
        }
        let (kind, message) = (shape.r#type.str()?, shape.message.object::<Shape<'_>>());
        let speaks = matches!(&*kind, "user" | "assistant") && message.content.is_some() && !message.parts.is_some();
        if shape.live_session_id.is_some() && !shape.session_id.is_some() {
            return (speaks || (matches!(&*kind, "system" | "result") && shape.subtype.is_some()))
                .then_some(Format::Stream);
        }
        let is_own = match &*kind {
            "user" | "assistant" => {
                speaks && (shape.session_id.is_some() || shape.uuid.is_some() || message.role.is_some())
            }
            "attachment" | "progress" => shape.uuid.is_some() && shape.is_sidechain.is_some(),
            "summary" => shape.leaf_uuid.is_some(),
            "file-history-snapshot" => shape.snapshot.is_some(),
            "queue-operation" | "permission-mode" | "mode" | "agent-setting" => shape.session_id.is_some(),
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
            self.neighbours.lead(&Head::of(transcript)?)?
        } else if let Some(root) = layout::root_above(transcript) {
            root
        } else {
            let session = Head::of(transcript)?.session.filter(|session| is_safe_name(session))?;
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
