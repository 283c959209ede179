//! A session that has been found but not read: where it is stored, in which format, and how far a cursor has counted
//! it.

pub(crate) mod acp_log;
pub(crate) mod cursor;
pub(crate) mod detect;
pub(crate) mod export;
mod file;
mod folder_name;
mod key;
pub(crate) mod recording;

pub use cursor::Cursor;
pub use file::SessionFile;
pub(crate) use folder_name::composed;
pub(crate) use key::SessionKey;
