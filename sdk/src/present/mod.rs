//! Presentation, computed once here so that clients only draw.

mod catalog;
mod detail;
mod projection;
mod rows;
mod text;

pub use catalog::Catalog;
pub(crate) use detail::launch_reason;
pub use rows::Row;
pub(crate) use text::{clip, headline};
