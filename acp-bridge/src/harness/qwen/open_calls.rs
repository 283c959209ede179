//! Remembers the tool calls of a Qwen Code transcript that have no result yet, and makes repeated call ids unique.

use std::collections::HashMap;

use offshoot_sdk::{Plan, ToolCallId};

use super::results::Incomplete;

#[derive(Default)]
pub(super) struct QwenCalls {
    /// The calls that have no result yet, by the id that is written in the records.
    open: HashMap<String, OpenQwenCall>,
    /// For each call id, the uuid of the last record that used it and the number of uses. Some models repeat ids.
    uses: HashMap<String, (String, usize)>,
}

pub(super) struct OpenQwenCall {
    pub id: ToolCallId,
    pub name: String,
    pub edited_path: Option<String>,
    /// The plan that takes effect if the call succeeds.
    pub plan: Option<Plan>,
    /// The launches that were made together with that plan, each with the id of its step.
    pub step_launches: Vec<(ToolCallId, String)>,
    /// For a launch, the agent type of its child.
    pub child_type: Option<String>,
    pub teammate: Option<String>,
    pub incomplete: Option<Box<Incomplete>>,
}

impl QwenCalls {
    pub fn open(&self, id: &str) -> Option<&OpenQwenCall> {
        self.open.get(id)
    }

    /// The open call that writes a plan.
    pub fn open_plan(&mut self) -> Option<&mut OpenQwenCall> {
        self.open.values_mut().find(|call| call.plan.is_some())
    }

    pub fn has_open_launch(&self) -> bool {
        self.open.values().any(|call| call.child_type.is_some())
    }

    pub fn insert_open(&mut self, written_id: String, call: OpenQwenCall) {
        self.open.insert(written_id, call);
    }

    pub fn clear_open(&mut self) {
        self.open.clear();
    }

    /// Makes a repeated call id unique: the second record that uses `call_1` gets `call_1:2`.
    pub fn unique_id(&mut self, id: &str, record: &str) -> ToolCallId {
        let (last_record, count) = self.uses.entry(id.to_owned()).or_insert_with(|| (record.to_owned(), 1));
        if last_record != record {
            *last_record = record.to_owned();
            *count += 1;
        }
        if *count == 1 { id.into() } else { format!("{id}:{count}").into() }
    }

    /// Removes and returns the open call that a result belongs to. A result without an id matches by tool name, but
    /// only if exactly one open call has that name.
    pub fn take_open(&mut self, id: Option<&str>, name: &str) -> Option<OpenQwenCall> {
        let only_of_name = || {
            let mut named = self.open.iter().filter(|(_, call)| call.name == name);
            match (named.next(), named.next()) {
                (Some((id, _)), None) => Some(id.clone()),
                _ => None,
            }
        };
        let id = id.map(str::to_owned).or_else(only_of_name)?;
        self.open.remove(&id)
    }
}
