//! One tool call, merged from the updates of every source.

use super::ranked::{LANES, Origin};
use super::testimony::Report;
use crate::event::{Field, ToolUpdate};
use crate::model::{Block, Body, Source, Tool, ToolStatus};
use crate::time::Timestamp;

#[derive(Debug)]
pub(super) struct Call {
    pub tool: Tool,
    /// Never before the agent's earlier calls, so that a clock which steps back cannot reorder launches.
    pub at: Option<Timestamp>,
    /// The count of events before it, which orders launches where there are no times.
    pub arrival: u64,
    /// The best lane that has spoken of it.
    pub lane: usize,
    /// Its place in each lane's blocks.
    pub places: [Option<u32>; LANES],
    pub outcome_origin: Option<Origin>,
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
            tool: Tool::new(update.tool_call_id.clone()),
            at,
            arrival,
            lane: 0,
            places: [None; LANES],
            outcome_origin: None,
            abandoned: false,
            changed: true,
            inherited: update.inherited,
            rewound: false,
        }
    }

    /// A lesser source only fills gaps, and no source takes back the result that another has given.
    pub fn update(&mut self, update: ToolUpdate, origin: Origin) {
        let (lane, tool) = (origin.lane(), &mut self.tool);
        let leads = lane >= self.lane;
        let joins = self.places[lane].is_none() && self.places.iter().any(Option::is_some);
        let status = match update.status {
            Field::Keep => None,
            Field::Clear => Some(ToolStatus::Pending),
            Field::Set(status) => Some(status),
        };
        if let Some(status) = status
            && if leads {
                !(joins && tool.status.is_terminal()) || status.is_terminal()
            } else {
                !tool.status.is_terminal() && status.is_terminal()
            }
        {
            tool.ended_at = origin.at.filter(|_| status.is_terminal());
            tool.status = status;
        }
        if update.outcome.value().is_some() && (leads || tool.outcome.is_none()) {
            self.outcome_origin = Some(origin);
        }
        match (update.output, &mut tool.output) {
            (Field::Set(more), Some(output)) if update.chunk && leads => output.push_str(&more),
            (output, slot) => put(slot, output, leads),
        }
        put(&mut tool.name, update.name, leads);
        put(&mut tool.title, update.title, leads);
        put(&mut tool.tool_kind, update.tool_kind, leads);
        put(&mut tool.outcome, update.outcome, leads);
        put(&mut tool.preview, update.preview, leads);
        put(&mut tool.raw_input, update.raw_input, leads);
        put(&mut tool.raw_output, update.raw_output, leads);
        if !self.inherited {
            tool.subagent_session_ready.latch(update.subagent_session_ready);
            if let Some(launch) = update.launch {
                tool.launch.get_or_insert_default().merge(launch);
            }
        }
        self.abandoned &= !leads;
        self.lane = self.lane.max(lane);
    }

    /// What its result says of its children.
    pub fn report(&self) -> Option<Report> {
        let origin = self.outcome_origin?;
        let source = if origin.source == Source::Transcript { Source::Parent } else { origin.source };
        Some(Report::new(self.tool.outcome?, Origin { source, ..origin }))
    }

    pub fn is_background(&self) -> bool {
        self.tool.launch.as_ref().is_some_and(|launch| launch.background)
    }

    /// The update that gives another agent's copy of this call the same state.
    pub fn into_update(self) -> ToolUpdate {
        let tool = self.tool;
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
        self.block_of(self.tool.clone())
    }

    pub fn take_block(&mut self) -> Block {
        let empty = Tool::new(self.tool.tool_call_id.clone());
        let tool = std::mem::replace(&mut self.tool, empty);
        self.block_of(tool)
    }

    fn block_of(&self, tool: Tool) -> Block {
        let body = Body::Tool(Box::new(tool));
        Block { body, at: self.at, inherited: self.inherited, rewound: self.rewound }
    }
}

fn put<T>(slot: &mut Option<T>, field: Field<T>, leads: bool) {
    match field {
        Field::Set(value) if leads || slot.is_none() => *slot = Some(value),
        Field::Clear if leads => *slot = None,
        _ => {}
    }
}
