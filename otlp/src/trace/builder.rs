//! Builds a session's tree of spans: which spans there are, their ids and parents, and which of them are still open.

use std::collections::HashMap;

use offshoot_sdk::liveness::SessionState;
use offshoot_sdk::{Agent, Block, Request, Session, Timestamp, Tool};

use super::ids::SpanIds;
use super::request_times::{self, TimedRequest};
use super::span::{Outcome, Span};
use super::timeline::{self, Period, TurnTimeline};
use super::{attributes, content};
use crate::options::Options;

/// The session's own span is the first.
const SESSION_SPAN: usize = 0;

struct Builder<'a> {
    session: &'a Session,
    options: &'a Options,
    /// Whether the session is at work, or about to be.
    is_working: bool,
    /// For a session with no times, the number of steps of each agent and its descendants.
    untimed_steps: Option<HashMap<&'a str, i64>>,
    ids: SpanIds,
    spans: Vec<Span>,
    /// The index of each span's parent.
    parents: Vec<usize>,
    /// For an agent and one of its children, the index of the span of the call that launched the child.
    launch_spans: HashMap<(&'a str, &'a str), usize>,
    /// The indexes of the spans of each agent's turns.
    turn_spans: HashMap<&'a str, Vec<usize>>,
}

pub(super) fn spans(trace_id: u128, session: &Session, requests: Vec<Request<'_>>, options: &Options) -> Vec<Span> {
    let first_request = || requests.iter().filter_map(|request| request.at).min().map(Timestamp::millis);
    let start = session.agents.iter().find_map(timeline::first_time).or_else(first_request);
    let mut builder = Builder {
        session,
        options,
        is_working: expects_more(session),
        untimed_steps: start.is_none().then(|| count_steps(session)),
        ids: SpanIds::new(trace_id),
        spans: Vec::new(),
        parents: Vec::new(),
        launch_spans: HashMap::new(),
        turn_spans: HashMap::new(),
    };
    let mut requests_by_agent: HashMap<&str, Vec<Request<'_>>> = HashMap::new();
    for request in requests {
        requests_by_agent.entry(request.agent_id).or_default().push(request);
    }
    builder.add_session(start.unwrap_or(options.untimed_start.millis()));
    for agent in &session.agents {
        builder.add_agent(agent, requests_by_agent.remove(agent.id.as_str()).unwrap_or_default());
    }
    builder.finish()
}

/// A session that has had no prompt counts too. If its span were sent then, it would stay empty for ever.
fn expects_more(session: &Session) -> bool {
    let state = session.state();
    state.is_at_work() || state == SessionState::Idle || session.agents.iter().any(|agent| agent.status.is_active())
}

fn count_steps(session: &Session) -> HashMap<&str, i64> {
    let mut steps: HashMap<&str, i64> = HashMap::new();
    // In reverse, every child comes before its parent.
    for agent in session.agents.iter().rev() {
        let total = steps.entry(&agent.id).or_default();
        *total += timeline::own_blocks(agent).count() as i64;
        let total = *total;
        if let Some(parent) = &agent.parent_id {
            *steps.entry(parent).or_default() += total;
        }
    }
    steps
}

impl<'a> Builder<'a> {
    fn new_span(&self, id: u64, operation: &str, subject: Option<&str>, period: Period) -> Span {
        let mut span = Span::new(id, operation, subject, period, self.options.length_limit);
        span.text("gen_ai.conversation.id", self.session.id.as_str());
        span
    }

    fn push(&mut self, parent: usize, mut span: Span) -> usize {
        span.parent_id = self.spans.get(parent).map(|parent| parent.id);
        self.spans.push(span);
        self.parents.push(parent);
        self.spans.len() - 1
    }

    fn add_session(&mut self, start: i64) {
        let id = self.ids.next("session", "", "");
        let mut span = self.new_span(id, "invoke_workflow", Some(&self.session.harness), Period::new(start, start));
        span.is_open = self.is_working;
        span.link = self.options.link;
        attributes::of_session(&mut span, self.session);
        span.flag("offshoot.time.estimated", self.untimed_steps.is_some());
        if self.options.content {
            content::of_session(&mut span, self.session);
        }
        self.push(SESSION_SPAN, span);
    }

    fn add_agent(&mut self, agent: &'a Agent, requests: Vec<Request<'_>>) {
        let parent = self.parent_span(agent);
        let turns = timeline::turns(agent, self.spans[parent].period.start, |block| self.assumed_duration(block));
        let requests = request_times::by_turn(&turns, requests);
        for (index, (turn, requests)) in turns.iter().zip(requests).enumerate() {
            let span = self.turn_span(agent, index, turn, &requests);
            let turn_span = self.push(parent, span);
            self.turn_spans.entry(&agent.id).or_default().push(turn_span);
            for (position, request) in requests.iter().enumerate() {
                let is_streaming = turn.is_open && position + 1 == requests.len();
                self.add_request(turn_span, agent, request, is_streaming);
            }
            for step in &turn.steps {
                if let Some(tool) = step.block.tool() {
                    self.add_tool(turn_span, agent, step.block, tool, step.period);
                }
            }
        }
    }

