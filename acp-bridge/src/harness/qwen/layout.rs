//! The layout of Qwen Code's folders: computes the paths of a session's root transcript, children's files and teams.

use std::path::{Path, PathBuf};

use super::settings::{home_folder, session_folders};
use crate::harness::Output;

fn has_file_name(path: &Path, name: &str) -> bool {
    path.file_name().is_some_and(|own| own == name)
}

/// The project folder of a root transcript. The transcript is directly in `chats`, or one level deeper if it is
/// archived.
fn project_of(chat: &Path) -> Option<&Path> {
    chat.ancestors().skip(1).take(2).find(|folder| has_file_name(folder, "chats"))?.parent()
}

pub(super) fn is_chat(path: &Path) -> bool {
    project_of(path).is_some() && !path.to_string_lossy().ends_with(".ledger.jsonl")
}

/// The path of the root transcript for a child's file. The root transcript may not exist.
pub(super) fn root_of(child: &Path) -> Option<PathBuf> {
    let session = child.parent()?;
    let project = session.parent().filter(|folder| has_file_name(folder, "subagents"))?.parent()?;
    Some(project.join("chats").join(format!("{}.jsonl", session.file_name()?.to_str()?)))
}

/// Where a root transcript is moved when its session is archived. Its children's files stay where they are.
pub(super) fn archived(chat: &Path) -> Option<PathBuf> {
    Some(chat.with_file_name("archive").join(chat.file_name()?))
}

pub(crate) fn children_folder(chat: &Path) -> Option<PathBuf> {
    Some(project_of(chat)?.join("subagents").join(chat.file_stem()?))
}

/// The folder that contains `teams` and `tasks`. These stay in Qwen Code's home folder even if `QWEN_RUNTIME_DIR` or
/// a setting moves the projects elsewhere.
pub(super) fn teams_folder(out: &Output<'_>) -> Option<PathBuf> {
    let base = project_of(out.path())?.parent()?.parent()?;
    let is_own = session_folders(out.home()).iter().any(|folder| folder == base);
    if is_own { home_folder(out.home()) } else { Some(base.to_owned()) }
}

/// The path of a child's transcript or sidecar. Any id is safe, because each character other than an ASCII letter, a
/// digit or `-` is replaced with `_`.
pub(crate) fn agent_file(folder: &Path, agent: &str, extension: &str) -> PathBuf {
    let name = agent.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
    folder.join(format!("agent-{name}.{extension}"))
}
