//! The hooks to install for Claude Code.

use std::path::{Path, PathBuf};

use crate::harness::HookSettings;

type Release = [u32; 3];

/// By the oldest release known to have them. One that meets an unknown event ignores the whole settings file.
const EVENTS: [(Release, &[&str]); 4] = [
    (
        [0, 0, 0],
        &["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "SubagentStop", "Stop", "SessionEnd"],
    ),
    ([2, 0, 60], &["SubagentStart", "PostToolUseFailure", "PermissionRequest"]),
    ([2, 1, 50], &["TeammateIdle", "TaskCompleted"]),
    ([2, 1, 300], &["StopFailure", "TaskCreated"]),
];

records! {
    Versioned { version }
}

pub(super) fn hook_settings(folder: &Path, sessions: Vec<PathBuf>) -> HookSettings {
    let release = last_release(sessions);
    let known = EVENTS.iter().filter(|(since, _)| release.is_none_or(|release| release >= *since));
    HookSettings::new(folder.join("settings.json")).events(known.flat_map(|(_, names)| names.iter().copied()), 10)
}

/// The release that began the newest session.
fn last_release(mut sessions: Vec<PathBuf>) -> Option<Release> {
    let release_of = |record: &[u8]| {
        let version = serde_json::from_slice::<Versioned<'_>>(record).ok()?.version.str()?;
        let mut numbers = version.split(['.', '-']).map(|number| number.parse().ok());
        Some([numbers.next()??, numbers.next()??, numbers.next()??])
    };
    sessions.sort_by_cached_key(|path| path.metadata().and_then(|metadata| metadata.modified()).ok());
    sessions.iter().rev().find_map(|path| crate::open::first_record(path, release_of).ok()?)
}
