//! `Reader`: reads all files of one session and passes their records to the harness's decoders.
//!
//! The same code reads a session once and follows it as it grows. It keeps a list of files, to which decoders add the
//! files that they discover, such as a child's transcript.

mod document;
mod folder;
mod lines;
#[cfg(any(feature = "follow", feature = "hooks"))]
#[cfg_attr(not(feature = "follow"), allow(dead_code))]
mod partial_poll;
mod whole;

use std::fmt;
use std::path::{Component, Path, PathBuf};

use foldhash::{HashMap, HashSet};
use offshoot_sdk::event::{Rank, SessionInfo};
use offshoot_sdk::{AgentId, DiagnosticKind, Event, EventKind, Scope, Source};

use self::document::DocumentFile;
use self::folder::FolderListing;
pub(crate) use self::lines::LinesFile;
#[cfg(feature = "hooks")]
pub(crate) use self::lines::decode;
use crate::cursor::{Cursor, FilePosition, file_key};
use crate::detect::FileFormat;
use crate::harness::{Format, Output, Probe, ReadRequest, ReadTask};
use crate::{Error, SessionFile};

/// Large enough that reading costs few system calls, and small enough to stay in the processor's cache.
const CHUNK_BYTES: usize = 128 << 10;

/// What a [`Reader::poll`] found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// All that is new has been read.
    CaughtUp,
    /// A transcript was cut, replaced or moved, or new records have changed the meaning of earlier ones.
    /// Find the session again, reset the reducer, and read the session from its start with a new reader.
    Stale,
}

/// Reads all of a session's files into events, and can go on from there as they grow.
///
/// A reader keeps no file open between calls, and no more than one line in memory. A file that is damaged, absent or
/// unreadable becomes a diagnostic, unless it is the root's transcript, which gives an error.
///
/// ```no_run
/// use offshoot_acp_bridge::{Bridge, Reader};
/// use offshoot_sdk::{Catalog, Reducer, Scope};
///
/// let mut reducer = Reducer::with_scope(Scope::tree()).catalog(Catalog::chinese());
/// Reader::new(&Bridge::from_env().find("6cad96d5")?, Scope::tree()).read_to_end(&mut reducer)?;
/// println!("{} agents", reducer.session().agents.len());
/// # Ok::<(), offshoot_acp_bridge::Error>(())
/// ```
pub struct Reader {
    file: SessionFile,
    scope: Scope,
    since: Option<Cursor>,
    /// The session's own file comes first.
    tracked: Vec<(PathBuf, Tracked)>,
    /// The probes that run at the end of each read.
    after_files: Vec<(PathBuf, Tracked)>,
    asked_for: HashSet<PathBuf>,
    /// The transcript that each key of a cursor stands for.
    position_keys: HashMap<u64, PathBuf>,
    has_started: bool,
    /// For a follower, the children's transcripts that have been deleted. It decides itself when to start again without
    /// them. For any other caller this is `None`, and a deleted transcript makes the reader stale at once.
    deleted: Option<HashSet<PathBuf>>,
}

/// Selects the files and folders to read. Probes always run, and files that are discovered on the way are always read.
type PathFilter<'a> = &'a dyn Fn(&Path) -> bool;

enum Tracked {
    Lines(LinesFile),
    Document(DocumentFile),
    Folder(FolderListing),
    Probe(Option<Probe>),
}

impl Reader {
    /// A reader at the start of a session. Give it the scope of the reducer that it will feed.
    pub fn new(file: &SessionFile, scope: Scope) -> Self {
        let own = Tracked::Lines(LinesFile::new(file.kind.decoder(file.path(), &scope), None));
        let (tracked, asked_for) = (vec![(file.path().to_owned(), own)], HashSet::from_iter([file.path().to_owned()]));
        let position_keys = HashMap::from_iter([(file_key(file.path()), file.path().to_owned())]);
        Self {
            file: file.clone(),
            scope,
            since: None,
            tracked,
            after_files: Vec::new(),
            asked_for,
            position_keys,
            has_started: false,
            deleted: None,
        }
    }

    /// Counts only the tokens and files that come after `cursor`. The tree is still whole. Call it before reading.
    pub fn since(mut self, cursor: Cursor) -> Result<Self, Error> {
        let key = file_key(self.file.path());
        if cursor.session != key {
            return Err(Error::Cursor { problem: "belongs to another session" });
        }
        let decoder = self.file.kind.decoder(self.file.path(), &self.scope);
        self.tracked[0].1 = Tracked::Lines(LinesFile::new(decoder, cursor.positions.get(&key).copied()));
        self.since = Some(cursor);
        Ok(self)
    }

