//! The subcommands of `offshoot`. Each module has one subcommand's flags and its `run` function.

pub mod acp;
pub mod demo;
pub mod doctor;
pub mod export;
pub mod hook;
pub mod hooks;
pub mod licenses;
pub mod ls;
pub mod proxy;
pub mod schema;
pub mod search;
pub mod serve;
pub mod show;
pub mod tree;
pub mod usage;
pub mod wait;
pub mod watch;
