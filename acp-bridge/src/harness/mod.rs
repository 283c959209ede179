//! The harnesses, each behind [`Harness`], which you can implement for your own.

#[macro_use]
pub mod kit;
mod claude;
mod codex;
mod contract;
mod hook_settings;
mod output;
pub(crate) mod qwen;
pub(crate) mod team_files;

use std::sync::Arc;

pub use contract::{Decoder, Format, Harness};
pub use hook_settings::HookSettings;
pub use kit::is_safe_name;
pub(crate) use kit::transcripts_under;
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
