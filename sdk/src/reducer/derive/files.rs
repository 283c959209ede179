//! Builds the sorted lists of modified files, for each agent and for the session.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::paths;
use crate::model::ModifiedFile;
use crate::reducer::graph::{Graph, ROOT};
use crate::reducer::synced_list::SyncedList;

/// Up to this many new files are inserted one by one. For more, sorting the whole list again is faster.
const MAX_INSERTS: usize = 64;

/// The files of one agent.
#[derive(Debug, Default)]
pub(in crate::reducer) struct FileList {
    pub list: SyncedList<String>,
    /// The working directory that the paths are relative to.
    cwd: Option<Arc<str>>,
}

impl Graph {
    /// Adds the files that are new in `nodes` to their lists and to the session's. `is_reordered` says whether the
    /// order of agents has changed, and with it the order of each file's editors.
    pub fn refresh_files(&mut self, nodes: &[usize], session_files: &mut SyncedList<ModifiedFile>, is_reordered: bool) {
        let mut must_rebuild = is_reordered;
        let mut added = Vec::new();
        for &index in nodes {
            let node = &mut *self.nodes[index];
            let new_files = std::mem::take(&mut node.input.new_files);
            let cwd = &node.derived.state.cwd;
            let files = &mut node.derived.files;
            let has_new_cwd = std::mem::replace(&mut files.cwd, cwd.clone()) != *cwd;
            let has_listed_files = index == ROOT || !files.list.items().is_empty();
            if (has_new_cwd && has_listed_files) || new_files.len() > MAX_INSERTS {
                let mut all: Vec<_> =
                    node.input.files.iter().map(|path| paths::relative(path, cwd.as_deref())).collect();
                all.sort();
                all.dedup();
                files.list.replace(all);
                must_rebuild = true;
                continue;
            }
            for path in new_files {
                let relative = paths::relative(&path, cwd.as_deref());
                if let Err(position) = files.list.items().binary_search(&relative) {
                    files.list.edit_from(position).insert(position, relative);
                }
                added.push((index, path));
            }
        }
        if must_rebuild || added.len() > MAX_INSERTS {
            return session_files.replace(self.modified_files());
        }
        for (index, path) in added {
            self.add_session_file(session_files, index, &path);
        }
    }

    fn add_session_file(&self, files: &mut SyncedList<ModifiedFile>, index: usize, path: &str) {
        let path = self.session_path(index, path);
        let editor = &self[index].id;
        match files.items().binary_search_by(|file| file.path.cmp(&path)) {
            Err(position) => {
                files.edit_from(position).insert(position, ModifiedFile { path, agent_ids: vec![editor.clone()] })
            }
            Ok(position) => {
                let editors = &mut files.edit_from(position)[position].agent_ids;
                let own_path = Some(self.tree_path(index));
                if let Err(position) =
                    editors.binary_search_by(|id| self.find(id).map(|other| self.tree_path(other)).cmp(&own_path))
                {
                    editors.insert(position, editor.clone());
                }
            }
        }
    }

    /// The index among its siblings of each node from the root down to this one. These lists sort in drawing order.
    fn tree_path(&self, index: usize) -> Vec<usize> {
        let step = |index: usize| self[index].derived.parent_and_order();
        let mut path =
            Vec::from_iter(std::iter::successors(step(index), |&(parent, _)| step(parent)).map(|(_, order)| order));
        path.reverse();
        path
    }

    /// Lists every modified file with the agents that changed it.
    fn modified_files(&self) -> Vec<ModifiedFile> {
        let mut files: BTreeMap<String, Vec<_>> = BTreeMap::new();
        for index in self.drawing_order() {
            let node = &self[index];
            for path in &node.input.files {
                let editors = files.entry(self.session_path(index, path)).or_default();
                if editors.last() != Some(&node.id) {
                    editors.push(node.id.clone());
                }
            }
        }
        files.into_iter().map(|(path, agent_ids)| ModifiedFile { path, agent_ids }).collect()
    }

    /// An agent's path as the session lists it: relative to the root's working directory, if it is inside it.
    fn session_path(&self, index: usize, path: &str) -> String {
        let absolute = paths::absolute(path, self[index].derived.state.cwd.as_deref());
        paths::relative(&absolute, self[ROOT].derived.state.cwd.as_deref())
    }
}
