//! Tools for writing a decoder: splitting bytes into records, and reading JSON tolerantly without copying it.

mod extent;
mod lazy;
mod lines;
mod outline;
mod preview;
mod repair;

pub use lazy::Lazy;
pub use lines::{Line, LineSplitter};
pub use outline::parse;
pub use preview::ToolInput;
pub use repair::{explain, repair};
