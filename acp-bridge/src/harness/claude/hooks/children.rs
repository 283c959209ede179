//! Tracks the children of a session from Claude Code's hook payloads, and infers two things that hooks leave out.
//! `SubagentStart` does not say which launch started the child, and a child that is interrupted fires no hook at all.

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
    /// Whether the session has had no prompt yet. Up to release 2.1.50, agents that start then are warm-ups.
    pub before_first_prompt: bool,
    known: HashMap<AgentId, TrackedChild>,
    running: BTreeSet<AgentId>,
    launches: Vec<OpenLaunch>,
    /// The link to the call that started the running workflow.
    workflow: Option<Link>,
    /// The stable id of each teammate that gets a new id for each turn, by the teammate's name.
    teammates: HashMap<String, AgentId>,
    /// Maps the id of such a teammate's turn to the teammate's stable id.
    aliases: HashMap<AgentId, AgentId>,
}

#[derive(Default)]
struct TrackedChild {
    /// The agent that is waiting for this foreground child, if that is known.
    waited_on_by: Option<AgentId>,
    background: bool,
}

/// A call that may start a child, and has no result yet.
struct OpenLaunch {
    parent: AgentId,
    call: ToolCallId,
    /// The requested type of agent. It is `None` for a skill, whose agent can be of any type.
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

    /// Records a call if it can start a workflow, a teammate or a subagent.
    pub fn on_call(&mut self, parent: &AgentId, call: ToolCallId, tool: &str, input: Lazy<'_>) {
        let arguments: AgentToolArguments<'_> = input.object();
        if tool == "Workflow" {
            self.workflow = Some(Link::new(parent).call(call));
        } else if is_launch(tool)
            && let Some(name) = arguments.name.filled()
            && let Some(team) = arguments.team_name.filled()
        {
            self.teammates.insert(name.to_string(), TeammateName { team: team.into(), name: name.into() }.id());
        } else if (is_launch(tool) && !arguments.resume.is_some()) || tool == "Skill" {
            let requested = input.object::<ToolInput<'_>>().launch().agent_type;
            let agent_type = is_launch(tool).then(|| requested.unwrap_or("general-purpose".into()));
            self.launches.retain(|launch| launch.call != call);
            self.launches.push(OpenLaunch { parent: parent.clone(), call, agent_type, child: None });
        }
    }

    /// Closes a launch whose result has arrived. If its child ran in the foreground, that child has ended.
    pub fn on_result(&mut self, call: &ToolCallId) {
        let Some(index) = self.launches.iter().position(|launch| launch.call == *call) else { return };
        let child = self.launches.remove(index).child;
        if let Some(child) = child.filter(|child| self.known.get(child).is_some_and(|child| !child.background)) {
            self.ended(&child);
        }
    }

    /// Handles `SubagentStart`, and returns the child's stable id.
    pub fn start(&mut self, agent: AgentId, payload: &HookPayload<'_>, out: &mut Output<'_>) -> AgentId {
        let is_new = !self.knows(&agent);
        let id = self.upsert(agent.clone(), payload, out);
        if is_new && id == agent {
            self.infer_launch(&id, &payload.agent_type.str().unwrap_or_default(), out);
        }
        id
    }

