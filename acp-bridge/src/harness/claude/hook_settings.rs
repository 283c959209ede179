//! Chooses which hook events to install in Claude Code's `settings.json`. The choice depends on the release of Claude
//! Code, which is read from the newest session's transcript.

use std::path::{Path, PathBuf};

use super::hook_policy::{blocking_setting, uses_powershell};
use super::layout::{Release, parse_release};
use super::records::release_of;
use crate::Home;
use crate::harness::HookSettings;
use crate::harness::kit::first_record;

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

pub(super) fn is_known_event(name: &str) -> bool {
    EVENTS.iter().any(|(_, names)| names.contains(&name))
}

/// Selects the events that the last used release supports, or all events if no session shows a release.
pub(super) fn hook_settings(home: &Home, folder: &Path, sessions: Vec<PathBuf>) -> HookSettings {
    let release = last_release(sessions);
    let known = EVENTS.iter().filter(|(since, _)| release.is_none_or(|release| release >= *since));
    let settings = HookSettings::new(folder.join("settings.json"))
        .events(known.flat_map(|(_, names)| names.iter().copied()), 10)
        .powershell(uses_powershell(cfg!(windows), home, folder));
    match blocking_setting(folder) {
        Some((file, setting)) => settings.disabled_by(file, setting),
        None => settings,
    }
}

/// The release that started the most recently written session. Sessions that name no release are skipped.
fn last_release(mut sessions: Vec<PathBuf>) -> Option<Release> {
    sessions.sort_by_cached_key(|path| path.metadata().and_then(|metadata| metadata.modified()).ok());
    sessions.iter().rev().find_map(|path| first_record(path, |record| parse_release(&release_of(record)?)).ok()?)
}
