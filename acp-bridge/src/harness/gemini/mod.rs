//! Support for Gemini CLI: recognizes its formats, and creates its store and its decoders.
//!
//! In a project's folder, the root's transcript is `chats/session-<minute>-<start of id>.jsonl`, and each child's is
//! `chats/<session>/<child>.jsonl`. Older releases write one `.json` document in place of each of these.

mod hook_settings;
mod hooks;
mod launch;
mod layout;
mod project;
mod recognize;
mod records;
mod store;
mod stream;
mod tools;
mod transcript;
mod user_text;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use offshoot_sdk::decode::parse;

use self::store::GeminiStore;
use super::inputs::Queries;
use super::{Decoder, Format, Harness, HookEnvelope, HookSettings, Store, StoredText};
use crate::Home;

#[derive(Debug, Default)]
pub(crate) struct Gemini {
    store: GeminiStore,
}

impl Queries for Gemini {
    fn rerun(&self, query: &str) -> Option<u64> {
        self.store.root_files.rerun(query)
    }
}

impl Harness for Gemini {
    fn name(&self) -> &str {
        "gemini"
    }

    fn title(&self) -> &str {
        "Gemini CLI"
    }

    fn folder(&self, home: &Home) -> Option<PathBuf> {
        layout::settings_folder(home)
    }

    fn folders(&self, home: &Home) -> Vec<PathBuf> {
        layout::session_folders(home)
    }

    fn store(&self) -> Option<&dyn Store> {
        Some(&self.store)
    }

    fn recognize(&self, record: &[u8]) -> Option<Format> {
        recognize::format_of(record)
    }

    fn decoder(&self, transcript: &Path) -> Box<dyn Decoder> {
        Box::new(self.store.decoder(transcript))
    }

    fn stored_text(&self) -> Option<StoredText> {
        let stored = StoredText::new().joins_at("hook_context");
        Some(stored.joins_if("\"content\"", has_text_in_pieces).joins_if("\"displayContent\"", has_text_in_pieces))
    }

    fn stream_decoder(&self) -> Option<Box<dyn Decoder>> {
        Some(Box::new(stream::StreamDecoder::new()))
    }

    fn hook_decoder(&self) -> Option<Box<dyn Decoder>> {
        Some(Box::new(hooks::HookDecoder::new()))
    }

    fn hook_envelope(&self, payload: &[u8]) -> Option<HookEnvelope> {
        recognize::hook_envelope(payload)
    }

    fn hook_settings(&self, home: &Home) -> Option<HookSettings> {
        self.folder(home).map(|folder| hook_settings::hook_settings(&folder, home))
    }

    fn queries(&self) -> Option<&dyn Queries> {
        Some(self)
    }
}

/// Whether the decoder may join several parts of this record with nothing between them. A record without a type is a
/// whole document or a change to the history, and may have any messages.
fn has_text_in_pieces(record: &[u8]) -> bool {
    let Ok(record) = parse::<records::Record<'_>>(record) else { return true };
    let has_pieces = |content| records::parts_of(content).iter().filter(|part| part.text.is_some()).count() > 1;
    !record.r#type.is_some()
        || has_pieces(record.display_content)
        || (!record.r#type.is("user") && has_pieces(record.content))
}

/// Locks state that several decoders or sessions share. A panic in one session must not stop the others.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