    /// The span of the call that launched the agent. Without one, it is the parent's turn in which the agent started.
    fn parent_span(&self, agent: &Agent) -> usize {
        let Some(parent) = agent.parent_id.as_deref() else { return SESSION_SPAN };
        if let Some(&launch) = self.launch_spans.get(&(parent, agent.id.as_str())) {
            return launch;
        }
        let Some(turns) = self.turn_spans.get(parent) else { return SESSION_SPAN };
        let start = timeline::first_time(agent);
        turns[turns.partition_point(|&turn| Some(self.spans[turn].period.start) <= start).saturating_sub(1)]
    }

    /// In a session with no times, a block takes one millisecond, and a launch also takes those of its children.
    fn assumed_duration(&self, block: &Block) -> i64 {
        let Some(steps) = &self.untimed_steps else { return 0 };
        let children = block.tool().into_iter().flat_map(|tool| &tool.child_ids);
        1 + children.filter_map(|child| steps.get(child.as_str())).sum::<i64>()
    }

    fn turn_span(
        &mut self,
        agent: &Agent,
        index: usize,
        turn: &TurnTimeline<'_>,
        requests: &[TimedRequest<'_>],
    ) -> Span {
        let number = turn.turn.map(|_| index + 1);
        let id = self.ids.next("turn", &agent.id, &number.unwrap_or(0).to_string());
        let name = attributes::agent_name(self.session, agent);
        let mut span = self.new_span(id, "invoke_agent", Some(name), turn.period);
        span.is_open = turn.is_open || (self.is_working && number.is_none());
        span.set_outcome(turn.outcome);
        // The agent's own model is its latest, which a later turn may change.
        let model = requests.iter().find_map(|timed| timed.request.model).or(agent.model.as_deref());
        attributes::of_turn(&mut span, agent, name, number, model);
        span.flag("offshoot.time.estimated", !turn.has_start() || turn.recorded_end().is_none());
        if self.options.content {
            content::of_turn(&mut span, agent, turn, index + 1 >= agent.turns.len());
        }
        span
    }

    fn add_request(&mut self, turn_span: usize, agent: &Agent, timed: &TimedRequest<'_>, is_streaming: bool) {
        let request = &timed.request;
        // The time is the more stable key: for a record that has no id, a decoder makes one from the file's path.
        let key = request.at.map_or_else(|| request.id.to_owned(), |at| at.millis().to_string());
        let id = self.ids.next("request", &agent.id, &key);
        let mut span = self.new_span(id, "chat", request.model, timed.period);
        // Some harnesses complete a request's counts only when their process ends.
        span.is_open = is_streaming || (self.is_working && !request.exact);
        attributes::of_request(&mut span, request);
        span.flag("offshoot.time.estimated", true);
        self.push(turn_span, span);
    }

    fn add_tool(&mut self, turn_span: usize, agent: &'a Agent, block: &Block, tool: &'a Tool, mut period: Period) {
        let outcome = timeline::tool_outcome(tool);
        if outcome == Outcome::Unfinished && self.untimed_steps.is_none() {
            period.extend_to(self.spans[turn_span].period.end);
        }
        let id = self.ids.next("tool", &agent.id, &tool.tool_call_id);
        let name = attributes::tool_name(tool);
        let mut span = self.new_span(id, "execute_tool", Some(name), period);
        // A call can outlast its turn, if it waits for a child in the background.
        span.is_open = self.is_working && outcome == Outcome::Unfinished;
        span.set_outcome(outcome);
        attributes::of_tool(&mut span, agent, tool, name);
        span.flag("offshoot.time.estimated", block.at.is_none() || tool.ended_at.is_none());
        if self.options.content {
            content::of_tool(&mut span, tool);
        }
        let index = self.push(turn_span, span);
        for child in &tool.child_ids {
            self.launch_spans.entry((&agent.id, child)).or_insert(index);
        }
    }

    /// Makes the session's span cover all others, and each span without an end last as long as the work below it.
    fn finish(mut self) -> Vec<Span> {
        for index in (1..self.spans.len()).rev() {
            let period = self.spans[index].period;
            let parent = &mut self.spans[self.parents[index]];
            if parent.outcome == Outcome::Unfinished || self.untimed_steps.is_some() {
                parent.period.extend_to(period.end);
            }
            let whole = &mut self.spans[SESSION_SPAN].period;
            *whole = Period::new(whole.start.min(period.start), whole.end.max(period.end));
        }
        let last_turn = self.turn_spans.get(self.session.root().id.as_str()).and_then(|turns| turns.last());
        let outcome = last_turn.map_or(Outcome::Completed, |&turn| self.spans[turn].outcome);
        self.spans[SESSION_SPAN].set_outcome(outcome);
        self.spans
    }
}
