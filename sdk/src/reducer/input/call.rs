//! One tool call of an agent, and the rules that merge updates to it.
//!
//! A hook, an ACP stream and a transcript can all describe the same call. Their updates share the call's id and are
//! merged into one `Call`.

use std::sync::LazyLock;

use super::ranked::{EARLIER_LANE, EventOrigin, FILE_LANE, LANES, LIVE_LANE};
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
    /// When the call ended. Unlike the tool's own field, this outlasts `compact`.
    pub ended_at: Option<Timestamp>,
    /// The reducer's event count when the call first arrived. It orders launches that have no timestamps.
    pub arrival: u64,
    /// The best lane that has sent an update for this call.
    pub lane: usize,
    /// The index of the call among each lane's entries. `None` for a lane that does not have the call.
    pub lane_positions: [Option<u32>; LANES],
    /// Whether each lane has said what the call is. A lane that has only a result, for example of a call from before it
    /// connected, does not know where in the conversation the call belongs.
    pub described_in: [bool; LANES],
    field_lanes: FieldLanes,
    /// The origin of the update that set the tool's `outcome`.
    pub outcome_origin: Option<EventOrigin>,
    /// Whether the agent started a later turn while this call was still open.
    pub abandoned: bool,
    /// Whether the call is a copy from another conversation, as in a fork. A copied call launches no children.
    pub inherited: bool,
    pub rewound: bool,
    /// Whether a question about this call was answered over a connection, although the call has not ended yet.
    pub is_answered: bool,
    /// Whether the source made the id up. See [`ToolUpdate::local_id`].
    pub has_local_id: bool,
    /// Whether a live source has shown the call to be a launch.
    pub is_live_launch: bool,
    /// Whether a live source has given the readiness flag.
    pub has_live_flag: bool,
    /// Whether the next chunk from a live source starts the output again, because that source replays its history.
    pub output_restarts: bool,
    /// The size of the output before it was cut.
    pub output_size: usize,
    /// The index at which the client has the call.
    pub sent_index: Option<u32>,
    /// What the client has, if the call may have changed since it was sent.
    pub sent_form: Option<Box<SentCall>>,
}

/// The lane that last set or cleared each field. Only that lane or a better one can change the field again.
#[derive(Debug, Default)]
struct FieldLanes {
    status: u8,
    name: u8,
    title: u8,
    tool_kind: u8,
    outcome: u8,
    preview: u8,
    locations: u8,
    questions: u8,
    terminal: u8,
    attachments: u8,
    output: OutputSource,
    raw_input: u8,
    raw_output: u8,
}

/// Where a call's output is from, worst first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum OutputSource {
    #[default]
    Hook,
    /// A transcript has only a fixed sentence for a cancelled call. What the call had printed is in the stream alone.
    CancellationInFiles,
    Live,
    Files,
}

impl OutputSource {
    fn of(lane: usize, is_cancellation: bool) -> Self {
        match lane {
            FILE_LANE if is_cancellation => Self::CancellationInFiles,
            FILE_LANE => Self::Files,
            LIVE_LANE => Self::Live,
            _ => Self::Hook,
        }
    }
}

/// A call as the client has it. The output is kept apart, because copying it for each chunk would take quadratic time.
#[derive(Debug)]
pub(in crate::reducer) struct SentCall {
    pub block_without_output: Block,
    pub output: SentOutput,
}

#[derive(Debug)]
pub(in crate::reducer) enum SentOutput {
    /// The client has this many bytes from the start of the current output.
    Length(usize),
    Whole(Option<String>),
}

