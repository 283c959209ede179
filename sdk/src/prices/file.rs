//! The JSON format of a table of prices. The built-in table and a user's file have the same one.
//!
//! An unknown key is an error, because a misspelled price would otherwise be left out without a word.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use foldhash::HashMap;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::names::key_of;
use crate::event::Billing;
use crate::model::Usd;
use crate::time::Timestamp;

/// The prices of models, in US dollars.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object with `models`")]
pub(super) struct PriceFile {
    /// The address of this schema, for an editor.
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    /// The day on which the prices were collected.
    pub date: Option<String>,
    /// Where the prices come from.
    pub credit: Option<String>,
    /// The prices of each model, by its name.
    #[schemars(with = "BTreeMap<String, Entry>")]
    pub models: Entries,
}

/// The entries in the order of the file. No two of them have the same name.
pub(super) struct Entries(pub Vec<(String, Entry)>);

#[derive(Clone)]
pub(super) enum Entry {
    /// The model has the prices of the one with this name.
    Alias(String),
    Rows(Arc<Vec<Row>>),
}

/// The prices of a model for one period, tier and size of request.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, expecting = "an object with `input` and `output`")]
#[schemars(rename = "ModelPrice")]
pub(super) struct Row {
    /// The first day of these prices in UTC, such as `2026-03-13`. Without it, they have always applied.
    #[serde(default, deserialize_with = "day")]
    #[schemars(with = "Option<String>")]
    pub from: Option<Timestamp>,
    /// The service tier or speed, such as `batch` or `fast`. Without it, these are the standard prices.
    #[serde(default, deserialize_with = "tier")]
    #[schemars(with = "Option<String>")]
    pub tier: Option<String>,
    /// These prices apply to all tokens of a request whose input, with cached tokens, is above this many tokens.
    #[serde(default)]
    pub above: u64,
    /// Dollars for a million input tokens.
    pub input: Usd,
    /// Dollars for a million tokens that are written to a cache for five minutes.
    pub cache_write: Option<Usd>,
    /// Dollars for a million tokens that are written to a cache for an hour.
    pub cache_write_1h: Option<Usd>,
    /// Dollars for a million tokens that are read from a cache.
    pub cache_read: Option<Usd>,
    /// Dollars for a million output tokens.
    pub output: Usd,
    /// Dollars for a thousand web searches.
    pub web_searches: Option<Usd>,
    /// How many percent more the tokens cost if the request must be served in one region.
    pub regional_percent: Option<u64>,
    /// Whether the real prices can be higher, for example at certain hours.
    #[serde(default)]
    pub lower_bound: bool,
}

fn day<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Timestamp>, D::Error> {
    let Some(day) = Option::<String>::deserialize(deserializer)? else { return Ok(None) };
    match format!("{day}T00:00:00Z").parse() {
        Ok(midnight) => Ok(Some(midnight)),
        Err(_) => Err(D::Error::custom("`from` must be a day such as 2026-03-13")),
    }
}

/// Reads a tier as a request's is read, so that `standard` is the same as none.
fn tier<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    Ok(Billing::new().tier(Option::<String>::deserialize(deserializer)?).tier)
}

impl<'de> Deserialize<'de> for Entries {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(EntriesVisitor)
    }
}

struct EntriesVisitor;

impl<'de> Visitor<'de> for EntriesVisitor {
    type Value = Entries;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object with the prices of each model")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Entries, A::Error> {
        let mut entries = Vec::new();
        let mut seen: HashMap<String, Entry> = HashMap::default();
        while let Some((name, entry)) = map.next_entry::<String, Entry>()? {
            if seen.insert(key_of(&name), entry.clone()).is_some() {
                return Err(A::Error::custom(format!("`{name}` is listed twice")));
            }
            entries.push((name, entry));
        }
        Ok(Entries(entries))
    }
}

// An untagged enum would only say that no variant fits, and not which key is wrong.
impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EntryVisitor)
    }
}

struct EntryVisitor;

impl<'de> Visitor<'de> for EntryVisitor {
    type Value = Entry;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a model's prices, a list of them, or the name of another model")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Entry, E> {
        Ok(Entry::Alias(name.to_owned()))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Entry, A::Error> {
        Ok(Entry::Rows(vec![Row::deserialize(MapAccessDeserializer::new(map))?].into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, rows: A) -> Result<Entry, A::Error> {
        Ok(Entry::Rows(Vec::deserialize(SeqAccessDeserializer::new(rows))?.into()))
    }
}

impl JsonSchema for Entry {
    fn schema_name() -> Cow<'static, str> {
        "PriceEntry".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let row = generator.subschema_for::<Row>();
        json_schema!({
            "description": "A model's prices, a list of them, or the name of another model whose prices it has.",
            "anyOf": [row, {"type": "array", "items": row, "minItems": 1}, {"type": "string"}],
        })
    }
}
