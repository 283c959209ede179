//! Decides the order in which updates are sent. The tree is visited depth first, and a child's updates come between the
//! start and the end of the tool call that launched it. An explicit stack replaces recursion, so a deep tree cannot
//! overflow the call stack.

use std::collections::{BTreeMap, HashMap, VecDeque};

use offshoot_sdk::{Agent, AgentId, Block, Body};

use super::pass::{EncodePass, ReplayPhase};

enum WalkStep<'a> {
    Enter(&'a Agent),
    Block(&'a Agent, usize, ReplayPhase),
    Leave(&'a Agent),
}

impl<'a> EncodePass<'a> {
    /// Sends the updates for everything that changed.
    pub fn walk(mut self) {
        // Children are listed after their parents, so iterating backwards finds every ancestor of a changed agent.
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
                WalkStep::Leave(agent) => {
                    self.send_state(agent);
                    self.send_turns(agent);
                    self.send_agent_update(agent, ReplayPhase::Current);
                }
            }
        }
    }

    /// Orders an agent's changed blocks and affected children.
    ///
    /// Blocks keep their order. A launch is sent as pending, followed by its children, and then in its current state.
    /// For example, a prompt, a launch and a reply give: prompt, pending launch, child, finished launch, reply.
    /// Children with no launch are placed by [`comes_before`], or else last.
    fn steps_within(&mut self, agent: &'a Agent, children: VecDeque<&'a Agent>) -> Vec<WalkStep<'a>> {
        let mut children_by_block: BTreeMap<usize, Vec<&Agent>> = BTreeMap::new();
        for block_index in std::mem::take(&mut self.sent(agent).changed_blocks) {
            if let Some(block) = agent.blocks().get(block_index).filter(|block| !block.inherited) {
                children_by_block.insert(block_index, Vec::new());
                if let Some(tool) = block.tool() {
                    self.register_call(agent, tool, block_index);
                }
            }
        }
        // The update for a launch with no child also depends on its agent's status, so check such launches again.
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

/// Whether it is too early to announce a child. An announcement tells the client that the child can be opened, so it
/// waits until that is true, or until the child has content or children, or has ended.
fn is_being_created(agent: &Agent) -> bool {
    !agent.can_open() && agent.status.is_active() && agent.blocks().is_empty() && agent.subtree.agents == 0
}

/// Whether a child with no launch is sent before this block. If the block is a launch, `order` is its position among
/// the siblings and decides. Otherwise the timestamps decide.
fn comes_before(child: &Agent, block: &Block, order: Option<usize>) -> bool {
    match order {
        Some(order) => child.order < order,
        None => child.started_at.zip(block.at).is_some_and(|(started, at)| started < at),
    }
}
