//! Reads token counts: those of a reply, with the further model calls that the API made for it, and Claude Code's own
//! totals.

use std::collections::HashMap;
use std::fmt::Write;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::RequestUsage;
use offshoot_sdk::{RequestCost, Tokens, Usd};

use super::records::Usage;
use super::reply_line::ReplyLine;
use crate::harness::kit::has_unreadable_count;

/// Each entry of `usage.iterations` has this key once.
static OUTPUT_KEY: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(br#""output_tokens""#));

records! {
    /// One model's entry in `modelUsage`, which a `cost-state` record and a headless `result` have.
    ModelUsage { input_tokens, cache_creation_input_tokens, cache_read_input_tokens, output_tokens, context_window }
}

/// The tokens that one reply used.
pub(super) struct ReplyUsage {
    /// The request that wrote the reply. It is partial until the reply has a `stop_reason`, because until then its
    /// output count is the one from the start of the API's stream.
    pub own: RequestUsage,
    /// The model calls that the reply's own counts leave out.
    pub further: Vec<RequestUsage>,
}

impl ReplyUsage {
    /// Returns `None` if the reply has no counts or needed no request. `suffix` comes from
    /// [`RequestIds`](super::request_ids::RequestIds), and `fallback_id` names a reply that has no id.
    pub fn of(line: &ReplyLine<'_, '_>, suffix: Option<u64>, fallback_id: impl FnOnce() -> String) -> Option<Self> {
        let message = line.message;
        let usage = message.usage.object().filter(|_| !message.is_synthetic())?;
        let id = match (message.id.filled(), suffix) {
            (Some(id), Some(suffix)) => with_suffix(&id, suffix),
            (Some(id), None) => id.into(),
            (None, _) => fallback_id(),
        };
        // Early releases state each request's cost. As in other harnesses, 0 may only mean that they had no price.
        let stated = line.cost.f64().and_then(Usd::from_f64).filter(|usd| *usd > Usd::ZERO).map(RequestCost::Exact);
        let billing = usage.billing().stated_cost(stated);
        let own = RequestUsage::new(id, line.facts.tokens?).model(message.model.filled()).billing(billing);
        let has_counts = usage.output.is_some()
            && !has_unreadable_count([usage.input, usage.cache_write, usage.cache_read, usage.output]);
        let mut reply = Self { own: own.partial(!has_counts || !message.stop_reason.is_some()), further: Vec::new() };
        // Nearly every reply has one iteration of the type `message`, which repeats its counts and need not be parsed.
        let iterations = usage.iterations.json();
        let has_several = || OUTPUT_KEY.find_iter(iterations.as_bytes()).nth(1).is_some();
        if usage.iterations.is_some()
            && (has_several() || iterations.contains("_message\"") || iterations.contains("\"compaction\""))
        {
            reply.add_iterations(usage, line.advisor_model);
        }
        Some(reply)
    }

    /// Adds the entries of `usage.iterations`, each of which is one model call.
    ///
    /// The calls of an advisor and those for compaction are outside the reply's own counts. A `fallback_message` shows
    /// that another model took over. The reply's counts are then those of that model's calls, and a model that declined
    /// counts apart. A model that declined before it wrote anything is not billed, and is left out.
    fn add_iterations(&mut self, usage: &Usage<'_>, advisor_model: Lazy<'_>) {
        let iterations: Vec<Usage<'_>> = usage.iterations.items().into_iter().map(Lazy::object).collect();
        let requested_model = self.own.model.clone();
        let fallback = iterations.iter().rfind(|iteration| iteration.r#type.is("fallback_message"));
        if let Some(fallback) = fallback {
            self.own.model = fallback.model.filled().map(String::from).or(requested_model.clone());
            self.own.tokens = Tokens::default();
        }
        let mut own_calls = Vec::new();
        // A later line of the reply can list more iterations before a known one, so each type is numbered by itself.
        let mut numbers: HashMap<&str, usize> = HashMap::new();
        for iteration in &iterations {
            let number = numbers.entry(iteration.r#type.json()).or_default();
            *number += 1;
            let tokens = iteration.tokens();
            let advisor = advisor_model.filled().filter(|_| iteration.r#type.is("advisor_message"));
            let model = iteration.model.filled().or(advisor).map(String::from).or_else(|| requested_model.clone());
            let is_further = match iteration.r#type.str().as_deref() {
                Some("advisor_message" | "compaction") => true,
                Some("message" | "fallback_message") if fallback.is_some() => {
                    let has_served = model == self.own.model || fallback.is_some_and(|f| std::ptr::eq(f, iteration));
                    if has_served {
                        self.own.tokens += tokens;
                        self.own.tokens.api_calls = 1;
                        own_calls.push(iteration);
                    }
                    !has_served && tokens.output > 0
                }
                Some("message") => {
                    own_calls.push(iteration);
                    false
                }
                _ => false,
            };
            if is_further {
                let id = format!("{}/{}{number}", self.own.request_id, iteration.r#type.str().unwrap_or_default());
                self.further.push(RequestUsage::new(id, tokens).model(model).billing(usage.billing_of(iteration)));
            }
        }
        self.describe_own_calls(&own_calls, fallback.is_some());
    }

    /// Adds what the price depends on, of the calls that the reply's own counts are the sum of.
    fn describe_own_calls(&mut self, calls: &[&Usage<'_>], has_fallback: bool) {
        let billing = &mut self.own.billing;
        // The reply's own `cache_creation` may describe only its first call, or that of a model that declined.
        let written_for_hour = calls.iter().map(|call| call.cache_write_1h()).fold(0, u64::saturating_add);
        if has_fallback && calls.iter().any(|call| call.cache_creation.is_some()) {
            billing.cache_write_1h = written_for_hour;
        }
        billing.cache_write_1h = billing.cache_write_1h.max(written_for_hour);
        if calls.len() > 1 {
            billing.summed = true;
            billing.parts = calls.iter().map(|call| call.tokens()).collect();
        }
    }

    /// All requests. The reply's own comes last, because the last model that is named becomes the agent's.
    pub fn into_requests(self) -> impl Iterator<Item = RequestUsage> {
        self.further.into_iter().chain([self.own])
    }
}

/// Joins an id and its suffix. With `format!`, the string would be allocated several times as it grows.
fn with_suffix(id: &str, suffix: u64) -> String {
    let mut joined = String::with_capacity(id.len() + "#ffffffffffffffff".len());
    joined.push_str(id);
    write!(joined, "#{suffix:x}").ok();
    joined
}

/// The entries of a `modelUsage` object, by model.
pub(super) fn by_model(model_usage: Lazy<'_>) -> HashMap<String, ModelUsage<'_>> {
    model_usage.object()
}

/// The sum over all models of a `modelUsage` object, or `None` if it names none.
pub(super) fn stated_total(model_usage: Lazy<'_>) -> Option<Tokens> {
    let mut total: Option<Tokens> = None;
    for usage in by_model(model_usage).values() {
        let counts =
            [usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens, usage.output_tokens];
        let [input, cache_write, cache_read, output] = counts.map(|count| count.u64().unwrap_or(0));
        *total.get_or_insert_default() += Tokens::new(input, cache_write, cache_read, output);
    }
    total
}
