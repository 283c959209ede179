//! The order of updates: depth first, with each child's story inside its launch. Depth costs no stack.

use std::collections::{BTreeMap, HashMap, VecDeque};

use offshoot_sdk::{Agent, AgentId, Block, Body};

use super::pass::{Pass, Phase};

enum Step<'a> {
    Enter(&'a Agent),
    Block(&'a Agent, usize, Phase),
    Leave(&'a Agent),
}

impl<'a> Pass<'a> {
    /// Sends all that changed.
    pub fn walk(mut self) {
        // Children come after their parents, so going backwards finds every ancestor of a change.
        let mut affected: HashMap<&AgentId, VecDeque<&Agent>> = HashMap::new();
        let mut steps = Vec::new();
        for agent in self.session.agents.iter().rev() {
            let sent = self.sent(agent);
            let changed = std::mem::take(&mut sent.changed) || !sent.changed_blocks.is_empty();
            if self.agents.contains_key(&agent.id) && (changed || affected.contains_key(&agent.id)) {
                match &agent.parent_id {
                    Some(parent) => affected.entry(parent).or_default().push_front(agent),
                    None => steps.push(Step::Enter(agent)),
                }
            }
        }
        while let Some(step) = steps.pop() {
            match step {
                Step::Enter(agent) => {
                    let children = affected.remove(&agent.id).unwrap_or_default();
                    if is_being_created(agent) && self.sent(agent).announced_on.is_none() {
                        self.describe_unannounced(agent);
                    } else {
                        self.enter(agent);
                        steps.push(Step::Leave(agent));
                        steps.extend(self.steps_within(agent, children).into_iter().rev());
                    }
                }
                Step::Block(agent, place, phase) => self.block(agent, place, phase),
                Step::Leave(agent) => self.describe(agent, Phase::Current),
            }
        }
    }

    fn steps_within(&mut self, agent: &'a Agent, children: VecDeque<&'a Agent>) -> Vec<Step<'a>> {
        let mut places: BTreeMap<usize, Vec<&Agent>> = BTreeMap::new();
        for place in std::mem::take(&mut self.sent(agent).changed_blocks) {
            if let Some(block) = agent.blocks().get(place).filter(|block| !block.inherited) {
                places.insert(place, Vec::new());
                block.tool().into_iter().for_each(|tool| self.place_call(agent, tool, place));
            }
        }
        // What is said of a launch with no child depends on its agent's status too.
        for launch in &agent.launches {
            if let Some((call, _)) = self.sent_call(agent, &launch.tool_call_id)
                && !self.sent.calls[call].fields.is_empty()
            {
                places.entry(self.sent.calls[call].place).or_default();
            }
        }
        let mut unlaunched = VecDeque::new();
        for child in children {
            match self.launch_of(child) {
                Some((call, _)) => places.entry(self.sent.calls[call].place).or_default().push(child),
                None => unlaunched.push_back(child),
            }
        }
        let childless: HashMap<_, _> =
            agent.launches.iter().map(|launch| (&launch.tool_call_id, launch.order)).collect();
        let mut steps = Vec::new();
        for (place, launched) in places {
            let block = &agent.blocks()[place];
            let order = launched.first().map(|child| child.order);
            let order = order.or_else(|| childless.get(&block.tool()?.tool_call_id).copied());
            let earlier = unlaunched.iter().take_while(|child| comes_before(child, block, order)).count();
            steps.extend(unlaunched.drain(..earlier).map(Step::Enter));
            if block.tool().is_some_and(|tool| tool.is_launch()) {
                steps.push(Step::Block(agent, place, Phase::Launching));
            }
            steps.extend(launched.into_iter().map(Step::Enter));
            steps.push(Step::Block(agent, place, Phase::Current));
        }
        steps.extend(unlaunched.into_iter().map(Step::Enter));
        steps
    }

    fn block(&mut self, agent: &'a Agent, place: usize, phase: Phase) {
        let block = &agent.blocks()[place];
        match &block.body {
            Body::Tool(tool) => {
                let call = self.sent(agent).calls[&tool.tool_call_id];
                self.call(agent, call, Some(block), phase);
            }
            Body::Plan(plan) => self.plan(agent, place, block, plan),
            _ => self.text(agent, place, block),
        }
    }
}

/// Announcing a child says that it can be opened, so that waits until it can be, or never will.
fn is_being_created(agent: &Agent) -> bool {
    !agent.can_open() && agent.status.is_active() && agent.blocks().is_empty() && agent.subtree.agents == 0
}

/// Whether a child with no launch belongs before this block. `order` is the block's place among siblings, if it has one.
fn comes_before(child: &Agent, block: &Block, order: Option<usize>) -> bool {
    match order {
        Some(order) => child.order < order,
        None => child.started_at.zip(block.at).is_some_and(|(started, at)| started < at),
    }
}
