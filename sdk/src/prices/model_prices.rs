//! `ModelPrices`: the prices of one model, and the rules by which they give the cost of one request.

use std::sync::Arc;

use super::file::Row;
use crate::event::Billing;
use crate::model::{RequestCost, Tokens, Usd};
use crate::time::Timestamp;

/// The highest price that a table may have, which is a million dollars. With it, no product overflows.
const MAX_PRICE: Usd = Usd::from_picodollars(10u128.pow(18));
/// The most rows that a model may have. Each request looks through them.
const MAX_ROWS: usize = 256;
/// The tiers that never cost less than the standard one. Without a price of their own, that one is a lower bound.
const PREMIUM_TIERS: [&str; 4] = ["priority", "fast", "ultrafast", "priority+fast"];

#[derive(Clone, Debug)]
pub(crate) struct ModelPrices {
    /// The rows with the same `from` are the whole price list of one period.
    pub(super) rows: Arc<Vec<Row>>,
    /// Whether the name that the model was found by says that it is served in one region.
    pub(super) is_regional: bool,
}

/// Checks a model's new rows, and adds the rows of `earlier` that begin before all of them.
pub(super) fn combine(earlier: Option<&ModelPrices>, rows: &Arc<Vec<Row>>) -> Result<Arc<Vec<Row>>, &'static str> {
    let first_day = rows.iter().map(|row| row.from).min().ok_or("has an empty list of prices")?;
    if rows.len() > MAX_ROWS {
        return Err("has more than 256 prices");
    }
    for (position, row) in rows.iter().enumerate() {
        let is_like = |other: &Row, above| (other.from, &other.tier, other.above) == (row.from, &row.tier, above);
        if rows[..position].iter().any(|other| is_like(other, row.above)) {
            return Err("has two prices with the same `from`, `tier` and `above`");
        }
        if !rows.iter().any(|other| is_like(other, 0)) {
            return Err("has a price with `above`, but none for smaller requests with the same `from` and `tier`");
        }
        let optional = [row.cache_write, row.cache_write_1h, row.cache_read, row.web_searches];
        if row.input.max(row.output) > MAX_PRICE || optional.iter().any(|price| *price > Some(MAX_PRICE)) {
            return Err("has a price above a million dollars");
        }
        if row.regional_percent > Some(1000) {
            return Err("has a `regionalPercent` above 1000");
        }
    }
    let Some(earlier) = earlier else { return Ok(rows.clone()) };
    Ok(Arc::new(earlier.rows.iter().filter(|row| row.from < first_day).chain(&**rows).cloned().collect()))
}

impl ModelPrices {
    /// The cost of a request. No count may be above the reducer's cap.
    pub fn cost(&self, at: Option<Timestamp>, tokens: Tokens, billing: &Billing) -> RequestCost {
        let periods = self.rows.iter().map(|row| row.from);
        if at.is_some() {
            let period = periods.filter(|from| *from <= at).max();
            return period.map_or(RequestCost::Unpriced, |period| self.cost_in(period, tokens, billing));
        }
        // A request without a time may be from any period. Its cost is exact only if they all agree.
        let lower = |a: RequestCost, b: RequestCost| match (a, b) {
            _ if a == b => a,
            (RequestCost::Unpriced, _) | (_, RequestCost::Unpriced) => RequestCost::Unpriced,
            _ => RequestCost::LowerBound(a.usd().min(b.usd())),
        };
        periods.map(|period| self.cost_in(period, tokens, billing)).reduce(lower).unwrap_or(RequestCost::Unpriced)
    }

    fn cost_in(&self, period: Option<Timestamp>, tokens: Tokens, billing: &Billing) -> RequestCost {
        let input = tokens.input + tokens.cache_write + tokens.cache_read;
        let is_sum = billing.summed || tokens.api_calls > 1;
        let largest_input = billing.largest_input.filter(|_| is_sum).unwrap_or(input);
        let row_for = |tier: Option<&str>, input: u64| {
            let applies = |row: &&Row| row.from == period && row.tier.as_deref() == tier && row.above < input.max(1);
            self.rows.iter().filter(applies).max_by_key(|row| row.above)
        };
        let wanted_tier = billing.tier.as_deref();
        let is_premium = wanted_tier.is_some_and(|tier| PREMIUM_TIERS.contains(&tier));
        let tier = if is_premium && row_for(wanted_tier, 0).is_none() { None } else { wanted_tier };
        let Some(mut row) = row_for(tier, largest_input) else { return RequestCost::Unpriced };
        let mut is_exact = tier == wanted_tier && !billing.other_charges;
        if is_sum && row.above > 0 {
            // Some of the requests in the sum may have been large, but all that is sure is the price of small ones.
            row = row_for(tier, 0).unwrap_or(row);
            is_exact = false;
        }
        cost_by_row(row, tokens, billing, self.is_regional || billing.regional).exact_if(is_exact)
    }
}

/// Multiplies each count by its price. What has no price adds nothing, and makes the result a lower bound.
fn cost_by_row(row: &Row, tokens: Tokens, billing: &Billing, is_regional: bool) -> RequestCost {
    let written_for_hour = billing.cache_write_1h.min(tokens.cache_write);
    // A model whose input is free, such as a local one, has no price for its cache either.
    let free = Some(Usd::ZERO).filter(|zero| row.input == *zero);
    let mut is_exact = !row.lower_bound && (written_for_hour == 0 || row.cache_write_1h.or(free).is_some());
    let mut times = |count: u64, price: Option<Usd>| {
        is_exact &= count == 0 || price.is_some();
        u128::from(count) * price.unwrap_or_default().picodollars()
    };
    let for_million = times(tokens.input, Some(row.input))
        + times(tokens.cache_write - written_for_hour, row.cache_write.or(free))
        + times(written_for_hour, row.cache_write_1h.or(row.cache_write).or(free))
        + times(tokens.cache_read, row.cache_read.or(free))
        + times(tokens.output, Some(row.output));
    let searches_for_million = times(billing.web_searches, row.web_searches) * 1000;
    is_exact &= !is_regional || row.regional_percent.is_some();
    let percent = 100 + u128::from(row.regional_percent.filter(|_| is_regional).unwrap_or(0));
    let picodollars = (for_million * percent + searches_for_million * 100) / 100_000_000;
    RequestCost::Exact(Usd::from_picodollars(picodollars)).exact_if(is_exact)
}
