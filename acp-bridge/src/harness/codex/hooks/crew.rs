//! What the hooks so far show of each agent. Only a successful turn fires a stop, so every other end is worked out.
//!
//! What is worked out is weak: the rollouts outrank it, and so does the agent's next sign of work.

use std::collections::{HashMap, VecDeque};

use offshoot_sdk::event::{Link, Rank, StatusReport, ToolUpdate};
use offshoot_sdk::limits::MAX_AGENTS;
use offshoot_sdk::{AgentId, EventKind, Launch, Status, ToolCallId, ToolStatus};

use crate::harness::codex::agent_state::AgentState;
use crate::harness::codex::records::Answer;
use crate::harness::codex::tools::{PATCH, SPAWN};
use crate::harness::codex::voice::Voice;

const ROOT_PATH: &str = "/root";
/// How many launches can be under way at once. Codex allows a handful; older ones have lost their start.
const OVERLAP: usize = 64;

#[derive(Default)]
pub(super) struct Crew {
    members: HashMap<AgentId, Member>,
    by_path: HashMap<String, AgentId>,
    /// Launches whose child has not started, oldest first.
    pending: VecDeque<Pending>,
    /// No payload can have been missed for coming before the listener.
    from_start: bool,
}

#[derive(Default)]
struct Member {
    parent: Option<AgentId>,
    children: Vec<AgentId>,
    launch: Option<ToolCallId>,
    path: Option<String>,
    turn: Option<String>,
    has_worked: bool,
    running: bool,
    /// That turn is known to be over, so a late payload of it changes nothing.
    turn_over: bool,
    /// A patch or a launch with no result yet. If it fails, no hook fires.
    unconfirmed: Option<ToolCallId>,
    /// Stops and messages that may each have ended one of its waits.
    mail: usize,
}

struct Pending {
    parent: AgentId,
    call: ToolCallId,
    role: Option<String>,
    path: Option<String>,
}

impl Crew {
    pub fn saw_start(&mut self) {
        self.from_start = true;
    }

    pub fn knows(&self, agent: &AgentId) -> bool {
        self.members.contains_key(agent)
    }

    pub fn has_worked(&self, agent: &AgentId) -> bool {
        self.members.get(agent).is_some_and(|member| member.has_worked)
    }

    fn member(&mut self, agent: &AgentId) -> Option<&mut Member> {
        (self.members.len() < MAX_AGENTS || self.knows(agent)).then(|| self.members.entry(agent.clone()).or_default())
    }

    /// A target is an id, a path, or a name below the speaker's path.
    pub fn named(&self, target: &str, speaker: &AgentId) -> Option<AgentId> {
        let own_path = self.members.get(speaker).and_then(|member| member.path.as_deref()).unwrap_or(ROOT_PATH);
        let by_path = self.by_path.get(target).or_else(|| self.by_path.get(&format!("{own_path}/{target}"))).cloned();
        by_path.or((target == ROOT_PATH).then(AgentId::root)).or((!target.contains('/')).then(|| target.into()))
    }

    /// Returns whether the speaker is at work, which it is not if this turn has ended.
    pub fn works(&mut self, role: Option<&str>, turn: Option<&str>, voice: &mut Voice<'_, '_>) -> bool {
        // A start names no launch. Children start about in the order of their launches.
        if !self.knows(&voice.agent)
            && voice.agent != AgentId::root()
            && let Some(launch) = self.pending.iter().position(|launch| launch.role.as_deref() == role)
            && let Some(Pending { parent, call, path, .. }) = self.pending.remove(launch)
        {
            voice.say_as(Rank::Weak, Link::new(&parent).call(call.clone()));
            self.adopt(&voice.agent, parent, call, path);
        }
        let Some(member) = self.member(&voice.agent) else { return false };
        let is_new_turn = turn.is_some() && member.turn.as_deref() != turn;
        if member.turn_over && turn.is_some() && !is_new_turn {
            return false;
        }
        if is_new_turn && member.turn.replace(turn.unwrap_or_default().to_owned()).is_some() {
            voice.say(EventKind::TurnStarted);
        }
        (member.has_worked, member.running, member.turn_over) = (true, true, false);
        voice.say(Status::Running);
        true
    }

    fn adopt(&mut self, child: &AgentId, parent: AgentId, call: ToolCallId, path: Option<String>) {
        let Some(member) = self.member(child) else { return };
        let is_new = member.parent.replace(parent.clone()).as_ref() != Some(&parent);
        (member.launch, member.running) = (Some(call), member.running || !member.has_worked);
        member.path.clone_from(&path);
        self.by_path.extend(path.map(|path| (path, child.clone())));
        self.member(&parent).filter(|_| is_new).into_iter().for_each(|parent| parent.children.push(child.clone()));
    }

    pub fn calls(&mut self, call: &ToolCallId, name: &str, launch: Option<&Launch>, voice: &mut Voice<'_, '_>) {
        let Some(member) = self.member(&voice.agent) else { return };
        let earlier = std::mem::replace(&mut member.unconfirmed, matches!(name, PATCH | SPAWN).then(|| call.clone()));
        if earlier.as_ref() != Some(call) {
            self.give_up(earlier, &voice.agent.clone(), voice);
            self.expect(call, launch, &voice.agent);
        }
    }