    /// Records that a child is running, whether or not its start was seen, and returns the child's stable id.
    pub fn upsert(&mut self, mut agent: AgentId, payload: &HookPayload<'_>, out: &mut Output<'_>) -> AgentId {
        // A teammate's `agent_type` holds its name.
        let agent_type = payload.agent_type.filled();
        let name = agent_type.as_deref().unwrap_or_default();
        let mut is_teammate = agent.starts_with(&format!("a{name}-"));
        if !is_teammate && let Some(id) = self.teammates.get(name) {
            emit(id, EventKind::Alias { alias: agent.clone() }, Rank::Normal, out);
            self.aliases.insert(agent, id.clone());
            agent = id.clone();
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

    /// Links a new child to one of the open launches that have no child yet and accept its type.
    ///
    /// The link names a call only if exactly one launch fits, because a wrong guess would give one child the outcome of
    /// another. For example, if the main agent has two open `Explore` launches, a new `Explore` child is linked to the
    /// main agent but to neither call. If no launch fits, the child is a warm-up, or belongs to the running workflow if
    /// there is one.
    fn infer_launch(&mut self, agent: &AgentId, agent_type: &str, out: &mut Output<'_>) {
        let fits = |launch: &&mut OpenLaunch| {
            launch.child.is_none() && launch.agent_type.as_ref().is_none_or(|requested| requested == agent_type)
        };
        let mut fitting: Vec<_> = self.launches.iter_mut().filter(fits).collect();
        let link = match &mut fitting[..] {
            [] if self.before_first_prompt && matches!(agent_type, "Explore" | "Plan" | "Bash") => {
                return emit(agent, AgentInfo::new().kind(AgentKind::Housekeeping), Rank::Weak, out);
            }
            [] => {
                if let Some(link) = &self.workflow {
                    emit(agent, link.clone(), Rank::Weak, out);
                }
                return;
            }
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
                // The launch's result may arrive before the child's `SubagentStart`.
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

    /// The status of a launch that will get no result. It was cancelled if a child seems to have run for it. Otherwise
    /// it failed, as when a person refuses the call.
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

    /// Cancels the running children that `parent` was waiting for, and in turn the children that they were waiting for.
    pub fn cancel_foreground_children(&mut self, parent: &AgentId, out: &mut Output<'_>) {
        let mut parents = vec![parent.clone()];
        while let Some(parent) = parents.pop() {
            self.launches.retain(|launch| launch.parent != parent);
            parents.extend(self.end(Status::Cancelled, |children, id| children.waits_for(&parent, id), out));
        }
    }

    pub fn end_all(&mut self, status: Status, out: &mut Output<'_>) {
        self.end(status, |_, _| true, out);
        self.launches = Vec::new();
        self.workflow = None;
    }

    /// Gives `status` to each running child for which `which` is true, and returns those children.
    fn end(&mut self, status: Status, which: impl Fn(&Self, &AgentId) -> bool, out: &mut Output<'_>) -> Vec<AgentId> {
        let ended: Vec<_> = self.running.iter().filter(|id| which(self, id)).cloned().collect();
        for agent in &ended {
            self.ended(agent);
            // Use `Weak`, so that the child's own status wins if it arrives late or from another source.
            emit(agent, status, Rank::Weak, out);
        }
        ended
    }

    /// Compares the running children with the background tasks that are listed at the end of the main agent's turn.
    ///
    /// If the list has no active subagent, workflow or teammate, all running children are cancelled. Otherwise only the
    /// background subagents that are missing from it are cancelled, with their foreground children. For example, if
    /// `a1` and `a2` run in the background and only `a2` is listed, `a1` was stopped. Listed subagents that were
    /// unknown are added.
    pub fn reconcile(&mut self, tasks: Lazy<'_>, out: &mut Output<'_>) {
        let tasks = tasks.items().into_iter().map(Lazy::object::<BackgroundTask<'_>>);
        let tasks: Vec<_> = tasks
            .filter(|task| !task.status.is_some() || task.status.is("running") || task.status.is("pending"))
            .collect();
        let has = |kind| tasks.iter().any(|task| task.r#type.is(kind));
        let has_agents = ["subagent", "workflow", "teammate"].into_iter().any(has);
        // Teammates, a workflow's agents and foreground children are not listed under their own ids, so their absence
        // proves nothing. A teammate's id contains a hyphen.
        let is_gone = |children: &Self, id: &AgentId| {
            let would_be_listed = children.known.get(id).is_some_and(|child| child.background) && !id.contains('-');
            !has_agents || (would_be_listed && !tasks.iter().any(|task| task.id.is(id)))
        };
        for agent in self.end(Status::Cancelled, is_gone, out) {
            self.cancel_foreground_children(&agent, out);
        }
        if self.workflow.is_some() && !has("workflow") {
            self.workflow = None;
        }
        for task in tasks.iter().filter(|task| task.r#type.is("subagent")) {
            let Some(agent) = agent_id(task.id) else { continue };
            let info = AgentInfo::new().agent_type(task.agent_type.filled()).description(task.description.filled());
            emit(&agent, info.background(true), Rank::Weak, out);
            self.apply_discovery(&AgentId::root(), Discovery::Child { id: agent, background: true });
        }
    }
}
