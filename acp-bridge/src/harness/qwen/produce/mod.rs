//! Tools for authors of agents. [`LaunchHandle`] builds the ACP updates that announce a subagent, [`TranscriptWriter`]
//! writes transcripts, and [`History`] reads a transcript back so that the agent can resume.
//!
//! The updates and files use Qwen Code's format, so both Qwen Code's frontends and Offshoot's can read them.

mod history;
mod launch;
mod writer;

pub use history::{Entry, History};
pub use launch::LaunchHandle;
pub use writer::TranscriptWriter;
