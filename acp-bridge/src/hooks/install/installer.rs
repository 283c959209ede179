use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::file::{self, StagedFile};
use super::{EditedSettings, HookCommand, HookState, InstallError, SettingsEditor};
use crate::Bridge;

/// Puts a command into the hook settings of a bridge's harnesses, and takes it out again.
///
/// All else in those files stays as it is, and so do their permissions and the links to them. Each file is replaced in
/// one step, and a second call changes nothing. After an error, no file has changed.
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

/// Where one harness's hooks stand, or would after a dry run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HookReport {
    /// The harness's name.
    pub harness: String,
    /// How far they are installed.
    pub state: HookState,
    /// The command line that is installed.
    pub command: String,
    /// The events that it is installed for.
    pub events: Vec<String>,
    /// The file with the hooks.
    pub settings_file: PathBuf,
    /// The file with their trust entries, for a harness that needs them.
    pub trust_file: Option<PathBuf>,
    /// The files that were written, or would be.
    pub changed: Vec<PathBuf>,
}

type EditFn = fn(&SettingsEditor, &str, &str) -> Result<EditedSettings, InstallError>;

impl Installer {
    /// An installer of this command, for each harness that has [`hook_settings`](crate::harness::Harness::hook_settings).
    pub fn new(bridge: &Bridge, command: HookCommand) -> Self {
        Self { bridge: bridge.clone(), command, dry_run: false }
    }

    /// Makes it only report what it would do.
    #[must_use]
    pub fn dry_run(mut self, dry_run: bool) -> Self {
        self.dry_run = dry_run;
        self
    }

    /// The harnesses with hooks that have been used in this home, or all with hooks if none has.
    pub fn harnesses(&self) -> Vec<String> {
        let folder_exists = |name| Some((name, self.editor(name).ok()?.settings().file.parent()?.is_dir()));
        let all: Vec<_> = self.bridge.harness_names().filter_map(folder_exists).collect();
        let any_used = all.iter().any(|(_, used)| *used);
        all.into_iter().filter(|(_, used)| *used == any_used).map(|(name, _)| name.to_owned()).collect()
    }

    /// Adds our hooks after the user's, and trusts them where the harness asks for that.
    pub fn install(&self, harness: &str) -> Result<HookReport, InstallError> {
        self.run(harness, Some(SettingsEditor::install))
    }

    /// Removes our hooks and their trust entries.
    pub fn uninstall(&self, harness: &str) -> Result<HookReport, InstallError> {
        self.run(harness, Some(SettingsEditor::uninstall))
    }

    /// Tells how far our hooks are installed, and changes nothing.
    pub fn status(&self, harness: &str) -> Result<HookReport, InstallError> {
        self.run(harness, None)
    }

    /// The editor that it uses on this harness's settings.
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
        let (settings_file, trust_file) = (&editor.settings().file, editor.settings().trust_file.as_deref());
        let (settings, trust) =
            (file::read(settings_file)?, trust_file.map(file::read).transpose()?.unwrap_or_default());
        let edited = edit.map(|edit| edit(&editor, &settings, &trust)).transpose()?;
        let (new_settings, new_trust) = edited.as_ref().map_or((&settings, &trust), |new| (&new.settings, &new.trust));
        let state = editor.state(new_settings, new_trust)?;
        // Trust goes first: an entry with no hook does nothing, but a hook with no entry is skipped in silence.
        let mut changes: Vec<_> =
            trust_file.map(|path| SettingsChange { path, before: &trust, after: new_trust }).into_iter().collect();
        changes.push(SettingsChange { path: settings_file, before: &settings, after: new_settings });
        changes.retain(|change| change.before != change.after);
        if !self.dry_run {
            write_all_or_none(&changes)?;
        }
        Ok(HookReport {
            harness: harness.to_owned(),
            state,
            command: editor.line().to_owned(),
            events: editor.settings().events.iter().map(|(event, _)| event.clone()).collect(),
            settings_file: settings_file.clone(),
            trust_file: trust_file.map(Path::to_owned),
            changed: changes.iter().rev().map(|change| change.path.to_owned()).collect(),
        })
    }
}

struct SettingsChange<'a> {
    path: &'a Path,
    before: &'a str,
    after: &'a str,
}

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
