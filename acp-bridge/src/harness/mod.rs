//! What Offshoot knows about each coding agent, and the traits with which you add your own.
//!
//! Implement [`Harness`], with a [`Decoder`] for its records. If its sessions are not JSON Lines files, also implement
//! [`Store`]. The [`kit`] has the helpers that the built-in harnesses use.

#[macro_use]
pub mod kit;
mod claude;
mod codex;
mod contract;
mod copilot;
mod folder_cache;
mod gemini;
mod hook_envelope;
mod hook_settings;
mod opencode;
mod output;
mod panic;
mod process_files;
pub(crate) mod qwen;
mod store;
pub(crate) mod team_files;

use std::sync::Arc;

// The hook installer needs these, because every `HookSettings::trust_file` is written in Codex's format.
pub(crate) use crate::disk::inputs;
#[cfg(feature = "hooks")]
pub(crate) use codex::hook_trust::{HookChange, HookPosition, update_trust};
pub(crate) use contract::first_cwd;
pub use contract::{Decoder, Format, Harness};
pub use hook_envelope::HookEnvelope;
#[cfg(feature = "hooks")]
pub(crate) use hook_envelope::SessionMoment;
pub use hook_settings::{HookInvocation, HookSettings};
pub use kit::is_safe_name;
pub(crate) use kit::transcripts_under;
pub(crate) use output::{EntryHandler, Probe, ReadRequest, ReadTask, Sequence};
pub use output::{Output, RecordPosition};
pub(crate) use panic::catch_panic;
#[cfg(feature = "search")]
pub(crate) use store::Join;
pub use store::{ChangeTracker, Contents, Feed, SessionDate, Store, StoredSession, StoredText};
pub(crate) use store::{ContentsKind, with_store};

/// The registry. Each built-in harness is one folder in this module, and one line here.
pub(crate) fn built_in() -> Vec<Arc<dyn Harness>> {
    vec![
        // They are asked to recognize a record in this order.
        Arc::new(codex::Codex::default()),
        Arc::new(qwen::Qwen),
        Arc::new(opencode::OpenCode::default()),
        Arc::new(gemini::Gemini::default()),
        Arc::new(copilot::Copilot::default()),
        Arc::new(claude::Claude::default()),
    ]
}
