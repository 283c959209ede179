//! The names and titles of the registered harnesses, for flags, help texts and labels. The rest of this crate names no
//! harness, so one that is added to the bridge's registry appears everywhere.

use std::ffi::OsStr;

use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};
use offshoot_acp_bridge::{Bridge, Home};
use offshoot_sdk::Catalog;

/// Returns a bridge that is asked only about its harnesses, so its home is never read.
pub fn registry() -> Bridge {
    Bridge::new(Home::at(""))
}

/// Returns the harnesses' names in alphabetical order. The registry's own order is for recognizing records.
pub fn names(bridge: &Bridge) -> Vec<String> {
    let mut names: Vec<_> = bridge.harness_names().map(str::to_owned).collect();
    names.sort();
    names
}

/// Like [`names`], for the harnesses that have hooks.
pub fn names_with_hooks(bridge: &Bridge) -> Vec<String> {
    names(bridge).into_iter().filter(|name| bridge.takes_hooks(name)).collect()
}

/// Lists the harnesses' titles for use in a sentence, such as "A, B or C". `last_pair_key` is the key of the catalog's
/// string that joins the last title to the others.
pub fn title_list(bridge: &Bridge, catalog: &Catalog, last_pair_key: &str) -> String {
    let names = names(bridge);
    let titles: Vec<_> = names.iter().filter_map(|name| bridge.harness_title(name)).collect();
    match titles.as_slice() {
        [] => String::new(),
        [only] => (*only).to_owned(),
        [others @ .., last] => {
            let others = others.join(catalog.get("list.separator"));
            catalog.format(last_pair_key, &[("others", &others), ("last", last)])
        }
    }
}

/// A parser that offers these names in help and completions, but accepts any value.
#[derive(Clone)]
pub struct SuggestedNames(pub Vec<String>);

impl TypedValueParser for SuggestedNames {
    type Value = String;

    fn parse_ref(
        &self,
        command: &clap::Command,
        arg: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<String, clap::Error> {
        StringValueParser::new().parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(self.0.iter().map(PossibleValue::new)))
    }
}
