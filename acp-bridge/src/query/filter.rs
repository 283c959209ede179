//! Selects sessions by their project and their time, in the same way for lists, searches and usage.

use std::path::{Path, PathBuf};

use offshoot_sdk::Timestamp;

use crate::SessionFile;
use crate::session::composed;

/// Says which sessions a question is about. The default selects all. To select one harness, ask
/// [`Bridge::only`](crate::Bridge::only).
#[derive(Clone, Debug, Default)]
pub struct SessionFilter {
    project: Option<ProjectFilter>,
    since: Option<Timestamp>,
    until: Option<Timestamp>,
}

#[derive(Clone, Debug)]
struct ProjectFilter {
    /// The wanted folder as an absolute path, with and without its links resolved.
    folders: Vec<PathBuf>,
    /// What was given, if it is a bare name.
    name: Option<String>,
}

impl SessionFilter {
    /// Creates a filter that selects all sessions.
    pub fn new() -> Self {
        Self::default()
    }

    /// Selects the sessions that worked in this folder or below it.
    ///
    /// A bare name with no separator also selects any path that contains it: `shop` selects `/work/shop-api`, but
    /// `./shop` does not.
    #[must_use]
    pub fn project(mut self, folder: impl AsRef<Path>) -> Self {
        let folder = folder.as_ref();
        let folders = [folder.canonicalize(), std::path::absolute(folder)].into_iter().flatten();
        let is_name = folder.file_name().is_some_and(|name| name == folder.as_os_str());
        self.project = Some(ProjectFilter {
            folders: folders.map(|folder| composed(&folder)).collect(),
            name: is_name.then(|| composed(folder).to_string_lossy().into_owned()),
        });
        self
    }

    /// Selects what happened at this time or later.
    #[must_use]
    pub fn since(mut self, time: Timestamp) -> Self {
        self.since = Some(time);
        self
    }

    /// Selects what happened before this time.
    #[must_use]
    pub fn until(mut self, time: Timestamp) -> Self {
        self.until = Some(time);
        self
    }

    /// Whether the session's project and date are selected. This may read the start and the end of its file.
    pub fn matches(&self, file: &SessionFile) -> bool {
        let has_time = self.since.is_some() || self.until.is_some();
        (!has_time || self.matches_time(file.updated_at())) && self.matches_project_of(file)
    }

    pub(crate) fn matches_project_of(&self, file: &SessionFile) -> bool {
        self.project.is_none() || self.matches_project(file.project().as_deref())
    }

    #[cfg(feature = "search")]
    pub(crate) fn selects_all(&self) -> bool {
        self.project.is_none() && self.since.is_none() && self.until.is_none()
    }

    /// False if nothing up to this time is selected.
    #[cfg(feature = "search")]
    pub(crate) fn may_match_until(&self, time: Timestamp) -> bool {
        self.since.is_none_or(|since| time >= since)
    }

    pub(crate) fn matches_time(&self, time: Timestamp) -> bool {
        self.since.is_none_or(|since| time >= since) && self.until.is_none_or(|until| time < until)
    }

    pub(crate) fn matches_project(&self, project: Option<&str>) -> bool {
        let Some(wanted) = &self.project else { return true };
        let Some(project) = project else { return false };
        let project = composed(Path::new(project));
        wanted.folders.iter().any(|folder| project.starts_with(folder))
            || wanted.name.as_ref().is_some_and(|name| project.to_string_lossy().contains(name))
    }
}
