//! Reads the variables and settings that decide where Qwen Code keeps its sessions and whether it runs hooks.

use std::path::{Path, PathBuf};

use super::env_files::variable_in;
use crate::Home;
use crate::harness::HookSettings;
use crate::harness::kit::read_settings;

const RUNTIME_VARIABLE: &str = "QWEN_RUNTIME_DIR";

/// The folder of Qwen Code's settings, teams and process files.
pub(super) fn home_folder(home: &Home) -> Option<PathBuf> {
    match home.variable("QWEN_HOME").or_else(|| from_default_env_files("QWEN_HOME", home)) {
        Some(folder) => expand_tilde(&folder, home),
        None => Some(home.dir()?.join(".qwen")),
    }
}

/// The folder that `QWEN_RUNTIME_DIR` names. It overrides all settings.
pub(super) fn runtime_folder(home: &Home) -> Option<PathBuf> {
    let folder = home
        .variable(RUNTIME_VARIABLE)
        .or_else(|| from_default_env_files(RUNTIME_VARIABLE, home))
        .or_else(|| variable_in(&home_folder(home)?, RUNTIME_VARIABLE))?;
    expand_tilde(&folder, home)
}

/// A variable from `~/.qwen/.env` or `~/.env`. Qwen Code reads these only if the environment has no `QWEN_HOME`.
fn from_default_env_files(name: &str, home: &Home) -> Option<PathBuf> {
    let folder = home.dir().filter(|_| home.variable("QWEN_HOME").is_none())?;
    variable_in(&folder.join(".qwen"), name).or_else(|| variable_in(folder, name))
}

/// All folders that may contain `projects`. The home folder is among them even if a setting or a `.env` file names
/// another, because the sessions from before that stay there.
pub(super) fn session_folders(home: &Home) -> Vec<PathBuf> {
    let mut folders: Vec<_> = runtime_folder(home).into_iter().collect();
    if home.variable(RUNTIME_VARIABLE).is_some() {
        return folders;
    }
    folders.extend(home_folder(home));
    folders.dedup();
    for file in settings_files(home) {
        if let Some(setting) = read_settings(&file)["advanced"]["runtimeOutputDir"].as_str()
            && let Some(folder) = resolve(setting, home)
            && !folders.contains(&folder)
        {
            folders.push(folder);
        }
    }
    folders
}

/// The settings files, from the one that overrides all others to the one that has the defaults. Of the projects' own
/// settings, only those of the current folder can be known.
fn settings_files(home: &Home) -> Vec<PathBuf> {
    let system = home.variable("QWEN_CODE_SYSTEM_SETTINGS_PATH").unwrap_or_else(|| {
        PathBuf::from(match std::env::consts::OS {
            "macos" => "/Library/Application Support/QwenCode/settings.json",
            "windows" => r"C:\ProgramData\qwen-code\settings.json",
            _ => "/etc/qwen-code/settings.json",
        })
    });
    let defaults = home
        .variable("QWEN_CODE_SYSTEM_DEFAULTS_PATH")
        .unwrap_or_else(|| system.with_file_name("system-defaults.json"));
    let project = home.variable("PWD").map(|folder| folder.join(".qwen").join("settings.json"));
    let user = home_folder(home).map(|folder| folder.join("settings.json"));
    [Some(system), project, user, Some(defaults)].into_iter().flatten().collect()
}

/// Resolves a path in the settings as Qwen Code does. A relative path starts at the project, for which the current
/// folder stands in.
fn resolve(setting: &str, home: &Home) -> Option<PathBuf> {
    if setting.is_empty() {
        return None;
    }
    let path = expand_tilde(Path::new(&expand_variables(setting, home)), home)?;
    if path.is_absolute() { Some(path) } else { Some(home.variable("PWD")?.join(path).components().collect()) }
}

fn expand_tilde(path: &Path, home: &Home) -> Option<PathBuf> {
    match path.strip_prefix("~") {
        Ok(rest) => Some(home.dir()?.join(rest)),
        Err(_) => Some(path.to_owned()),
    }
}

/// Replaces `$NAME` and `${NAME}`. A variable that is not set stays as it is written.
fn expand_variables(text: &str, home: &Home) -> String {
    let mut pieces = text.split('$');
    let mut expanded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let name_length = piece.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(piece.len());
        let braced = piece.strip_prefix('{').and_then(|inner| inner.split_once('}'));
        let (name, rest) = braced.unwrap_or(piece.split_at(name_length));
        expanded += &match home.variable(name) {
            Some(value) => format!("{}{rest}", value.display()),
            None => format!("${piece}"),
        };
    }
    expanded
}

pub(super) fn hook_settings(home: &Home) -> Option<HookSettings> {
    const DISABLE: &str = "disableAllHooks";
    // Qwen Code reads a timeout below 1,000 as seconds.
    let settings = HookSettings::new(home_folder(home)?.join("settings.json"))
        .events(["SessionStart", "UserPromptSubmit", "PermissionRequest", "PreToolUse", "PostToolUse"], 10)
        .events(["PostToolUseFailure", "PostToolBatch", "SubagentStart", "SubagentStop"], 10)
        .events(["Stop", "StopFailure", "Notification", "SessionEnd"], 10)
        .allows_comments();
    let decision =
        settings_files(home).into_iter().find_map(|file| Some((read_settings(&file)[DISABLE].as_bool()?, file)));
    Some(match decision {
        Some((true, file)) => settings.disabled_by(file, DISABLE),
        _ => settings,
    })
}
