//! Emits the token usage of a thread's requests. A turn that has `token_usage_record` records uses those. In any other
//! turn, each change of the running total in `token_count` events is one request.

use std::sync::{Arc, Mutex, PoisonError};

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{AgentInfo, Billing, RequestUsage, StatedUsage};
use offshoot_sdk::{EventKind, Tokens};

use super::fork_filter::ForkFilter;
use crate::harness::codex::emitter::RecordEmitter;
use crate::harness::codex::records::{Payload, TokenInfo, tokens};

/// A thread's latest running totals. Codex keeps two, and each includes requests that the other may lack.
#[derive(Clone, Copy, Default)]
pub(super) struct RunningTotals {
    of_events: Option<Tokens>,
    of_records: Option<Tokens>,
}

/// What the running totals of all threads of a session add up to. Codex itself states no total for a session.
#[derive(Default)]
struct SessionTotal {
    tokens: Tokens,
    /// Whether a running total has risen by more than the request that was recorded with it.
    has_unrecorded: bool,
}

#[derive(Default)]
pub(super) struct UsageTracker {
    model: Option<String>,
    service_tier: Option<String>,
    /// The tools that OpenAI has run on its servers for the current response.
    server_tools: Billing,
    totals: RunningTotals,
    session_total: Arc<Mutex<SessionTotal>>,
    /// The id of the current rollout, if it is not the thread's first, and how often the running total has begun again
    /// from zero. These tell apart requests that lead to the same total.
    rollout: String,
    restarts: usize,
    has_records: bool,
    /// The current turn has usage records. A session that began on an old release has them only in its later turns.
    turn_has_records: bool,
    /// How many responses of the current turn have had a usage record.
    responses: u64,
    /// The model has responded, and the response's token usage has not been read yet.
    usage_pending: bool,
}

impl UsageTracker {
    pub fn of_child(&self) -> Self {
        Self { session_total: self.session_total.clone(), ..Self::default() }
    }

    pub fn totals(&self) -> RunningTotals {
        self.totals
    }

    /// Goes on in a later rollout of the thread, whose running totals continue from `totals`.
    pub fn continue_in(&mut self, rollout: &str, totals: RunningTotals) {
        self.totals = totals;
        self.rollout = rollout.to_owned();
    }

    pub fn has_records(&self) -> bool {
        self.has_records
    }

    pub fn set_model(&mut self, model: Lazy<'_>, emitter: &mut RecordEmitter<'_, '_>) {
        if let Some(model) = model.filled().filter(|model| self.model.as_deref() != Some(model)) {
            emitter.emit(AgentInfo::new().model(&*model));
            self.model = Some(model.into());
        }
    }

    pub fn set_service_tier(&mut self, tier: Lazy<'_>) {
        self.service_tier = tier.filled().map(String::from);
    }

    /// Adds a response item to the cost of its request, if it is the call of a tool that OpenAI charges for.
    pub fn count_server_tool(&mut self, kind: &str, item: &Payload<'_>) {
        match kind {
            "web_search_call" => {
                // Opening a page and looking in it are free.
                let action = item.action.object::<Payload<'_>>().r#type;
                self.server_tools.web_searches += u64::from(!action.is("open_page") && !action.is("find_in_page"));
            }
            "image_generation_call" => self.server_tools.other_charges = true,
            _ => {}
        }
    }

    pub fn expect_usage(&mut self) {
        self.usage_pending = true;
    }

    /// Emits a usage gap if the last response has no token usage, which makes the agent's usage a lower bound.
    pub fn emit_gap_if_pending(&mut self, emitter: &mut RecordEmitter<'_, '_>) {
        if std::mem::take(&mut self.usage_pending) {
            emitter.emit(EventKind::UsageGap);
        }
    }

    pub fn end_turn(&mut self, emitter: &mut RecordEmitter<'_, '_>) {
        self.emit_gap_if_pending(emitter);
        self.turn_has_records = false;
        self.responses = 0;
    }

