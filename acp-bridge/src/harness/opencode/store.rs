//! Lists the sessions in OpenCode's databases and JSON files, and opens each with a feed.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use offshoot_sdk::Timestamp;

use super::feed::SessionFeed;
use super::layout;
#[cfg(feature = "sqlite")]
use super::storage::database::{ConnectionPool, Database, stamps};
use super::storage::files::{JsonFiles, ProjectCache, id_of};
use super::storage::{ListedRow, Stamp, Storage};
use crate::Home;
use crate::harness::{Contents, SessionDate, Store, StoredSession};

#[derive(Debug, Default)]
pub(super) struct OpenCodeStore {
    /// The last listing of each database and of each project's folder. It answers the questions about single sessions,
    /// which would otherwise each open the database.
    listings: Mutex<HashMap<PathBuf, Arc<Listing>>>,
    projects: ProjectCache,
    #[cfg(feature = "sqlite")]
    connections: ConnectionPool,
}

#[derive(Clone, Debug, Default)]
struct Listing {
    #[cfg_attr(not(feature = "sqlite"), allow(dead_code))]
    stamps: Option<[Stamp; 2]>,
    entries: HashMap<String, Entry>,
}

#[derive(Clone, Debug)]
struct Entry {
    path: PathBuf,
    /// For a root, the time and the revision include its descendants'.
    row: ListedRow,
    /// `None` for a root, and for a child whose parent is gone.
    root: Option<String>,
}

impl Entry {
    fn stored(&self) -> StoredSession {
        // The messages that a fork has copied are older than the fork.
        let at = self.row.last_message_at.max(self.row.session.created).unwrap_or(Timestamp::from_millis(0));
        StoredSession::new(&self.row.session.id, &self.path).version(at, self.row.revision)
    }
}

impl Listing {
    fn new(rows: impl IntoIterator<Item = (PathBuf, ListedRow)>, stamps: Option<[Stamp; 2]>) -> Self {
        let entry = |(path, row): (PathBuf, ListedRow)| (row.session.id.clone(), Entry { path, row, root: None });
        let mut listing = Self { stamps, entries: rows.into_iter().map(entry).collect() };
        let roots = listing.roots().into_iter().filter(|(id, root)| id != root);
        for (id, root) in roots.map(|(id, root)| (id.to_owned(), root.to_owned())).collect::<Vec<_>>() {
            let Some(child) = listing.entries.get_mut(&id) else { continue };
            child.root = Some(root.clone());
            let ListedRow { last_message_at, revision, .. } = child.row;
            if let Some(Entry { row, .. }) = listing.entries.get_mut(&root) {
                row.last_message_at = row.last_message_at.max(last_message_at);
                row.revision = row.revision.wrapping_add(revision);
            }
        }
        listing
    }

    /// The highest ancestor of each session, or the session itself. Where parents form a cycle, the smallest id in the
    /// cycle is the root. Each session is visited once, however deep it is.
    fn roots(&self) -> HashMap<&str, &str> {
        let parent =
            |id: &str| Some(&**self.entries.get_key_value(self.entries.get(id)?.row.session.parent.as_ref()?)?.0);
        let mut roots = HashMap::new();
        let mut visited = HashSet::new();
        for start in self.entries.keys() {
            let mut path = Vec::new();
            let mut id = start.as_str();
            while visited.insert(id) {
                path.push(id);
                // A root is treated as its own parent, which is a cycle of one.
                id = parent(id).unwrap_or(id);
            }
            let cycle = path.iter().copied().skip_while(|earlier| *earlier != id);
            let root = roots.get(id).copied().or_else(|| cycle.min()).unwrap_or(id);
            roots.extend(path.into_iter().map(|id| (id, root)));
        }
        roots
    }
}

