//! Where a session's files lie.

use std::path::{Path, PathBuf};

use super::sidecar::MetaFileDecoder;
use super::transcript::QwenDecoder;
use crate::harness::Output;

fn has_file_name(path: &Path, name: &str) -> bool {
    path.file_name().is_some_and(|own| own == name)
}

/// The project folder that a root transcript lies in, directly under `chats` or archived below it.
fn project_of(chat: &Path) -> Option<&Path> {
    chat.ancestors().skip(1).take(2).find(|folder| has_file_name(folder, "chats"))?.parent()
}

pub(super) fn is_chat(path: &Path) -> bool {
    project_of(path).is_some() && !path.to_string_lossy().ends_with(".ledger.jsonl")
}

/// The root transcript of a child's file, whether it exists or not.
pub(super) fn root_of(child: &Path) -> Option<PathBuf> {
    let session = child.parent()?;
    let project = session.parent().filter(|folder| has_file_name(folder, "subagents"))?.parent()?;
    Some(project.join("chats").join(format!("{}.jsonl", session.file_name()?.to_str()?)))
}

pub(crate) fn children_folder(chat: &Path) -> Option<PathBuf> {
    Some(project_of(chat)?.join("subagents").join(chat.file_stem()?))
}

/// The folder that has `teams` and `tasks`, which stays in place when the projects are moved out of it.
pub(super) fn teams_folder(out: &Output<'_>) -> Option<PathBuf> {
    let base = project_of(out.path())?.parent()?.parent()?;
    let moved = out.home().variable("QWEN_RUNTIME_DIR").is_some_and(|runtime| runtime == base);
    if moved { out.home().folder("QWEN_HOME", ".qwen") } else { Some(base.to_owned()) }
}

/// A child's transcript or sidecar. Any id is safe, since only letters, digits, `_` and `-` are kept of it.
pub(crate) fn agent_file(folder: &Path, agent: &str, extension: &str) -> PathBuf {
    let name = agent.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
    folder.join(format!("agent-{name}.{extension}"))
}

pub(super) fn read_children(out: &mut Output<'_>) {
    let Some(folder) = children_folder(out.path()) else { return };
    out.read_folder(folder, |path, out| {
        let Some(name) = path.file_name().and_then(|name| name.to_str()?.strip_prefix("agent-")) else { return };
        if let Some(id) = name.strip_suffix(".meta.json") {
            out.read_document(path, MetaFileDecoder(id.into()));
        } else if let Some(id) = name.strip_suffix(".jsonl") {
            out.read_lines(path, QwenDecoder::of_child(id.into()));
        }
    });
}
