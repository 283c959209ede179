//! The methods of `Bridge` that answer one question about a whole home: which session is meant, which sessions there
//! are, and what they cost. Nothing here follows a file or keeps state between calls.

mod cached_date;
mod checkup;
mod cursor_file;
mod filter;
mod find;
mod listing;
mod newest_first;
mod report;
mod session_usage;
mod usage;
mod usage_query;
mod usage_snapshot;

pub use checkup::{Checkup, ReadProblem, SearchedFolder};
pub use filter::SessionFilter;
pub use listing::{FileChange, SessionSummary};
pub use report::{SessionShare, Share, UsageReport};
pub use usage::{Spending, Spent};
pub use usage_query::{UsageGrouping, UsageQuery};
pub use usage_snapshot::UsageSnapshot;
