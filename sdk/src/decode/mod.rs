//! Building blocks for a decoder of JSON Lines input, such as a transcript.
//!
//! [`LineSplitter`] splits bytes into records. [`parse`] and [`Lazy`] read a record without copying it, and tolerate
//! fields of the wrong type. [`repair()`] and [`explain`] deal with a record that cannot be parsed, and [`ToolInput`]
//! reads the common arguments of tool calls.

mod compact;
mod escapes;
mod fast_deserializer;
mod lazy;
mod lines;
mod repair;
mod skip;
mod tool_input;
mod unescape;

// It serves the bridge's own decoders, and is not part of the stable API.
#[doc(hidden)]
pub use compact::CompactReader;
pub(crate) use escapes::EscapeFilter;
pub use escapes::remove_escapes;
pub use fast_deserializer::parse;
pub(crate) use fast_deserializer::parse_text;
pub use lazy::Lazy;
pub(crate) use lines::trim_record;
pub use lines::{Line, LineSplitter};
pub use repair::{explain, repair};
pub use tool_input::ToolInput;
pub(crate) use tool_input::question_field;
