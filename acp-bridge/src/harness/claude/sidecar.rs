//! Decodes the JSON files that describe children. A sidecar (`agent-<id>.meta.json`) gives one child's type,
//! description and parent. A workflow's run file (`workflows/<run>.json`) lists the agents of that run.

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{AgentInfo, Link, MemberInfo, Rank};
use offshoot_sdk::{AgentId, AgentKind, Event, EventKind, Source, Status, Timestamp};

use super::layout::housekeeping_type;
use super::records::{agent_id, parse_outcome};
use super::session_state::{SharedSessionState, TeammateName};
use crate::harness::{Decoder, Output};

records! {
    SidecarFields {
        agent_type, spawned_agent_type, description, name, model, team_name, task_kind, tool_use_id, parent_agent_id,
        spawn_depth, request_shape,
    }
    WorkflowRunFields { workflow_progress }
    WorkflowStep { agent_id, index, label, agent_type, model, state, started_at, last_progress_at }
}

pub(super) struct SidecarDecoder {
    pub agent: AgentId,
    /// The main agent of the session whose directory contains the sidecar.
    pub owner: AgentId,
    pub shared: SharedSessionState,
}

impl Decoder for SidecarDecoder {
    /// Emits the child's description and its link to its parent.
    ///
    /// The parent is certain if `parentAgentId` names it, or if the sidecar has a `toolUseId` and no `spawnDepth` above
    /// 1, which means that `owner` made the call. For example, a sidecar with a `toolUseId`, `spawnDepth: 2` and no
    /// parent gets only a `Weak` link to `owner`, so that the real parent's transcript can correct it.
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let meta: SidecarFields<'_> = serde_json::from_slice(record)?;
        let event = |kind| Event::new(&self.agent, kind).source(Source::Sidecar);
        let mut info = AgentInfo::new().description(meta.description.filled()).name(meta.name.filled());
        info = info.model(meta.model.filled().filter(|model| model != "inherit"));
        if meta.request_shape.is("background") {
            info = info.background(true);
            self.shared.lock().background.insert(self.agent.clone());
        }
        let name = meta.name.filled().or_else(|| meta.agent_type.filled());
        if meta.task_kind.is("in_process_teammate")
            && let Some(team) = meta.team_name.filled()
            && let Some(name) = name
        {
            // A teammate's `agentType` holds its name, so its type comes from `spawnedAgentType`.
            info = info.kind(AgentKind::Teammate).name(&*name).agent_type(meta.spawned_agent_type.filled());
            out.emit(event(MemberInfo::new(&*team, &*name).agent_id(self.agent.clone()).into()).rank(Rank::Weak));
            self.shared
                .lock()
                .members
                .insert(self.agent.clone(), TeammateName { team: team.into(), name: name.into() });
        } else {
            let kind = housekeeping_type(&self.agent).map_or(AgentKind::Subagent, |_| AgentKind::Housekeeping);
            info = info.kind(kind).agent_type(meta.agent_type.filled());
        }
        out.emit(event(EventKind::from(info)));
        let parent = agent_id(meta.parent_agent_id);
        let call = meta.tool_use_id.filled();
        if self.agent != AgentId::root() {
            let is_certain = parent.is_some() || (call.is_some() && meta.spawn_depth.u64() <= Some(1));
            let link = Link::new(parent.as_ref().unwrap_or(&self.owner)).call(call.clone());
            if is_certain || call.is_some() {
                out.emit(event(link.into()).rank(if is_certain { Rank::Normal } else { Rank::Weak }));
            }
            if let Some(call) = call {
                let mut facts = self.shared.lock();
                facts.linked.insert(self.agent.clone());
                facts.sidecar_calls.insert(call.into());
            }
        }
        Ok(())
    }
}

/// Decodes a workflow's run file, which lists the run's agents even if their transcripts were deleted.
pub(super) struct WorkflowRunDecoder {
    pub link: Link,
    /// When the run was launched.
    pub at: Option<Timestamp>,
}

impl Decoder for WorkflowRunDecoder {
    fn record(&mut self, record: &[u8], out: &mut Output<'_>) -> serde_json::Result<()> {
        let run: WorkflowRunFields<'_> = serde_json::from_slice(record)?;
        for agent in emit_workflow_steps(run.workflow_progress, Source::Sidecar, out) {
            out.emit(Event::new(agent, self.link.clone()).source(Source::Parent).at(self.at));
        }
        Ok(())
    }
}

/// Emits the description and status of each agent in a workflow's progress list, and returns the agents' ids.
pub(super) fn emit_workflow_steps(progress: Lazy<'_>, source: Source, out: &mut Output<'_>) -> Vec<AgentId> {
    let mut agents = Vec::new();
    for step in progress.items().into_iter().map(Lazy::object::<WorkflowStep<'_>>) {
        let Some(agent) = agent_id(step.agent_id) else { continue };
        let info =
            AgentInfo::new().position(step.index.u64()).description(step.label.filled()).model(step.model.filled());
        let info = info.agent_type(step.agent_type.filled().unwrap_or("workflow-subagent".into()));
        out.emit(Event::new(&agent, info).source(source).rank(Rank::Weak));
        // Use these times only for headless output. On disk, an agent's transcript has more exact times.
        let stream_time = |at: Lazy<'_>| if source == Source::Stream { at.time() } else { None };
        if let Some(status) = step.state.str().as_deref().and_then(parse_outcome) {
            out.emit(Event::new(&agent, status).source(source).rank(Rank::Weak).at(stream_time(step.last_progress_at)));
        } else if let Some(at) = stream_time(step.started_at) {
            out.emit(Event::new(&agent, Status::Running).source(source).at(at));
        }
        agents.push(agent);
    }
    agents
}
