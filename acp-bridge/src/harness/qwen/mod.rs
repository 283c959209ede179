//! Support for the Qwen Code harness: finds its sessions, and creates the decoders for its three formats: transcripts,
//! hook payloads and headless output.
//!
//! In a project's folder, the root's transcript is `chats/<session>.jsonl`. The transcripts and sidecars of all its
//! descendants are in `subagents/<session>/`.

mod agents;
mod calls;
mod env_files;
mod hook_payload;
mod hooks;
mod layout;
mod open_calls;
mod process;
pub mod produce;
mod prompt;
mod recognize;
mod records;
mod results;
mod root;
mod settings;
mod sidecar;
mod state;
mod stream;
mod system;
mod team;
mod telemetry;
mod transcript;

use std::path::{Path, PathBuf};

use offshoot_sdk::decode;

use self::root::RootDecoder;
use super::inputs::{self, Queries, fingerprint};
use super::kit::{conversation_date, first_record, transcripts_under};
use super::team_files::has_json_string;
use super::{Decoder, Format, Harness, HookEnvelope, HookSettings, SessionDate, StoredText};
use crate::Home;

#[derive(Debug)]
pub(crate) struct Qwen;

impl Queries for Qwen {
    fn rerun(&self, query: &str) -> Option<u64> {
        let (registry, session): (PathBuf, String) = serde_json::from_str(query).ok()?;
        Some(fingerprint(&process::registered(&registry, &session)))
    }
}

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

    fn stored_text(&self) -> Option<StoredText> {
        let stored = StoredText::new().own_phrase("Context compacted").own_phrase(records::INLINE_PLACEHOLDER);
        Some(stored.joins_if("\"assistant\"", has_reply_in_pieces))
    }

    fn stream_decoder(&self) -> Option<Box<dyn Decoder>> {
        Some(Box::new(stream::QwenStreamDecoder::new()))
    }

    fn hook_decoder(&self) -> Option<Box<dyn Decoder>> {
        Some(Box::new(hooks::QwenHookDecoder::new()))
    }

    fn hook_envelope(&self, payload: &[u8]) -> Option<HookEnvelope> {
        if recognize::is_foreign_hook(payload) { None } else { hook_payload::envelope_of(payload) }
    }

    fn hook_settings(&self, home: &Home) -> Option<HookSettings> {
        settings::hook_settings(home)
    }

    fn recognize(&self, record: &[u8]) -> Option<Format> {
        recognize::format_of(record)
    }

    fn folder(&self, home: &Home) -> Option<PathBuf> {
        settings::runtime_folder(home).or_else(|| settings::home_folder(home))
    }

    fn folders(&self, home: &Home) -> Vec<PathBuf> {
        settings::session_folders(home)
    }

    fn date_of(&self, transcript: &Path) -> SessionDate {
        records! { Dated { r#type, timestamp } }
        conversation_date(transcript, |record| {
            let record: Dated<'_> = decode::parse(record)?;
            Ok(match record.r#type.str().as_deref() {
                Some("user" | "assistant" | "tool_result") => {
                    record.timestamp.time().map_or(SessionDate::Unknown, SessionDate::At)
                }
                _ => SessionDate::NoConversation,
            })
        })
    }

    fn release_of(&self, record: &[u8]) -> Option<String> {
        records! { "snake_case"; Versioned { version, qwen_code_version } }
        let record: Versioned<'_> = serde_json::from_slice(record).ok()?;
        record.version.filled().or_else(|| record.qwen_code_version.filled()).map(String::from)
    }

    fn project_of(&self, transcript: &Path) -> Option<String> {
        records! { Located { cwd } }
        let cwd = |record: &[u8]| Some(serde_json::from_slice::<Located<'_>>(record).ok()?.cwd.filled()?.into_owned());
        first_record(transcript, cwd).ok().flatten()
    }

    fn team_folder(&self, home: &Home) -> Option<PathBuf> {
        // Teams stay here when `QWEN_RUNTIME_DIR` or a setting moves the sessions.
        settings::home_folder(home)
    }

    fn may_have_team(&self, transcript: &Path) -> bool {
        has_json_string(transcript, "team_result")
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
        let active = layout::root_of(transcript)?;
        let archived = layout::archived(&active)?;
        [active, archived].into_iter().find(|root| inputs::metadata(root).is_ok_and(|root| root.is_file()))
    }

    fn queries(&self) -> Option<&dyn Queries> {
        Some(self)
    }
}

/// Whether a reply or a thought in this record has several parts, which the decoder joins.
fn has_reply_in_pieces(record: &[u8]) -> bool {
    let Ok(record) = decode::parse::<records::Record<'_>>(record) else { return true };
    let parts = record.message.object::<records::Message<'_>>().parts.items();
    let parts: Vec<records::Part<'_>> = parts.into_iter().map(decode::Lazy::object).collect();
    let is_joined = |pair: &[records::Part<'_>]| {
        pair.iter().all(|part| part.text.is_some()) && pair[0].thought.bool() == pair[1].thought.bool()
    };
    // A line without a type holds records in a list, or is a part of an indented one.
    !record.r#type.is_some() || parts.windows(2).any(is_joined)
}
