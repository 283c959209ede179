//! Plays bundled sessions into a scratch home, as the harnesses' own files.

mod player;
mod script;
mod stage;
mod template;

pub use player::Player;
