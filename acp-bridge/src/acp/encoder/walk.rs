//! The order of updates: depth first, with each child's story inside its launch. Depth costs no stack.

use std::collections::{BTreeMap, HashMap, VecDeque};

use offshoot_sdk::{Agent, AgentId, Block, Body};

use super::pass::{EncodePass, ReplayPhase};

enum WalkStep<'a> {
    Enter(&'a Agent),
    Block(&'a Agent, usize, ReplayPhase),
    Leave(&'a Agent),
}

impl<'a> EncodePass<'a> {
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
                    None => steps.push(WalkStep::Enter(agent)),
                }
            }
        }
        while let Some(step) = steps.pop() {
            match step {
                WalkStep::Enter(agent) => {
                    let children = affected.remove(&agent.id).unwrap_or_default();
                    if is_being_created(agent) && self.sent(agent).announced_on.is_none() {
                        self.send_unannounced_agent(agent);
                    } else {
                        self.announce(agent);
                        steps.push(WalkStep::Leave(agent));
                        steps.extend(self.steps_within(agent, children).into_iter().rev());
                    }
                }
                WalkStep::Block(agent, block_index, phase) => self.send_block(agent, block_index, phase),
                WalkStep::Leave(agent) => self.send_agent_update(agent, ReplayPhase::Current),
            }
        }
    }

    fn steps_within(&mut self, agent: &'a Agent, children: VecDeque<&'a Agent>) -> Vec<WalkStep<'a>> {
        let mut children_by_block: BTreeMap<usize, Vec<&Agent>> = BTreeMap::new();
        for block_index in std::mem::take(&mut self.sent(agent).changed_blocks) {
            if let Some(block) = agent.blocks().get(block_index).filter(|block| !block.inherited) {
                children_by_block.insert(block_index, Vec::new());
                block.tool().into_iter().for_each(|tool| self.register_call(agent, tool, block_index));
            }
        }
        // What is said of a launch with no child depends on its agent's status too.
        for launch in &agent.launches {
            if let Some((call, _)) = self.sent_call(agent, &launch.tool_call_id)
                && !self.sent.calls[call].fields.is_empty()
            {
                children_by_block.entry(self.sent.calls[call].block_index).or_default();
            }
        }
        let mut without_launch = VecDeque::new();
        for child in children {
            match self.launch_of(child) {
                Some((call, _)) => children_by_block.entry(self.sent.calls[call].block_index).or_default().push(child),
                None => without_launch.push_back(child),
            }
        }
        let childless: HashMap<_, _> =
            agent.launches.iter().map(|launch| (&launch.tool_call_id, launch.order)).collect();
        let mut steps = Vec::new();
        for (block_index, launched) in children_by_block {
            let block = &agent.blocks()[block_index];
            let order = launched.first().map(|child| child.order);
            let order = order.or_else(|| childless.get(&block.tool()?.tool_call_id).copied());
            let earlier = without_launch.iter().take_while(|child| comes_before(child, block, order)).count();
            steps.extend(without_launch.drain(..earlier).map(WalkStep::Enter));
            if block.tool().is_some_and(|tool| tool.is_launch()) {
                steps.push(WalkStep::Block(agent, block_index, ReplayPhase::Launching));
            }
            steps.extend(launched.into_iter().map(WalkStep::Enter));
            steps.push(WalkStep::Block(agent, block_index, ReplayPhase::Current));
        }
        steps.extend(without_launch.into_iter().map(WalkStep::Enter));
        steps
    }

    fn send_block(&mut self, agent: &'a Agent, block_index: usize, phase: ReplayPhase) {
        let block = &agent.blocks()[block_index];
        match &block.body {
            Body::Tool(tool) => {
                let call = self.sent(agent).calls[&tool.tool_call_id];
                self.send_call(agent, call, Some(block), phase);
            }
            Body::Plan(plan) => self.send_plan(agent, block_index, block, plan),
            _ => self.send_text(agent, block_index, block),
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
