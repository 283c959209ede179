//! Describes how to install Offshoot's hooks in Codex: the settings files, the hook events and their timeouts.

use std::path::{Path, PathBuf};

use crate::Home;
use crate::harness::HookSettings;

pub(super) fn hook_settings(folder: PathBuf, home: &Home) -> HookSettings {
    // Codex records its trust in a hook under the path of the hooks file, so the path must be written exactly as Codex
    // writes it. Codex resolves symbolic links in the folder if `CODEX_HOME` is set.
    let resolved = home.variable("CODEX_HOME").and_then(|_| folder.canonicalize().ok());
    let strip_verbatim_prefix =
        |path: PathBuf| path.to_str().and_then(|path| path.strip_prefix(r"\\?\")).map_or(path.clone(), Into::into);
    let folder = resolved.map_or(folder, strip_verbatim_prefix);
    let settings = HookSettings::new(folder.join("hooks.json"))
        .events(["SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse"], 10)
        .events(["SubagentStart", "SubagentStop", "Stop"], 10)
        // Codex allows these two hooks a timeout of at most 3 seconds.
        .events(["Interrupt", "SessionEnd"], 3)
        .trust_file(folder.join("config.toml"))
        .powershell(cfg!(windows));
    match managed_policy(&folder, home) {
        Some((file, setting)) => settings.disabled_by(file, setting),
        None => settings,
    }
}

/// The managed file and the setting in it that keep the user's hooks from running, if there is one.
#[cfg(feature = "hooks")]
fn managed_policy(folder: &Path, home: &Home) -> Option<(PathBuf, &'static str)> {
    let system_folder = if cfg!(windows) {
        home.variable("ProgramData").unwrap_or_else(|| r"C:\ProgramData".into()).join("OpenAI").join("Codex")
    } else {
        PathBuf::from("/etc/codex")
    };
    let managed_config = if cfg!(windows) { folder } else { &system_folder }.join("managed_config.toml");
    [system_folder.join("requirements.toml"), managed_config].into_iter().find_map(|file| {
        let text = if file.is_file() { std::fs::read_to_string(&file).ok()? } else { return None };
        Some((file, disabling_setting(&text)?))
    })
}

#[cfg(feature = "hooks")]
fn disabling_setting(policy: &str) -> Option<&'static str> {
    let policy: toml_edit::DocumentMut = policy.parse().ok()?;
    let is_off = |feature| policy.get("features").and_then(|features| features.get(feature)?.as_bool()) == Some(false);
    if policy.get("allow_managed_hooks_only").and_then(toml_edit::Item::as_bool) == Some(true) {
        Some("allow_managed_hooks_only")
    } else if is_off("hooks") {
        Some("features.hooks")
    } else if is_off("codex_hooks") {
        Some("features.codex_hooks")
    } else {
        None
    }
}

/// Without the installer nothing reads the result, and there is no parser for TOML.
#[cfg(not(feature = "hooks"))]
fn managed_policy(_: &Path, _: &Home) -> Option<(PathBuf, &'static str)> {
    None
}

#[cfg(all(test, feature = "hooks"))]
mod tests {
    use super::*;

    #[test]
    fn a_policy_names_the_setting_that_disables_hooks() {
        assert_eq!(disabling_setting("allow_managed_hooks_only = true\r\n"), Some("allow_managed_hooks_only"));
        assert_eq!(disabling_setting("[features]\nhooks = false"), Some("features.hooks"));
        assert_eq!(disabling_setting("allow_managed_hooks_only = false\n# features.hooks = false"), None);
    }
}
