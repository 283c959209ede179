//! Defines `Session`, the top-level value that holds the tree of agents, and the methods that find agents in it.

use std::collections::HashMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::agent_index::AgentIndex;
use super::{Agent, Diagnostic, Team};
use crate::ids::AgentId;

/// One conversation with a harness, and every agent that worked for it.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Session {
    /// The version of this format, which is always 1. Later releases add fields and values without increasing it.
    pub schema_version: u32,
    /// The harness's id of the session, which is also the root agent's id.
    pub id: String,
    /// The name under which the harness is registered, or `acp` for a stream that does not name its harness.
    pub harness: String,
    /// The title that the harness gave the session or, if there is none, the start of the first prompt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The root agent's working directory.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    /// All agents in tree order: the root first, parents before their children, and siblings in launch order. The list
    /// is never empty.
    #[serde(deserialize_with = "deserialize_non_empty_agents")]
    #[schemars(with = "Vec<Agent>", length(min = 1))]
    pub agents: Vec<Agent>,
    /// The files that any agent changed, sorted by path.
    #[serde(default)]
    pub files: Vec<ModifiedFile>,
    /// The teams, sorted by name.
    pub teams: Vec<Team>,
    /// The problems that were found in the input.
    pub diagnostics: Vec<Diagnostic>,
    #[serde(skip)]
    pub(crate) index: AgentIndex,
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { schema_version, id, harness, title, cwd, agents, files, teams, diagnostics, index: _ } = self;
        f.debug_struct("Session")
            .field("schema_version", schema_version)
            .field("id", id)
            .field("harness", harness)
            .field("title", title)
            .field("cwd", cwd)
            .field("agents", agents)
            .field("files", files)
            .field("teams", teams)
            .field("diagnostics", diagnostics)
            .finish()
    }
}

/// A file that the session changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ModifiedFile {
    /// The file's path. A path inside the session's working directory is relative to that directory.
    pub path: String,
    /// The agents that changed the file, in tree order.
    pub agent_ids: Vec<AgentId>,
}

/// Rejects an empty list, because [`Session::root`] relies on the first element.
fn deserialize_non_empty_agents<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<Agent>, D::Error> {
    let agents = Vec::deserialize(deserializer)?;
    if agents.is_empty() { Err(serde::de::Error::invalid_length(0, &"at least the root agent")) } else { Ok(agents) }
}

impl Session {
    /// Returns the root agent, which is the agent that the user talks to.
    pub fn root(&self) -> &Agent {
        &self.agents[0]
    }

    /// Returns the agent with this id or, if there is none, with this alias. `root` is an alias of the root agent.
    pub fn agent(&self, id: &str) -> Option<&Agent> {
        let indexed = self.index.get(&self.agents, id);
        if let Some(agent) = indexed.or_else(|| self.agents.iter().find(|agent| agent.id == id)) {
            return Some(agent);
        }
        if let Some(agent) = self.agents.iter().find(|agent| agent.aliases.iter().any(|alias| *alias == id)) {
            return Some(agent);
        }
        if AgentId::root() == id { Some(self.root()) } else { None }
    }

    /// Returns the direct children of an agent, in launch order.
    pub fn children<'a>(&'a self, parent: &'a Agent) -> impl Iterator<Item = &'a Agent> {
        self.agents.iter().filter(|agent| agent.parent_id.as_ref() == Some(&parent.id))
    }

    /// Returns every agent with its depth, in the order in which a tree is drawn. The root has depth 0.
    ///
    /// A launch that shows "Creating…" may have no agent yet. Use [`rows`](Self::rows) to get those launches too.
    pub fn walk(&self) -> impl Iterator<Item = (usize, &Agent)> {
        let mut depths: HashMap<&AgentId, usize> = HashMap::new();
        self.agents.iter().map(move |agent| {
            let depth = agent.parent_id.as_ref().and_then(|parent| depths.get(parent)).map_or(0, |depth| depth + 1);
            depths.insert(&agent.id, depth);
            (depth, agent)
        })
    }
}
