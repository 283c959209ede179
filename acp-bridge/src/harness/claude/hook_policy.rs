//! Finds out whether Claude Code will run the hooks in the user's settings, and with which shell.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::Home;
use crate::harness::kit::{files_under, read_settings};

const MANAGED_FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else {
    "/etc/claude-code"
};

/// The file and the setting that keep the user's hooks from running in the current directory, if there is one.
/// `config` is Claude Code's configuration directory. The installer itself checks the user's own settings.
pub(super) fn blocking_setting(config: &Path) -> Option<(PathBuf, &'static str)> {
    let project = std::env::current_dir().ok().map(|folder| folder.join(".claude"));
    blocking_setting_in(&managed_files(config, Path::new(MANAGED_FOLDER)), project.as_deref(), config)
}

/// The files that an organization controls, with the one that takes precedence first. Claude Code keeps a copy of the
/// settings from the organization's server in `remote-settings.json`.
fn managed_files(config: &Path, managed: &Path) -> Vec<PathBuf> {
    let mut additions = files_under(&managed.join("managed-settings.d"), 1, &[".json"]);
    additions.retain(|path| path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b".")));
    additions.sort_by(|a, b| b.cmp(a));
    [config.join("remote-settings.json")]
        .into_iter()
        .chain(additions)
        .chain([managed.join("managed-settings.json")])
        .collect()
}

fn blocking_setting_in(managed: &[PathBuf], project: Option<&Path>, config: &Path) -> Option<(PathBuf, &'static str)> {
    let project_files =
        project.into_iter().flat_map(|folder| ["settings.local.json", "settings.json"].map(|name| folder.join(name)));
    // In the home directory, the project's settings are the user's own.
    let project_files = project_files.filter(|path| *path != config.join("settings.json"));
    let files: Vec<_> = managed.iter().cloned().chain(project_files).map(|path| (read_settings(&path), path)).collect();
    let scopes = [
        ("disableAllHooks", &files[..]),
        ("allowManagedHooksOnly", &files[..managed.len()]),
        ("strictPluginOnlyCustomization", &files[..managed.len()]),
    ];
    scopes.into_iter().find_map(|(name, files)| {
        let (settings, path) = files.iter().find(|(settings, _)| !settings[name].is_null())?;
        let names_hooks = settings[name].as_array().is_some_and(|locked| locked.contains(&Value::from("hooks")));
        (settings[name] == true || names_hooks).then(|| (path.clone(), name))
    })
}

/// Whether PowerShell runs the hooks, which it does on Windows if Claude Code finds no Git Bash.
pub(super) fn uses_powershell(is_windows: bool, home: &Home, config: &Path) -> bool {
    is_windows && !has_git_bash(home, config)
}

fn has_git_bash(home: &Home, config: &Path) -> bool {
    const VARIABLE: &str = "CLAUDE_CODE_GIT_BASH_PATH";
    let configured = read_settings(&config.join("settings.json"))["env"][VARIABLE].as_str().map(PathBuf::from);
    let usual = [r"C:\Program Files\Git\bin\bash.exe", r"C:\Program Files (x86)\Git\bin\bash.exe"].map(PathBuf::from);
    let search_path = home.variable("PATH").or_else(|| home.variable("Path")).unwrap_or_default();
    let git_folder = std::env::split_paths(&search_path).find(|folder| folder.join("git.exe").is_file());
    let beside_git = git_folder.and_then(|folder| Some(folder.parent()?.join("bin").join("bash.exe")));
    [configured, home.variable(VARIABLE), beside_git].into_iter().flatten().chain(usual).any(|bash| bash.is_file())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(path: &Path, text: &str) {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    #[test]
    fn the_file_with_the_highest_precedence_decides() {
        let scratch = tempfile::tempdir().unwrap();
        let [config, managed, project] = ["config", "managed", "project"].map(|name| scratch.path().join(name));
        let after_writing = |path: PathBuf, text| {
            write(&path, text);
            let found = blocking_setting_in(&managed_files(&config, &managed), Some(&project), &config);
            found.map(|(file, setting)| format!("{} {setting}", file.file_name().unwrap().display()))
        };
        assert_eq!(after_writing(project.join("settings.json"), r#"{"allowManagedHooksOnly": true}"#), None);
        let found = after_writing(project.join("settings.json"), r#"{"disableAllHooks": true}"#);
        assert_eq!(found.unwrap(), "settings.json disableAllHooks");
        assert_eq!(after_writing(project.join("settings.local.json"), r#"{"disableAllHooks": false}"#), None);
        let policy = managed.join("managed-settings.json");
        assert_eq!(after_writing(policy.clone(), r#"{"strictPluginOnlyCustomization": ["skills"]}"#), None);
        let found = after_writing(policy, r#"{"strictPluginOnlyCustomization": ["hooks"]}"#);
        assert_eq!(found.unwrap(), "managed-settings.json strictPluginOnlyCustomization");
        let found = after_writing(managed.join("managed-settings.d/10.json"), r#"{"allowManagedHooksOnly": true}"#);
        assert_eq!(found.unwrap(), "10.json allowManagedHooksOnly");
    }

    #[test]
    #[cfg(not(windows))]
    fn powershell_runs_the_hooks_on_windows_unless_git_bash_is_found() {
        let scratch = tempfile::tempdir().unwrap();
        let home = Home::at(scratch.path()).with_variable("PATH", scratch.path().join("Git/cmd"));
        write(&scratch.path().join("Git/cmd/git.exe"), "");
        assert_eq!([true, false].map(|is_windows| uses_powershell(is_windows, &home, scratch.path())), [true, false]);
        write(&scratch.path().join("Git/bin/bash.exe"), "");
        assert!(!uses_powershell(true, &home, scratch.path()));

        let without_git = Home::at(scratch.path());
        assert!(uses_powershell(true, &without_git, scratch.path()));
        let settings =
            serde_json::json!({"env": {"CLAUDE_CODE_GIT_BASH_PATH": scratch.path().join("Git/bin/bash.exe")}});
        write(&scratch.path().join("settings.json"), &settings.to_string());
        assert!(!uses_powershell(true, &without_git, scratch.path()));
    }
}
