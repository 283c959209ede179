//! Reads the sessions that coding agents store on disk, once or live, as the typed tree of [`offshoot_sdk`].
//!
//! A *harness* is a program that runs coding agents. Claude Code, Codex, Qwen Code, OpenCode, Gemini CLI and Copilot
//! CLI are built in. Start with a [`Bridge`], which finds their sessions in a user's [`Home`] folder.
//!
//! ```no_run
//! use offshoot_acp_bridge::Bridge;
//!
//! let bridge = Bridge::from_env();
//! let session = bridge.read("6cad96d5")?; // A session's id, the start of an id, or a path.
//! for row in session.rows() {
//!     println!("{}{} ({})", "  ".repeat(row.depth), row.title, row.label);
//! }
//! # Ok::<(), offshoot_acp_bridge::Error>(())
//! ```
//!
//! # Where to start
//!
//! No cargo feature is on by default. **OpenCode's database is read only with the feature `sqlite`**, which needs a C
//! compiler.
//!
//! To read stored sessions once:
//!
//! | You want to | Use | Feature |
//! | --- | --- | --- |
//! | read one session | [`Bridge::read`], or a [`Reader`] with a reducer of your own | |
//! | list the sessions | [`Bridge::sessions`] | |
//! | sum their tokens and cost | [`Bridge::usage_report`], or [`Bridge::scan_usage`] for each request | |
//! | make the second list or report fast | `Home::with_cache` | `cache` |
//! | count only what is new since your last run | [`SessionFile::checkpoint`] | |
//! | find where something was said | `Bridge::search` | `search` |
//! | list sessions by their state, or by a file that they changed | `Bridge::list` | `search` |
//! | save a session to share it | [`SessionFile::export`] | |
//! | read a log from a pipe | [`Log`] | |
//! | learn why a session or a record is missing | [`Bridge::checkup`] | |
//!
//! To follow sessions while they run:
//!
//! | You want to | Use | Feature |
//! | --- | --- | --- |
//! | follow one session's files | `Bridge::follow`, which gives a `follow::Follower` | `follow` |
//! | add the files to an ACP connection that you own | `Follower::without_files`, then `inject` and `attach` | `follow` |
//! | list and open all sessions, with what hooks and proxies report | `follow::Monitor` | `follow` and `hooks` |
//! | hear when any session needs input or is done | `Monitor::attention` | `follow` and `hooks` |
//! | wait until one session is done | `Follower::wait` | `follow` |
//! | show the running children of each terminal | `hooks::RosterFeed` | `hooks` |
//!
//! To extend Offshoot, or to be an agent:
//!
//! | You want to | Use | Feature |
//! | --- | --- | --- |
//! | read the sessions of another harness | the [`harness`] module | |
//! | test that harness | `testing::Fixture` | `testing` |
//! | install hooks in a harness's settings | `hooks::Installer` | `hooks` |
//! | serve stored sessions over ACP, or observe an editor's connection | `acp::ReplayAgent`, `acp::Proxy` | `acp` |
//! | report subagents from an agent that you write | the [`produce`] module | |
//!
//! # Blocking and errors
//!
//! This crate needs no async runtime. A function that finds, lists or reads sessions blocks until it is done, so async
//! code should call it on a thread that may block, as with tokio's `spawn_blocking`. Followers and monitors work on
//! threads of their own, and give their changes as a `futures::Stream`.
//!
//! You get an [`Error`] if a session cannot be found or opened. A damaged record or an unreadable child is no error:
//! it becomes one of the session's [`diagnostics`](offshoot_sdk::Session::diagnostics), and the rest is still read.
//! A harness's transcripts are never changed.

#[cfg(feature = "acp")]
pub mod acp;
mod bridge;
mod cache;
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
#[cfg(feature = "cache")]
pub use home::Cache;
pub use home::{Home, ManualClock};
pub use query::{
    Checkup, FileChange, ReadProblem, SearchedFolder, SessionFilter, SessionShare, SessionSummary, Share, Spending,
    Spent, UsageGrouping, UsageQuery, UsageReport, UsageSnapshot,
};
pub use reader::{Log, Progress, Reader};
pub use session::{Cursor, SessionFile};
