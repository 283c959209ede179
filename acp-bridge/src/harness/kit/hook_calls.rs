//! `HookCalls`: finds the tool call that a hook's request for permission is about.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::{AgentId, Permission, ToolCallId};
use serde_json::Value;

/// A request follows its call at once, so a call that is older than this many will not get one.
const MAX_CALLS: usize = 256;

/// The calls that hooks have announced, and that may still ask for permission.
///
/// The payload of a `PermissionRequest` hook has a tool's name and input, but not the call's id. With the id, the wait
/// ends when that call ends, and not when a parallel one does.
#[derive(Debug, Default)]
pub struct HookCalls {
    open: VecDeque<HookCall>,
    /// The requests whose call was not announced, with their signatures.
    unmatched: VecDeque<(u64, Permission)>,
}

#[derive(Debug)]
struct HookCall {
    agent: AgentId,
    id: ToolCallId,
    signature: u64,
}

impl HookCalls {
    /// Remembers a call that is about to run.
    pub fn start(&mut self, agent: &AgentId, id: &ToolCallId, tool: &str, input: Lazy<'_>) {
        self.forget(agent, id);
        if self.open.len() == MAX_CALLS {
            self.open.pop_front();
        }
        self.open.push_back(HookCall { agent: agent.clone(), id: id.clone(), signature: signature(tool, input) });
    }

    /// Forgets a call that has ended. If a request for it could not name it, returns that request as answered.
    pub fn end(&mut self, agent: &AgentId, id: &ToolCallId, tool: &str, input: Lazy<'_>) -> Option<Permission> {
        self.forget(agent, id);
        if self.unmatched.is_empty() {
            return None;
        }
        let signature = signature(tool, input);
        let position =
            self.unmatched.iter().rposition(|(own, request)| *own == signature && request.agent_id == *agent)?;
        let (_, mut request) = self.unmatched.remove(position)?;
        request.pending = false;
        Some(request)
    }

    fn forget(&mut self, agent: &AgentId, id: &ToolCallId) {
        self.open.retain(|call| call.id != *id || call.agent != *agent);
    }

    /// The request for permission to run this tool with this input. `title` is the title that the call would have.
    ///
    /// The request names the agent's latest such call that has not asked yet, if there is one. An older one may have
    /// failed without firing a hook.
    pub fn request(&mut self, agent: &AgentId, tool: &str, input: Lazy<'_>, title: Option<String>) -> Permission {
        let signature = signature(tool, input);
        let position = self.open.iter().rposition(|call| call.signature == signature && call.agent == *agent);
        let call = position.and_then(|position| self.open.remove(position));
        let request =
            Permission::new(Value::Null, agent, Vec::new()).title(title).tool_call_id(call.map(|call| call.id));
        if request.tool_call_id.is_none() {
            if self.unmatched.len() == MAX_CALLS {
                self.unmatched.pop_front();
            }
            self.unmatched.push_back((signature, request.clone()));
        }
        request
    }
}

/// A hash of a tool and its input that does not depend on the order of keys. If the input has a `command`, only that
/// counts, because a harness may add the reason for its request beside it.
fn signature(tool: &str, input: Lazy<'_>) -> u64 {
    let input: Value = input.parse().unwrap_or_default();
    foldhash::quality::FixedState::default().hash_one((tool, input.get("command").unwrap_or(&input)))
}
