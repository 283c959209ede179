//! A thread's requests: from usage records where it has them, and else from the steps of its running total.

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{AgentInfo, RequestUsage};
use offshoot_sdk::{EventKind, Tokens};

use super::fork_filter::ForkFilter;
use crate::harness::codex::emitter::RecordEmitter;
use crate::harness::codex::records::{Payload, TokenInfo, tokens};

#[derive(Default)]
pub(super) struct UsageTracker {
    model: Option<String>,
    total: Option<Tokens>,
    has_records: bool,
    /// A session that was begun on an old release has records for its later turns alone.
    turn_has_records: bool,
    /// The model has answered, and the cost has not been written yet.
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
            (self.has_records, self.turn_has_records) = (true, true);
            // Some providers give all their responses one id, so the turn and the size are part of it.
            let [turn, response] = [record.turn_id, record.response_id].map(|id| id.str().unwrap_or_default());
            let used = tokens(record.usage);
            self.emit_usage(format!("{turn}:{response}:{}", used.total()), used, record.model, emitter);
        }
    }

    /// The total is written again and again unchanged, and after compaction with an estimate as its last step.
    pub fn on_token_count(&mut self, info: Lazy<'_>, fork_filter: &ForkFilter, emitter: &mut RecordEmitter<'_, '_>) {
        let info: TokenInfo<'_> = info.object();
        let Some(total) = info.total_token_usage.is_some().then(|| tokens(info.total_token_usage)) else { return };
        let before = self.total.replace(total);
        let is_inherited_total = before.is_none() && fork_filter.continues_totals && !self.usage_pending;
        let Some(owner) = fork_filter
            .request_owner()
            .filter(|_| before != Some(total) && !self.turn_has_records && !is_inherited_total)
        else {
            return;
        };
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

fn increase(before: Option<Tokens>, total: Tokens) -> Tokens {
    let before = before.filter(|before| before.total() <= total.total()).unwrap_or_default();
    let by = |count: fn(&Tokens) -> u64| count(&total).saturating_sub(count(&before));
    Tokens::new(by(|t| t.input), by(|t| t.cache_write), by(|t| t.cache_read), by(|t| t.output))
}
