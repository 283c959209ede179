//! `FileSet`: the files, folders and probes of one session, and the loop that reads them. Decoders add to the set as
//! they discover files, such as a child's transcript.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use foldhash::{HashMap, HashSet};
use offshoot_sdk::{DiagnosticKind, Event, Scope};

use super::Progress;
use super::document::DocumentFile;
use super::feed::PolledFeed;
use super::folder::FolderListing;
use super::lines::LinesFile;
use super::read_buffer::ReadBuffer;
use crate::disk::inputs;
use crate::harness::{ContentsKind, Output, Probe, ReadRequest, ReadTask, Sequence};
use crate::session::cursor::{FilePosition, file_key};
use crate::{Cursor, Error, Home};

/// Selects the files and folders to read. Probes always run, and files that are discovered on the way are always read.
pub(super) type PathFilter<'a> = &'a dyn Fn(&Path, &Tracked) -> bool;

pub(super) struct FileSet {
    pub scope: Scope,
    home: Home,
    /// The session's own file comes first.
    pub tracked: Vec<(PathBuf, Tracked)>,
    /// The probes that run at the end of each read.
    after_files: Vec<(PathBuf, Tracked)>,
    requested: HashSet<PathBuf>,
    /// The positions of the cursor from which counting begins.
    since: BTreeMap<u64, FilePosition>,
    /// The key in a cursor of the session's own file.
    own_key: u64,
    /// The transcript that each key of a cursor stands for.
    position_keys: HashMap<u64, PathBuf>,
    /// For a follower, the children's transcripts that have been deleted. It decides itself when to start again without
    /// them. For any other caller this is `None`, and a deleted transcript makes the reader stale at once.
    pub deleted: Option<HashSet<PathBuf>>,
}

pub(super) enum Tracked {
    Lines(Box<LinesFile>),
    Document(DocumentFile),
    Feed(PolledFeed),
    Folder(FolderListing),
    /// `None` once the probe has finished.
    Probe(Option<Probe>),
}

impl From<ContentsKind> for Tracked {
    fn from(contents: ContentsKind) -> Self {
        match contents {
            ContentsKind::Lines(decoder) => Self::Lines(LinesFile::new(decoder, None).into()),
            ContentsKind::Document(decoder) => Self::Document(DocumentFile::new(decoder, Sequence::default())),
            ContentsKind::Feed(feed) => Self::Feed(PolledFeed::new(feed)),
        }
    }
}

impl Tracked {
    /// How far the file has been read, for a cursor.
    pub fn position(&self) -> Option<FilePosition> {
        match self {
            Self::Lines(lines) => lines.position(),
            _ => Some(FilePosition { offset: self.sequence()?.highest?, first_record: 0, mark: None }),
        }
    }

    pub fn sequence(&self) -> Option<&Sequence> {
        match self {
            Self::Document(document) => Some(&document.sequence),
            Self::Feed(feed) => Some(&feed.sequence),
            Self::Lines(_) | Self::Folder(_) | Self::Probe(_) => None,
        }
    }
}

fn sequence_since(position: Option<FilePosition>) -> Sequence {
    let counted = position.map(|position| position.offset);
    Sequence { counted, highest: counted, ..Sequence::default() }
}

impl FileSet {
    pub fn new(path: &Path, own: Tracked, own_key: u64, scope: Scope, home: &Home) -> Self {
        Self {
            scope,
            home: home.clone(),
            tracked: vec![(path.to_owned(), own)],
            after_files: Vec::new(),
            requested: HashSet::from_iter([path.to_owned()]),
            since: BTreeMap::new(),
            own_key,
            position_keys: HashMap::from_iter([(own_key, path.to_owned())]),
            deleted: None,
        }
    }

    /// Sets the positions from which tokens and files are counted. Call it before reading.
    pub fn count_from(&mut self, cursor: Cursor) {
        let Cursor { mut positions, ids, .. } = cursor;
        // Release 0.1 always knew the session's own file by its name.
        if let Some(position) = positions.remove(&file_key(&self.tracked[0].0)) {
            positions.entry(self.own_key).or_insert(position);
        }
        let own_position = positions.get(&self.own_key).copied();
        let sequence = Sequence { counted_ids: ids, ..sequence_since(own_position) };
        match &mut self.tracked[0].1 {
            Tracked::Lines(lines) => lines.count_from(own_position),
            Tracked::Document(document) => document.sequence = sequence,
            Tracked::Feed(feed) => feed.sequence = sequence,
            Tracked::Folder(_) | Tracked::Probe(_) => {}
        }
        self.since = positions;
    }

    /// The ids that the session's own feed or document has marked as counted.
    pub fn counted_ids(&self) -> BTreeSet<u64> {
        let Some(sequence) = self.tracked[0].1.sequence() else { return BTreeSet::new() };
        // Before the first read, the earlier cursor still holds.
        if sequence.next_ids.is_empty() { &sequence.counted_ids } else { &sequence.next_ids }.clone()
    }