impl Call {
    pub fn new(update: &ToolUpdate, arrival: u64) -> Self {
        Self {
            id: update.tool_call_id.clone(),
            tool: Some(Box::new(Tool::new(update.tool_call_id.clone()))),
            at: None,
            ended_at: None,
            arrival,
            lane: 0,
            lane_positions: [None; LANES],
            described_in: [false; LANES],
            field_lanes: FieldLanes::default(),
            outcome_origin: None,
            abandoned: false,
            inherited: update.inherited,
            rewound: false,
            is_answered: false,
            has_local_id: false,
            is_live_launch: false,
            has_live_flag: false,
            output_restarts: false,
            output_size: 0,
            sent_index: None,
            sent_form: None,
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
        if let Some(tool) = &self.tool
            && usize::from(self.field_lanes.status) == FILE_LANE
            && tool.status == ToolStatus::Completed
            && tool.outcome.is_none()
            && !tool.is_launch()
        {
            self.tool = None;
        }
    }

    /// Merges an update into the call, so that the result does not depend on which lane is read first.
    ///
    /// - Each field has the latest value from the best lane that has given one.
    /// - The status follows the same rule, except that an end from one lane wins over an open status from another,
    ///   which is only behind.
    /// - Readiness and launch details are merged from every lane, unless the call is inherited.
    ///
    /// For example, the transcript has a command's call but no result yet, while ACP streams the command's output. The
    /// title comes from the transcript, and the output and the end come from ACP. When the result is written, its
    /// output and status replace those.
    pub fn update(&mut self, mut update: ToolUpdate, origin: EventOrigin) {
        let lane = origin.lane();
        let is_cancellation = update.status == Field::Set(ToolStatus::Cancelled);
        self.update_status(std::mem::take(&mut update.status), origin);
        let appends = update.chunk && !(lane == LIVE_LANE && self.output_restarts);
        if lane == LIVE_LANE {
            self.output_restarts &= update.output == Field::Keep;
            self.is_live_launch |= update.launch.is_some();
            self.has_live_flag |= update.subagent_session_ready.get().is_some();
        }
        self.update_output(update.output, appends, OutputSource::of(lane, is_cancellation));
        let tool = self.tool.get_or_insert_with(|| Box::new(completed(self.id.clone())));
        tool.record_output_size(self.output_size);
        let lanes = &mut self.field_lanes;
        if update.outcome.value().is_some() && lane >= usize::from(lanes.outcome) {
            self.outcome_origin = Some(origin);
        }
        match update.attachments {
            Field::Set(more) if appends && lane == usize::from(lanes.attachments) => tool.attachments.extend(more),
            attachments => merge_list(&mut tool.attachments, &mut lanes.attachments, attachments, lane),
        }
        merge_field(&mut tool.name, &mut lanes.name, update.name, lane);
        merge_field(&mut tool.title, &mut lanes.title, update.title, lane);
        merge_field(&mut tool.tool_kind, &mut lanes.tool_kind, update.tool_kind, lane);
        merge_field(&mut tool.outcome, &mut lanes.outcome, update.outcome, lane);
        merge_field(&mut tool.preview, &mut lanes.preview, update.preview, lane);
        merge_field(&mut tool.raw_input, &mut lanes.raw_input, update.raw_input, lane);
        merge_field(&mut tool.raw_output, &mut lanes.raw_output, update.raw_output, lane);
        merge_list(&mut tool.locations, &mut lanes.locations, update.locations, lane);
        merge_list(&mut tool.questions, &mut lanes.questions, update.questions, lane);
        if let Some(terminal) = accept(&mut lanes.terminal, update.terminal, lane) {
            tool.terminal = terminal.map(|terminal| *terminal);
        }
        if !self.inherited {
            tool.subagent_session_ready.latch(update.subagent_session_ready);
            match (update.launch, &mut tool.launch) {
                (Some(launch), Some(known)) if lane >= self.lane => known.merge(launch),
                (Some(mut launch), known) => {
                    launch.merge(known.take().unwrap_or_default());
                    *known = Some(launch);
                }
                (None, _) => {}
            }
        }
        if lane >= self.lane {
            self.abandoned = false;
        }
        self.has_local_id |= update.local_id;
        self.lane = self.lane.max(lane);
    }

    fn update_status(&mut self, status: Field<ToolStatus>, origin: EventOrigin) {
        let status = match status {
            Field::Keep => return,
            Field::Clear => ToolStatus::Pending,
            Field::Set(status) => status,
        };
        let lane = origin.lane() as u8;
        let has_ended = self.tool().status.is_terminal();
        // A replay goes through a call's life again, and may not tell a cancellation from a failure.
        let is_replay = usize::from(lane) == LIVE_LANE && self.lane_positions[EARLIER_LANE].is_some();
        let accepted = if lane == self.field_lanes.status {
            !(is_replay && has_ended)
        } else {
            (status.is_terminal(), lane) > (has_ended, self.field_lanes.status)
        };
        if accepted {
            self.field_lanes.status = lane;
            let ended_at = if status.is_terminal() { origin.at } else { None };
            self.ended_at = ended_at;
            let tool = self.tool_mut();
            tool.ended_at = ended_at;
            tool.status = status;
        }
    }

    fn update_output(&mut self, output: Field<String>, appends: bool, source: OutputSource) {
        let earlier_source = self.field_lanes.output;
        let output = match output {
            _ if source < earlier_source => return,
            Field::Keep => return,
            // An ACP call often starts with an empty list of content, which says nothing about other sources' output.
            Field::Clear if source == OutputSource::Live && earlier_source != source => return,
            Field::Clear => None,
            Field::Set(output) => Some(output),
        };
        self.field_lanes.output = source;
        let appends = appends && source == earlier_source;
        self.output_size =
            output.as_ref().map_or(0, String::len) + if appends && output.is_some() { self.output_size } else { 0 };
        match (output, &mut self.tool_mut().output) {
            (Some(more), Some(known)) if appends => known.push_str(&more),
            (output, _) => self.replace_output(output),
        }
    }

    /// Replaces the output. Every change to it other than an append must go through here.
    pub fn replace_output(&mut self, output: Option<String>) {
        let mut old = std::mem::replace(&mut self.tool_mut().output, output);
        if let Some(sent) = &mut self.sent_form
            && let SentOutput::Length(length) = sent.output
        {
            if let Some(old) = &mut old {
                old.truncate(length);
            }
            sent.output = SentOutput::Whole(old);
        }
    }

    /// Saves what the client has, before the call is changed. Returns whether this is the first change since the call
    /// was sent.
    pub fn save_sent_form(&mut self) -> bool {
        if self.sent_index.is_none() || self.sent_form.is_some() {
            return false;
        }
        let output = self.tool_mut().output.take();
        let sent_output = output.as_ref().map_or(SentOutput::Whole(None), |output| SentOutput::Length(output.len()));
        self.sent_form = Some(Box::new(SentCall { block_without_output: self.block(), output: sent_output }));
        self.tool_mut().output = output;
        true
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

    /// Converts the call into an update, in order to merge it into the same call of another node.
    pub fn into_update(mut self) -> ToolUpdate {
        fn filled<T>(list: Vec<T>) -> Option<Vec<T>> {
            Some(list).filter(|list| !list.is_empty())
        }
        let tool = *self.take_tool();
        ToolUpdate::new(tool.tool_call_id)
            .name(tool.name)
            .title(tool.title)
            .tool_kind(tool.tool_kind)
            .status(tool.status)
            .outcome(tool.outcome)
            .preview(tool.preview)
            .locations(filled(tool.locations))
            .questions(filled(tool.questions))
            .terminal(tool.terminal)
            .attachments(filled(tool.attachments))
            .output(tool.output)
            .raw_input(tool.raw_input)
            .raw_output(tool.raw_output)
            .ready(tool.subagent_session_ready)
            .launch(tool.launch)
            .local_id(self.has_local_id)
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

/// Returns a field's new value if `lane` may change it, and then records that the value is this lane's.
fn accept<T>(owner: &mut u8, field: Field<T>, lane: usize) -> Option<Option<T>> {
    let value = match field {
        _ if lane < usize::from(*owner) => return None,
        Field::Keep => return None,
        Field::Clear => None,
        Field::Set(value) => Some(value),
    };
    *owner = lane as u8;
    Some(value)
}

fn merge_field<T>(slot: &mut Option<T>, owner: &mut u8, field: Field<T>, lane: usize) {
    if let Some(value) = accept(owner, field, lane) {
        *slot = value;
    }
}

fn merge_list<T>(slot: &mut Vec<T>, owner: &mut u8, field: Field<Vec<T>>, lane: usize) {
    if let Some(value) = accept(owner, field, lane) {
        *slot = value.unwrap_or_default();
    }
}
