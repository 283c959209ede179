//! Finds a session's working folder. No record of the root names it, so it comes from the files around the transcript.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use offshoot_sdk::event::{AgentInfo, Rank};
use offshoot_sdk::{AgentId, Event};

use super::layout::chats_folder_of;
use crate::harness::folder_cache::FolderCache;
use crate::harness::kit::{first_record, read_settings};
use crate::harness::{Decoder, Output, inputs};

/// Each `projects.json` as it was last read. Without this, each old session would parse the list of all projects.
static REGISTRIES: LazyLock<FolderCache<Registry>> = LazyLock::new(FolderCache::default);

#[derive(Default)]
struct Registry {
    /// The length and modification time of the file that was read.
    file_version: Option<(u64, Option<SystemTime>)>,
    folders_by_name: HashMap<String, String>,
}

/// The file in a project's folder that holds nothing but the path of the working folder.
fn marker_of(transcript: &Path) -> Option<PathBuf> {
    Some(chats_folder_of(transcript)?.parent()?.join(".project_root"))
}

fn path_in(text: &[u8]) -> Option<String> {
    Some(std::str::from_utf8(text).ok()?.trim().to_owned()).filter(|path| !path.is_empty())
}

/// Looks the project up in `projects.json`, which maps each working folder to the name of its folder in `tmp`.
fn registered_folder(marker: &Path) -> Option<String> {
    let project = marker.parent()?;
    let name = project.file_name()?.to_str()?;
    let path = project.parent()?.parent()?.join("projects.json");
    let metadata = inputs::metadata(&path).ok()?;
    let file_version = Some((metadata.len(), metadata.modified().ok()));
    REGISTRIES.with(&path, |registry| {
        if registry.file_version != file_version {
            let settings = read_settings(&path);
            let projects = settings["projects"].as_object()?.iter().rev();
            let by_name = projects.filter_map(|(folder, name)| Some((name.as_str()?.to_owned(), folder.clone())));
            *registry = Registry { file_version, folders_by_name: by_name.collect() };
        }
        registry.folders_by_name.get(name).cloned()
    })
}

pub(super) fn project_of(transcript: &Path) -> Option<String> {
    let marker = marker_of(transcript)?;
    first_record(&marker, path_in).ok().flatten().or_else(|| registered_folder(&marker))
}

/// Asks for the working folder of the transcript that is being read.
pub(super) fn read_project(out: &mut Output<'_>) {
    if let Some(marker) = marker_of(out.path()) {
        out.read_document(marker, MarkerDecoder);
    }
}

/// The first workspace folder that a `<session_context>` message names. A transcript that was copied elsewhere has no
/// other sign of its working folder.
pub(super) fn folder_in_context(context: &str) -> Option<&str> {
    let (_, list) = context.split_once("**Workspace Directories:**")?;
    list.trim_start().lines().next()?.strip_prefix("- ")
}

struct MarkerDecoder;

impl Decoder for MarkerDecoder {
    fn record(&mut self, text: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        out.emit(Event::new(AgentId::root(), AgentInfo::new().cwd(path_in(text))).rank(Rank::Strong));
        Ok(())
    }

    fn missing(&mut self, out: &mut Output<'_>) {
        out.emit(Event::new(AgentId::root(), AgentInfo::new().cwd(registered_folder(out.path()))));
    }
}
