//! Decodes the `result` line, which ends a turn of the main agent in headless output. It gives the turn's outcome, its
//! true token counts, and Claude Code's own total. With `--output-format json` it is the only line.

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{AgentState, Rank, RequestUsage, Role, StatedUsage, StatusReport};
use offshoot_sdk::{AgentId, ContextWindow, EventKind, ReportedCost, Status, Tokens};

use super::{StreamDecoder, StreamLine};
use crate::harness::Output;
use crate::harness::claude::records::Usage;
use crate::harness::claude::usage::{by_model, stated_total};

/// The running total of a log, from the `modelUsage` of its results.
#[derive(Default)]
pub(super) struct RunningTotal {
    /// The total of the conversations that were cleared. Claude Code counts from zero after each.
    cleared: Tokens,
    current: Tokens,
    /// Whether the total may include an earlier run, whose requests are not in this log.
    pub includes_other_run: bool,
}

impl RunningTotal {
    pub fn on_clear(&mut self) {
        self.cleared += std::mem::take(&mut self.current);
    }

    fn update(&mut self, model_usage: Lazy<'_>) -> Option<StatedUsage> {
        self.current = stated_total(model_usage).filter(|_| !self.includes_other_run)?;
        let mut total = self.cleared;
        total += self.current;
        Some(StatedUsage::new(total))
    }
}

impl StreamDecoder {
    pub(super) fn result(&mut self, line: &StreamLine<'_>, out: &mut Output<'_>) {
        let turn = line.usage.object::<Usage<'_>>().tokens();
        if !self.has_root_reply {
            self.result_without_replies(line, turn, out);
        }
        let finalized = self.finalize_usage(turn);
        let state = AgentState::new()
            .reported_cost(line.total_cost_usd.f64().map(|amount| ReportedCost::new(amount, "USD")))
            .context_window(finalized.last().and_then(|request| context_window(request, line.model_usage)));
        let partial = self.partial_replies.remove(&AgentId::root());
        let total = self.total.update(line.model_usage);
        let root = self.decoder(&AgentId::root());
        for usage in finalized {
            out.emit(root.context.event(usage));
        }
        if let Some(total) = total {
            out.emit(root.context.event(total));
        }
        if let Some(mut partial) = partial {
            partial.cancel_calls(&root.context, out);
        }
        if state != AgentState::new() {
            out.emit(root.context.event(state));
        }
        let report = outcome(line);
        if report.status == Status::Failed && line.errors.is_some() {
            root.emit_text(Role::Error, line.uuid, &errors(line), out);
        }
        root.set_status(report, Rank::Normal, out);
    }

    /// Takes the answer and the tokens from the result itself, since no other line had them. The turn's requests count
    /// as one, because the result does not say how many there were.
    fn result_without_replies(&mut self, line: &StreamLine<'_>, turn: Tokens, out: &mut Output<'_>) {
        let id =
            line.uuid.filled().map_or_else(|| format!("{}:{:?}", line.session_id.json(), out.line()), String::from);
        let root = self.decoder(&AgentId::root());
        let answer = line
            .result
            .filled()
            .or_else(|| line.structured_output.is_some().then(|| line.structured_output.json().into()));
        let role = if outcome(line).status == Status::Failed { Role::Error } else { Role::Assistant };
        root.emit_text(role, line.uuid, &answer.unwrap_or_default(), out);
        if turn.total() > 0 {
            // The main agent's model is not named. It is the one that can have used that many tokens.
            let mut models = by_model(line.model_usage);
            models.retain(|_, usage| usage.output_tokens.u64() >= Some(turn.output));
            let model = if models.len() == 1 { models.into_keys().next() } else { None };
            let billing = line.usage.object::<Usage<'_>>().billing().summed(true);
            out.emit(root.context.event(RequestUsage::new(id, turn).model(model).billing(billing)));
        } else if line.total_cost_usd.f64() > Some(0.0) {
            out.emit(root.context.event(EventKind::UsageGap));
        }
    }

    /// Returns the final token counts of the requests that a turn's `result` line covers.
    ///
    /// Streamed messages have correct input counts, but only the `result` has the true output count. The turn covers
    /// the first requests whose input counts add up to its own, and the last of them gets the missing output. For
    /// example, with requests of (input 10, output 1) and (20, 1) and a result of (30, 50), the second request gets an
    /// output of 49. If no sum matches, all requests stay partial.
    fn finalize_usage(&mut self, turn: Tokens) -> Vec<RequestUsage> {
        let input = |tokens: &Tokens| (tokens.input, tokens.cache_write, tokens.cache_read);
        let mut sum = Tokens::default();
        for (index, usage) in self.partial_requests.iter_mut().enumerate() {
            sum += usage.tokens;
            if input(&sum) == input(&turn) {
                usage.tokens.output += turn.output.saturating_sub(sum.output);
                return self.partial_requests.drain(..=index).map(|usage| usage.partial(false)).collect();
            }
        }
        Vec::new()
    }
}

/// The turn is cancelled if it was aborted. It has failed if the subtype is not `success`, or if `is_error` is set and
/// the model did not end the turn itself. Otherwise it is completed.
///
/// Without a `terminal_reason`, an interrupt and a failure have the same subtype. Only their errors tell them apart.
fn outcome(line: &StreamLine<'_>) -> StatusReport {
    let errors = errors(line);
    let is_aborted = match line.terminal_reason.str() {
        Some(reason) => reason.starts_with("aborted"),
        None => {
            let looks_interrupted = errors.is_empty() || errors.contains("aborted") || errors.starts_with("[ede_");
            line.subtype.is("error_during_execution") && looks_interrupted && !line.startup_failure_reason.is_some()
        }
    };
    if is_aborted {
        Status::Cancelled.into()
    } else if !line.subtype.is("success") || (line.is_error.bool() == Some(true) && !line.stop_reason.is("end_turn")) {
        let errors = Some(errors.into()).filter(|_| !line.errors.items().is_empty());
        StatusReport::new(Status::Failed).message(line.result.filled().or(errors).or_else(|| line.subtype.filled()))
    } else {
        Status::Completed.into()
    }
}

fn errors(line: &StreamLine<'_>) -> String {
    line.errors.items().into_iter().filter_map(Lazy::filled).collect::<Vec<_>>().join("\n")
}

/// How full the context window was for a turn's last request. Its output is left out, because only the output of the
/// whole turn is known.
fn context_window(request: &RequestUsage, model_usage: Lazy<'_>) -> Option<ContextWindow> {
    let size = by_model(model_usage).get(request.model.as_ref()?)?.context_window.u64()?;
    Some(ContextWindow::new(request.tokens.total().saturating_sub(request.tokens.output), size))
}
