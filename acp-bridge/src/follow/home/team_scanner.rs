//! `TeamScanner`: notices changes to the files of a home's teams. A session that is not followed reads no files, so its
//! team would otherwise keep the tasks and members that it had when it was last listed.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::shared_home::SharedHome;
use crate::disk::FileStamp;
use crate::harness::is_safe_name;
use crate::harness::team_files::{folders_of_team, teams_folder};

/// Each team takes three of the system's watches. The teams that changed less recently are only polled.
const MAX_WATCHED_TEAMS: usize = 32;

pub(super) struct TeamScanner {
    home: Arc<SharedHome>,
    stores: Vec<TeamStore>,
    hasher: RandomState,
}

/// The teams of one harness.
struct TeamStore {
    harness: String,
    folder: PathBuf,
    /// The teams by name. A deleted team stays for as long as it has any file, because its tasks may outlast the rest.
    teams: HashMap<String, TeamStamp>,
}

/// Differs whenever one of a team's files was added, changed or removed.
#[derive(Clone, Copy, Default, PartialEq)]
struct TeamStamp {
    hash: u64,
    modified: Option<SystemTime>,
}

impl TeamScanner {
    pub fn new(home: Arc<SharedHome>) -> Self {
        let stores = home.bridge.harnesses().iter().filter_map(|harness| {
            let folder = harness.team_folder(home.bridge.home())?;
            Some(TeamStore { harness: harness.name().to_owned(), folder, teams: HashMap::new() })
        });
        Self { stores: stores.collect(), hasher: RandomState::new(), home }
    }

    /// Whether a change to this path calls for a scan.
    pub fn is_team_path(&self, path: &Path) -> bool {
        let is_inside = |store: &TeamStore| {
            let Ok(inside) = path.strip_prefix(&store.folder) else { return false };
            let name = inside.iter().nth(1).and_then(|name| name.to_str());
            path.starts_with(teams_folder(&store.folder)) || name.is_some_and(|name| store.teams.contains_key(name))
        };
        self.stores.iter().any(is_inside)
    }

    /// Checks the files of all teams, without opening any. Returns whether a team has changed.
    pub fn scan(&mut self) -> bool {
        let mut has_changed = false;
        for store in &mut self.stores {
            let entries = teams_folder(&store.folder).read_dir().into_iter().flatten().flatten();
            let stored = entries.filter_map(|entry| entry.file_name().into_string().ok());
            let listed = self.home.table().listed_teams(&store.harness);
            let names: HashSet<_> = stored.chain(listed).filter(|name| is_safe_name(name)).collect();
            store.teams.retain(|name, stamp| names.contains(name) || *stamp != TeamStamp::default());
            for name in names {
                store.teams.entry(name).or_default();
            }
            let mut changed = Vec::new();
            for (name, stamp) in &mut store.teams {
                let current = TeamStamp::of(&store.folder, name, &self.hasher);
                if std::mem::replace(stamp, current) != current {
                    changed.push(name.as_str());
                }
            }
            if !changed.is_empty() {
                self.home.table().record_team_changes(&store.harness, &changed.into_iter().collect());
                has_changed = true;
            }
        }
        has_changed
    }

    /// The folders in which teams are likely to appear or to change.
    pub fn folders(&self) -> Vec<PathBuf> {
        let mut teams = Vec::new();
        for store in &self.stores {
            teams.extend(store.teams.iter().filter_map(|(name, stamp)| Some((stamp.modified?, &store.folder, name))));
        }
        teams.sort_by_key(|(modified, ..)| Reverse(*modified));
        let recent = teams.into_iter().take(MAX_WATCHED_TEAMS);
        let of_teams = recent.flat_map(|(_, folder, name)| folders_of_team(folder, name));
        self.stores.iter().map(|store| teams_folder(&store.folder)).chain(of_teams).collect()
    }
}

impl TeamStamp {
    fn of(folder: &Path, name: &str, hasher: &RandomState) -> Self {
        let mut stamp = Self::default();
        for entry in folders_of_team(folder, name).iter().flat_map(|folder| folder.read_dir()).flatten().flatten() {
            let path = entry.path();
            let Ok(Some(file)) = FileStamp::of(&path) else { continue };
            // The order of a folder's entries is not fixed, and a sum does not depend on it.
            stamp.hash = stamp.hash.wrapping_add(hasher.hash_one((path, file.length, file.modified, file.identity)));
            stamp.modified = stamp.modified.max(file.modified);
        }
        stamp
    }
}
