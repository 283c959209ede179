//! From the text of the settings to their new text, with no file touched.

use offshoot_sdk::limits::MAX_SETTINGS_BYTES;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rewrite::rewrite;
use super::trust::update_trust;
use super::{HookCommand, InstallError};
use crate::harness::HookSettings;

/// How far a harness's hooks are installed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum HookState {
    /// There is no hook of ours.
    NotInstalled,
    /// All are there, and will run.
    Installed,
    /// Some are missing or run another command. Installing mends that.
    Outdated,
    /// All are there, but the harness does not trust them all. Installing mends that.
    Untrusted,
    /// All are there, but the user has switched some or all off.
    Disabled,
    /// A state from a later release.
    #[serde(other)]
    Unknown,
}

/// What an [`Installer`](super::Installer) does to the text of one harness's settings. It reads and writes no file.
///
/// Each method takes the text of the settings file and that of the trust file, empty for one that does not exist.
///
/// ```
/// use offshoot_acp_bridge::harness::HookSettings;
/// use offshoot_acp_bridge::hooks::{HookCommand, SettingsEditor};
///
/// let settings = HookSettings::new("hooks.json").events(["Stop"], 10).trust_file("config.toml");
/// let editor = SettingsEditor::new("mine", settings, HookCommand::new("app", "/bin/app"));
/// let installed = editor.install(r#"{"z": 1.0}"#, "")?;
/// assert!(installed.trust.starts_with(r#"[hooks.state."hooks.json:stop:0:0"]"#));
/// assert_eq!(editor.uninstall(&installed.settings, &installed.trust)?.settings, r#"{"z": 1.0}"#);
/// # Ok::<(), offshoot_acp_bridge::hooks::InstallError>(())
/// ```
#[derive(Clone, Debug)]
pub struct SettingsEditor {
    settings: HookSettings,
    command: HookCommand,
    line: String,
}

/// The new text of both files. A text that needs no change is the same to the byte.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EditedSettings {
    /// The settings file.
    pub settings: String,
    /// The trust file.
    pub trust: String,
    had_own_hooks: bool,
    disabled: bool,
}

impl SettingsEditor {
    /// An editor for the harness of this name.
    pub fn new(harness: &str, settings: HookSettings, command: HookCommand) -> Self {
        Self { line: command.line(harness, settings.powershell), settings, command }
    }

    /// The files and events that it is about.
    pub(super) fn settings(&self) -> &HookSettings {
        &self.settings
    }

    /// The command line that it installs.
    pub(super) fn line(&self) -> &str {
        &self.line
    }

    /// Adds our hooks after the user's, brings those that are there up to date, and trusts them.
    pub fn install(&self, settings: &str, trust: &str) -> Result<EditedSettings, InstallError> {
        self.edit(settings, trust, &self.settings.events)
    }

    /// Removes our hooks, their trust, and the lists that this empties. A hook that moves up keeps its trust.
    pub fn uninstall(&self, settings: &str, trust: &str) -> Result<EditedSettings, InstallError> {
        self.edit(settings, trust, &[])
    }

    /// How far our hooks are installed.
    pub fn state(&self, settings: &str, trust: &str) -> Result<HookState, InstallError> {
        Ok(match self.install(settings, trust)? {
            edited if !edited.had_own_hooks => HookState::NotInstalled,
            edited if edited.settings != settings => HookState::Outdated,
            edited if edited.trust != trust => HookState::Untrusted,
            edited if edited.disabled => HookState::Disabled,
            _ => HookState::Installed,
        })
    }

    fn edit(&self, settings: &str, trust: &str, events: &[(String, u32)]) -> Result<EditedSettings, InstallError> {
        let HookSettings { file, trust_file, .. } = &self.settings;
        let rewritten = check_size(settings)
            .and_then(|text| rewrite(text, &self.command, &self.line, events))
            .map_err(|problem| InstallError::refused(file, problem))?;
        let had_own_hooks = rewritten.hook_changes.iter().any(|change| change.is_own && change.from.is_some());
        let mut edited = EditedSettings {
            settings: rewritten.text,
            trust: trust.to_owned(),
            had_own_hooks,
            disabled: rewritten.all_disabled,
        };
        if let Some(trust_file) = trust_file {
            let updated = check_size(trust)
                .and_then(|text| update_trust(text, file, &rewritten.hook_changes))
                .map_err(|problem| InstallError::refused(trust_file, problem))?;
            edited.trust = updated.text;
            edited.disabled |= updated.disabled;
        }
        Ok(edited)
    }
}

fn check_size(text: &str) -> Result<&str, String> {
    if text.len() <= MAX_SETTINGS_BYTES { Ok(text) } else { Err(too_large_message()) }
}

pub(super) fn too_large_message() -> String {
    format!("is larger than {} MiB", MAX_SETTINGS_BYTES >> 20)
}
