//! `RootFiles`: finds the id of a root file, and all root files of one session.
//!
//! A file's name has only the start of the id, so the whole id has to be read from its header. Both the ids and the
//! listings of folders are cached. Without that, reading every session of a project would list its folder each time.

use std::collections::{HashMap, HashSet};
use std::fs::{DirEntry, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use offshoot_sdk::decode::parse;

use super::EXTENSIONS;
use crate::harness::folder_cache::{FolderCache, FolderStamp};
use crate::harness::gemini::layout;
use crate::harness::gemini::recognize::is_header;
use crate::harness::gemini::records::Record;
use crate::harness::gemini::transcript::read_document;
use crate::harness::inputs::{self, Queries, fingerprint};
use crate::harness::kit::{files_under, first_record};

#[derive(Clone, Debug, Default)]
pub(in crate::harness::gemini) struct RootFiles {
    folders: FolderCache<FolderListing>,
}

#[derive(Debug, Default)]
struct FolderListing {
    stamp: FolderStamp,
    ids: HashMap<PathBuf, String>,
    /// The root files by the ending of their names, oldest first.
    by_ending: HashMap<String, Vec<PathBuf>>,
}

/// The searches on which a cached result can depend.
#[derive(serde::Serialize, serde::Deserialize)]
enum Query {
    SessionId(PathBuf),
    RootFiles(PathBuf),
}

impl Queries for RootFiles {
    fn rerun(&self, query: &str) -> Option<u64> {
        Some(match serde_json::from_str(query).ok()? {
            Query::SessionId(root_file) => fingerprint(&self.session_id(&root_file)),
            Query::RootFiles(root_file) => fingerprint(&self.of_root(&root_file)),
        })
    }
}

impl RootFiles {
    /// The id of a root file's session. If the header is damaged, the folder of the session's children gives the id.
    pub fn session_id(&self, root_file: &Path) -> Option<String> {
        inputs::query(|| Query::SessionId(root_file.to_owned()), || self.find_session_id(root_file))
    }

    fn find_session_id(&self, root_file: &Path) -> Option<String> {
        let folder = root_file.parent()?;
        if let Some(id) = self.folders.with(folder, |listing| listing.ids.get(root_file).cloned()) {
            return Some(id);
        }
        let id = id_in_header(root_file).or_else(|| id_of_children_folder(root_file))?;
        self.folders.with(folder, |listing| listing.ids.insert(root_file.to_owned(), id.clone()));
        Some(id)
    }

    /// All root files of this file's session, oldest first. The file itself is always among them.
    pub fn of_root(&self, root_file: &Path) -> Vec<PathBuf> {
        inputs::query(|| Query::RootFiles(root_file.to_owned()), || self.find_root_files(root_file))
    }

    fn find_root_files(&self, root_file: &Path) -> Vec<PathBuf> {
        let folder = root_file.parent().filter(|_| layout::is_root_file(root_file));
        let mut files =
            folder.map(|folder| self.with_ending(folder, layout::name_ending(root_file))).unwrap_or_default();
        if files.len() > 1
            && files.iter().any(|file| file == root_file)
            && let Some(id) = self.session_id(root_file)
        {
            files.retain(|file| self.session_id(file).as_ref() == Some(&id));
            return files;
        }
        vec![root_file.to_owned()]
    }

    /// The root files of the session that a child's file belongs to, oldest first.
    pub fn of_child(&self, child_file: &Path) -> Vec<PathBuf> {
        let Some(folder) = child_file.parent() else { return Vec::new() };
        let (Some(chats), Some(name)) = (folder.parent(), folder.file_name().and_then(|name| name.to_str())) else {
            return Vec::new();
        };
        let mut files = self.with_ending(chats, layout::name_ending_for(name));
        files.retain(|file| self.session_id(file).is_some_and(|id| layout::children_folder_name(&id) == name));
        files
    }

    fn with_ending(&self, folder: &Path, ending: &str) -> Vec<PathBuf> {
        self.folders.with(folder, |listing| {
            if let Some(entries) = listing.stamp.entries_if_changed(folder) {
                listing.set_files(entries.iter().filter(|entry| is_root_file(entry)).map(DirEntry::path).collect());
            }
            listing.by_ending.get(ending).cloned().unwrap_or_default()
        })
    }
}

impl FolderListing {
    fn set_files(&mut self, mut files: Vec<PathBuf>) {
        let existing: HashSet<_> = files.iter().collect();
        self.ids.retain(|file, _| existing.contains(file));
        layout::sort_oldest_first(&mut files);
        self.by_ending.clear();
        for file in files {
            self.by_ending.entry(layout::name_ending(&file).to_owned()).or_default().push(file);
        }
    }
}

fn is_root_file(entry: &DirEntry) -> bool {
    let path = entry.path();
    // Only a link needs a system call to show what it is.
    let is_file = entry.file_type().is_ok_and(|kind| kind.is_file() || (kind.is_symlink() && path.is_file()));
    is_file && layout::is_root_file(&path)
}

/// The root files in a folder, oldest first.
pub(super) fn list(chats: &Path) -> Vec<PathBuf> {
    let mut files = files_under(chats, 1, &EXTENSIONS);
    files.retain(|path| layout::is_root_file(path));
    layout::sort_oldest_first(&mut files);
    files
}

/// The session's id in the header of a transcript of either form. `None` if the file has no such header.
pub(super) fn id_in_header(path: &Path) -> Option<String> {
    let id_in = |json: &[u8]| {
        let header = parse::<Record<'_>>(json).ok().filter(is_header)?;
        header.session_id.filled().map(String::from)
    };
    if !path.is_file() {
        return None;
    }
    id_at_start(path).or_else(|| {
        if layout::is_document(path) { id_in(&read_document(path)?) } else { first_record(path, id_in).ok()? }
    })
}

/// Gemini CLI writes `sessionId` and `projectHash` first, so a few bytes are enough. They are also enough if the rest
/// of a document is not written yet.
fn id_at_start(path: &Path) -> Option<String> {
    const START_BYTES: u64 = 512;
    let mut start = Vec::with_capacity(START_BYTES as usize);
    File::open(path).ok()?.take(START_BYTES).read_to_end(&mut start).ok()?;
    let start = String::from_utf8_lossy(&start);
    match start.split('"').take(7).collect::<Vec<_>>()[..] {
        [_, "sessionId", _, id, _, "projectHash", _] if !id.is_empty() && !id.contains('\\') => Some(id.to_owned()),
        _ => None,
    }
}

fn id_of_children_folder(root_file: &Path) -> Option<String> {
    // A file that was only just created will get its header.
    if root_file.metadata().ok()?.len() == 0 {
        return None;
    }
    let entries = root_file.parent()?.read_dir().ok()?.flatten();
    let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    let names = folders.filter_map(|folder| folder.file_name().into_string().ok());
    names.filter(|name| layout::name_ending_for(name) == layout::name_ending(root_file)).min()
}
