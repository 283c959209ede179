//! The flags with which `ls` and `search` select sessions by a changed file or by their state. The host takes them as
//! query parameters.

use std::path::PathBuf;

use clap::ValueEnum;
use offshoot_acp_bridge::search::Selection;
use offshoot_sdk::Catalog;
use offshoot_sdk::liveness::SessionState;

use crate::filter::SessionFilter;

#[derive(Debug, clap::Args, serde::Deserialize)]
pub struct ContentFilter {
    /// Include only sessions in which an agent changed this file: a whole path, or its end, such as src/main.rs
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,

    /// Include only sessions that have one of these statuses, judged by all their agents. Separate several by commas
    #[arg(long, value_name = "STATUS", value_delimiter = ',', ignore_case = true)]
    #[serde(default, deserialize_with = "deserialize_statuses")]
    status: Vec<StatusName>,
}

/// The aliases are the spellings in the JSON of a session's state and of an agent's status.
#[derive(Clone, Copy, Debug, ValueEnum)]
enum StatusName {
    /// An agent waits for you
    #[value(aliases = ["needsInput", "waiting"])]
    NeedsInput,
    /// An agent works, perhaps only in the background, and none waits for you
    #[value(alias = "working")]
    Running,
    /// Running or needing input
    Active,
    /// No agent works, and the main agent completed its turn
    #[value(aliases = ["done", "completed"])]
    Finished,
    /// No agent works, and the main agent's turn ended in an error
    Failed,
    /// No agent works, and the main agent's turn was stopped
    #[value(alias = "canceled")]
    Cancelled,
    /// No agent works, and the main agent's turn has no recorded end
    Lost,
    /// The session has had no prompt
    Idle,
}

impl StatusName {
    fn states(self) -> &'static [SessionState] {
        match self {
            Self::NeedsInput => &[SessionState::NeedsInput],
            Self::Running => &[SessionState::Working],
            Self::Active => &[SessionState::NeedsInput, SessionState::Working],
            Self::Finished => &[SessionState::Done],
            Self::Failed => &[SessionState::Failed],
            Self::Cancelled => &[SessionState::Cancelled],
            Self::Lost => &[SessionState::Lost],
            Self::Idle => &[SessionState::Idle],
        }
    }
}

impl ContentFilter {
    pub fn is_set(&self) -> bool {
        self.file.is_some() || !self.status.is_empty()
    }

    /// These flags and the project and time of `filter`, as the library takes them.
    pub fn selection(&self, filter: &SessionFilter, catalog: &Catalog) -> Selection {
        let states = self.status.iter().flat_map(|name| name.states()).copied();
        let selection = Selection::new().filter(filter.sessions()).states(states).catalog(catalog.clone());
        match &self.file {
            Some(path) => selection.changed_file(path),
            None => selection,
        }
    }
}

fn deserialize_statuses<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<StatusName>, D::Error> {
    let names: String = serde::Deserialize::deserialize(deserializer)?;
    let unknown = |name| serde::de::Error::custom(format!("there is no status `{name}`"));
    names.split(',').map(|name| StatusName::from_str(name, true).map_err(|_| unknown(name))).collect()
}
