//! Reads the sessions of coding agents, and turns them into the events of `offshoot-sdk`. The [`harness`] module has
//! the agents that are built in, and shows how to add one.
//!
//! | you want | use | feature |
//! | --- | --- | --- |
//! | one stored session, once | [`Bridge::read`], or a [`Reader`] for your own reducer | |
//! | what changed since the last run | [`SessionFile::checkpoint`] | |
//! | a list of sessions | [`Bridge::sessions`] | |
//! | their tokens and cost | [`Bridge::usage_report`], or [`Bridge::scan_usage`] for each request | |
//! | where something was said, or who changed a file | `Bridge::search`, `Bridge::list` | `search` |
//! | a session to share | [`SessionFile::export`] | |
//! | why something is missing | [`Bridge::checkup`] | |
//! | OpenCode's database, in all of these | | `sqlite` |
//! | a log from a pipe | [`Log`] | |
//! | one session, live from its files | `follow::Follower` | `follow` |
//! | all sessions, live from files, hooks and proxies | `follow::Monitor` | `follow` and `hooks` |
//! | who needs input, and when a session is done | `Monitor::attention`, `Follower::wait` | `follow` and `hooks` |
//! | the running children of each terminal | `hooks::RosterFeed` | `hooks` |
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
mod disk;
mod error;
#[cfg(feature = "follow")]
pub mod follow;
#[macro_use]
pub mod harness;
mod home;
#[cfg(feature = "hooks")]
pub mod hooks;
#[cfg(any(feature = "follow", feature = "hooks"))]
mod live;
mod query;
mod reader;
#[cfg(feature = "search")]
pub mod search;
mod session;
#[cfg(feature = "testing")]
pub mod testing;

pub use bridge::Bridge;
pub use error::Error;
pub use harness::qwen::produce;
pub use home::{Home, ManualClock};
pub use query::{
    Checkup, FileChange, ReadProblem, SearchedFolder, SessionFilter, SessionShare, SessionSummary, Share, Spending,
    Spent, UsageGrouping, UsageQuery, UsageReport, UsageSnapshot,
};
pub use reader::{Log, Progress, Reader};
pub use session::{Cursor, SessionFile};
