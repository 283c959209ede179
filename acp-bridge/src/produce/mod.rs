//! For people who write agents: announce launches, write transcripts, and resume from them.
//!
//! Frames and files are in Qwen Code's form, so its frontends read them as well as Offshoot's.

mod history;
mod launch;
mod writer;

pub use history::{Entry, History};
pub use launch::LaunchHandle;
pub use writer::TranscriptWriter;
