//! Describes the file of hooks to install. Copilot CLI loads every JSON file in its folder `hooks`.

use std::path::{Path, PathBuf};

use serde_json::{Map, json};

use crate::harness::kit::read_settings;
use crate::harness::{HookInvocation, HookSettings};

/// The hooks around tool calls are left out. They name no call, and Copilot denies a call whose `PreToolUse` hook
/// fails, so that removing the program would stop all its work.
const EVENTS: [&str; 7] =
    ["SessionStart", "UserPromptSubmit", "SubagentStart", "SubagentStop", "Stop", "ErrorOccurred", "SessionEnd"];
const TIMEOUT_SECONDS: u32 = 10;

pub(in crate::harness::copilot) fn settings(folder: &Path) -> HookSettings {
    let settings = HookSettings::own_file(folder.join("hooks"), "json", file_text).events(EVENTS, TIMEOUT_SECONDS);
    // Earlier releases keep the user's settings in `config.json`.
    let switches = [
        (managed_settings(), "allowManagedHooksOnly"),
        (folder.join("settings.json"), "disableAllHooks"),
        (folder.join("config.json"), "disableAllHooks"),
    ];
    match switches.into_iter().find(|(file, key)| read_settings(file)[key] == true) {
        Some((file, key)) => settings.disabled_by(file, key),
        None => settings,
    }
}

/// The file in which a company sets its policy.
fn managed_settings() -> PathBuf {
    let folder = if cfg!(windows) {
        r"C:\Program Files\GitHubCopilot"
    } else if cfg!(target_os = "macos") {
        "/Library/Application Support/GitHubCopilot"
    } else {
        "/etc/github-copilot"
    };
    Path::new(folder).join("managed-settings.json")
}

fn file_text(invocation: &HookInvocation) -> String {
    let hook = |(event, timeout): &(String, u32)| {
        let command = json!({
            "type": "command",
            "bash": invocation.posix_line,
            "powershell": invocation.powershell_line,
            "timeoutSec": timeout,
        });
        (event.clone(), json!([command]))
    };
    let hooks: Map<_, _> = invocation.events.iter().map(hook).collect();
    format!("{:#}\n", json!({"version": 1, "hooks": hooks}))
}
