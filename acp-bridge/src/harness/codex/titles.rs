//! Reads session titles from `session_index.jsonl`, the one file in which Codex keeps the names of all threads.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::time::SystemTime;

use offshoot_sdk::decode::{Line, LineSplitter};
use offshoot_sdk::event::SessionInfo;
use offshoot_sdk::{AgentId, Event, Source};

use super::layout::folder_containing;
use super::prompt::typed_text;
use super::queries::Query;
use super::records::Payload;
use crate::harness::Output;
use crate::harness::folder_cache::FolderCache;
use crate::harness::inputs;

/// The index as it was last read. All sessions share the cache, so that listing them does not read the file once for
/// each row.
#[derive(Clone, Debug, Default)]
pub(super) struct TitleCache(FolderCache<TitleIndex>);

#[derive(Debug, Default)]
struct TitleIndex {
    /// The length and modification time of the file that was read.
    file_version: Option<(u64, Option<SystemTime>)>,
    by_thread: HashMap<String, String>,
}

impl TitleCache {
    /// Emits the thread's name as the session's title. While the session is followed, emits it again on each change.
    pub fn watch(self, thread: String, out: &mut Output<'_>) {
        let Some(folder) = folder_containing(out.path(), out.home()) else { return };
        let path = folder.join("session_index.jsonl");
        let mut emitted = None;
        out.probe(move |out| {
            if let Some(title) = self.title_of(&thread, &path).filter(|title| emitted.as_ref() != Some(title)) {
                out.emit(Event::new(AgentId::root(), SessionInfo::new().title(title.as_str())).source(Source::Sidecar));
                emitted = Some(title);
            }
            out.is_following()
        });
    }

    pub fn title_of(&self, thread: &str, path: &Path) -> Option<String> {
        inputs::query(|| Query::Title(thread.to_owned(), path.to_owned()), || self.search(thread, path))
    }

    fn search(&self, thread: &str, path: &Path) -> Option<String> {
        let metadata = path.metadata().ok().filter(|metadata| metadata.is_file())?;
        let file_version = Some((metadata.len(), metadata.modified().ok()));
        self.0.with(path, |index| {
            // An error may pass, so the file is then read again the next time.
            if index.file_version != file_version
                && let Ok(by_thread) = read_index(path)
            {
                *index = TitleIndex { file_version, by_thread };
            }
            index.by_thread.get(thread).cloned()
        })
    }
}

/// Reads the titles by thread id. A renamed thread has several lines, and the last one wins. A bad line loses only a
/// title, so it gives no diagnostic.
fn read_index(path: &Path) -> std::io::Result<HashMap<String, String>> {
    let mut file = File::open(path)?;
    let mut splitter = LineSplitter::new();
    let mut buffer = vec![0; 64 << 10];
    let mut titles = HashMap::new();
    let mut on_line = |line: Line<'_>| {
        let entry: Payload<'_> =
            line.record.ok().and_then(|line| serde_json::from_slice(line).ok()).unwrap_or_default();
        if let (Some(id), Some(name)) = (entry.id.filled(), entry.thread_name.filled()) {
            match typed_text(&name) {
                "" => titles.remove(&*id),
                name => titles.insert(id.into_owned(), name.to_owned()),
            };
        }
    };
    while let count @ 1.. = file.read(&mut buffer)? {
        splitter.feed(&buffer[..count], &mut on_line);
    }
    splitter.finish(on_line);
    Ok(titles)
}
