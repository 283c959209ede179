//! Lists the sessions of a home, as `offshoot ls` does. Only the sessions that are shown are read.

use std::collections::BTreeSet;
use std::io;
use std::ops::Bound;
use std::path::Path;

use offshoot_sdk::liveness::SessionState;
use offshoot_sdk::{
    AgentId, AgentKind, Diagnostic, DiagnosticKind, Reducer, Scope, Session, Status, Subtree, Timestamp, Usage,
};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::newest_first::{Extent, NewestFirst};
use crate::cache::{Json, ScanCache, cached};
use crate::harness::catch_panic;
use crate::session::composed;
use crate::{Bridge, Error, SessionFile};

/// One row of a list of sessions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SessionSummary {
    /// The session's id, by which it can be opened.
    pub id: String,
    /// The harness's name.
    pub harness: String,
    /// The path of the root's transcript. A live list omits it for a session that is known only from hooks or a proxy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The session's working folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// The title that the harness gave to the session, or else the start of the first prompt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The root's status.
    pub status: Status,
    /// The root's status as text in the reader's language.
    pub status_label: String,
    /// The state of the whole session, with all its agents.
    #[serde(default)]
    pub state: SessionState,
    /// When the session's conversation last went on. Lists are sorted by this time.
    pub updated_at: Timestamp,
    /// How many subagents the session has, how many of them are working, and which agents need input.
    pub subtree: Subtree,
    /// The tokens that all of the session's agents used.
    pub total_usage: Usage,
    /// The agents that changed the file that the list was asked for. Absent in any other list.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<FileChange>,
}

/// One agent that changed one file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FileChange {
    /// The file's path. A path inside the session's working folder is relative to that folder.
    pub path: String,
    /// The id of the agent that changed the file.
    pub agent_id: AgentId,
    /// That agent's kind.
    pub agent_kind: AgentKind,
    /// The title of a child, or the localized word for the root.
    pub agent_title: String,
}

impl SessionSummary {
    /// The row for a session that was read from this file.
    pub fn new(file: &SessionFile, session: &Session) -> Self {
        let path = Some(file.path().display().to_string());
        Self { path, ..Self::without_file(file.id(), file.updated_at(), session) }
    }

    /// Reads the session's tree for its row, unless the cache has that row. `None` if the session cannot be read.
    pub(crate) fn read(file: &SessionFile, catalog: &offshoot_sdk::Catalog) -> Option<Self> {
        let Json(row) = cached(file, ("row", catalog), || {
            let mut reducer = Reducer::with_scope(Scope::tree()).catalog(catalog.clone());
            Json(file.read_isolated(&mut reducer).ok().map(|()| Self::new(file, &reducer.into_session())))
        });
        // The date can come from files that the read did not depend on.
        Some(Self { updated_at: file.updated_at(), ..row? })
    }

    pub(crate) fn without_file(id: &str, updated_at: Timestamp, session: &Session) -> Self {
        let root = session.root();
        Self {
            id: id.to_owned(),
            harness: session.harness.clone(),
            path: None,
            project: session.cwd.clone(),
            title: session.title.clone(),
            status: root.status,
            status_label: root.status_label.clone(),
            state: session.state(),
            updated_at,
            subtree: root.subtree.clone(),
            total_usage: root.total_usage.clone(),
            changes: Vec::new(),
        }
    }
}

impl Bridge {
    /// The sessions of all harnesses, newest first by [`SessionFile::updated_at`]. Files that have no conversation are
    /// left out. A file is opened only when the iterator reaches the time at which the file was written.
    ///
    /// ```no_run
    /// let bridge = offshoot_acp_bridge::Bridge::from_env();
    /// for row in bridge.summarize(bridge.sessions().take(20), &Default::default()) {
    ///     println!("{} has {} subagents", row.id, row.subtree.agents);
    /// }
    /// ```
    pub fn sessions(&self) -> impl Iterator<Item = SessionFile> + Send + use<> {
        self.newest_first(Extent::Any)
    }

    pub(super) fn newest_first(&self, extent: Extent) -> NewestFirst {
        let files = self.list_sessions().take_unsorted_files(self.home(), |_| true);
        NewestFirst::new(files, ScanCache::new(self, "listing"), extent)
    }

    /// Says why sessions may be missing from [`sessions`](Self::sessions), such as a database that is damaged.
    pub fn listing_problems(&self) -> Vec<Diagnostic> {
        let mut diagnostics = Vec::new();
        for harness in self.harnesses() {
            let Some(store) = harness.store() else { continue };
            let problems = catch_panic(|| store.problems(self.home()));
            for error in problems.unwrap_or_else(|_| vec![io::Error::other("the store panicked")]) {
                let message = format!("sessions of {} cannot be listed: {error}", harness.title());
                diagnostics.push(Diagnostic::new(DiagnosticKind::Missing, message));
            }
        }
        diagnostics
    }

    /// Reads these sessions' trees on all cores, and returns their rows in the same order.
    /// A session that can no longer be read is left out.
    pub fn summarize(
        &self,
        files: impl IntoIterator<Item = SessionFile>,
        catalog: &offshoot_sdk::Catalog,
    ) -> Vec<SessionSummary> {
        let files: Vec<_> = files.into_iter().collect();
        let _scan = SessionFile::begin_scan(&files);
        files.par_iter().filter_map(|file| SessionSummary::read(file, catalog)).collect()
    }

    /// For each id, a short prefix with which [`find_id`](Self::find_id) finds that session and no other.
    pub fn unique_prefixes<'a>(&self, ids: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
        const SHORTEST: usize = 8;
        let all: BTreeSet<_> = self.list_sessions().entries.iter().map(|(_, stored)| stored.id().to_owned()).collect();
        let prefix = |id: &'a str| {
            let before = all.range::<str, _>((Bound::Unbounded, Bound::Excluded(id))).next_back();
            let after = all.range::<str, _>((Bound::Excluded(id), Bound::Unbounded)).next();
            let shared = |other: &String| id.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
            let length = before.into_iter().chain(after).map(|other| shared(other) + 1).fold(SHORTEST, usize::max);
            if all.contains(id) { id.get(..length).unwrap_or(id) } else { id }
        };
        ids.into_iter().map(prefix).collect()
    }

    /// The latest session that worked in this folder. If there is none, the latest one of the nearest folder above it.
    pub fn latest_in(&self, folder: &Path) -> Result<SessionFile, Error> {
        let wanted = composed(folder);
        let mut above: Option<(usize, SessionFile)> = None;
        for file in self.sessions() {
            let project = file.project().map(|project| composed(Path::new(&project)));
            let Some(steps) = project.and_then(|project| wanted.ancestors().position(|up| up == project)) else {
                continue;
            };
            if steps == 0 {
                return Ok(file);
            } else if above.as_ref().is_none_or(|(nearest, _)| steps < *nearest) {
                above = Some((steps, file));
            }
        }
        above
            .map(|(_, file)| file)
            .ok_or_else(|| self.not_found(format!("no session has worked in {}", folder.display())))
    }
}
