//! Edits the harnesses' hook settings.

mod command;
mod editor;
mod error;
mod file;
mod installer;
mod json;
mod rewrite;
mod trust;

pub use command::HookCommand;
pub use editor::{EditedSettings, HookState, SettingsEditor};
pub use error::InstallError;
pub use installer::{HookReport, Installer};
