//! The [`Installer`], which reads a harness's settings files, edits their text with a [`SettingsEditor`], and writes
//! back either all of the changed files or none.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::file::{self, StagedFile};
use super::{EditedSettings, HookCommand, HookState, InstallError, SettingsEditor};
use crate::Bridge;

/// Adds a command to the hook settings of a bridge's harnesses, and removes it again.
///
/// The rest of each file is preserved, as are its permissions and the links to it. Each file is replaced atomically,
/// unless it has several hard links. Repeating a call changes nothing. After an error, no file has changed.
///
/// ```
/// use offshoot_acp_bridge::hooks::{HookCommand, HookState, Installer};
/// use offshoot_acp_bridge::{Bridge, Home};
///
/// # let folder = tempfile::tempdir()?;
/// let bridge = Bridge::new(Home::at(folder.path()));
/// let installer = Installer::new(&bridge, HookCommand::new("my-editor", "/opt/editor").arg("hook"));
/// for harness in installer.harnesses() {
///     assert_eq!(installer.install(&harness)?.state, HookState::Installed);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Installer {
    bridge: Bridge,
    command: HookCommand,
    dry_run: bool,
}

/// The state of one harness's hooks after an operation. For a dry run, the state that would result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
#[doc(alias = "HookStatus")]
pub struct HookReport {
    /// The harness's name.
    pub harness: String,
    /// The state of the hooks.
    pub state: HookState,
    /// The command line that is installed.
    pub command: String,
    /// The hook events that the command is installed for.
    pub events: Vec<String>,
    /// The settings file that holds the hooks.
    pub settings_file: PathBuf,
    /// The file that marks the hooks as trusted, for a harness that needs one.
    pub trust_file: Option<PathBuf>,
    /// The files that were written or, for a dry run, would be written.
    pub changed: Vec<PathBuf>,
    /// A setting that keeps the hooks from running, also when they are installed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub disabled_by: Option<DisablingSetting>,
    /// The program that the installed hooks run, if it is no longer there. They then fail at every event.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub missing_program: Option<PathBuf>,
}

/// A setting of the user's, or a company's policy, that keeps hooks from running.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct DisablingSetting {
    /// The file that has the setting.
    pub file: PathBuf,
    /// The setting's name.
    pub setting: String,
}

type EditFn = fn(&SettingsEditor, &str, &str) -> Result<EditedSettings, InstallError>;

impl Installer {
    /// Creates an installer of this command for each harness that has
    /// [`hook_settings`](crate::harness::Harness::hook_settings).
    pub fn new(bridge: &Bridge, command: HookCommand) -> Self {
        Self { bridge: bridge.clone(), command, dry_run: false }
    }

    /// If set, the installer reports what it would do and writes nothing.
    #[must_use]
    pub fn dry_run(mut self, dry_run: bool) -> Self {
        self.dry_run = dry_run;
        self
    }

    /// Returns the names of the harnesses to install hooks for.
    ///
    /// These are the harnesses that support hooks and whose directory of settings or of sessions exists. If none has
    /// such a directory, all harnesses that support hooks are returned.
    pub fn harnesses(&self) -> Vec<String> {
        let folder_exists = |name| {
            let editor = self.editor(name).ok()?;
            // An application's own file is in a folder of hooks, which the harness does not make by itself.
            let levels = if editor.settings().own_file.is_some() { 2 } else { 1 };
            let has_sessions =
                self.bridge.harness(name)?.folder(self.bridge.home()).is_some_and(|folder| folder.is_dir());
            Some((name, has_sessions || editor.settings().file.ancestors().nth(levels)?.is_dir()))
        };
        let all: Vec<_> = self.bridge.harness_names().filter_map(folder_exists).collect();
        let any_used = all.iter().any(|(_, used)| *used);
        all.into_iter().filter(|(_, used)| *used == any_used).map(|(name, _)| name.to_owned()).collect()
    }

    /// Adds the application's hooks after the user's, and marks them as trusted if the harness requires that.
    pub fn install(&self, harness: &str) -> Result<HookReport, InstallError> {
        self.run(harness, Some(SettingsEditor::install))
    }

