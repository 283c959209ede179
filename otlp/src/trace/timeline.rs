//! Gives each block and each turn of an agent a start and an end, and puts each block in its turn.
//!
//! A time that the source lacks is that of the step before. In a session with no times at all, each step takes one
//! millisecond, so that a back end at least draws the steps in their order.

use offshoot_sdk::{Agent, Block, Body, Status, Timestamp, Tool, ToolStatus, Turn};

use super::span::Outcome;

/// A stretch of time, in milliseconds since the Unix epoch. It never ends before it starts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Period {
    pub start: i64,
    pub end: i64,
}

impl Period {
    pub fn new(start: i64, end: i64) -> Self {
        Self { start, end: end.max(start) }
    }

    pub fn extend_to(&mut self, end: i64) {
        self.end = self.end.max(end);
    }
}

/// One block with its times. Only a tool call has a duration.
pub(super) struct Step<'a> {
    pub block: &'a Block,
    pub period: Period,
}

pub(super) struct TurnTimeline<'a> {
    /// `None` for the one entry of an agent that has no turn.
    pub turn: Option<&'a Turn>,
    pub period: Period,
    pub outcome: Outcome,
    pub is_open: bool,
    pub steps: Vec<Step<'a>>,
}

impl TurnTimeline<'_> {
    pub fn has_start(&self) -> bool {
        self.turn.is_some_and(|turn| turn.started_at.is_some())
    }

    /// The recorded end. That of an unfinished turn is ignored, because it appears only when a timeout has passed.
    pub fn recorded_end(&self) -> Option<i64> {
        self.turn?.ended_at.filter(|_| self.outcome != Outcome::Unfinished).map(Timestamp::millis)
    }
}

/// The blocks that the agent made itself. Those that it inherited have their spans where they were made.
pub(super) fn own_blocks(agent: &Agent) -> impl Iterator<Item = &Block> {
    agent.blocks().iter().filter(|block| !block.inherited)
}

/// The first time that the source gives for an agent.
pub(super) fn first_time(agent: &Agent) -> Option<i64> {
    let of_turn = agent.turns.iter().find_map(|turn| turn.started_at);
    of_turn.or_else(|| own_blocks(agent).find_map(|block| block.at)).or(agent.started_at).map(Timestamp::millis)
}

/// Returns the agent's turns in order, and always at least one.
///
/// `start` is used if the agent has no time of its own. `assumed_duration` gives the duration of a block that has none.
pub(super) fn turns<'a>(
    agent: &'a Agent,
    start: i64,
    assumed_duration: impl Fn(&Block) -> i64,
) -> Vec<TurnTimeline<'a>> {
    let mut turns = empty_turns(agent, first_time(agent).unwrap_or(start));
    let has_times = turns.iter().all(TurnTimeline::has_start);
    let mut now = turns[0].period.start;
    let mut index = 0;
    let mut has_answer = false;
    for block in own_blocks(agent) {
        let start = block.at.map_or(now, Timestamp::millis);
        let end = block.tool().and_then(|tool| tool.ended_at).map(Timestamp::millis);
        let period = Period::new(start, end.unwrap_or(start.saturating_add(assumed_duration(block))));
        now = period.end;
        let is_prompt = matches!(block.body, Body::User(_));
        if has_times {
            index = turn_at(&turns, start, is_prompt);
        } else if is_prompt && has_answer {
            index = (index + 1).min(turns.len() - 1);
        }
        has_answer = !is_prompt;
        turns[index].steps.push(Step { block, period });
    }
    complete_periods(&mut turns);
    turns
}

fn empty_turns(agent: &Agent, start: i64) -> Vec<TurnTimeline<'_>> {
    let empty = |turn, status: Option<Status>, start| TurnTimeline {
        turn,
        period: Period::new(start, start),
        outcome: turn_outcome(status),
        is_open: status.is_none_or(Status::is_active),
        steps: Vec::new(),
    };
    if agent.turns.is_empty() {
        return vec![empty(None, Some(agent.status), start)];
    }
    let start_of = |turn: &Turn| turn.started_at.map_or(start, Timestamp::millis);
    agent.turns.iter().map(|turn| empty(Some(turn), turn.status, start_of(turn))).collect()
}

/// Takes each start or end that a turn lacks from its steps, or else from the turn before it.
fn complete_periods(turns: &mut [TurnTimeline<'_>]) {
    let mut previous_end = turns[0].period.start;
    for turn in turns {
        let start = match turn.steps.first() {
            _ if turn.has_start() => turn.period.start,
            Some(step) => step.period.start,
            None => previous_end,
        };
        let last_step = turn.steps.iter().map(|step| step.period.end).max();
        turn.period = Period::new(start, turn.recorded_end().or(last_step).unwrap_or(start));
        previous_end = turn.period.end;
    }
}

/// The index of the turn in which something happened. At the moment when one turn ends and the next starts, only a
/// prompt belongs to the next.
pub(super) fn turn_at(turns: &[TurnTimeline<'_>], at: i64, is_prompt: bool) -> usize {
    let index = turns.partition_point(|turn| turn.period.start <= at).saturating_sub(1);
    if !is_prompt && index > 0 && turns[index - 1].recorded_end() == Some(at) { index - 1 } else { index }
}

fn turn_outcome(status: Option<Status>) -> Outcome {
    match status {
        Some(Status::Completed) => Outcome::Completed,
        Some(Status::Failed) => Outcome::Failed,
        Some(Status::Cancelled) => Outcome::Cancelled,
        _ => Outcome::Unfinished,
    }
}

pub(super) fn tool_outcome(tool: &Tool) -> Outcome {
    match tool.status {
        ToolStatus::Completed => Outcome::Completed,
        ToolStatus::Failed => Outcome::Failed,
        ToolStatus::Cancelled => Outcome::Cancelled,
        _ => Outcome::Unfinished,
    }
}
