//! The hooks to install for Codex.

use std::path::PathBuf;

use crate::Home;
use crate::harness::HookSettings;

pub(super) fn hook_settings(folder: PathBuf, home: &Home) -> HookSettings {
    // Trust is keyed by the path as Codex spells it, and it resolves the links of a folder that the variable names.
    let resolved = home.variable("CODEX_HOME").and_then(|_| folder.canonicalize().ok());
    let strip_verbatim_prefix =
        |path: PathBuf| path.to_str().and_then(|path| path.strip_prefix(r"\\?\")).map_or(path.clone(), Into::into);
    let folder = resolved.map_or(folder, strip_verbatim_prefix);
    HookSettings::new(folder.join("hooks.json"))
        .events(["SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse"], 10)
        .events(["SubagentStart", "SubagentStop", "Stop"], 10)
        // Codex allows these no longer.
        .events(["Interrupt", "SessionEnd"], 3)
        .trust_file(folder.join("config.toml"))
        .powershell(cfg!(windows))
}
