//! `Prices`: a table of list prices, with which a reducer gives each request a cost.
//!
//! `file` reads the table's JSON, `names` finds the entry for a model's name, and `model_prices` prices one request.

mod file;
mod model_prices;
mod names;

use std::borrow::Cow;
use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};
use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use schemars::{JsonSchema, Schema, SchemaGenerator};

use self::file::{Entry, PriceFile};
pub(crate) use self::model_prices::ModelPrices;

/// A name can stand for another name this many times in a row. A longer chain is taken to be a cycle.
const MAX_ALIASES: usize = 8;

/// The list prices of models. Cloning is cheap. `docs/prices.md` has the rules and the JSON format.
///
/// ```
/// use offshoot_sdk::event::{Event, RequestUsage};
/// use offshoot_sdk::{Prices, Reducer, Tokens};
///
/// let prices = Prices::built_in().with_json(r#"{"models": {"our-coder": {"input": 1, "output": 4}}}"#)?;
/// let mut reducer = Reducer::new().prices(prices);
/// reducer.apply(Event::new("root", RequestUsage::new("r1", Tokens::new(2_000, 0, 0, 500)).model("our-coder")));
/// assert_eq!(reducer.session().root().usage.cost.usd.to_string(), "0.004");
/// # Ok::<(), offshoot_sdk::InvalidPrices>(())
/// ```
#[doc(alias("cost", "rates", "pricing"))]
#[derive(Clone)]
pub struct Prices(Arc<Table>);

#[derive(Clone, Default)]
struct Table {
    date: Option<String>,
    credit: Option<String>,
    /// The keys are spelled as [`names::key_of`] spells them.
    models: HashMap<String, Entry>,
    /// A hash of all the JSON that the table was made from.
    source_hash: u64,
}

/// Prices that were made from the same JSON texts have the same hash, so they can be part of a cache's key.
impl Hash for Prices {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.source_hash.hash(state);
    }
}

/// The error for text that is no valid table of prices. It says what is wrong, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
#[non_exhaustive]
pub struct InvalidPrices(String);

impl Prices {
    /// The table that comes with this release. It is the default.
    pub fn built_in() -> Self {
        static PRICES: LazyLock<Prices> = LazyLock::new(|| {
            Prices::empty().with_json(include_str!("../../prices/table.json")).expect("a test parses the table")
        });
        PRICES.clone()
    }

    /// A table without any model. Only the costs that a harness states are then known.
    pub fn empty() -> Self {
        Self(Arc::default())
    }

    /// Returns these prices with the models of a JSON table added.
    ///
    /// A model that both have gets the new prices. If all of those have a `from` date, it keeps its earlier prices for
    /// the time before.
    pub fn with_json(&self, json: &str) -> Result<Self, InvalidPrices> {
        let json = json.strip_prefix('\u{feff}').unwrap_or(json);
        let file: PriceFile = serde_json::from_str(json).map_err(|error| InvalidPrices(error.to_string()))?;
        let mut table = Table::clone(&self.0);
        table.source_hash = BuildHasherDefault::<DefaultHasher>::new().hash_one((table.source_hash, json));
        table.date = table.date.or(file.date);
        table.credit = table.credit.or(file.credit);
        let mut aliases = Vec::new();
        for (name, mut entry) in file.models.0 {
            match &mut entry {
                Entry::Alias(target) => aliases.push((name.clone(), target.clone())),
                Entry::Rows(rows) => {
                    *rows = model_prices::combine(self.find(&name).as_ref(), rows)
                        .map_err(|problem| InvalidPrices(format!("`{name}` {problem}")))?;
                }
            }
            table.models.insert(names::key_of(&name), entry);
        }
        let prices = Self(Arc::new(table));
        match aliases.iter().find(|(name, _)| !prices.has_model(name)) {
            Some((name, target)) => {
                Err(InvalidPrices(format!("`{name}` stands for `{target}`, which has no prices of its own")))
            }
            None => Ok(prices),
        }
    }

    /// The day on which the prices were collected, such as `2026-12-31`. Prices that are added do not change it.
    pub fn date(&self) -> Option<&str> {
        self.0.date.as_deref()
    }

    /// Where the prices come from, with the sources' licences.
    pub fn credit(&self) -> Option<&str> {
        self.0.credit.as_deref()
    }

    /// Whether the table has prices for a model of this name.
    pub fn has_model(&self, model: &str) -> bool {
        self.find(model).is_some()
    }

    /// Looks a model up. That takes several steps, so keep the result for all requests to the model.
    pub(crate) fn find<'a>(&'a self, mut model: &'a str) -> Option<ModelPrices> {
        let mut is_regional = false;
        for _ in 0..=MAX_ALIASES {
            let (entry, names_region) = names::find(&self.0.models, &names::key_of(model))?;
            is_regional |= names_region;
            match entry {
                Entry::Alias(target) => model = target,
                Entry::Rows(rows) => return Some(ModelPrices { rows: rows.clone(), is_regional }),
            }
        }
        None
    }

    /// Whether both are clones of one table.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Default for Prices {
    fn default() -> Self {
        Self::built_in()
    }
}

impl fmt::Debug for Prices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prices").field("date", &self.0.date).field("models", &self.0.models.len()).finish()
    }
}

/// The schema of the JSON that [`Prices::with_json`] reads.
impl JsonSchema for Prices {
    fn schema_name() -> Cow<'static, str> {
        "Prices".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        PriceFile::json_schema(generator)
    }
}