    /// Removes the application's hooks and their trust entries.
    pub fn uninstall(&self, harness: &str) -> Result<HookReport, InstallError> {
        self.run(harness, Some(SettingsEditor::uninstall))
    }

    /// Returns the state of the application's hooks, and changes nothing.
    pub fn status(&self, harness: &str) -> Result<HookReport, InstallError> {
        self.run(harness, None)
    }

    /// Returns the editor that the installer uses for this harness's settings.
    pub fn editor(&self, harness: &str) -> Result<SettingsEditor, InstallError> {
        let settings = self.bridge.harness(harness).and_then(|harness| harness.hook_settings(self.bridge.home()));
        let mut settings = settings.ok_or_else(|| InstallError::NoHooks { harness: harness.to_owned() })?;
        for path in [&mut settings.file].into_iter().chain(&mut settings.trust_file) {
            *path = std::path::absolute(&path).map_err(InstallError::io(path))?;
        }
        Ok(SettingsEditor::new(harness, settings, self.command.clone()))
    }

    fn run(&self, harness: &str, edit: Option<EditFn>) -> Result<HookReport, InstallError> {
        let editor = self.editor(harness)?;
        let settings_file = &editor.settings().file;
        let trust_file = editor.settings().trust_file.as_deref();
        let settings = file::read(settings_file)?;
        let trust = trust_file.map(file::read).transpose()?.unwrap_or_default();
        let edited = edit.map(|edit| edit(&editor, &settings, &trust)).transpose()?;
        let (new_settings, new_trust) = edited.as_ref().map_or((&settings, &trust), |new| (&new.settings, &new.trust));
        let state = editor.state(new_settings, new_trust)?;
        // Write the trust file first, in case the process dies between the two writes. A trust entry without a hook is
        // harmless, but the harness silently skips a hook without a trust entry.
        let mut changes = Vec::new();
        if let Some(path) = trust_file {
            changes.push(SettingsChange { path, before: &trust, after: new_trust });
        }
        changes.push(SettingsChange { path: settings_file, before: &settings, after: new_settings });
        changes.retain(|change| change.before != change.after);
        let removes_own_file = editor.settings().own_file.is_some() && new_settings.is_empty() && !changes.is_empty();
        if !self.dry_run && removes_own_file {
            file::remove(settings_file)?;
        } else if !self.dry_run {
            write_all_or_none(&changes)?;
        }
        let program = self.command.installed_program(new_settings).map(PathBuf::from);
        Ok(HookReport {
            missing_program: program.filter(|program| program.is_absolute() && !program.is_file()),
            harness: harness.to_owned(),
            state,
            command: editor.line().to_owned(),
            events: editor.settings().events.iter().map(|(event, _)| event.clone()).collect(),
            settings_file: settings_file.clone(),
            trust_file: trust_file.map(Path::to_owned),
            changed: changes.iter().rev().map(|change| change.path.to_owned()).collect(),
            disabled_by: editor
                .settings()
                .disabled_by
                .clone()
                .map(|(file, setting)| DisablingSetting { file, setting }),
        })
    }
}

struct SettingsChange<'a> {
    path: &'a Path,
    before: &'a str,
    after: &'a str,
}

/// Stages every file, checks that no other program has changed one since it was read, and then renames them into place.
/// If a rename fails, the files that were already replaced get their old text back.
fn write_all_or_none(changes: &[SettingsChange<'_>]) -> Result<(), InstallError> {
    let staged_files: Vec<_> =
        changes.iter().map(|change| StagedFile::write(change.path, change.after)).collect::<Result<_, _>>()?;
    for SettingsChange { path, before, after } in changes {
        if ![*before, *after].contains(&&*file::read(path)?) {
            return Err(InstallError::refused(path, "has just been changed by another program"));
        }
    }
    for (committed, staged) in staged_files.into_iter().enumerate() {
        if let Err(error) = staged.commit() {
            changes[..committed]
                .iter()
                .try_for_each(|change| StagedFile::write(change.path, change.before)?.commit())?;
            return Err(error);
        }
    }
    Ok(())
}