impl OpenCodeStore {
    fn listings(&self) -> MutexGuard<'_, HashMap<PathBuf, Arc<Listing>>> {
        self.listings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn remember(&self, place: &Path, listing: Listing) -> Arc<Listing> {
        let listing = Arc::new(listing);
        self.listings().insert(place.to_owned(), listing.clone());
        listing
    }

    fn forget_deleted_places(&self) {
        let places: Vec<_> = self.listings().keys().cloned().collect();
        for place in places.iter().filter(|place| !place.exists()) {
            self.listings().remove(place);
        }
    }

    #[cfg(feature = "sqlite")]
    fn list_database(&self, path: &Path) -> io::Result<Arc<Listing>> {
        let now = stamps(path);
        let is_unchanged = |earlier: [Stamp; 2]| now.iter().zip(earlier).all(|(now, old)| now.is_unchanged_since(old));
        if let Some(listing) = self.listings().get(path).filter(|listing| listing.stamps.is_some_and(is_unchanged)) {
            return Ok(listing.clone());
        }
        let rows = Database::list(path)?.into_iter().map(|row| (path.to_owned(), row));
        Ok(self.remember(path, Listing::new(rows, Some(now))))
    }

    #[cfg(not(feature = "sqlite"))]
    fn list_database(&self, _: &Path) -> io::Result<Arc<Listing>> {
        Err(io::Error::new(io::ErrorKind::Unsupported, "OpenCode's database needs the cargo feature `sqlite`"))
    }

    fn list_project(&self, folder: &Path) -> Arc<Listing> {
        self.remember(folder, Listing::new(self.projects.list(folder), None))
    }

    /// The entries that `is_wanted`. OpenCode imports the JSON files into its first database and leaves them, so a
    /// session in a database hides the same one in a file.
    fn list_where(&self, home: &Home, is_wanted: impl Fn(&Entry) -> bool) -> io::Result<Vec<StoredSession>> {
        let mut listings = Vec::new();
        let mut failure = None;
        for database in layout::databases(home) {
            match self.list_database(&database) {
                Ok(listing) => listings.push(listing),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => return Err(error),
                // A program that was built without SQLite must still hear that an id is unknown, and not of an error.
                Err(error) if error.kind() == io::ErrorKind::Unsupported => {}
                Err(error) => failure = Some(naming(&database, &error)),
            }
        }
        let database_count = listings.len();
        let projects = layout::data_folder(home).and_then(|folder| folder.join("storage/session").read_dir().ok());
        listings.extend(projects.into_iter().flatten().flatten().map(|project| self.list_project(&project.path())));
        self.forget_deleted_places();
        let (databases, projects) = listings.split_at(database_count);
        let is_imported = |id: &String| databases.iter().any(|database| database.entries.contains_key(id));
        let in_files = projects.iter().flat_map(|project| &project.entries).filter(|(id, _)| !is_imported(id));
        let entries = databases.iter().flat_map(|database| &database.entries).chain(in_files).map(|(_, entry)| entry);
        let sessions: Vec<_> = entries.filter(|entry| is_wanted(entry)).map(Entry::stored).collect();
        // One damaged database does not hide the sessions of the others.
        failure.filter(|_| sessions.is_empty()).map_or(Ok(sessions), Err)
    }

    /// Looks a session up in the last listing of its database or project.
    fn with_entry<T>(&self, session: &StoredSession, read: impl FnOnce(&Entry, &Listing) -> Option<T>) -> Option<T> {
        let path = session.path();
        let place = if layout::storage_above(path).is_some() { path.parent()? } else { path };
        let listing = self.listings().get(place)?.clone();
        read(listing.entries.get(session.id())?, &listing)
    }

    fn storage_at(&self, path: &Path) -> Option<Box<dyn Storage>> {
        match JsonFiles::new(path, self.projects.clone()) {
            Some(files) => Some(Box::new(files)),
            #[cfg(feature = "sqlite")]
            None => Some(Box::new(Database::new(path, self.connections.clone()))),
            #[cfg(not(feature = "sqlite"))]
            None => None,
        }
    }
}

