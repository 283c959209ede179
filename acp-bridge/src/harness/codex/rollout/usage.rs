//! Emits the token usage of a thread's requests. A turn that has `token_usage_record` records uses those. In any other
//! turn, each change of the running total in `token_count` events is one request.

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{AgentInfo, RequestUsage};
use offshoot_sdk::{EventKind, Tokens};

use super::fork_filter::ForkFilter;
use crate::harness::codex::emitter::RecordEmitter;
use crate::harness::codex::records::{Payload, TokenInfo, tokens};

#[derive(Default)]
pub(super) struct UsageTracker {
    model: Option<String>,
    /// The running total in the latest `token_count` event.
    total: Option<Tokens>,
    has_records: bool,
    /// The current turn has usage records. A session that began on an old release has them only in its later turns.
    turn_has_records: bool,
    /// The model has responded, and the response's token usage has not been read yet.
    usage_pending: bool,
}

impl UsageTracker {
    pub fn has_records(&self) -> bool {
        self.has_records
    }

    pub fn set_model(&mut self, model: Lazy<'_>, emitter: &mut RecordEmitter<'_, '_>) {
        if let Some(model) = model.filled().filter(|model| self.model.as_deref() != Some(model)) {
            emitter.emit(AgentInfo::new().model(&*model));
            self.model = Some(model.into());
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
    }

    pub fn on_usage_record(&mut self, record: &Payload<'_>, emitter: &mut RecordEmitter<'_, '_>) {
        if record.usage.json().starts_with('{') {
            self.has_records = true;
            self.turn_has_records = true;
            // Some providers use one id for all responses, so the request id also has the turn and the token count.
            let [turn, response] = [record.turn_id, record.response_id].map(|id| id.str().unwrap_or_default());
            let used = tokens(record.usage);
            self.emit_usage(format!("{turn}:{response}:{}", used.total()), used, record.model, emitter);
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
        let before = self.total.replace(total);
        let is_inherited_total = before.is_none() && fork_filter.continues_totals && !self.usage_pending;
        if before == Some(total) || self.turn_has_records || is_inherited_total {
            return;
        }
        let Some(owner) = fork_filter.request_owner() else { return };
        let step =
            if info.last_token_usage.is_some() { tokens(info.last_token_usage) } else { increase(before, total) };
        if step.total() > 0 {
            let Tokens { input, cache_read, output, .. } = total;
            self.emit_usage(format!("{owner}:{input}:{cache_read}:{output}"), step, Lazy::default(), emitter);
        }
    }

    fn emit_usage(&mut self, request: String, used: Tokens, model: Lazy<'_>, emitter: &mut RecordEmitter<'_, '_>) {
        self.usage_pending = false;
        let model = model.filled().map(String::from).or_else(|| self.model.clone());
        emitter.emit(RequestUsage::new(request, used).model(model));
    }
}

/// The difference between two running totals. If the total has fallen, it is taken to have restarted from zero.
fn increase(before: Option<Tokens>, total: Tokens) -> Tokens {
    let before = before.filter(|before| before.total() <= total.total()).unwrap_or_default();
    let by = |count: fn(&Tokens) -> u64| count(&total).saturating_sub(count(&before));
    Tokens::new(by(|t| t.input), by(|t| t.cache_write), by(|t| t.cache_read), by(|t| t.output))
}
