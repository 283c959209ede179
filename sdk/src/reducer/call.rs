//! One tool call, merged from the updates of every source.

use std::sync::LazyLock;

use super::ranked::{LANES, Origin};
use super::testimony::Report;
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
            id: update.tool_call_id.clone(),
            tool: Some(Box::new(Tool::new(update.tool_call_id.clone()))),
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

    /// The id in it is empty once the call has been put away.
    pub fn tool(&self) -> &Tool {
        static PUT_AWAY: LazyLock<Tool> = LazyLock::new(|| completed("".into()));
        self.tool.as_deref().unwrap_or(&PUT_AWAY)
    }

    pub fn tool_mut(&mut self) -> &mut Tool {
        self.tool.get_or_insert_with(|| Box::new(completed(self.id.clone())))
    }

    /// Forgets all but the success of an ordinary call, if the best of sources has told it. A tree needs no more.
    pub fn put_away(&mut self) {
        let is_last_word = self.lane == LANES - 1;
        self.tool.take_if(|tool| {
            is_last_word && tool.status == ToolStatus::Completed && tool.outcome.is_none() && !tool.is_launch()
        });
    }

    /// A lesser source only fills gaps, and no source takes back the result that another has given.
    pub fn update(&mut self, update: ToolUpdate, origin: Origin) {
        let (lane, tool) = (origin.lane(), self.tool.get_or_insert_with(|| Box::new(completed(self.id.clone()))));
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
        Some(Report::new(self.tool().outcome?, Origin { source, ..origin }))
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

fn put<T>(slot: &mut Option<T>, field: Field<T>, leads: bool) {
    match field {
        Field::Set(value) if leads || slot.is_none() => *slot = Some(value),
        Field::Clear if leads => *slot = None,
        _ => {}
    }
}
