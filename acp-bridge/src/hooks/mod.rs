//! Receives hook payloads and proxied ACP messages from other processes of the same user. This module needs the cargo
//! feature `hooks`.
//!
//! A hook is a command that a harness runs when something happens, such as the start of a subagent. Hooks are optional:
//! they report changes sooner and more reliably than the transcript files do. The parts work together like this:
//!
//! - An [`Installer`] writes the command into each harness's settings.
//! - Inside that command, a [`Sender`] sends the payload as a [`Delivery`] to every [`Listener`] of the same home.
//! - In the listening process, a [`Router`] decodes each delivery into the events of its session.

mod channel;
mod delivery;
mod feed;
mod install;
mod loss;
mod path_check;
mod router;
mod tap;

pub use channel::{Listener, Sender};
pub use delivery::{Delivery, TERMINAL_VARIABLE};
pub use feed::RosterFeed;
pub use install::{
    DisablingSetting, EditedSettings, HookCommand, HookReport, HookState, InstallError, Installer, SettingsEditor,
};
pub use router::{Boundary, Routed, Router};
pub use tap::AcpTap;
