//! The children that hooks have shown. A start names no launch, and a child that is stopped fires nothing.

use std::collections::{BTreeSet, HashMap};

use offshoot_sdk::decode::{Lazy, ToolInput};
use offshoot_sdk::event::{AgentInfo, Link, Rank};
use offshoot_sdk::{AgentId, AgentKind, Event, EventKind, Source, Status, ToolCallId, ToolStatus};

use super::payload::{BackgroundTask, HookPayload};
use crate::harness::Output;
use crate::harness::claude::agent_decoder::{Discovery, is_launch};
use crate::harness::claude::records::{AgentToolArguments, agent_id};
use crate::harness::claude::session_state::TeammateName;

#[derive(Default)]
pub(super) struct ChildTracker {
    /// Up to 2.1.50 the agents that start before then are warm-ups.
    pub before_first_prompt: bool,
    known: HashMap<AgentId, TrackedChild>,
    running: BTreeSet<AgentId>,
    launches: Vec<OpenLaunch>,
    /// The launch of the workflow that runs.
    workflow: Option<Link>,
    /// The ids of the teammates that get a new id with each turn, by name.
    teammates: HashMap<String, AgentId>,
    aliases: HashMap<AgentId, AgentId>,
}

#[derive(Default)]
struct TrackedChild {
    /// Who waits for it, if that is known.
    waited_on_by: Option<AgentId>,
    background: bool,
}

struct OpenLaunch {
    parent: AgentId,
    call: ToolCallId,
    /// `None` for a skill, whose agent can be of any type.
    agent_type: Option<String>,
    child: Option<AgentId>,
}

pub(super) fn emit(agent: &AgentId, kind: impl Into<EventKind>, rank: Rank, out: &mut Output<'_>) {
    out.emit(Event::new(agent, kind).source(Source::Hook).rank(rank));
}

impl ChildTracker {
    pub fn resolve(&self, id: AgentId) -> AgentId {
        self.aliases.get(&id).cloned().unwrap_or(id)
    }

    pub fn knows(&self, agent: &AgentId) -> bool {
        self.known.contains_key(agent)
    }

    pub fn has_running(&self) -> bool {
        !self.running.is_empty()
    }

    pub fn on_call(&mut self, parent: &AgentId, call: ToolCallId, tool: &str, input: Lazy<'_>) {
        let arguments: AgentToolArguments<'_> = input.object();
        if tool == "Workflow" {
            self.workflow = Some(Link::new(parent).call(call));
        } else if let (true, Some(name), Some(team)) =
            (is_launch(tool), arguments.name.filled(), arguments.team_name.filled())
        {
            self.teammates.insert(name.to_string(), TeammateName { team: team.into(), name: name.into() }.id());
        } else if (is_launch(tool) && !arguments.resume.is_some()) || tool == "Skill" {
            let requested = input.object::<ToolInput<'_>>().launch().agent_type;
            let agent_type = is_launch(tool).then(|| requested.unwrap_or("general-purpose".into()));
            self.launches.retain(|launch| launch.call != call);
            self.launches.push(OpenLaunch { parent: parent.clone(), call, agent_type, child: None });
        }
    }

    pub fn on_result(&mut self, call: &ToolCallId) {
        let Some(index) = self.launches.iter().position(|launch| launch.call == *call) else { return };
        let child = self.launches.remove(index).child;
        if let Some(child) = child.filter(|child| self.known.get(child).is_some_and(|child| !child.background)) {
            self.ended(&child);
        }
    }

    /// Gives the id that the child is known by.
    pub fn start(&mut self, agent: AgentId, payload: &HookPayload<'_>, out: &mut Output<'_>) -> AgentId {
        let is_new = !self.knows(&agent);
        let id = self.upsert(agent.clone(), payload, out);
        if is_new && id == agent {
            self.infer_launch(&id, &payload.agent_type.str().unwrap_or_default(), out);
        }
        id
    }

    /// Notes that a child is at work, whether or not its start was seen, and gives the id that it is known by.
    pub fn upsert(&mut self, mut agent: AgentId, payload: &HookPayload<'_>, out: &mut Output<'_>) -> AgentId {
        // A teammate's `agent_type` is its name.
        let agent_type = payload.agent_type.filled();
        let name = agent_type.as_deref().unwrap_or_default();
        let mut is_teammate = agent.starts_with(&format!("a{name}-"));
        if let Some(id) = self.teammates.get(name).filter(|_| !is_teammate) {
            emit(id, EventKind::Alias { alias: agent.clone() }, Rank::Normal, out);
            self.aliases.insert(std::mem::replace(&mut agent, id.clone()), id.clone());
            is_teammate = true;
        }
        let info = AgentInfo::new();
        let info =
            if is_teammate { info.kind(AgentKind::Teammate).name(name) } else { info.agent_type(agent_type.clone()) };
        emit(&agent, info, Rank::Weak, out);
        self.known.entry(agent.clone()).or_default();
        self.running.insert(agent.clone());
        agent
    }

