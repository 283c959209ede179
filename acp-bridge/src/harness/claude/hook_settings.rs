//! Chooses which hook events to install in Claude Code's `settings.json`. The choice depends on the release of Claude
//! Code, which is read from the newest session's transcript.

use std::path::{Path, PathBuf};

use crate::harness::HookSettings;
use crate::harness::kit::first_record;

/// A version's major, minor and patch numbers.
type Release = [u32; 3];

/// The hook events, grouped by the oldest release that is known to support them. A release that finds an unknown event
/// ignores the whole settings file, so it must not be given newer events.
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

/// Selects the events that the last used release supports, or all events if no session shows a release.
pub(super) fn hook_settings(folder: &Path, sessions: Vec<PathBuf>) -> HookSettings {
    let release = last_release(sessions);
    let known = EVENTS.iter().filter(|(since, _)| release.is_none_or(|release| release >= *since));
    HookSettings::new(folder.join("settings.json")).events(known.flat_map(|(_, names)| names.iter().copied()), 10)
}

/// The release that started the most recently written session. Sessions that name no release are skipped.
fn last_release(mut sessions: Vec<PathBuf>) -> Option<Release> {
    let release_of = |record: &[u8]| {
        let version = serde_json::from_slice::<Versioned<'_>>(record).ok()?.version.str()?;
        let mut numbers = version.split(['.', '-']).map(|number| number.parse().ok());
        Some([numbers.next()??, numbers.next()??, numbers.next()??])
    };
    sessions.sort_by_cached_key(|path| path.metadata().and_then(|metadata| metadata.modified()).ok());
    sessions.iter().rev().find_map(|path| first_record(path, release_of).ok()?)
}
