//! Tools for writing a decoder: splitting bytes into records, and reading JSON tolerantly without copying it.

mod fast_deserializer;
mod lazy;
mod lines;
mod repair;
mod skip;
mod tool_input;

pub use fast_deserializer::parse;
pub use lazy::Lazy;
pub use lines::{Line, LineSplitter};
pub use repair::{explain, repair};
pub use tool_input::ToolInput;
