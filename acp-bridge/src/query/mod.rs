//! The methods of `Bridge` that answer one question about a whole home: which session is meant, which sessions there
//! are, and what they cost. Nothing here follows a file or keeps state between calls.

mod checkup;
mod cursor_file;
mod filter;
mod find;
mod listing;
mod newest_first;
mod report;
mod usage;

pub use checkup::{Checkup, ReadProblem, SearchedFolder};
pub use filter::SessionFilter;
pub use listing::{FileChange, SessionSummary};
pub use report::{SessionShare, Share, UsageQuery, UsageReport};
pub use usage::{Spending, Spent};
