//! Finds the directories that hold a session's children. There is usually one, beside the transcript. A session that
//! has worked in a worktree can have others under other projects, and each continuation has its own.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::files::SessionFiles;
use super::layout;
use super::project_index::Reach;
use crate::harness::Output;
use crate::harness::inputs;

/// How long a followed session's child must have been missing before all projects are searched, and when that stops.
const SEARCH_PERIOD: Range<Duration> = Duration::from_secs(1)..Duration::from_secs(30);

impl SessionFiles {
    /// Requests every transcript and sidecar under `subagents`, even those that no record mentions.
    pub fn read_children(&self, out: &mut Output<'_>) {
        self.add_folder(layout::session_folder(&self.transcript), out);
        self.add_other_folders(Reach::Repository, out);
        if out.is_following() {
            let files = self.clone();
            out.probe(move |out| {
                files.add_other_folders(Reach::Repository, out);
                true
            });
        }
        self.search_for_missing_children(out);
    }

    /// Searches all projects if a launch still has no child after the known directories have been read.
    ///
    /// A followed child's files normally appear a moment after its launch. So a follower searches only during
    /// [`SEARCH_PERIOD`], which keeps a launch that never gets a child from causing searches without end.
    fn search_for_missing_children(&self, out: &mut Output<'_>) {
        let files = self.clone();
        let mut missing_since = (0, Instant::now());
        out.after_files(move |out| {
            let facts = files.shared.lock();
            // The owner's open launches are searched for at the end of its file, where its release is known.
            let launches = facts.launches_without_files();
            let launches = launches.filter(|launch| out.is_following() || launch.parent != files.owner).count();
            let children = if out.is_following() { facts.missing_children } else { 0 };
            drop(facts);
            if launches + children != missing_since.0 {
                missing_since = (launches + children, Instant::now());
            }
            if missing_since.0 > 0 && out.is_following() && inputs::is_recording() && files.has_unread_folders() {
                // A later poll will find them, so what has been read so far must not be cached.
                inputs::note_volatile();
            }
            if missing_since.0 > 0 && (!out.is_following() || SEARCH_PERIOD.contains(&missing_since.1.elapsed())) {
                let folder_count = || files.shared.lock().folders.get(&files.owner).map_or(0, Vec::len);
                let known = folder_count();
                files.add_other_folders(Reach::Everywhere, out);
                // The missing children have been requested, and reported as gone, under another path.
                if children > 0 && folder_count() > known {
                    out.read_again();
                }
            }
            out.is_following()
        });
    }

    /// Whether any project has a directory of this session that has not been requested.
    fn has_unread_folders(&self) -> bool {
        let places = self.siblings.projects.other_places(&self.transcript, Reach::Everywhere);
        let facts = self.shared.lock();
        let is_known = |folder| facts.folders.get(&self.owner).is_some_and(|known| known.contains(&folder));
        !places.iter().map(|place| layout::session_folder(place)).all(is_known)
    }

    /// Requests the children in the session's directories under other projects.
    pub fn add_other_folders(&self, reach: Reach, out: &mut Output<'_>) {
        for place in self.siblings.projects.other_places(&self.transcript, reach) {
            self.add_folder(layout::session_folder(&place), out);
        }
    }

    fn add_folder(&self, folder: PathBuf, out: &mut Output<'_>) {
        let mut facts = self.shared.lock();
        let known = facts.folders.entry(self.owner.clone()).or_default();
        if !known.contains(&folder) {
            self.read_agents_in(folder.join("subagents"), out);
            known.push(folder);
        }
    }

    /// The first of the session's directories for which `has_file` is true. If none is, all projects are searched.
    pub fn folder_with(&self, has_file: impl Fn(&Path) -> bool, out: &mut Output<'_>) -> Option<PathBuf> {
        let find = || {
            let known = self.shared.lock().folders.get(&self.owner).cloned().unwrap_or_default();
            let own = Some(layout::session_folder(&self.transcript)).filter(|own| !known.contains(own));
            known.into_iter().chain(own).find(|folder| has_file(folder))
        };
        find().or_else(|| {
            self.add_other_folders(Reach::Everywhere, out);
            find()
        })
    }

    /// Whether this file is only a link to another session's child. Claude Code makes such links for the children in a
    /// history that it copies.
    pub fn is_link_to_origin(&self, path: &Path) -> bool {
        let session = |child: &Path| Some(layout::root_above(child)?.file_name()?.to_owned());
        let has_copied_history = self.shared.lock().has_copied_history;
        has_copied_history
            && inputs::read_link(path)
                .is_ok_and(|target| session(&target).is_some_and(|other| Some(other) != session(path)))
    }
}
