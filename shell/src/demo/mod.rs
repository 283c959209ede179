//! The player behind `offshoot demo`. It writes bundled sample sessions into a temporary home directory, record by
//! record, in the same file formats that the harnesses use.

mod player;
mod script;
mod template;
mod writer;

pub use player::Player;
