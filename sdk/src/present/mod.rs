//! Computes what a frontend shows: localized labels, titles, the rows of the tree, whether a child can be opened, and
//! reduced copies of a session.
//!
//! Labels, titles and whether a child can be opened are part of a session's JSON, so every client gets the same ones.
//! Rows are not. The JavaScript client computes its own, so a change to those rules here does not reach it.

mod catalog;
mod detail;
#[cfg(feature = "diff")]
mod line_changes;
mod no_content;
mod projection;
mod rows;
mod text;
mod translation;

pub use catalog::Catalog;
pub(crate) use detail::launch_disabled_reason;
pub use rows::Row;
pub(crate) use text::{clip, headline};
pub use translation::Translation;
