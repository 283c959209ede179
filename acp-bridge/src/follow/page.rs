use offshoot_sdk::{AgentId, Block};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A stretch of an agent's conversation. Patches with a higher `seq` keep it current.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct BlockPage {
    /// Whose conversation.
    pub agent_id: AgentId,
    /// The index of the first block.
    pub start: usize,
    /// How many blocks the agent has.
    pub total: usize,
    /// The last patch that the page includes.
    pub seq: u64,
    /// The blocks, in order.
    pub blocks: Vec<Block>,
}