    /// A wrong guess would give one child another's outcome, so only a launch that alone fits is named.
    fn infer_launch(&mut self, agent: &AgentId, agent_type: &str, out: &mut Output<'_>) {
        let fits = |launch: &&mut OpenLaunch| {
            launch.child.is_none() && launch.agent_type.as_ref().is_none_or(|requested| requested == agent_type)
        };
        let mut fitting: Vec<_> = self.launches.iter_mut().filter(fits).collect();
        let link = match &mut fitting[..] {
            [] if self.before_first_prompt && matches!(agent_type, "Explore" | "Plan" | "Bash") => {
                return emit(agent, AgentInfo::new().kind(AgentKind::Housekeeping), Rank::Weak, out);
            }
            [] => return self.workflow.iter().for_each(|link| emit(agent, link.clone(), Rank::Weak, out)),
            [only] => {
                only.child = Some(agent.clone());
                Link::new(&only.parent).call(only.call.clone())
            }
            [first, rest @ ..] if rest.iter().all(|launch| launch.parent == first.parent) => Link::new(&first.parent),
            _ => return,
        };
        self.known.entry(agent.clone()).or_default().waited_on_by = Some(link.parent.clone());
        emit(agent, link, Rank::Weak, out);
    }

    pub fn apply_discovery(&mut self, parent: &AgentId, discovery: Discovery) {
        match discovery {
            Discovery::Child { id, background } => {
                // Its result may come before its start.
                if background && !self.knows(&id) {
                    self.running.insert(id.clone());
                } else if !background {
                    self.ended(&id);
                }
                self.known.insert(id, TrackedChild { waited_on_by: (!background).then(|| parent.clone()), background });
            }
            Discovery::Ended(id) => self.ended(&id),
            Discovery::Workflow { .. } | Discovery::Team(_) | Discovery::Pane { .. } => {}
        }
    }

    pub fn ended(&mut self, agent: &AgentId) {
        self.running.remove(agent);
    }

    /// What became of a launch that will get no result.
    pub fn unanswered_launch_status(&self, call: &ToolCallId) -> ToolStatus {
        let launch = self.launches.iter().find(|launch| launch.call == *call);
        let ran = launch.is_some_and(|launch| {
            launch.child.is_some() || self.running.iter().any(|id| self.waits_for(&launch.parent, id))
        });
        if ran { ToolStatus::Cancelled } else { ToolStatus::Failed }
    }

    fn waits_for(&self, parent: &AgentId, child: &AgentId) -> bool {
        self.known.get(child).is_some_and(|child| child.waited_on_by.as_ref() == Some(parent))
    }

    /// Ends the children that an agent has stopped waiting for, and theirs.
    pub fn cancel_foreground_children(&mut self, parent: &AgentId, out: &mut Output<'_>) {
        let mut parents = vec![parent.clone()];
        while let Some(parent) = parents.pop() {
            self.launches.retain(|launch| launch.parent != parent);
            parents.extend(self.end(Status::Cancelled, |children, id| children.waits_for(&parent, id), out));
        }
    }

    pub fn end_all(&mut self, status: Status, out: &mut Output<'_>) {
        self.end(status, |_, _| true, out);
        (self.launches, self.workflow) = (Vec::new(), None);
    }

    fn end(&mut self, status: Status, which: impl Fn(&Self, &AgentId) -> bool, out: &mut Output<'_>) -> Vec<AgentId> {
        let ended: Vec<_> = self.running.iter().filter(|id| which(self, id)).cloned().collect();
        for agent in &ended {
            self.ended(agent);
            // Its own word, if that was only lost or late, counts for more.
            emit(agent, status, Rank::Weak, out);
        }
        ended
    }

    /// Takes in the tasks that are left at the end of the main agent's turn.
    pub fn reconcile(&mut self, tasks: Lazy<'_>, out: &mut Output<'_>) {
        let tasks = tasks.items().into_iter().map(Lazy::object::<BackgroundTask<'_>>);
        let tasks: Vec<_> = tasks
            .filter(|task| !task.status.is_some() || task.status.is("running") || task.status.is("pending"))
            .collect();
        let has = |kind| tasks.iter().any(|task| task.r#type.is(kind));
        let has_agents = ["subagent", "workflow", "teammate"].into_iter().any(has);
        // Teammates, a workflow's agents and the foreground children of others are not listed under their own ids.
        let is_gone = |children: &Self, id: &AgentId| {
            let would_be_listed = children.known.get(id).is_some_and(|child| child.background) && !id.contains('-');
            !has_agents || (would_be_listed && !tasks.iter().any(|task| task.id.is(id)))
        };
        for agent in self.end(Status::Cancelled, is_gone, out) {
            self.cancel_foreground_children(&agent, out);
        }
        self.workflow.take_if(|_| !has("workflow"));
        for task in tasks.iter().filter(|task| task.r#type.is("subagent")) {
            let Some(agent) = agent_id(task.id) else { continue };
            let info = AgentInfo::new().agent_type(task.agent_type.filled()).description(task.description.filled());
            emit(&agent, info.background(true), Rank::Weak, out);
            self.apply_discovery(&AgentId::root(), Discovery::Child { id: agent, background: true });
        }
    }
}
