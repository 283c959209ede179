//! Links the steps of an agent's plan to the launches that name them.

use foldhash::HashMap;

use super::blocks::Blocks;
use crate::ids::ToolCallId;
use crate::model::{Body, Plan};

/// The most launches that one step lists. Each new one sends the whole plan again.
const MAX_STEP_LAUNCHES: usize = 64;

/// Adds a launch to the step with this id, in the plan that the block at `index` holds.
pub(super) fn link_launch(blocks: &mut Blocks, index: u32, step_id: &str, call: &ToolCallId) {
    let Body::Plan(plan) = &blocks[index].block.body else { return };
    let Some(step) = plan.entries.iter().position(|entry| entry.id.as_deref() == Some(step_id)) else { return };
    let launches = &plan.entries[step].tool_call_ids;
    if !launches.contains(call)
        && launches.len() < MAX_STEP_LAUNCHES
        && let Body::Plan(plan) = &mut blocks.edit(index).body
    {
        plan.entries[step].tool_call_ids.push(call.clone());
    }
}

/// Gives the steps of `plan` the launches that they had in the plan before it.
///
/// Agents number the steps of each new plan from 1 again, so a step is the same only if its text is too.
pub(super) fn keep_links(plan: &mut Plan, earlier: &Body) {
    let Body::Plan(earlier) = earlier else { return };
    let mut linked = HashMap::default();
    for (position, entry) in earlier.entries.iter().enumerate() {
        if let Some(id) = entry.id.as_deref() {
            linked.insert(id, position);
        }
    }
    for entry in &mut plan.entries {
        if let Some(&position) = entry.id.as_deref().and_then(|id| linked.get(id))
            && earlier.entries[position].content == entry.content
            && entry.tool_call_ids.is_empty()
        {
            entry.tool_call_ids.clone_from(&earlier.entries[position].tool_call_ids);
        }
    }
}
