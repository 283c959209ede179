//! Reads the JSON files in which OpenCode kept its objects before it had a database.
//!
//! They are `storage/session/<project>/<session>.json`, `storage/message/<session>/<message>.json` and
//! `storage/part/<message>/<part>.json`. Each is overwritten in place, so a reader can meet it half written.

use std::collections::HashMap;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use offshoot_sdk::Timestamp;
use offshoot_sdk::decode::parse;
use offshoot_sdk::limits::MAX_LINE_BYTES;

use super::super::layout::storage_above;
use super::super::records::{Message, SessionObject, Times};
use super::{Changes, ListedRow, LogPosition, MessageRows, SessionRow, Stamp, Storage};
use crate::harness::folder_cache::FolderCache;
use crate::harness::inputs;
use crate::harness::is_safe_name;
use crate::harness::kit::{fast_hash, files_under};

/// The sessions of each project's folder. A child's file does not show its parent by its name, so finding one session's
/// children means reading all files of the project. With this cache, all sessions share that work.
#[derive(Clone, Debug, Default)]
pub(in super::super) struct ProjectCache(FolderCache<Project>);

#[derive(Debug, Default)]
struct Project {
    /// `None` if a file could not be parsed just after it was written, so that the folder must be read again.
    stamp: Option<Stamp>,
    sessions: HashMap<PathBuf, ([Stamp; 2], ListedRow)>,
    children: HashMap<String, Vec<String>>,
    /// A file could not be read, and it may be that of any session's child.
    has_unreadable: bool,
}

impl ProjectCache {
    /// Every root and child in a project's folder. Only files that have changed are read.
    pub fn list(&self, folder: &Path) -> Vec<(PathBuf, ListedRow)> {
        self.0.with(folder, |project| {
            project.refresh(folder);
            project.sessions.iter().map(|(path, (_, row))| (path.clone(), row.clone())).collect()
        })
    }

    fn children(&self, folder: &Path, parent: &str) -> Vec<String> {
        self.0.with(folder, |project| {
            if !project.stamp.is_some_and(|earlier| Stamp::of(folder).is_unchanged_since(earlier)) {
                project.refresh(folder);
            }
            if project.has_unreadable {
                inputs::note_volatile();
            }
            project.children.get(parent).cloned().unwrap_or_default()
        })
    }
}

impl Project {
    fn refresh(&mut self, folder: &Path) {
        self.stamp = Some(Stamp::of(folder));
        self.children.clear();
        self.has_unreadable = false;
        let mut earlier = std::mem::take(&mut self.sessions);
        for path in json_files(folder) {
            let Some(storage) = storage_above(&path) else { continue };
            let stamps = [Stamp::of(&path), Stamp::of(&storage.join("message").join(id_of(&path)))];
            let cached = earlier.remove(&path);
            let is_current =
                |(old, _): &&([Stamp; 2], _)| stamps.iter().zip(old).all(|(new, old)| new.is_unchanged_since(*old));
            let row = match cached.as_ref().filter(is_current) {
                Some((_, row)) => Some(row.clone()),
                None => listed_row(&path, stamps).or(cached.map(|(_, row)| row)),
            };
            let Some(row) = row else {
                self.stamp = self.stamp.filter(|_| !stamps[0].is_fresh);
                self.has_unreadable = true;
                continue;
            };
            if let Some(parent) = &row.session.parent {
                self.children.entry(parent.clone()).or_default().push(row.session.id.clone());
            }
            self.sessions.insert(path, (stamps, row));
        }
    }
}

fn listed_row(path: &Path, stamps: [Stamp; 2]) -> Option<ListedRow> {
    let data = read_object(path).ok()?;
    let object: SessionObject<'_> = parse(&data).ok()?;
    let session = SessionRow::of_object(&object).filter(|session| session.id == id_of(path))?;
    // The ids of messages sort by time, except across a wrap of their digits. Then the newest is among the first.
    let messages = json_files(&storage_above(path)?.join("message").join(&session.id));
    let wrap =
        messages.windows(2).find(|pair| id_of(&pair[0]).as_str() < "msg_4" && id_of(&pair[1]).as_str() > "msg_c");
    let last = wrap.map(|pair| &pair[0]).into_iter().chain(messages.last());
    let updated = || object.time.object::<Times<'_>>().updated.time().filter(|_| !messages.is_empty());
    let last_message_at = last.filter_map(|path| message_times(path).map(|(_, last)| last)).max().or_else(updated);
    Some(ListedRow { session, last_message_at, revision: fast_hash(format!("{stamps:?}").as_bytes()) })
}

