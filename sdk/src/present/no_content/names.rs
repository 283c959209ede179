//! Decides which ids and names may stay in a copy without content, and numbers the others.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use crate::ids::{AgentId, ToolCallId};
use crate::model::Session;

/// Longer than any generated id or tool name.
const MAX_IDENTIFIER_BYTES: usize = 128;

/// Returns `text` if it has the form of an id or of a name in a program. A sentence, a path or a URL does not.
pub(super) fn identifier(text: &str) -> Option<String> {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.:#".contains(&byte);
    (text.len() <= MAX_IDENTIFIER_BYTES && text.bytes().all(is_allowed)).then(|| text.to_owned())
}

/// Returns `value` if it is one of the `known` words.
pub(super) fn one_of(known: &[&str], value: &str) -> Option<String> {
    known.contains(&value).then(|| value.to_owned())
}

/// Gives each thing the same id or number wherever the session refers to it.
pub(super) struct Names {
    /// The agents and calls whose ids contain an agent's name. Some harnesses build ids from the name, which the user
    /// or the model chose to describe the task.
    named_ids: HashSet<String>,
    /// The names of the teams' members. A harness may give such a name as the member's type too.
    member_names: BTreeSet<String>,
    numbers: HashMap<&'static str, HashMap<String, usize>>,
}

impl Names {
    pub fn of(session: &Session) -> Self {
        let members = || session.teams.iter().flat_map(|team| &team.members);
        let agent_names = session.agents.iter().filter_map(|agent| Some((&agent.id, agent.name.as_ref()?)));
        let member_agents = members().filter_map(|member| Some((member.agent_id.as_ref()?, &member.name)));
        let mut named_ids = HashSet::default();
        for (id, name) in agent_names.chain(member_agents) {
            let call = session.agent(id).and_then(|agent| agent.tool_call_id.as_deref());
            let has_name = |id: &&str| id.to_lowercase().contains(&name.to_lowercase());
            named_ids.extend([id.as_str()].into_iter().chain(call).filter(has_name).map(str::to_owned));
        }
        let member_names = members().map(|member| member.name.clone()).collect();
        Self { named_ids, member_names, numbers: HashMap::default() }
    }

    pub fn agent(&mut self, id: &str) -> AgentId {
        self.id("agent", id).into()
    }

    pub fn agents(&mut self, ids: &[AgentId]) -> Vec<AgentId> {
        ids.iter().map(|id| self.agent(id)).collect()
    }

    pub fn call(&mut self, id: &str) -> ToolCallId {
        self.id("call", id).into()
    }

    /// A request's id may end in `@` and its time. In any other id, that sign joins the names of a member and a team.
    pub fn request(&mut self, id: &str) -> String {
        match id.rsplit_once('@') {
            Some((id, time)) if time.parse::<u64>().is_ok() => format!("{}@{time}", self.id("request", id)),
            _ => self.id("request", id),
        }
    }

    pub fn agent_type(&self, agent_type: Option<&str>) -> Option<String> {
        identifier(agent_type?).filter(|agent_type| !self.member_names.contains(agent_type))
    }

    /// Returns a name such as `team-2`, for the second distinct `name` of this `kind`.
    pub fn numbered(&mut self, kind: &'static str, name: &str) -> String {
        format!("{kind}-{}", self.number(kind, name))
    }

    pub fn number(&mut self, kind: &'static str, name: &str) -> usize {
        let numbers = self.numbers.entry(kind).or_default();
        let next = numbers.len() + 1;
        *numbers.entry(name.to_owned()).or_insert(next)
    }

    /// A replaced id has a `~`, which no id that stays can have. So two ids never become equal.
    fn id(&mut self, kind: &'static str, id: &str) -> String {
        let kept = identifier(id).filter(|id| !self.named_ids.contains(id));
        kept.unwrap_or_else(|| format!("{kind}~{}", self.number(kind, id)))
    }
}