fn naming(database: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{}: {error}", name_of(database)))
}

fn name_of(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

impl Store for OpenCodeStore {
    fn list(&self, home: &Home) -> io::Result<Vec<StoredSession>> {
        self.list_where(home, |entry| entry.root.is_none())
    }

    fn list_with_children(&self, home: &Home) -> io::Result<Vec<StoredSession>> {
        self.list_where(home, |_| true)
    }

    #[cfg(feature = "sqlite")]
    fn list_changed(&self, file: &Path, position: &mut Vec<u64>) -> Option<Vec<StoredSession>> {
        let name = name_of(file);
        let database = file.with_file_name(name.strip_suffix("-wal").unwrap_or(&name));
        if !self.listings().contains_key(&database) {
            return None;
        }
        let rows = Database::list_changed(&database, position).ok()??;
        let changed = Listing::new(rows.into_iter().map(|row| (database.clone(), row)), None).entries;
        let roots = changed.values().filter(|entry| entry.root.is_none()).map(Entry::stored).collect();
        if !changed.is_empty() {
            let mut listings = self.listings();
            let listing = Arc::make_mut(listings.get_mut(&database)?);
            listing.entries.extend(changed);
            listing.stamps = None;
        }
        Some(roots)
    }

    fn open(&self, session: &StoredSession) -> Contents {
        let database = layout::storage_above(session.path()).map(|storage| storage.with_file_name(layout::DATABASE));
        let successor = database.and_then(|database| self.storage_at(&database));
        Contents::feed(SessionFeed::new(session.id(), self.storage_at(session.path()), successor))
    }

    fn root(&self, session: &StoredSession, _: &Home) -> Option<StoredSession> {
        self.with_entry(session, |entry, listing| Some(listing.entries.get(entry.root.as_ref()?)?.stored()))
    }

    fn project(&self, session: &StoredSession) -> Option<String> {
        self.with_entry(session, |entry, _| entry.row.session.directory.clone())
    }

    fn date(&self, session: &StoredSession) -> SessionDate {
        let date = |entry: &Entry, _: &Listing| match entry.row.last_message_at {
            None => Some(SessionDate::NoConversation),
            // A time from a clock that was ahead would keep the session at the top of every list.
            Some(at) if at > Timestamp::from(SystemTime::now()) => entry.row.session.created.map(SessionDate::At),
            // The listed time is already that of the conversation.
            Some(_) => None,
        };
        self.with_entry(session, date).unwrap_or(SessionDate::Unknown)
    }

    fn problems(&self, home: &Home) -> Vec<io::Error> {
        layout::databases(home).iter().filter_map(|path| Some(naming(path, &self.list_database(path).err()?))).collect()
    }

    fn release(&self, session: &StoredSession) -> Option<String> {
        self.with_entry(session, |entry, _| entry.row.session.release.clone())
    }

    fn any_record(&self, session: &StoredSession, is_wanted: &dyn Fn(&[u8]) -> bool) -> io::Result<bool> {
        let Some(mut storage) = self.storage_at(session.path()) else { return Ok(true) };
        storage.begin()?;
        let found = storage.any_object(session.id(), is_wanted);
        storage.end(found.is_ok());
        found
    }

    #[cfg(feature = "sqlite")]
    fn begin_scan(&self) -> Option<Box<dyn Send>> {
        Some(Box::new(self.connections.begin_scan()))
    }

    fn is_storage(&self, path: &Path) -> bool {
        let name = name_of(path);
        name.ends_with(".db") || name.ends_with(".db-wal") || layout::storage_above(path).is_some()
    }

    fn session_at(&self, path: &Path, _: &Home) -> Option<StoredSession> {
        layout::storage_above(path)?;
        Some(self.list_project(path.parent()?).entries.get(&id_of(path))?.stored())
    }
}
