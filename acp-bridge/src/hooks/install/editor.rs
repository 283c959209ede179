//! Computes the new text of a harness's settings file and trust file when hooks are installed or removed, and derives
//! the installation's state. It accesses no files.

use offshoot_sdk::limits::MAX_SETTINGS_BYTES;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rewrite::rewrite;
use super::{HookCommand, InstallError};
use crate::harness::{HookSettings, update_trust};

/// The state of an application's hooks in one harness's settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum HookState {
    /// None of the application's hooks is present.
    NotInstalled,
    /// All hooks are present and will run.
    Installed,
    /// Some hooks are missing or run a different command. Installing again fixes this.
    Outdated,
    /// All hooks are present, but the harness does not trust all of them. Installing again fixes this.
    Untrusted,
    /// All hooks are present, but the user or a policy has disabled some or all of them.
    Disabled,
    /// A state from a later release.
    #[serde(other)]
    Unknown,
}

/// Edits the text of one harness's settings as an [`Installer`](super::Installer) does, without accessing any file.
///
/// Each method takes the text of the settings file and the text of the trust file, in which Codex records the hooks
/// that may run. Pass an empty string for a file that does not exist.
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
    /// The whole text of the file, if the application has a file of its own.
    own_text: Option<String>,
}

/// The new text of both files. A text that needs no change is returned byte for byte.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EditedSettings {
    /// The new text of the settings file.
    pub settings: String,
    /// The new text of the trust file.
    pub trust: String,
    had_own_hooks: bool,
    disabled: bool,
}

impl EditedSettings {
    fn of_own_file(text: &str, had_own_hooks: bool) -> Self {
        Self { settings: text.to_owned(), trust: String::new(), had_own_hooks, disabled: false }
    }
}

impl SettingsEditor {
    /// Creates an editor that installs `command` for the named harness.
    pub fn new(harness: &str, mut settings: HookSettings, command: HookCommand) -> Self {
        let own_text = settings.own_file.as_ref().map(|own| {
            settings.file.push(command.file_name(&own.extension));
            (own.text)(&command.invocation(harness, &settings.events))
        });
        Self { line: command.line(harness, settings.powershell), settings, command, own_text }
    }

    /// The harness's files, and the events to install hooks for.
    pub(super) fn settings(&self) -> &HookSettings {
        &self.settings
    }

    /// The command line to install.
    pub(super) fn line(&self) -> &str {
        &self.line
    }

    /// Adds the application's missing hooks after the user's, updates its existing ones, and marks them all as trusted.
    pub fn install(&self, settings: &str, trust: &str) -> Result<EditedSettings, InstallError> {
        match &self.own_text {
            Some(text) => self.replace_own_file(settings, text),
            None => self.edit(settings, trust, &self.settings.events),
        }
    }

    /// Removes the application's hooks, their trust entries, and any list that becomes empty. A user's hook that moves
    /// to an earlier position stays trusted. The text of the application's own file becomes empty.
    pub fn uninstall(&self, settings: &str, trust: &str) -> Result<EditedSettings, InstallError> {
        match self.own_text {
            Some(_) if self.command.owns_file(settings) => self.replace_own_file(settings, ""),
            Some(_) => Ok(EditedSettings::of_own_file(settings, false)),
            None => self.edit(settings, trust, &[]),
        }
    }

    /// Returns the state of the application's hooks.
    ///
    /// The state follows from what [`install`](Self::install) would change. For example, if it would change only the
    /// trust file, the state is [`HookState::Untrusted`].
    pub fn state(&self, settings: &str, trust: &str) -> Result<HookState, InstallError> {
        if self.own_text.is_some() && !self.command.owns_file(settings) {
            return Ok(HookState::NotInstalled);
        }
        Ok(match self.install(settings, trust)? {
            edited if !edited.had_own_hooks => HookState::NotInstalled,
            edited if edited.settings != settings => HookState::Outdated,
            edited if edited.trust != trust => HookState::Untrusted,
            edited if edited.disabled || self.settings.disabled_by.is_some() => HookState::Disabled,
            _ => HookState::Installed,
        })
    }

    fn replace_own_file(&self, text: &str, new_text: &str) -> Result<EditedSettings, InstallError> {
        let had_own_hooks = self.command.owns_file(text);
        if !had_own_hooks && !text.trim_ascii().is_empty() {
            return Err(InstallError::refused(&self.settings.file, "exists and was written by someone else"));
        }
        // An editor or git may have added a byte order mark or changed the line endings, which changes no hook.
        let is_same = text.trim_start_matches('\u{feff}').lines().eq(new_text.lines());
        Ok(EditedSettings::of_own_file(if is_same { text } else { new_text }, had_own_hooks))
    }

    fn edit(&self, settings: &str, trust: &str, events: &[(String, u32)]) -> Result<EditedSettings, InstallError> {
        let HookSettings { file, trust_file, .. } = &self.settings;
        let rewritten = check_size(settings)
            .and_then(|text| rewrite(text, &self.command, &self.line, events, &self.settings))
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