/// When a message was made, and when it was last worked on.
fn message_times(path: &Path) -> Option<(Timestamp, Timestamp)> {
    let data = read_object(path).ok()?;
    let times = parse::<Message<'_>>(&data).ok()?.times();
    let created = times.created.time()?;
    Some((created, times.completed.time().unwrap_or(created)))
}

pub(in super::super) struct JsonFiles {
    storage: PathBuf,
    project: PathBuf,
    cache: ProjectCache,
    hasher: RandomState,
    /// The last whole state of each session, which stands in for a file that is half written.
    sessions: HashMap<String, SessionRow>,
    /// When each message was made, which gives their order.
    created: HashMap<String, Timestamp>,
    rounds: u64,
}

impl JsonFiles {
    pub fn new(session_file: &Path, cache: ProjectCache) -> Option<Self> {
        Some(Self {
            storage: storage_above(session_file)?.to_owned(),
            project: session_file.parent()?.to_owned(),
            cache,
            hasher: RandomState::new(),
            sessions: HashMap::new(),
            created: HashMap::new(),
            rounds: 0,
        })
    }
}

impl Storage for JsonFiles {
    fn begin(&mut self) -> io::Result<bool> {
        self.rounds += 1;
        Ok(true)
    }

    fn end(&mut self, _: bool) -> bool {
        false
    }

    fn session(&mut self, id: &str) -> io::Result<Option<SessionRow>> {
        let data = match read_object(&self.project.join(format!("{id}.json"))) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            data => data?,
        };
        if let Some(row) = parse(&data).ok().and_then(|object| SessionRow::of_object(&object)) {
            self.sessions.insert(id.to_owned(), SessionRow { id: id.to_owned(), ..row });
        }
        self.sessions.get(id).cloned().map(Some).ok_or_else(|| io::Error::other("the session's file is damaged"))
    }

    fn children(&mut self, parent: &str) -> io::Result<Vec<SessionRow>> {
        let ids = self.cache.children(&self.project, parent);
        Ok(ids.iter().filter_map(|id| self.session(id).ok()?).collect())
    }

    fn changes(&mut self, session: &str, _: &mut Option<LogPosition>) -> io::Result<Changes> {
        let mut messages = Vec::new();
        for path in json_files(&self.storage.join("message").join(session)) {
            let id = id_of(&path);
            if !self.created.contains_key(&id) {
                self.created.extend(message_times(&path).map(|(created, _)| (id.clone(), created)));
            }
            let stamp = Stamp::of(&path);
            // A fresh stamp proves nothing, so such a message counts as changed in every round.
            let version = self.hasher.hash_one((stamp, stamp.is_fresh.then_some(self.rounds)));
            messages.push((id, version));
        }
        // A message that cannot be parsed is most likely a new one that is being written.
        messages.sort_by_key(|(id, _)| (!self.created.contains_key(id), self.created.get(id).copied()));
        Ok(Changes::All(messages))
    }

    fn hides_changed_parts(&self) -> bool {
        true
    }

    fn message(&mut self, session: &str, id: &str) -> io::Result<Option<MessageRows>> {
        // A file that cannot be read is left empty, and is then reported like any other that cannot be parsed.
        let data = match read_object(&self.storage.join("message").join(session).join(format!("{id}.json"))) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            data => data.unwrap_or_default(),
        };
        let parts = json_files(&self.storage.join("part").join(id));
        let parts = parts.iter().map(|path| (id_of(path), read_object(path).unwrap_or_default())).collect();
        Ok(Some(MessageRows { id: id.to_owned(), data, parts }))
    }
}

/// The objects' files in a folder, in order of name.
fn json_files(folder: &Path) -> Vec<PathBuf> {
    // The folder's own time changes when a file is added or removed.
    _ = inputs::metadata(folder);
    let mut files = files_under(folder, 1, &[".json"]);
    files.retain(|path| is_safe_name(&id_of(path)));
    files.sort();
    files
}

pub(in super::super) fn id_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn read_object(path: &Path) -> io::Result<Vec<u8>> {
    // Opening something that is not a regular file, such as a FIFO, could block for ever.
    let metadata = inputs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    } else if metadata.len() > MAX_LINE_BYTES as u64 {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let mut data = Vec::new();
    inputs::note_outcome(File::open(path))?.take(MAX_LINE_BYTES as u64).read_to_end(&mut data)?;
    Ok(data.strip_prefix("\u{feff}".as_bytes()).map(<[u8]>::to_vec).unwrap_or(data))
}
