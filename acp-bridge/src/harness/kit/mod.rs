//! Helpers for writing a [`Harness`](super::Harness). The built-in harnesses use the same ones.
//!
//! | To | use |
//! | --- | --- |
//! | parse records without copying them | [`records!`] |
//! | give events their agent, source and time | [`EventContext`] |
//! | describe a tool call, or read a notification | [`call_update`], [`tagged`] |
//! | describe a call's result | [`raw_output`], [`with_answers`] |
//! | find the call for which a hook asks permission | [`HookCalls`] |
//! | show a session that was never prompted as completed | [`PromptWatch`] |
//! | find files | [`transcripts_under`], [`files_under`] |
//! | look into a file while listing sessions | [`first_record`], [`last_record`], [`each_record`] |
//! | find the date of a conversation | [`conversation_date`] |
//! | read the text of `apply_patch` | [`diffs_in_patch`], [`operations_in_patch`], [`paths_in_patch`] |
//! | complete a diff from a call's result | [`add_stated_hunks`], [`move_diff`] |
//! | check a request's token counts | [`has_unreadable_count`] |
//! | ask whether a harness's process is alive | [`process`] |
//! | read a harness's settings, or another small file | [`read_settings`], [`read_small_file`] |
//! | check an id before it becomes part of a path | [`is_safe_name`] |
//! | remember a text without keeping it | [`fast_hash`], [`stable_hash`] |
//!
//! This decoder reads a made-up format in which an agent calls tools, and is notified when a child has finished:
//!
//! ```
//! use offshoot_acp_bridge::harness::kit::{EventContext, call_update, records, tagged};
//! use offshoot_acp_bridge::harness::{Decoder, Format, Harness, Output};
//! use offshoot_acp_bridge::{Bridge, Home, Log};
//! use offshoot_sdk::event::Link;
//! use offshoot_sdk::{AgentId, Reducer, Scope, Source, Status, ToolCallId, decode};
//!
//! records! {
//!     Record { hive_version, time, call_id, tool, input, notice }
//! }
//!
//! struct HiveDecoder {
//!     context: EventContext,
//! }
//!
//! impl Decoder for HiveDecoder {
//!     fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
//!         let record: Record<'_> = decode::parse(record)?;
//!         let context = &mut self.context;
//!         context.at = record.time.time();
//!         if let (Some(id), Some(tool)) = (record.call_id.filled(), record.tool.filled()) {
//!             let id = ToolCallId::from(id);
//!             let update = call_update(&id, &tool, "execute", record.input, &context.agent, out.scope());
//!             out.emit(context.event(update));
//!         }
//!         let notice = record.notice.str().unwrap_or_default();
//!         if let Some(child) = tagged(&notice, "finished") {
//!             out.emit(context.event_about(child, Link::new(&context.agent)));
//!             out.emit(context.event_about(child, Status::Completed));
//!         }
//!         Ok(())
//!     }
//! }
//!
//! #[derive(Debug)]
//! struct Hive;
//!
//! impl Harness for Hive {
//!     fn name(&self) -> &str {
//!         "hive"
//!     }
//!
//!     fn decoder(&self, _: &std::path::Path) -> Box<dyn Decoder> {
//!         Box::new(HiveDecoder { context: EventContext::new(AgentId::root(), Source::Transcript) })
//!     }
//!
//!     fn recognize(&self, record: &[u8]) -> Option<Format> {
//!         let record: Record<'_> = decode::parse(record).ok()?;
//!         record.hive_version.is_some().then_some(Format::Transcript)
//!     }
//! }
//!
//! let transcript = br#"{"hiveVersion": 1, "callId": "c1", "tool": "shell", "input": {"command": "ls"}}
//! {"hiveVersion": 1, "notice": "A child is done: <finished>bee</finished>"}
//! "#;
//! let bridge = Bridge::new(Home::at("nowhere")).with_harness(Hive);
//! let mut reducer = Reducer::new();
//! Log::new(&bridge, Scope::full()).feed(transcript, None, &mut reducer);
//! assert_eq!(reducer.session().agent("bee").map(|bee| bee.status), Some(Status::Completed));
//! ```

#[macro_use]
mod record_structs;
mod answers;
mod context;
mod counts;
mod date;
mod files;
mod hash;
mod hook_calls;
mod patch;
pub mod process;
mod prompt_watch;
mod settings;
mod tools;

pub use crate::disk::{each_record, first_record, last_record};
pub use answers::with_answers;
pub use context::EventContext;
pub use counts::has_unreadable_count;
pub use date::conversation_date;
pub use files::{files_under, is_safe_name, read_small_file, transcripts_under};
pub use hash::{fast_hash, stable_hash};
pub use hook_calls::HookCalls;
pub use patch::{add_stated_hunks, diffs_in_patch, move_diff, operations_in_patch, paths_in_patch};
pub use prompt_watch::PromptWatch;
pub use settings::read_settings;
pub use tools::{call_update, raw_output, tagged};

#[doc(inline)]
pub use crate::records;
