//! Estimates when each request to a model started and ended, and puts it in its turn.
//!
//! A transcript has one time for a request. Depending on the harness, that is the start of the response, its end, or a
//! moment after its tools have run. So the period is taken from the blocks around that time: a request starts when its
//! input was complete, and ends with the last block of its response.

use std::cmp::Ordering;

use offshoot_sdk::{Body, Request, Timestamp};

use super::timeline::{Period, TurnTimeline, turn_at};

pub(super) struct TimedRequest<'a> {
    pub request: Request<'a>,
    pub period: Period,
}

/// Blocks that the model wrote one after another, with no new input between them.
struct Response {
    /// The time of the prompt or tool result that the model responded to.
    input_at: i64,
    first_at: i64,
    last_at: i64,
}

/// Returns the requests of each of an agent's turns, in order.
pub(super) fn by_turn<'a>(turns: &[TurnTimeline<'_>], mut requests: Vec<Request<'a>>) -> Vec<Vec<TimedRequest<'a>>> {
    // Sources without times number their requests. Comparing the lengths first puts `9` before `10`.
    requests.sort_by_key(|request| (request.at, request.id.len(), request.id));
    let responses: Vec<_> = turns.iter().map(responses).collect();
    let untimed = requests.iter().filter(|request| request.at.is_none()).count();
    let places = untimed_places(turns, &responses, untimed);
    let mut placed: Vec<Vec<_>> = turns.iter().map(|_| Vec::new()).collect();
    for (position, request) in requests.into_iter().enumerate() {
        let (turn, at) = match request.at.map(Timestamp::millis) {
            Some(at) => (turn_at(turns, at, false), at),
            None => places[position.min(places.len() - 1)],
        };
        placed[turn].push((at, request));
    }
    let turns = turns.iter().zip(&responses).zip(placed);
    turns.map(|((turn, responses), requests)| estimate(turn.period.start, responses, requests)).collect()
}

/// The turn and the time for the first request that has no time, for the second, and so on. Such a source states its
/// usage either once for each turn, or once for each response.
fn untimed_places(turns: &[TurnTimeline<'_>], responses: &[Vec<Response>], requests: usize) -> Vec<(usize, i64)> {
    let is_one_for_each_turn = requests == turns.len() && !responses.iter().any(Vec::is_empty);
    if is_one_for_each_turn || responses.iter().all(Vec::is_empty) {
        return turns.iter().map(|turn| turn.period.end).enumerate().collect();
    }
    let of_turns = responses.iter().enumerate();
    of_turns.flat_map(|(turn, responses)| responses.iter().map(move |response| (turn, response.first_at))).collect()
}

fn responses(turn: &TurnTimeline<'_>) -> Vec<Response> {
    let mut responses: Vec<Response> = Vec::new();
    let mut input_at = turn.period.start;
    let mut has_new_input = true;
    // When the latest response's tool calls had all ended. `None` if it has made none so far.
    let mut tools_end: Option<i64> = None;
    for step in &turn.steps {
        let at = step.period.start;
        let is_tool = match step.block.body {
            Body::Tool(_) => true,
            Body::Assistant(_) | Body::Thought(_) => false,
            Body::User(_) | Body::Notice(_) | Body::Error(_) => {
                input_at = input_at.max(at);
                has_new_input = true;
                continue;
            }
            _ => continue,
        };
        // A call that starts while another still runs belongs to the same response.
        if let Some(end) = tools_end.take_if(|end| *end <= at || !is_tool) {
            input_at = input_at.max(end.min(at));
            has_new_input = true;
        }
        match responses.last_mut() {
            Some(response) if !has_new_input => response.last_at = response.last_at.max(at),
            _ => responses.push(Response { input_at: input_at.min(at), first_at: at, last_at: at }),
        }
        has_new_input = false;
        if is_tool {
            tools_end = tools_end.max(Some(step.period.end));
        }
    }
    responses
}

fn estimate<'a>(turn_start: i64, responses: &[Response], requests: Vec<(i64, Request<'a>)>) -> Vec<TimedRequest<'a>> {
    // The turn's first request shows whether this harness records a request before its response, with it or after it.
    let order = requests.first().zip(responses.first()).map(|((at, _), response)| at.cmp(&response.first_at));
    let mut timed = Vec::new();
    let mut previous_end = turn_start;
    let mut first_unused = 0;
    let mut requests = requests.into_iter().peekable();
    while let Some((at, request)) = requests.next() {
        let next_at = requests.peek().map(|(at, _)| *at).filter(|next_at| *next_at > at).unwrap_or(i64::MAX);
        let coming = responses.partition_point(|response| response.first_at < at);
        let begun = responses.partition_point(|response| response.first_at <= at).checked_sub(1);
        let begun = begun.filter(|index| *index >= first_unused);
        let index = match order {
            Some(Ordering::Less) => Some(coming),
            Some(Ordering::Equal) => begun.or(Some(coming)),
            _ => begun,
        };
        let unused =
            index.filter(|index| *index >= first_unused).and_then(|index| Some((index, responses.get(index)?)));
        let period = match unused.filter(|(_, response)| response.first_at < next_at) {
            Some((index, response)) => {
                first_unused = index + 1;
                Period::new(response.input_at.max(previous_end).min(at), response.last_at.min(next_at))
            }
            // A request that left no block, as for compaction, is known only by its own time.
            None => Period::new(at, at),
        };
        previous_end = previous_end.max(period.end);
        timed.push(TimedRequest { request, period });
    }
    timed
}
