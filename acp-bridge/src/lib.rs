//! Reads the sessions of Claude Code, Codex and Qwen Code onto the event path of `offshoot-sdk`.
//!
//! ```no_run
//! let session = offshoot_acp_bridge::Bridge::from_env().read("6cad96d5")?;
//! for row in session.rows() {
//!     println!("{}{} ({})", "  ".repeat(row.depth), row.title, row.label);
//! }
//! # Ok::<(), offshoot_acp_bridge::Error>(())
//! ```

#[cfg(feature = "acp")]
pub mod acp;
mod bridge;
mod clock;
mod cursor;
mod error;
mod find;
#[cfg(feature = "follow")]
pub mod follow;
#[macro_use]
pub mod harness;
mod detect;
mod home;
#[cfg(feature = "hooks")]
pub mod hooks;
mod listing;
#[cfg(any(feature = "follow", feature = "hooks"))]
mod live;
mod log;
mod open;
mod panic;
pub mod produce;
mod reader;
mod recording;
mod session_file;
mod session_key;
#[cfg(feature = "testing")]
pub mod testing;
mod usage_scan;

pub use bridge::Bridge;
pub use clock::ManualClock;
pub use cursor::Cursor;
pub use error::Error;
pub use home::Home;
pub use listing::SessionSummary;
pub use log::Log;
pub use reader::{Progress, Reader};
pub use session_file::SessionFile;
pub use usage_scan::{Spending, Spent};
