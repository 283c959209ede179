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
        let row_for = |tier: Option<&str>, tokens: Tokens| {
            let input = (tokens.total() - tokens.output).max(1);
            let applies = |row: &&Row| row.from == period && row.tier.as_deref() == tier && row.above < input;
            self.rows.iter().filter(applies).max_by_key(|row| row.above)
        };
        let wanted_tier = billing.tier.as_deref();
        let is_premium = wanted_tier.is_some_and(|tier| PREMIUM_TIERS.contains(&tier));
        let tier = if is_premium && row_for(wanted_tier, tokens).is_none() { None } else { wanted_tier };
        let Some(row) = row_for(tier, tokens) else { return RequestCost::Unpriced };

        let mut bill = Bill {
            for_million: 0,
            is_exact: tier == wanted_tier && !billing.other_charges,
            is_regional: self.is_regional || billing.regional,
        };
        let written_for_hour = billing.cache_write_1h;
        if row.above == 0 || !(billing.summed || tokens.api_calls > 1) {
            bill.add_tokens(row, tokens, written_for_hour);
        } else if billing.has_parts_of(tokens) && (written_for_hour == 0 || written_for_hour >= tokens.cache_write) {
            for &part in &billing.parts {
                bill.add_tokens(row_for(tier, part).unwrap_or(row), part, written_for_hour);
            }
        } else {
            // Some of the requests in the sum may have been large, but all that is sure is the price of small ones.
            bill.add_tokens(row_for(tier, Tokens::default()).unwrap_or(row), tokens, written_for_hour);
            bill.is_exact = false;
        }
        bill.add(billing.web_searches * 1000, row.web_searches, 100);
        RequestCost::Exact(Usd::from_picodollars(bill.for_million / 100_000_000)).exact_if(bill.is_exact)
    }
}

/// The cost of a request while it is added up.
struct Bill {
    /// The sum of each count times its price for a million, in hundredths of a picodollar. It is divided only once.
    for_million: u128,
    is_exact: bool,
    is_regional: bool,
}

impl Bill {
    /// Adds a count at this percentage of a price. Without a price it adds nothing, and the bill is a lower bound.
    fn add(&mut self, count: u64, price: Option<Usd>, percent: u64) {
        self.is_exact &= count == 0 || price.is_some();
        self.for_million += u128::from(count * percent) * price.unwrap_or_default().picodollars();
    }

    fn add_tokens(&mut self, row: &Row, tokens: Tokens, written_for_hour: u64) {
        let written_for_hour = written_for_hour.min(tokens.cache_write);
        // A model whose input is free, such as a local one, has no price for its cache either.
        let free = Some(Usd::ZERO).filter(|zero| row.input == *zero);
        let surcharge = if self.is_regional { row.regional_percent } else { Some(0) };
        self.is_exact &= !row.lower_bound && surcharge.is_some();
        self.is_exact &= written_for_hour == 0 || row.cache_write_1h.or(free).is_some();
        for (count, price) in [
            (tokens.input, Some(row.input)),
            (tokens.cache_write - written_for_hour, row.cache_write),
            (written_for_hour, row.cache_write_1h.or(row.cache_write)),
            (tokens.cache_read, row.cache_read),
            (tokens.output, Some(row.output)),
        ] {
            self.add(count, price.or(free), 100 + surcharge.unwrap_or(0));
        }
    }
}
