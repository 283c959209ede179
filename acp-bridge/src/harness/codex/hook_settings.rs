//! Describes how to install Offshoot's hooks in Codex: the settings files, the hook events and their timeouts.

use std::path::PathBuf;

use crate::Home;
use crate::harness::HookSettings;

pub(super) fn hook_settings(folder: PathBuf, home: &Home) -> HookSettings {
    // Codex records its trust in a hook under the path of the hooks file, so the path must be written exactly as Codex
    // writes it. Codex resolves symbolic links in the folder if `CODEX_HOME` is set.
    let resolved = home.variable("CODEX_HOME").and_then(|_| folder.canonicalize().ok());
    let strip_verbatim_prefix =
        |path: PathBuf| path.to_str().and_then(|path| path.strip_prefix(r"\\?\")).map_or(path.clone(), Into::into);
    let folder = resolved.map_or(folder, strip_verbatim_prefix);
    HookSettings::new(folder.join("hooks.json"))
        .events(["SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse"], 10)
        .events(["SubagentStart", "SubagentStop", "Stop"], 10)
        // Codex allows these two hooks a timeout of at most 3 seconds.
        .events(["Interrupt", "SessionEnd"], 3)
        .trust_file(folder.join("config.toml"))
        .powershell(cfg!(windows))
}
