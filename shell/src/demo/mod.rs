//! Plays bundled sessions into a scratch home, as the harnesses' own files.

mod player;
mod script;
mod template;
mod writer;

pub use player::Player;
