//! A thread's requests: from usage records where it has them, and else from the steps of its running total.

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::{AgentInfo, RequestUsage};
use offshoot_sdk::{EventKind, Tokens};

use super::history::History;
use crate::harness::codex::records::{Payload, TokenInfo, tokens};
use crate::harness::codex::voice::Voice;

#[derive(Default)]
pub(super) struct Spending {
    model: Option<String>,
    total: Option<Tokens>,
    has_records: bool,
    /// A session that was begun on an old release has records for its later turns alone.
    turn_has_records: bool,
    /// The model has answered, and the cost has not been written yet.
    unbilled: bool,
}

impl Spending {
    pub fn has_records(&self) -> bool {
        self.has_records
    }

    pub fn use_model(&mut self, model: Lazy<'_>, voice: &mut Voice<'_, '_>) {
        if let Some(model) = model.filled().filter(|model| self.model.as_deref() != Some(model)) {
            voice.say(AgentInfo::new().model(&*model));
            self.model = Some(model.into());
        }
    }

    pub fn expect(&mut self) {
        self.unbilled = true;
    }

    pub fn check_billed(&mut self, voice: &mut Voice<'_, '_>) {
        if std::mem::take(&mut self.unbilled) {
            voice.say(EventKind::UsageGap);
        }
    }

    pub fn end_turn(&mut self, voice: &mut Voice<'_, '_>) {
        self.check_billed(voice);
        self.turn_has_records = false;
    }

    pub fn record(&mut self, record: &Payload<'_>, voice: &mut Voice<'_, '_>) {
        if record.usage.json().starts_with('{') {
            (self.has_records, self.turn_has_records) = (true, true);
            // Some providers give all their responses one id, so the turn and the size are part of it.
            let [turn, response] = [record.turn_id, record.response_id].map(|id| id.str().unwrap_or_default());
            let spent = tokens(record.usage);
            self.charge(format!("{turn}:{response}:{}", spent.total()), spent, record.model, voice);
        }
    }

    /// The total is written again and again unchanged, and after compaction with an estimate as its last step.
    pub fn count(&mut self, info: Lazy<'_>, history: &History, voice: &mut Voice<'_, '_>) {
        let info: TokenInfo<'_> = info.object();
        let Some(total) = info.total_token_usage.is_some().then(|| tokens(info.total_token_usage)) else { return };
        let before = self.total.replace(total);
        let is_origins = before.is_none() && history.continues_totals && !self.unbilled;
        let Some(payer) = history.payer().filter(|_| before != Some(total) && !self.turn_has_records && !is_origins)
        else {
            return;
        };
        let step = if info.last_token_usage.is_some() { tokens(info.last_token_usage) } else { rise(before, total) };
        if step.total() > 0 {
            let Tokens { input, cache_read, output, .. } = total;
            self.charge(format!("{payer}:{input}:{cache_read}:{output}"), step, Lazy::default(), voice);
        }
    }

    fn charge(&mut self, request: String, spent: Tokens, model: Lazy<'_>, voice: &mut Voice<'_, '_>) {
        self.unbilled = false;
        let model = model.filled().map(String::from).or_else(|| self.model.clone());
        voice.say(RequestUsage::new(request, spent).model(model));
    }
}

fn rise(before: Option<Tokens>, total: Tokens) -> Tokens {
    let before = before.filter(|before| before.total() <= total.total()).unwrap_or_default();
    let by = |count: fn(&Tokens) -> u64| count(&total).saturating_sub(count(&before));
    Tokens::new(by(|t| t.input), by(|t| t.cache_write), by(|t| t.cache_read), by(|t| t.output))
}
