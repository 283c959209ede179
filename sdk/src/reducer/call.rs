//! One tool call, merged from the updates of every source.

use std::sync::LazyLock;

use super::ranked::{EventOrigin, LANES};
use super::status_reports::ReportedStatus;
use crate::event::{Field, ToolUpdate};
use crate::ids::ToolCallId;
use crate::model::{Block, Body, Source, Tool, ToolStatus};
use crate::time::Timestamp;

#[derive(Debug)]
pub(super) struct Call {
    pub id: ToolCallId,
    /// Absent for a call that has been put away.
    tool: Option<Box<Tool>>,
    /// Never before the agent's earlier calls, so that a clock which steps back cannot reorder launches.
    pub at: Option<Timestamp>,
    /// The count of events before it, which orders launches where there are no times.
    pub arrival: u64,
    /// The best lane that has spoken of it.
    pub lane: usize,
    /// Its place in each lane's blocks.
    pub lane_positions: [Option<u32>; LANES],
    pub outcome_origin: Option<EventOrigin>,
    /// A later turn began while it was open.
    pub abandoned: bool,
    /// Its children's views, which borrow from it, must be built again.
    pub changed: bool,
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

    /// The id in it is empty once the call has been put away.
    pub fn tool(&self) -> &Tool {
        static COMPACTED: LazyLock<Tool> = LazyLock::new(|| completed("".into()));
        self.tool.as_deref().unwrap_or(&COMPACTED)
    }

    pub fn tool_mut(&mut self) -> &mut Tool {
        self.tool.get_or_insert_with(|| Box::new(completed(self.id.clone())))
    }

    /// Forgets all but the success of an ordinary call, if the best of sources has told it. A tree needs no more.
    pub fn compact(&mut self) {
        let from_transcript = self.lane == LANES - 1;
        self.tool.take_if(|tool| {
            from_transcript && tool.status == ToolStatus::Completed && tool.outcome.is_none() && !tool.is_launch()
        });
    }

    /// A lesser source only fills gaps, and no source takes back the result that another has given.
    pub fn update(&mut self, update: ToolUpdate, origin: EventOrigin) {
        let (lane, tool) = (origin.lane(), self.tool.get_or_insert_with(|| Box::new(completed(self.id.clone()))));
        let is_best_source = lane >= self.lane;
        let is_new_lane = self.lane_positions[lane].is_none() && self.lane_positions.iter().any(Option::is_some);
        let status = match update.status {
            Field::Keep => None,
            Field::Clear => Some(ToolStatus::Pending),
            Field::Set(status) => Some(status),
        };
        if let Some(status) = status
            && if is_best_source {
                !(is_new_lane && tool.status.is_terminal()) || status.is_terminal()
            } else {
                !tool.status.is_terminal() && status.is_terminal()
            }
        {
            tool.ended_at = origin.at.filter(|_| status.is_terminal());
            tool.status = status;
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
        self.abandoned &= !is_best_source;
        self.lane = self.lane.max(lane);
    }

    /// What its result says of its children.
    pub fn reported_status(&self) -> Option<ReportedStatus> {
        let origin = self.outcome_origin?;
        let source = if origin.source == Source::Transcript { Source::Parent } else { origin.source };
        Some(ReportedStatus::new(self.tool().outcome?, EventOrigin { source, ..origin }))
    }

    pub fn is_background(&self) -> bool {
        self.tool().launch.as_ref().is_some_and(|launch| launch.background)
    }

    /// The update that gives another agent's copy of this call the same state.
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

fn merge_field<T>(slot: &mut Option<T>, field: Field<T>, is_best_source: bool) {
    match field {
        Field::Set(value) if is_best_source || slot.is_none() => *slot = Some(value),
        Field::Clear if is_best_source => *slot = None,
        _ => {}
    }
}
