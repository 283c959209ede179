//! One tool call of an agent, and the rules that merge updates to it.
//!
//! A hook, an ACP stream and a transcript can all describe the same call. Their updates share the call's id and are
//! merged into one `Call`.

use std::sync::LazyLock;

use super::ranked::{EventOrigin, LANES};
use super::status_reports::ReportedStatus;
use crate::event::{Field, ToolUpdate};
use crate::ids::ToolCallId;
use crate::model::{Block, Body, Source, Tool, ToolStatus};
use crate::time::Timestamp;

/// The merged state of one tool call, shared by all lanes of a conversation.
#[derive(Debug)]
pub(in crate::reducer) struct Call {
    pub id: ToolCallId,
    /// `None` after [`compact`](Self::compact) has dropped the data.
    tool: Option<Box<Tool>>,
    /// When the call started. It is raised to the time of the previous call from the same lane, so that a clock that
    /// steps back cannot reorder launches.
    pub at: Option<Timestamp>,
    /// The reducer's event count when the call first arrived. It orders launches that have no timestamps.
    pub arrival: u64,
    /// The best lane that has sent an update for this call.
    pub lane: usize,
    /// The index of the call among each lane's entries. `None` for a lane that does not have the call.
    pub lane_positions: [Option<u32>; LANES],
    /// The origin of the update that set the tool's `outcome`.
    pub outcome_origin: Option<EventOrigin>,
    /// Whether the agent started a later turn while this call was still open.
    pub abandoned: bool,
    /// Whether the call has changed since its children's views were built. Those views copy fields from the call.
    pub changed: bool,
    /// Whether the call is a copy from another conversation, as in a fork. A copied call launches no children.
    pub inherited: bool,
    pub rewound: bool,
}

impl Call {
    pub fn new(update: &ToolUpdate, at: Option<Timestamp>, arrival: u64) -> Self {
        Self {
            id: update.tool_call_id.clone(),
            tool: Some(Box::new(Tool::new(update.tool_call_id.clone()))),
            at,
            arrival,
            lane: 0,
            lane_positions: [None; LANES],
            outcome_origin: None,
            abandoned: false,
            changed: true,
            inherited: update.inherited,
            rewound: false,
        }
    }

    /// The call's data. A compacted call returns a shared, completed tool with an empty id, so use `self.id` for the
    /// id.
    pub fn tool(&self) -> &Tool {
        static COMPACTED: LazyLock<Tool> = LazyLock::new(|| completed("".into()));
        self.tool.as_deref().unwrap_or(&COMPACTED)
    }

    pub fn tool_mut(&mut self) -> &mut Tool {
        self.tool.get_or_insert_with(|| Box::new(completed(self.id.clone())))
    }

    /// Drops the call's data to save memory, for an agent whose blocks are not kept.
    ///
    /// This happens only if the best lane says that the call completed, and the call is not a launch and has no
    /// outcome. The tree needs nothing more from such a call.
    pub fn compact(&mut self) {
        let from_best_lane = self.lane == LANES - 1;
        if let Some(tool) = &self.tool
            && from_best_lane
            && tool.status == ToolStatus::Completed
            && tool.outcome.is_none()
            && !tool.is_launch()
        {
            self.tool = None;
        }
    }

