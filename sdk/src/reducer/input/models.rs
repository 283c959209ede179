//! `Models`: the models that a session has used, each with its prices.

use std::sync::Arc;

use foldhash::HashMap;

use super::request::Model;
use crate::prices::Prices;
use crate::reducer::Reducer;
use crate::reducer::graph::Extent;

#[derive(Debug)]
pub(in crate::reducer) struct Models {
    pub prices: Prices,
    by_name: HashMap<Arc<str>, Arc<Model>>,
}

impl Models {
    pub fn new(prices: Prices) -> Self {
        Self { prices, by_name: HashMap::default() }
    }

    /// Returns the model with this name. Only the first call for a name looks up its prices.
    pub fn get(&mut self, name: &str) -> Arc<Model> {
        if let Some(model) = self.by_name.get(name) {
            return model.clone();
        }
        let model = Arc::new(Model { name: name.into(), prices: self.prices.find(name) });
        self.by_name.insert(model.name.clone(), model.clone());
        model
    }
}

impl Reducer {
    /// Sets the prices from which costs are computed. The default is [`Prices::built_in`].
    #[doc(alias = "cost")]
    #[must_use]
    pub fn prices(mut self, prices: Prices) -> Self {
        self.has_own_prices = false;
        self.set_default_prices(&prices);
        self.has_own_prices = true;
        self
    }

    /// Uses these prices, unless the reducer was given its own. This is for code that is handed a reducer, and knows
    /// the user's prices. The requests that the reducer has already are priced again.
    pub fn set_default_prices(&mut self, prices: &Prices) {
        let graph = &mut self.state.graph;
        if self.has_own_prices || graph.models.prices.is_same(prices) {
            return;
        }
        graph.models = Models::new(prices.clone());
        for node in &mut graph.nodes {
            node.dirty = true;
            for usage in &mut node.input.usage_by_lane {
                usage.price_again(&mut graph.models);
            }
        }
        self.state.stale = Extent::All;
    }
}
