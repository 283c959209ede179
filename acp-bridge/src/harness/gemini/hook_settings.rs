//! Describes how to install Offshoot's hooks in Gemini CLI, and finds a setting that would keep them from running.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::Home;
use crate::harness::HookSettings;
use crate::harness::kit::read_settings;

/// The events around model requests are left out, because each of their payloads repeats the whole conversation.
const EVENTS: [&str; 7] =
    ["SessionStart", "BeforeAgent", "BeforeTool", "Notification", "AfterTool", "AfterAgent", "SessionEnd"];

pub(super) fn hook_settings(folder: &Path, home: &Home) -> HookSettings {
    let file = folder.join("settings.json");
    let settings = HookSettings::new(&file)
        .events(EVENTS, 10)
        .timeouts_in_milliseconds()
        .allows_comments()
        .powershell(cfg!(windows));
    match disabling_setting(file, home) {
        Some((file, name)) => settings.disabled_by(file, name),
        None => settings,
    }
}

/// The file and the name of the setting that turns off all hooks, or one of Offshoot's.
///
/// The system's settings override the user's, which override the system's defaults. The lists of single hooks that are
/// disabled add up instead. They name a hook by its command.
fn disabling_setting(user_file: PathBuf, home: &Home) -> Option<(PathBuf, &'static str)> {
    let system = home.variable("GEMINI_CLI_SYSTEM_SETTINGS_PATH").unwrap_or_else(|| system_settings().into());
    let defaults = home
        .variable("GEMINI_CLI_SYSTEM_DEFAULTS_PATH")
        .unwrap_or_else(|| system.with_file_name("system-defaults.json"));
    let configs = [system, user_file, defaults].map(|file| (read_settings(&file)["hooksConfig"].clone(), file));

    let switch = configs.iter().find_map(|(config, file)| Some((config["enabled"].as_bool()?, file)));
    if let Some((false, file)) = switch {
        return Some((file.clone(), "hooksConfig.enabled"));
    }
    let is_ours = |command: &Value| command.as_str().is_some_and(|command| command.contains(" hook gemini"));
    let lists_ours = |config: &Value| config["disabled"].as_array().is_some_and(|list| list.iter().any(is_ours));
    configs.into_iter().find(|(config, _)| lists_ours(config)).map(|(_, file)| (file, "hooksConfig.disabled"))
}

fn system_settings() -> &'static str {
    if cfg!(target_os = "macos") {
        "/Library/Application Support/GeminiCli/settings.json"
    } else if cfg!(windows) {
        r"C:\ProgramData\gemini-cli\settings.json"
    } else {
        "/etc/gemini-cli/settings.json"
    }
}
