use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Agent, Diagnostic, Team};
use crate::ids::AgentId;

/// One conversation with a harness, and every agent that worked for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Session {
    /// Always 1. Later releases add fields and values without raising it.
    pub schema_version: u32,
    /// The harness's id of the session, which is also the root agent's id.
    pub id: String,
    /// `claude`, `codex`, `qwen`, an embedder's own name, or `acp` for a stream that does not say.
    pub harness: String,
    /// The harness's title, else the start of the first prompt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The root's working folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    /// The root first, parents before children, siblings in launch order. Never empty.
    #[serde(deserialize_with = "deserialize_non_empty_agents")]
    #[schemars(with = "Vec<Agent>", length(min = 1))]
    pub agents: Vec<Agent>,
    /// The files that any agent changed, sorted by path.
    #[serde(default)]
    pub files: Vec<ModifiedFile>,
    /// The teams, sorted by name.
    pub teams: Vec<Team>,
    /// What could not be read.
    pub diagnostics: Vec<Diagnostic>,
}

/// A file that the session changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ModifiedFile {
    /// Relative to the session's working folder where inside it.
    pub path: String,
    /// Who changed it, in tree order.
    pub agent_ids: Vec<AgentId>,
}

fn deserialize_non_empty_agents<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<Agent>, D::Error> {
    let agents = Vec::deserialize(deserializer)?;
    if agents.is_empty() { Err(serde::de::Error::invalid_length(0, &"at least the root agent")) } else { Ok(agents) }
}

impl Session {
    /// The main agent.
    pub fn root(&self) -> &Agent {
        &self.agents[0]
    }

    /// The agent with this id or alias.
    pub fn agent(&self, id: &str) -> Option<&Agent> {
        let by_alias = || self.agents.iter().find(|agent| agent.aliases.iter().any(|alias| *alias == id));
        let root = || (AgentId::root() == id).then(|| self.root());
        self.agents.iter().find(|agent| agent.id == id).or_else(by_alias).or_else(root)
    }

    /// The direct children of an agent, in launch order.
    pub fn children<'a>(&'a self, parent: &'a Agent) -> impl Iterator<Item = &'a Agent> {
        self.agents.iter().filter(|agent| agent.parent_id.as_ref() == Some(&parent.id))
    }

    /// Every agent with its depth, the root at 0, in the order in which a tree is drawn.
    ///
    /// A launch that says "Creating…" has no agent yet. [`rows`](Self::rows) has those too.
    pub fn walk(&self) -> impl Iterator<Item = (usize, &Agent)> {
        let mut depths: HashMap<&AgentId, usize> = HashMap::new();
        self.agents.iter().map(move |agent| {
            let depth = agent.parent_id.as_ref().and_then(|parent| depths.get(parent)).map_or(0, |depth| depth + 1);
            depths.insert(&agent.id, depth);
            (depth, agent)
        })
    }
}
