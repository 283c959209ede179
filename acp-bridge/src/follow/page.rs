//! `BlockPage`: a range of an agent's blocks, for clients that load a long conversation in parts.

use offshoot_sdk::{AgentId, Block};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A range of an agent's blocks. Apply the patches with a higher `seq` to keep the page current.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct BlockPage {
    /// The agent that the blocks belong to.
    pub agent_id: AgentId,
    /// The index of the first block.
    pub start: usize,
    /// How many blocks the agent has.
    pub total: usize,
    /// The number of the last patch that the page includes.
    pub seq: u64,
    /// The blocks, in order.
    pub blocks: Vec<Block>,
}
