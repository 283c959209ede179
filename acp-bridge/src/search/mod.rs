//! Finds text in the conversations of all sessions, and finds sessions by the files that they changed or by their
//! state. This module needs the cargo feature `search`.
//!
//! ```no_run
//! use offshoot_acp_bridge::Bridge;
//! use offshoot_acp_bridge::search::{Query, Selection};
//!
//! let bridge = Bridge::from_env();
//! for hit in bridge.search(Query::new("connection refused")?, Selection::new()).take(10) {
//!     println!("{} {} #{}: {}", hit.session_id, hit.agent_title, hit.index, hit.snippet);
//! }
//! for row in bridge.list(Selection::new().changed_file("src/main.rs"), 0, 20).sessions {
//!     println!("{}: {} changed it", row.id, row.changes[0].agent_title);
//! }
//! # Ok::<(), offshoot_acp_bridge::search::QueryError>(())
//! ```
//!
//! There is no index. A search first looks for the query's words in the stored bytes, and then decodes only the
//! sessions that have them.

mod candidates;
mod changed_file;
mod hit;
mod hits;
mod listing;
mod problems;
mod query;
mod raw;
mod selection;
mod session_reads;
mod texts;

pub use hit::{Hit, HitKind};
pub use hits::{Hits, SearchResults};
pub use listing::Listing;
pub use query::{MAX_QUERY_CHARS, Query, QueryError};
pub use selection::Selection;
