//! What the decoder of one Qwen Code transcript remembers between records. Its methods are in `transcript`, `system`,
//! `calls` and `telemetry`. Each of these modules calls only those that come after it in this list.

use foldhash::HashSet;
use offshoot_sdk::event::RequestUsage;
use offshoot_sdk::{AgentId, ContextWindow, Source};

use super::open_calls::QwenCalls;
use super::team::Teammates;
use crate::harness::kit::{EventContext, PromptWatch};

pub(super) struct QwenDecoder {
    /// The agent, the time of the record that is being decoded, and whether that record was copied from the session
    /// that this session branched from.
    pub context: EventContext,
    pub is_root: bool,
    /// The turn was cancelled. The remaining results of the same batch of calls must not make it running again.
    pub cancelled: bool,
    /// Whether the last message, not counting notifications, was a tool result.
    pub follows_tool_result: bool,
    pub calls: QwenCalls,
    pub teammates: Teammates,
    /// The usage of the root's latest response in the telemetry, until its assistant record is read.
    pub pending_usage: Option<RequestUsage>,
    /// The use of the context window that was last emitted.
    pub context_window: Option<ContextWindow>,
    pub has_first_record: bool,
    pub first_prompt: PromptWatch,
    /// The hash of each record's uuid, which is also the mark of the place after that record.
    pub seen: HashSet<u64>,
    /// The hash of the uuid of the latest new record.
    pub last: Option<u64>,
}

impl QwenDecoder {
    pub fn of_root() -> Self {
        Self { is_root: true, ..Self::of_child(AgentId::root()) }
    }

    /// A decoder for the calls of an agent that hooks or headless output describe.
    pub fn of_live_agent(agent: AgentId, source: Source) -> Self {
        let is_root = agent == AgentId::root();
        Self { is_root, context: EventContext::new(&agent, source), ..Self::of_child(agent) }
    }

    pub fn of_child(agent: AgentId) -> Self {
        Self {
            context: EventContext::new(agent, Source::Transcript),
            is_root: false,
            cancelled: false,
            follows_tool_result: false,
            calls: QwenCalls::default(),
            teammates: Teammates::default(),
            pending_usage: None,
            context_window: None,
            has_first_record: false,
            first_prompt: PromptWatch::default(),
            seen: HashSet::default(),
            last: None,
        }
    }
}
