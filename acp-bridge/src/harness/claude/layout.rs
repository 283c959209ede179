//! Claude Code's rules for naming files and directories. These functions convert between paths and the ids of sessions
//! and agents, and never access the disk.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use memchr::memmem::Finder;

fn has_file_name(path: &Path, name: &str) -> bool {
    path.file_name().is_some_and(|own| own == name)
}

/// A transcript's file name without the extension `.jsonl` or `.jsonl.zst`.
pub(super) fn stem(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()?.trim_end_matches(".zst").strip_suffix(".jsonl")
}

/// The agent id in the name of a child's transcript, `agent-<id>.jsonl`.
pub(super) fn agent_of(path: &Path) -> Option<&str> {
    stem(path)?.strip_prefix("agent-").filter(|id| !id.is_empty())
}

/// The agent id in the name of a sidecar, `agent-<id>.meta.json`.
pub(super) fn agent_of_sidecar(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()?.strip_prefix("agent-")?.strip_suffix(".meta.json").filter(|id| !id.is_empty())
}

/// The session id in the name of a session's transcript. It is `None` if the name is not a UUID, as after a rename.
pub(super) fn session_of(path: &Path) -> Option<&str> {
    stem(path).filter(|name| name.len() == 36 && uuid::Uuid::try_parse(name).is_ok())
}

/// The directory of a session's other files, whose path is that of its transcript without the extension.
pub(super) fn session_folder(transcript: &Path) -> PathBuf {
    transcript.with_file_name(stem(transcript).unwrap_or_default())
}

/// The name of the project for a working directory. Claude Code shortens very long names, which then do not match.
pub(super) fn project_name(cwd: &str) -> String {
    let letter = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    cwd.encode_utf16().map(letter).collect()
}

/// The project of the repository in which Claude Code made this project's worktree, or else the project itself.
pub(super) fn repository_of(project: &str) -> &str {
    static MARKER: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("--claude-worktrees-"));
    MARKER.find(project.as_bytes()).map_or(project, |at| &project[..at])
}

pub(super) fn agent_file(folder: &Path, agent: &str) -> PathBuf {
    folder.join(format!("agent-{agent}.jsonl"))
}

/// The path of the root transcript for a file under `<session>/subagents`. The transcript may not exist.
pub(super) fn root_above(child: &Path) -> Option<PathBuf> {
    let session = child.ancestors().skip(1).take(3).find(|folder| has_file_name(folder, "subagents"))?.parent()?;
    Some(session.with_file_name(format!("{}.jsonl", session.file_name()?.to_str()?)))
}

/// Claude Code's configuration directory, which contains `teams`, `tasks` and `sessions`. It is `None` if the
/// transcript was moved out of `projects/<project>`.
pub(super) fn config_folder(transcript: &Path) -> Option<&Path> {
    transcript.parent()?.parent().filter(|folder| has_file_name(folder, "projects"))?.parent()
}

/// A version's major, minor and patch numbers.
pub(super) type Release = [u32; 3];

pub(super) fn parse_release(version: &str) -> Option<Release> {
    let mut numbers = version.split(['.', '-']).map(|number| number.parse().ok());
    Some([numbers.next()??, numbers.next()??, numbers.next()??])
}

/// Whether this release uses the flat layout, in which children's files are in the project's directory, beside the
/// transcripts of all sessions.
pub(super) fn is_flat(version: &str) -> bool {
    version.starts_with("2.0.") || matches!(version, "2.1.0" | "2.1.1")
}

/// The purpose of an agent that Claude Code starts for its own needs, read from the agent's id. For example,
/// `acompact-1f3a` gives `compact`. It is `None` for any other agent.
pub(super) fn housekeeping_type(agent: &str) -> Option<&str> {
    let (purpose, _) = agent.strip_prefix('a')?.rsplit_once('-')?;
    matches!(purpose, "compact" | "prompt_suggestion" | "side_question").then_some(purpose)
}
