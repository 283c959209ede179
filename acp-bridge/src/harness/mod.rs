//! The harnesses, each behind [`Harness`], which you can implement for your own.

#[macro_use]
mod record;
mod claude;
mod codex;
mod contract;
mod files;
mod hook_settings;
mod output;
pub(crate) mod qwen;
pub(crate) mod team_files;
mod tools;

use std::sync::Arc;

pub use contract::{Decoder, Format, Harness};
pub use files::is_safe_name;
pub(crate) use files::transcripts_under;
pub use hook_settings::HookSettings;
pub(crate) use output::{EntryHandler, Probe, ReadRequest, ReadTask};
pub use output::{Output, RecordPosition};

pub(crate) fn built_in() -> Vec<Arc<dyn Harness>> {
    vec![
        // One a line, in the order in which they are asked to recognize a record.
        Arc::new(codex::Codex::default()),
        Arc::new(qwen::Qwen),
        Arc::new(claude::Claude::default()),
    ]
}