    /// The position after all that has been read.
    pub fn cursor(&self) -> Cursor {
        let mut positions = self.since.as_ref().map(|since| since.positions.clone()).unwrap_or_default();
        let keys: HashMap<_, _> = self.position_keys.iter().map(|(key, path)| (path, *key)).collect();
        for (path, tracked) in &self.tracked {
            if let Tracked::Lines(lines) = tracked {
                positions.extend(
                    lines
                        .position()
                        .map(|position| (keys.get(path).copied().unwrap_or_else(|| file_key(path)), position)),
                );
            }
        }
        Cursor { session: file_key(self.file.path()), positions }
    }

    /// Reads everything, taking the files to be complete: a last line needs no newline, and an absent file is reported.
    pub fn read_to_end(&mut self, events: &mut impl Extend<Event>) -> Result<(), Error> {
        self.run(false, &|_| true, &mut |event| events.extend([event])).map(drop)
    }

    /// Reads what is new since the last call, holding back a half-written line.
    pub fn poll(&mut self, events: &mut impl Extend<Event>) -> Result<Progress, Error> {
        self.run(true, &|_| true, &mut |event| events.extend([event]))
    }

    /// The JSON Lines files that have been read.
    pub(crate) fn transcripts(&self) -> impl Iterator<Item = &Path> {
        self.tracked.iter().filter(|(_, tracked)| matches!(tracked, Tracked::Lines(_))).map(|(path, _)| path.as_path())
    }

    fn run(&mut self, following: bool, due: PathFilter<'_>, sink: &mut dyn FnMut(Event)) -> Result<Progress, Error> {
        let is_first_read = !std::mem::replace(&mut self.has_started, true);
        if is_first_read {
            sink(Event::new(AgentId::root(), SessionInfo::new().harness(self.file.harness())).rank(Rank::Weak));
        }
        let mut timed = false;
        let progress = self.read_all(following, due, &mut |event| {
            timed |= event.at.is_some();
            sink(event);
        })?;
        if is_first_read && matches!(self.file.kind, FileFormat::Harness(_, Format::Transcript)) {
            sink(Event::new(AgentId::root(), SessionInfo::new().id(self.file.id())).rank(Rank::Weak));
            if !timed {
                // No record had a time, so the agent could never become `lost`. Use the file's time instead. The source
                // `Parent` ranks below the transcript, so a later record with a real time overrides this one.
                sink(Event::new(AgentId::root(), EventKind::Activity).source(Source::Parent).at(self.file.modified()));
            }
        }
        Ok(progress)
    }

    fn read_all(
        &mut self,
        following: bool,
        due: PathFilter<'_>,
        sink: &mut dyn FnMut(Event),
    ) -> Result<Progress, Error> {
        let mut buffer = Vec::new();
        let mut requests = Vec::new();
        let mut next = 0;
        let known = self.tracked.len();
        let mut next_final = 0;
        loop {
            let is_own_file = next == 0;
            let is_known = next < known;
            let (path, tracked) = if let Some(file) = self.tracked.get_mut(next) {
                next += 1;
                file
            } else if let Some(probe) = self.after_files.get_mut(next_final) {
                next_final += 1;
                probe
            } else {
                break;
            };
            if is_known && !matches!(tracked, Tracked::Probe(_)) && !due(path) {
                continue;
            }
            let (scope, home) = (&self.scope, &self.file.home);
            let mut out = Output {
                sink,
                requests: &mut requests,
                scope,
                home,
                path,
                line: None,
                received_at: None,
                accounted: false,
                following,
            };
            let outcome = match tracked {
                Tracked::Lines(lines) => lines.read(is_own_file, &mut buffer, &mut out),
                Tracked::Document(document) => document.read(&mut out).map(|()| Progress::CaughtUp),
                Tracked::Folder(folder) => folder.read(&mut out).map(|()| Progress::CaughtUp),
                Tracked::Probe(probe) => {
                    let is_finished = probe.as_mut().is_some_and(|probe| !probe(&mut out));
                    if is_finished {
                        *probe = None;
                    }
                    Ok(Progress::CaughtUp)
                }
            };
            match outcome {
                Ok(Progress::Stale) => match &mut self.deleted {
                    Some(deleted) if !is_own_file && !path.exists() => drop(deleted.insert(path.clone())),
                    _ => return Ok(Progress::Stale),
                },
                Ok(Progress::CaughtUp) => {}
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
        let escapes = steps_up(&path) > steps_up(self.file.path());
        let is_file = matches!(task, ReadTask::Lines(_) | ReadTask::Document(_));
        if escapes || (is_file && !self.asked_for.insert(path.clone())) {
            return;
        }
        let tracked = match task {
            ReadTask::Lines(decoder) => Tracked::Lines(LinesFile::new(decoder, self.assign_position_key(&path))),
            ReadTask::Document(decoder) => Tracked::Document(DocumentFile::new(decoder)),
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
        self.since.as_ref()?.positions.get(&key).copied()
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("file", &self.file).field("files", &self.tracked.len()).finish_non_exhaustive()
    }
}