    /// The positions after all that has been read. A file that has not been read keeps its earlier position.
    pub fn positions(&self) -> BTreeMap<u64, FilePosition> {
        let mut positions = self.since.clone();
        let keys: HashMap<_, _> = self.position_keys.iter().map(|(key, path)| (path, *key)).collect();
        for (path, tracked) in &self.tracked {
            if let Some(position) = tracked.position() {
                positions.insert(keys.get(path).copied().unwrap_or_else(|| file_key(path)), position);
            }
        }
        positions
    }

    /// Reads the files in the order in which they were requested, and then runs the `after_files` probes.
    ///
    /// Only an error in the session's own file ends the read. Any other becomes a diagnostic.
    pub fn read(
        &mut self,
        following: bool,
        is_due: PathFilter<'_>,
        sink: &mut dyn FnMut(Event),
    ) -> Result<Progress, Error> {
        let mut buffer = ReadBuffer::new(following);
        let mut requests = Vec::new();
        let known_count = self.tracked.len();
        let mut next_file = 0;
        let mut next_probe = 0;
        loop {
            let is_own_file = next_file == 0;
            let is_known = next_file < known_count;
            let (path, tracked) = if let Some(file) = self.tracked.get_mut(next_file) {
                next_file += 1;
                file
            } else if let Some(probe) = self.after_files.get_mut(next_probe) {
                next_probe += 1;
                probe
            } else {
                break;
            };
            if is_known && !matches!(tracked, Tracked::Probe(_)) && !is_due(path, tracked) {
                continue;
            }
            let mut out = Output::new(sink, &mut requests, &self.scope, &self.home, path);
            out.following = following;
            let outcome = match tracked {
                Tracked::Lines(lines) => lines.read(is_own_file, &mut buffer.bytes, &mut out),
                Tracked::Document(document) if is_own_file => document.read_required(&mut out),
                Tracked::Document(document) => document.read_optional(&mut out),
                Tracked::Feed(feed) => feed.read(&mut out),
                Tracked::Folder(folder) => folder.read(&mut out),
                Tracked::Probe(slot) => {
                    if let Some(probe) = slot
                        && !probe(&mut out)
                    {
                        *slot = None;
                    }
                    Ok(Progress::CaughtUp)
                }
            };
            match inputs::note_outcome(outcome) {
                Ok(Progress::CaughtUp) => {}
                Ok(Progress::Stale) => match &mut self.deleted {
                    Some(deleted) if !is_own_file && !path.exists() => deleted.extend([path.clone()]),
                    _ => return Ok(Progress::Stale),
                },
                Err(error) if is_own_file => return Err(Error::io(&*path)(error)),
                Err(error) => out.report(DiagnosticKind::Missing, format!("cannot be read: {error}")),
            }
            if following && requests.iter().any(|request| matches!(request.task, ReadTask::Restart)) {
                return Ok(Progress::Stale);
            }
            for request in requests.drain(..) {
                self.track(request);
            }
        }
        for list in [&mut self.tracked, &mut self.after_files] {
            list.retain(|(_, tracked)| !matches!(tracked, Tracked::Probe(None)));
        }
        Ok(Progress::CaughtUp)
    }

    fn track(&mut self, ReadRequest { path, task }: ReadRequest) {
        // Decoders must check an id before they put it in a path. This guards against a decoder that does not.
        let steps_up = |path: &Path| path.components().filter(|part| *part == Component::ParentDir).count();
        if path.to_str().is_none_or(|text| text.contains("..")) && steps_up(&path) > steps_up(&self.tracked[0].0) {
            return;
        }
        if matches!(task, ReadTask::Lines(_) | ReadTask::Document(_)) {
            let is_first_request = self.requested.insert(path.clone());
            if !is_first_request {
                return;
            }
        }
        let tracked = match task {
            ReadTask::Lines(decoder) => Tracked::Lines(LinesFile::new(decoder, self.assign_position_key(&path)).into()),
            ReadTask::Document(decoder) => {
                let position = self.since.get(&file_key(&path)).copied();
                Tracked::Document(DocumentFile::new(decoder, sequence_since(position)))
            }
            ReadTask::Folder(handler) => Tracked::Folder(FolderListing::new(handler)),
            ReadTask::Probe(probe) => Tracked::Probe(Some(probe)),
            ReadTask::AfterFiles(probe) => return self.after_files.push((path, Tracked::Probe(Some(probe)))),
            ReadTask::Restart | ReadTask::PollAgain => return,
        };
        self.tracked.push((path, tracked));
    }

    /// Gives a transcript its key in the cursor, and returns the position at which counting begins in it.
    ///
    /// Two transcripts in different folders can have the same name. The second one then takes the next free key.
    fn assign_position_key(&mut self, path: &Path) -> Option<FilePosition> {
        let mut key = file_key(path);
        while self.position_keys.get(&key).is_some_and(|holder| holder.is_file()) {
            key = key.wrapping_add(1);
        }
        self.position_keys.insert(key, path.to_owned());
        self.since.get(&key).copied()
    }
}