    /// Merges an update into the call. What the update may change depends on its lane.
    ///
    /// - An update from the best lane so far, or from a better one, sets and clears fields and appends output chunks.
    /// - An update from a worse lane only fills fields that are empty. It can end a call that is still open, but cannot
    ///   change the status in any other way.
    /// - The first update from a new lane cannot reopen a call that another lane has ended. That lane is only behind.
    /// - Readiness and launch details are merged from every lane, unless the call is inherited.
    ///
    /// For example, a hook reports that a call `completed`. Then the transcript is read, and its first record of the
    /// call says `in_progress` and has a title. The title is taken, because the transcript is the better lane, but the
    /// call stays `completed`. If the transcript then says `failed`, the call has `failed`, and no later hook can
    /// change that.
    pub fn update(&mut self, update: ToolUpdate, origin: EventOrigin) {
        let lane = origin.lane();
        let tool = self.tool.get_or_insert_with(|| Box::new(completed(self.id.clone())));
        let is_best_source = lane >= self.lane;
        let is_new_lane = self.lane_positions[lane].is_none() && self.lane_positions.iter().any(Option::is_some);
        let status = match update.status {
            Field::Keep => None,
            Field::Clear => Some(ToolStatus::Pending),
            Field::Set(status) => Some(status),
        };
        if let Some(status) = status {
            let ends_call = !tool.status.is_terminal() && status.is_terminal();
            let reopens_call = tool.status.is_terminal() && !status.is_terminal();
            let accepted = if is_best_source { !(is_new_lane && reopens_call) } else { ends_call };
            if accepted {
                tool.ended_at = if status.is_terminal() { origin.at } else { None };
                tool.status = status;
            }
        }
        if update.outcome.value().is_some() && (is_best_source || tool.outcome.is_none()) {
            self.outcome_origin = Some(origin);
        }
        match (update.output, &mut tool.output) {
            (Field::Set(more), Some(output)) if update.chunk && is_best_source => output.push_str(&more),
            (output, slot) => merge_field(slot, output, is_best_source),
        }
        merge_field(&mut tool.name, update.name, is_best_source);
        merge_field(&mut tool.title, update.title, is_best_source);
        merge_field(&mut tool.tool_kind, update.tool_kind, is_best_source);
        merge_field(&mut tool.outcome, update.outcome, is_best_source);
        merge_field(&mut tool.preview, update.preview, is_best_source);
        merge_field(&mut tool.raw_input, update.raw_input, is_best_source);
        merge_field(&mut tool.raw_output, update.raw_output, is_best_source);
        if !self.inherited {
            tool.subagent_session_ready.latch(update.subagent_session_ready);
            if let Some(launch) = update.launch {
                tool.launch.get_or_insert_default().merge(launch);
            }
        }
        if is_best_source {
            self.abandoned = false;
        }
        self.lane = self.lane.max(lane);
    }

    /// The call's outcome, as a status for the children that it launched. To a child, the transcript that holds this
    /// call is its parent's, so the source `Transcript` becomes `Parent`.
    pub fn reported_status(&self) -> Option<ReportedStatus> {
        let origin = self.outcome_origin?;
        let source = if origin.source == Source::Transcript { Source::Parent } else { origin.source };
        Some(ReportedStatus::new(self.tool().outcome?, EventOrigin { source, ..origin }))
    }

    pub fn is_background(&self) -> bool {
        self.tool().launch.as_ref().is_some_and(|launch| launch.background)
    }

    /// Converts the call into an update that recreates it in another conversation. This is used when two nodes merge.
    pub fn into_update(mut self) -> ToolUpdate {
        let tool = *self.take_tool();
        ToolUpdate::new(tool.tool_call_id)
            .name(tool.name)
            .title(tool.title)
            .tool_kind(tool.tool_kind)
            .status(tool.status)
            .outcome(tool.outcome)
            .preview(tool.preview)
            .output(tool.output)
            .raw_input(tool.raw_input)
            .raw_output(tool.raw_output)
            .ready(tool.subagent_session_ready)
            .launch(tool.launch)
            .inherited(self.inherited)
    }

    pub fn block(&self) -> Block {
        self.block_of(Box::new(Tool { tool_call_id: self.id.clone(), ..self.tool().clone() }))
    }

    pub fn take_block(&mut self) -> Block {
        let tool = self.take_tool();
        self.block_of(tool)
    }

    fn take_tool(&mut self) -> Box<Tool> {
        self.tool.take().unwrap_or_else(|| Box::new(completed(self.id.clone())))
    }

    fn block_of(&self, tool: Box<Tool>) -> Block {
        Block { body: Body::Tool(tool), at: self.at, inherited: self.inherited, rewound: self.rewound }
    }
}

fn completed(id: ToolCallId) -> Tool {
    Tool { status: ToolStatus::Completed, ..Tool::new(id) }
}

/// Merges one field. The best source can set or clear it, and any other source can only fill it when it is empty.
fn merge_field<T>(slot: &mut Option<T>, field: Field<T>, is_best_source: bool) {
    match field {
        Field::Set(value) if is_best_source || slot.is_none() => *slot = Some(value),
        Field::Clear if is_best_source => *slot = None,
        _ => {}
    }
}
