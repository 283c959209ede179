//! Support for GitHub Copilot CLI: recognizes its records, lists its sessions and creates their decoders.
//!
//! Each session is a folder `session-state/<id>`. Its `events.jsonl` holds the events of all agents, interleaved.
//! Headless output has the same events, so `events` decodes both.

mod events;
mod hooks;
mod process;
mod records;
mod workspace;

use std::path::{Path, PathBuf};

use offshoot_sdk::Source;
use offshoot_sdk::decode::parse;

use self::events::EventDecoder;
use self::hooks::{HookDecoder, SessionTable};
use self::records::{Record, RecordKind, SessionStart};
use super::inputs::{Queries, fingerprint};
use super::kit::{conversation_date, first_record};
use super::{Decoder, Format, Harness, HookEnvelope, HookSettings, SessionDate, StoredText};
use crate::Home;

const EVENTS_FILE: &str = "events.jsonl";

#[derive(Debug, Default)]
pub(crate) struct Copilot {
    hook_sessions: SessionTable,
}

impl Queries for Copilot {
    fn rerun(&self, query: &str) -> Option<u64> {
        Some(fingerprint(&process::observe(&serde_json::from_str::<PathBuf>(query).ok()?)))
    }
}

impl Harness for Copilot {
    fn name(&self) -> &str {
        "copilot"
    }

    fn title(&self) -> &str {
        "Copilot CLI"
    }

    fn folder(&self, home: &Home) -> Option<PathBuf> {
        home.folder("COPILOT_HOME", ".copilot")
    }

    fn recognize(&self, record: &[u8]) -> Option<Format> {
        let event: Record<'_> = parse(record).ok()?;
        let has_envelope = event.data.json().starts_with('{') && event.id.is_some() && event.timestamp.is_some();
        if !has_envelope {
            return hooks::is_payload(record).then_some(Format::Hooks);
        }
        // Qwen Code's daemon also wraps its events in `type` and `data`, but its types have no dot.
        let name = event.r#type.str().filter(|name| name.contains('.'))?;
        if event.ephemeral.bool() == Some(true) {
            return Some(Format::Stream);
        }
        RecordKind::of(&name).map(|_| Format::Transcript)
    }

    fn decoder(&self, _: &Path) -> Box<dyn Decoder> {
        Box::new(EventDecoder::new(Source::Transcript))
    }

    /// Early releases kept each session in a file `session-state/<id>.jsonl`. Other files in a session's folder belong
    /// to the user's work, and are no transcripts.
    fn transcripts(&self, folder: &Path) -> Vec<PathBuf> {
        let entries = folder.join("session-state").read_dir().into_iter().flatten().flatten();
        let transcript = |path: PathBuf| {
            if path.extension().is_some_and(|extension| extension == "jsonl") { path } else { path.join(EVENTS_FILE) }
        };
        entries.map(|entry| transcript(entry.path())).filter(|path| path.is_file()).collect()
    }

    fn session_id(&self, transcript: &Path) -> String {
        let name = session_folder(transcript).and_then(Path::file_name).or(transcript.file_stem());
        name.unwrap_or_default().to_string_lossy().into_owned()
    }

    fn project_of(&self, transcript: &Path) -> Option<String> {
        let cwd = |record: &[u8]| parse::<Record<'_>>(record).ok()?.data.object::<SessionStart<'_>>().cwd();
        first_record(transcript, cwd).ok().flatten().or_else(|| workspace::cwd(session_folder(transcript)?))
    }

    fn date_of(&self, transcript: &Path) -> SessionDate {
        conversation_date(transcript, |record| {
            let record: Record<'_> = parse(record)?;
            if !record.kind().is_some_and(RecordKind::is_conversation) {
                return Ok(SessionDate::NoConversation);
            }
            Ok(record.timestamp.time().map_or(SessionDate::Unknown, SessionDate::At))
        })
    }

    fn release_of(&self, record: &[u8]) -> Option<String> {
        let record = parse::<Record<'_>>(record).ok().filter(|record| record.r#type.is("session.start"))?;
        record.data.object::<SessionStart<'_>>().copilot_version.filled().map(String::from)
    }

    fn stored_text(&self) -> Option<StoredText> {
        Some(StoredText::new().own_phrase("Context compacted").joins_at("deltaContent").joins_at("pasted_content"))
    }

    fn stream_decoder(&self) -> Option<Box<dyn Decoder>> {
        Some(Box::new(EventDecoder::new(Source::Stream)))
    }

    fn hook_decoder(&self) -> Option<Box<dyn Decoder>> {
        Some(Box::new(HookDecoder::default()))
    }

    fn hook_envelope(&self, payload: &[u8]) -> Option<HookEnvelope> {
        self.hook_sessions.envelope(payload)
    }

    fn hook_settings(&self, home: &Home) -> Option<HookSettings> {
        Some(hooks::settings(&self.folder(home)?))
    }

    fn queries(&self) -> Option<&dyn Queries> {
        Some(self)
    }
}

/// The folder of the session, if the transcript has one to itself.
fn session_folder(transcript: &Path) -> Option<&Path> {
    if transcript.file_name()? == EVENTS_FILE { transcript.parent() } else { None }
}
