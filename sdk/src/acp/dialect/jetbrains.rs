//! The dialect of JetBrains AIR, an earlier draft of ACP's native children. AIR is a client, and agents send these
//! forms only to it, so this dialect identifies no harness.

use super::facts::{LaunchFacts, SubagentFacts};
use super::{CallView, Dialect, UpdateReader};
use crate::acp::wire::{Update, wire};
use crate::decode::Lazy;

pub(super) const DIALECT: Dialect = Dialect {
    update_fields: &["subagentSessionId", "task"],
    subagent_updates: &["subagent_spawned", "subagent_state_update"],
    ignored_updates: &["async_task_progress", "async_task_spawned", "async_task_state_update"],
    ..Dialect::EMPTY
};

wire! {
    /// `_meta.jetbrains`.
    JetBrainsMeta { air }
    /// `_meta.jetbrains.air`. The flag `subagent` marks a launch.
    AirMeta { subagent }
}

#[derive(Default)]
pub(super) struct Reader<'a> {
    jetbrains: Lazy<'a>,
}

impl<'a> UpdateReader<'a> for Reader<'a> {
    fn meta_field(&mut self, key: &str) -> Option<&mut Lazy<'a>> {
        (key == "jetbrains").then_some(&mut self.jetbrains)
    }

    fn launch_facts(&self, _call: &CallView<'_, 'a>) -> Option<LaunchFacts<'a>> {
        let air: AirMeta<'a> = self.jetbrains.object::<JetBrainsMeta<'a>>().air.object();
        (air.subagent.bool() == Some(true)).then(|| LaunchFacts { is_launch: true, ..LaunchFacts::default() })
    }

    fn subagent_facts(&self, update: &Update<'a>) -> Option<SubagentFacts<'a>> {
        // In this draft the state is a word. In ACP it is an object.
        let state = update.state.str();
        let stop_reason = match state.as_deref() {
            Some("completed") => Some("end_turn"),
            Some("failed") => Some("error"),
            Some("cancelled") => Some("cancelled"),
            _ => None,
        };
        Some(SubagentFacts {
            session: update.dialect_field("subagentSessionId").filled(),
            title: update.name.filled(),
            prompt: update.dialect_field("task").filled(),
            stop_reason,
            disconnected: state.as_deref() == Some("disconnected"),
        })
    }
}