    pub fn on_usage_record(&mut self, record: &Payload<'_>, emitter: &mut RecordEmitter<'_, '_>) {
        if !record.usage.json().starts_with('{') {
            return;
        }
        self.has_records = true;
        self.turn_has_records = true;
        let used = tokens(record.usage);
        let total = record.thread_token_usage.is_some().then(|| tokens(record.thread_token_usage));
        let before = std::mem::replace(&mut self.totals.of_records, total);
        // Some providers use one id for all responses, so the request id also has the turn, the counts and the running
        // total. Where that total is absent, the model's output between two records shows that they are two requests.
        self.responses += u64::from(self.usage_pending);
        let position = total.map_or(self.responses, |total| total.total());
        let [turn, response] = [record.turn_id, record.response_id].map(|id| id.str().unwrap_or_default());
        let request = format!("{turn}:{response}:{}:{}:{position}", used.total(), used.output);
        self.emit_usage(request, used, record.model, emitter);
        if total.is_none() || total != before {
            self.compare(used, before.zip(total), emitter);
        }
    }

    /// Emits one request if the running total has changed.
    ///
    /// Codex often repeats an unchanged total, and after a compaction it repeats it with an estimate in
    /// `last_token_usage`. So the totals 100, 100, 250 are two requests. A request's tokens are `last_token_usage`, or
    /// the increase of the total if that field is absent.
    ///
    /// Nothing is emitted for a copied record, in a turn that has usage records, or for a first total that only
    /// continues from another file.
    pub fn on_token_count(&mut self, info: Lazy<'_>, fork_filter: &ForkFilter, emitter: &mut RecordEmitter<'_, '_>) {
        let info: TokenInfo<'_> = info.object();
        if !info.total_token_usage.is_some() {
            return;
        }
        let total = tokens(info.total_token_usage);
        let before = self.totals.of_events.replace(total);
        let is_inherited_total = before.is_none() && fork_filter.continues_totals && !self.usage_pending;
        if before == Some(total) || self.turn_has_records || is_inherited_total {
            return;
        }
        let Some(owner) = fork_filter.request_owner() else { return };
        let step =
            if info.last_token_usage.is_some() { tokens(info.last_token_usage) } else { increase(before, total) };
        if step.total() == 0 {
            return;
        }
        if step == total && before.is_some_and(|before| before.total() > total.total()) {
            self.restarts += 1;
        }
        let Tokens { input, cache_read, output, .. } = total;
        let request = format!("{owner}:{}:{}:{input}:{cache_read}:{output}", self.rollout, self.restarts);
        self.emit_usage(request, step, Lazy::default(), emitter);
        if fork_filter.is_surely_own() {
            let start = fork_filter.starts_from_zero().then(Tokens::default);
            self.compare(step, before.or(start).map(|before| (before, total)), emitter);
        }
    }

    /// Compares a request with the running total before and after it. If the total has risen by more, the records of
    /// other requests are missing. From then on the session's total is stated, so that the reducer shows how much.
    fn compare(&self, used: Tokens, totals: Option<(Tokens, Tokens)>, emitter: &mut RecordEmitter<'_, '_>) {
        let has_risen = |(before, total): &(Tokens, Tokens)| before.total() <= total.total();
        let rise = totals.filter(has_risen).map(|(before, total)| increase(Some(before), total));
        let larger_rise = rise.filter(|rise| rise.total() > used.total());
        let mut session = self.session_total.lock().unwrap_or_else(PoisonError::into_inner);
        session.tokens += larger_rise.unwrap_or(used);
        if larger_rise.is_some() {
            session.has_unrecorded = true;
            emitter.emit(EventKind::UsageGap);
        }
        if session.has_unrecorded {
            emitter.emit(StatedUsage::new(session.tokens));
        }
    }

    fn emit_usage(&mut self, request: String, used: Tokens, model: Lazy<'_>, emitter: &mut RecordEmitter<'_, '_>) {
        self.usage_pending = false;
        let model = model.filled().map(String::from).or_else(|| self.model.clone());
        let billing = std::mem::take(&mut self.server_tools).tier(self.service_tier.as_deref());
        emitter.emit(RequestUsage::new(request, used).model(model).billing(billing));
    }
}

/// The difference between two running totals. If the total has fallen, it is taken to have restarted from zero.
fn increase(before: Option<Tokens>, total: Tokens) -> Tokens {
    let before = before.filter(|before| before.total() <= total.total()).unwrap_or_default();
    let by = |count: fn(&Tokens) -> u64| count(&total).saturating_sub(count(&before));
    Tokens::new(by(|t| t.input), by(|t| t.cache_write), by(|t| t.cache_read), by(|t| t.output))
}
