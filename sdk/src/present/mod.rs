//! Computes what a frontend shows: localized labels, titles, the rows of the tree, whether a child can be opened, and
//! reduced copies of a session. The rules are implemented once here, so that clients only have to draw the results.

mod catalog;
mod detail;
mod projection;
mod rows;
mod text;
mod translation;

pub use catalog::Catalog;
pub(crate) use detail::launch_disabled_reason;
pub use rows::Row;
pub(crate) use text::{clip, headline};
pub use translation::Translation;
