//! `Requests`: counts one agent's requests, and decides which of its tokens and files a cursor has counted before.
//!
//! A request is a `step-start` part and a `step-finish` part. The second has the tokens, and is written only after all
//! the reply's tools have ended. After a cancel or a kill it never is.
//!
//! Rows have no order that survives an undo, an import or a change of the clock. So a cursor holds ids: that of the
//! prompt for a turn that is over, and those of the single parts for a turn that is not.

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{Billing, RequestUsage};
use offshoot_sdk::{Event, RequestCost, Tokens, Usd};

use super::agent::CurrentMessage;
use super::records::Counts;
use crate::harness::Output;
use crate::harness::kit::EventContext;

#[derive(Default)]
pub(super) struct Requests {
    /// The id of the user message that the current message is, or answers.
    turn: Option<String>,
    is_turn_misplaced: bool,
    /// The parts with tokens or files since that message.
    parts_of_turn: Vec<String>,
    /// The latest `step-start` of the current message.
    step: Option<String>,
    pub is_turn_over: bool,
    /// Whether a part could not be read. It may be readable later, so no turn of this agent counts as over.
    pub has_damage: bool,
    /// The last `step-finish` that was added to the two sums.
    summed: String,
    /// The sum of the agent's own requests.
    pub counted: Tokens,
    /// The sum that OpenCode keeps in the session's row. It has copied requests too, and may have reasoning twice.
    summed_as_opencode: Tokens,
}

impl Requests {
    pub fn on_message(&mut self, message: &CurrentMessage, out: &mut Output<'_>) {
        self.step = None;
        // In a release with no log of changes, a clock that was set back puts a reply among another turn's messages.
        let is_misplaced = message.answers.is_some() && message.answers != self.turn;
        if message.is_prompt || is_misplaced {
            self.is_turn_over |= message.is_prompt && !self.is_turn_misplaced;
            self.mark_open_turn(out);
            self.parts_of_turn.clear();
            self.turn = message.answers.clone().filter(|_| !message.is_prompt).or_else(|| Some(message.id.clone()));
            self.is_turn_misplaced = !message.is_prompt;
        }
        self.is_turn_over = false;
    }

    /// Puts what has been read of the latest turn in the next cursor.
    pub fn mark_open_turn(&mut self, out: &mut Output<'_>) {
        match &self.turn {
            _ if self.parts_of_turn.is_empty() => {}
            Some(turn) if out.was_counted(turn) || (self.is_turn_over && !self.has_damage) => out.mark_counted(turn),
            _ => self.parts_of_turn.drain(..).for_each(|part| out.mark_counted(&part)),
        }
    }

    /// Emits an event with the tokens or a file of this part, marked if the cursor has counted it.
    pub fn emit_counted(&mut self, part: &str, mut event: Event, out: &mut Output<'_>) {
        event.accounted = self.was_counted(part, out);
        self.parts_of_turn.push(part.to_owned());
        out.emit(event);
    }

    fn was_counted(&self, part: &str, out: &Output<'_>) -> bool {
        out.was_counted(part) || self.turn.as_ref().is_some_and(|turn| out.was_counted(turn))
    }

    /// How many of the tokens in the session's row are in none of its parts.
    pub fn missing_from(&self, stated: Tokens) -> Tokens {
        let seen = self.summed_as_opencode;
        Tokens::new(
            stated.input.saturating_sub(seen.input),
            stated.cache_write.saturating_sub(seen.cache_write),
            stated.cache_read.saturating_sub(seen.cache_read),
            stated.output.saturating_sub(seen.output),
        )
    }

    /// Counts a request that was answered, but whose tokens are not known yet.
    pub fn on_step_start(&mut self, id: &str, message: &CurrentMessage, context: &EventContext, out: &mut Output<'_>) {
        // If the clock is set back during a request, its end can sort before its start, and has counted it already.
        if self.step.replace(id.to_owned()).is_some_and(|step| step == self.summed) {
            return;
        }
        if !context.copied {
            let usage = RequestUsage::new(id, Tokens::new(0, 0, 0, 0)).partial(true).model(message.model.clone());
            self.emit_counted(id, context.event(usage), out);
        }
    }

    pub fn on_step_finish(
        &mut self,
        id: &str,
        counts: Lazy<'_>,
        cost: Lazy<'_>,
        message: &CurrentMessage,
        context: &EventContext,
        out: &mut Output<'_>,
    ) {
        let request = self.step.get_or_insert_with(|| id.to_owned()).clone();
        let (mut tokens, as_opencode) = tokens_of(counts);
        if self.summed != id {
            id.clone_into(&mut self.summed);
            self.summed_as_opencode += as_opencode;
            self.counted += if context.copied { Tokens::default() } else { tokens };
        }
        if context.copied {
            return;
        }
        // A provider that reports no usage leaves zeros, and no answered request is free.
        let is_partial = tokens.total() == 0;
        let mut request_id = request.clone();
        if self.was_counted(&request, out) && !self.was_counted(id, out) {
            // The last checkpoint fell inside this request. It counted the request, and this one counts its tokens.
            request_id = id.to_owned();
            tokens.api_calls = 0;
        }
        let usage = RequestUsage::new(request_id, tokens).partial(is_partial).model(message.model.clone());
        // OpenCode writes 0 if it has no price for the model, or if a subscription pays. Neither means that it is free.
        let stated = cost.f64().and_then(Usd::from_f64).filter(|usd| *usd > Usd::ZERO).map(RequestCost::Exact);
        self.emit_counted(id, context.event(usage.billing(Billing::new().stated_cost(stated))), out);
    }

    /// Counts the tokens that a message repeats, if it has no parts that state them.
    pub fn on_message_end(
        &mut self,
        counts: Lazy<'_>,
        cost: Lazy<'_>,
        message: &CurrentMessage,
        context: &EventContext,
        out: &mut Output<'_>,
    ) {
        if self.step.is_none() && tokens_of(counts).0.total() > 0 {
            self.on_step_finish(&message.id, counts, cost, message, context, out);
        }
    }
}

/// The tokens of one request, and the same as OpenCode adds them up.
///
/// Older releases include reasoning in `output`, and newer ones do not. Only `total` shows which it is.
fn tokens_of(counts: Lazy<'_>) -> (Tokens, Tokens) {
    let counts: Counts<'_> = counts.object();
    let cache: Counts<'_> = counts.cache.object();
    let [input, write, read, output, reasoning] =
        [counts.input, cache.write, cache.read, counts.output, counts.reasoning].map(|count| count.u64().unwrap_or(0));
    let as_written = Tokens::new(input, write, read, output);
    let with_reasoning = Tokens::new(input, write, read, output.saturating_add(reasoning));
    // Releases that wrote no total are of the older kind. Reasoning that exceeds the output cannot be a part of it.
    let is_included = counts.total.u64().is_none_or(|total| total == as_written.total()) && reasoning <= output;
    (if is_included { as_written } else { with_reasoning }, with_reasoning)
}
