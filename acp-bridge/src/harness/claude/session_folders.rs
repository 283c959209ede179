//! Finds the directories that hold a session's children. There is usually one, beside the transcript. A session that
//! has worked in a worktree can have others under other projects, and each continuation has its own.

use std::path::{Path, PathBuf};

use super::files::SessionFiles;
use super::layout;
use super::project_index::Reach;
use crate::harness::Output;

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
            && path.read_link().is_ok_and(|target| session(&target).is_some_and(|other| Some(other) != session(path)))
    }
}
