//! Takes hook payloads and proxied ACP messages from other processes of the same user.
//!
//! An [`Installer`] has the harnesses run a command for each hook.
//! In that command, a [`Sender`] hands each [`Delivery`] to every [`Listener`] of its home, and a [`Router`] turns deliveries into the
//! events of their sessions. Hooks are optional: they only make things sooner and surer than the files do.

mod channel;
mod delivery;
mod feed;
mod install;
mod path_check;
mod router;
mod tap;

pub use channel::{Listener, Sender};
pub use delivery::{Delivery, TERMINAL_VARIABLE};
pub use feed::RosterFeed;
pub use install::{EditedSettings, HookCommand, HookReport, HookState, InstallError, Installer, SettingsEditor};
pub use router::{Boundary, Routed, Router};
pub use tap::AcpTap;
#[cfg(feature = "acp")]
pub(crate) use tap::sessions::AcpSessionTracker;
