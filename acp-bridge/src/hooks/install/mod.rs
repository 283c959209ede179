//! Installs and removes hook commands in the harnesses' settings files.
//!
//! `installer` and `file` do the file access, while `editor`, `rewrite` and `json` only transform text. In these
//! modules, an "own" hook is one that carries the marker of the [`HookCommand`]'s owner.

mod command;
mod editor;
mod error;
mod file;
mod installer;
mod json;
mod rewrite;

pub use command::HookCommand;
pub use editor::{EditedSettings, HookState, SettingsEditor};
pub use error::InstallError;
pub use installer::{DisablingSetting, HookReport, Installer};
