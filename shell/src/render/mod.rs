//! Output for people.

pub mod text;
