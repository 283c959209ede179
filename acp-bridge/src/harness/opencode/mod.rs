//! The [`Harness`] for OpenCode.
//!
//! OpenCode stores three kinds of object: sessions, messages and their parts. A child is a session that names its
//! parent. The objects are the same in the database, in the older JSON files, in headless output and in what a plugin
//! is told. So one `AgentDecoder` decodes them for every source, and `feed`, `stream` and `hooks` supply them.

mod agent;
mod agent_feed;
mod feed;
mod hooks;
mod launches;
mod layout;
mod plugin;
mod prompts;
mod records;
mod storage;
mod store;
mod stream;
mod tools;
mod usage;

use std::path::PathBuf;

use offshoot_sdk::decode::parse;

use self::records::{Delivery, StreamLine};
use self::store::OpenCodeStore;
use super::inputs::Queries;
use super::{Decoder, Format, Harness, HookEnvelope, HookSettings, Store, StoredText};
use crate::Home;

#[derive(Debug, Default)]
pub(crate) struct OpenCode {
    store: OpenCodeStore,
}

impl Queries for OpenCode {}

impl Harness for OpenCode {
    fn name(&self) -> &str {
        "opencode"
    }

    fn title(&self) -> &str {
        "OpenCode"
    }

    fn folder(&self, home: &Home) -> Option<PathBuf> {
        layout::data_folder(home)
    }

    fn folders(&self, home: &Home) -> Vec<PathBuf> {
        let named = layout::named_database(home).and_then(|database| Some(database.parent()?.to_owned()));
        let mut folders: Vec<_> = self.folder(home).into_iter().chain(named).collect();
        folders.dedup();
        folders
    }

    fn store(&self) -> Option<&dyn Store> {
        Some(&self.store)
    }

    fn recognize(&self, record: &[u8]) -> Option<Format> {
        if parse::<Delivery<'_>>(record).ok()?.is_own() {
            return Some(Format::Hooks);
        }
        parse::<StreamLine<'_>>(record).ok()?.is_own().then_some(Format::Stream)
    }

    fn stored_text(&self) -> Option<StoredText> {
        Some(StoredText::new().own_phrase("Context compacted").own_phrase("A background task ended"))
    }

    fn stream_decoder(&self) -> Option<Box<dyn Decoder>> {
        Some(Box::<stream::StreamDecoder>::default())
    }

    fn hook_decoder(&self) -> Option<Box<dyn Decoder>> {
        Some(Box::<hooks::PluginDecoder>::default())
    }

    fn hook_envelope(&self, payload: &[u8]) -> Option<HookEnvelope> {
        plugin::envelope(payload)
    }

    fn hook_settings(&self, home: &Home) -> Option<HookSettings> {
        Some(plugin::hook_settings(&layout::config_folder(home)?))
    }

    fn queries(&self) -> Option<&dyn Queries> {
        Some(self)
    }
}
