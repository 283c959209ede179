//! What the decoder of one Qwen Code transcript remembers between records. Its methods are in `transcript`, `system`,
//! `calls` and `telemetry`. Each of these modules calls only those that come after it in this list.

use foldhash::HashMap;
use offshoot_sdk::event::RequestUsage;
use offshoot_sdk::{AgentId, ContextWindow, Source, Timestamp};

use super::open_calls::QwenCalls;
use super::team::Teammates;
use crate::harness::kit::EventContext;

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
    /// Each record's time, by the hash of its uuid. Used to find the time to which a later record rewinds.
    pub times: HashMap<u64, Option<Timestamp>>,
    /// The hash of the uuid of the latest new record.
    pub last: Option<u64>,
}

impl QwenDecoder {
    pub fn of_root() -> Self {
        Self { is_root: true, ..Self::of_child(AgentId::root()) }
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
            times: HashMap::default(),
            last: None,
        }
    }
}
