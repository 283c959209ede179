//! The subcommands of `offshoot`. Each module has one subcommand's flags and its `run` function.

pub mod acp;
pub mod demo;
pub mod doctor;
pub mod hook;
pub mod hooks;
pub mod ls;
pub mod proxy;
pub mod schema;
pub mod serve;
pub mod show;
pub mod tree;
pub mod usage;
pub mod watch;
