//! Where a session's files lie, going by paths alone.

use std::path::{Path, PathBuf};

fn has_file_name(path: &Path, name: &str) -> bool {
    path.file_name().is_some_and(|own| own == name)
}

/// A transcript's name without its ending.
pub(super) fn stem(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()?.trim_end_matches(".zst").strip_suffix(".jsonl")
}

/// The id in the name of a child's transcript.
pub(super) fn agent_of(path: &Path) -> Option<&str> {
    stem(path)?.strip_prefix("agent-").filter(|id| !id.is_empty())
}

/// The id in the name of a sidecar.
pub(super) fn agent_of_sidecar(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()?.strip_prefix("agent-")?.strip_suffix(".meta.json").filter(|id| !id.is_empty())
}

/// The session's id in the name of its transcript, unless the file was renamed.
pub(super) fn session_of(path: &Path) -> Option<&str> {
    stem(path).filter(|name| name.len() == 36 && uuid::Uuid::try_parse(name).is_ok())
}

pub(super) fn agent_file(folder: &Path, agent: &str) -> PathBuf {
    folder.join(format!("agent-{agent}.jsonl"))
}

/// The root transcript of a file somewhere below `subagents`, whether it exists or not.
pub(super) fn root_above(child: &Path) -> Option<PathBuf> {
    let session = child.ancestors().skip(1).take(3).find(|folder| has_file_name(folder, "subagents"))?.parent()?;
    Some(session.with_file_name(format!("{}.jsonl", session.file_name()?.to_str()?)))
}

/// The folder that has `teams`, `tasks` and `sessions`, if this transcript still lies in it.
pub(super) fn config_folder(transcript: &Path) -> Option<&Path> {
    transcript.parent()?.parent().filter(|folder| has_file_name(folder, "projects"))?.parent()
}

/// Whether this release puts children's files beside those of all sessions.
pub(super) fn is_flat(version: &str) -> bool {
    version.starts_with("2.0.") || matches!(version, "2.1.0" | "2.1.1")
}

/// Whether the id is one that Claude Code gives to an agent of its own, such as `acompact-1f3a`.
pub(super) fn housekeeping_type(agent: &str) -> Option<&str> {
    let (purpose, _) = agent.strip_prefix('a')?.rsplit_once('-')?;
    matches!(purpose, "compact" | "prompt_suggestion" | "side_question").then_some(purpose)
}