    fn expect(&mut self, call: &ToolCallId, launch: Option<&Launch>, parent: &AgentId) {
        let Some(launch) = launch else { return };
        let (parent, call, role) = (parent.clone(), call.clone(), launch.agent_type.clone());
        self.pending.push_back(Pending { parent, call, role, path: None });
        self.pending.drain(..self.pending.len().saturating_sub(OVERLAP));
    }

    fn give_up(&mut self, call: Option<ToolCallId>, agent: &AgentId, voice: &mut Voice<'_, '_>) {
        let Some(call) = call else { return };
        self.pending.retain(|launch| launch.call != call);
        voice.tell(agent, Rank::Weak, ToolUpdate::new(call).status(ToolStatus::Failed));
    }

    pub fn returned(&mut self, call: &ToolCallId, agent: &AgentId) {
        self.member(agent).and_then(|member| member.unconfirmed.take_if(|open| open == call));
    }

    /// The first generation of tools answers with the child's id, and the second with its path alone.
    pub fn launched(&mut self, call: ToolCallId, launch: Launch, answer: &Answer<'_>, voice: &mut Voice<'_, '_>) {
        let (parent, path) = (voice.agent.clone(), answer.task_name.filled().map(String::from));
        let children = self.members.get(&parent).map_or(&[][..], |parent| &parent.children);
        let started = children
            .iter()
            .rev()
            .take(OVERLAP)
            .find(|child| self.members[*child].launch.as_ref() == Some(&call))
            .cloned();
        self.pending.retain(|launch| launch.call != call);
        if let Some(child) = answer.agent_id.filled().map(AgentId::from) {
            voice.claim(&child, Some(call.clone()), Rank::Normal);
            self.adopt(&child, parent, call, path);
        } else if let Some(child) = started {
            self.adopt(&child, parent, call, path);
        } else {
            self.expect(&call, Some(&launch), &parent);
            self.pending.back_mut().into_iter().for_each(|launch| launch.path.clone_from(&path));
        }
    }

    pub fn tasked(&mut self, child: &AgentId, voice: &mut Voice<'_, '_>) {
        if let Some(member) = self.members.get_mut(child) {
            (member.running, member.mail) = (true, member.mail + 1);
            voice.tell(child, Rank::Weak, Status::Running);
        }
    }

    pub fn mailed(&mut self, agent: &AgentId) {
        self.members.get_mut(agent).into_iter().for_each(|member| member.mail += 1);
    }

    /// A wait ends on mail. If no stop or message accounts for that, a child has failed.
    pub fn woke(&mut self, voice: &mut Voice<'_, '_>) {
        let Some(waiter) = self.members.get_mut(&voice.agent).filter(|_| self.from_start) else { return };
        if let Some(rest) = waiter.mail.checked_sub(1) {
            waiter.mail = rest;
            return;
        }
        let mut working = self.members[&voice.agent].children.iter().filter(|child| self.members[*child].running);
        if let (Some(only), None) = (working.next().cloned(), working.next()) {
            self.end(&only, Status::Failed.into(), Rank::Weak, voice);
        }
    }

    /// Takes a parent's word on a child that has not reported its own end.
    pub fn fared(&mut self, child: &AgentId, state: &AgentState, voice: &mut Voice<'_, '_>) {
        if *state != AgentState::Working && self.members.get(child).is_none_or(|member| member.running) {
            self.end(child, state.outcome().unwrap_or(Status::Lost.into()), Rank::Weak, voice);
            self.members.get_mut(child).into_iter().for_each(|member| member.turn_over = true);
        }
    }

    pub fn stopped(&mut self, status: Status, turn: Option<&str>, voice: &mut Voice<'_, '_>) {
        let agent = voice.agent.clone();
        self.end(&agent, status.into(), Rank::Normal, voice);
        let Some(member) = self.members.get_mut(&agent) else { return };
        (member.turn, member.turn_over, member.has_worked) = (turn.map(str::to_owned), true, true);
        let parent = member.parent.clone();
        self.mailed(&parent.unwrap_or_else(AgentId::root));
    }

    fn end(&mut self, agent: &AgentId, report: StatusReport, rank: Rank, voice: &mut Voice<'_, '_>) {
        let unconfirmed = self.members.get_mut(agent).and_then(|member| {
            member.running = false;
            member.unconfirmed.take()
        });
        self.give_up(unconfirmed.filter(|_| report.status != Status::Cancelled), agent, voice);
        voice.tell(agent, rank, report);
    }

    /// Closing a child closes its descendants.
    pub fn cancel_below(&mut self, agent: &AgentId, voice: &mut Voice<'_, '_>) {
        let mut parents = vec![agent.clone()];
        while let Some(parent) = parents.pop() {
            let children = self.members.get_mut(&parent).map(|member| std::mem::take(&mut member.children));
            for child in children.into_iter().flatten() {
                self.fared(&child, &AgentState::Interrupted, voice);
                parents.push(child);
            }
        }
    }

    /// An exit cancels the children. A root that was interrupted has said so, and one that failed has not.
    pub fn end_session(&mut self, voice: &mut Voice<'_, '_>) {
        let mut running: Vec<_> = self.members.iter().filter(|(_, m)| m.running).map(|(id, _)| id.clone()).collect();
        running.sort();
        for agent in running {
            let status = if agent == AgentId::root() { Status::Failed } else { Status::Cancelled };
            self.end(&agent, status.into(), Rank::Weak, voice);
        }
        for Pending { parent, call, .. } in self.pending.drain(..) {
            voice.tell(&parent, Rank::Weak, ToolUpdate::new(call).outcome(Status::Cancelled));
        }
    }
}
