//! Finds the entry of a price table for a model's name, as harnesses and providers write it.
//!
//! Only parts that name no other model are removed from a name, such as a provider or a date. What is left must equal
//! a name in the table. So `claude-opus-4-9` never gets the prices of `claude-opus-4`.

use foldhash::HashMap;

/// The prefixes of Bedrock's ids, each with whether the request is served in a fixed region.
const BEDROCK_PREFIXES: [(&str, bool); 8] = [
    ("global-anthropic-", false),
    ("anthropic-", true),
    ("us-anthropic-", true),
    ("us-gov-anthropic-", true),
    ("eu-anthropic-", true),
    ("apac-anthropic-", true),
    ("au-anthropic-", true),
    ("jp-anthropic-", true),
];

/// The ends of a name that give a date, or a version on Bedrock or Vertex. A `#` stands for any digit.
const VERSION_SUFFIXES: [&str; 6] = ["-20######", "-20##-##-##", "@20######", "@default", "@latest", "-v#:#"];

/// Spells a name so that `Claude-Opus-4.6` and `claude-opus-4-6` are equal.
pub(super) fn key_of(name: &str) -> String {
    name.chars().map(|c| if c == '.' { '-' } else { c.to_ascii_lowercase() }).collect()
}

/// Returns the entry for the longest form of `key` that the table has, and whether a removed part named a region.
pub(super) fn find<'a, T>(table: &'a HashMap<String, T>, mut key: &str) -> Option<(&'a T, bool)> {
    let mut is_regional = false;
    // A real name has only a few parts to remove, so this limit only bounds the work for a hostile one.
    for _ in 0..12 {
        if let Some(entry) = table.get(key) {
            return Some((entry, is_regional));
        }
        let bedrock = |&(prefix, regional): &(&str, bool)| Some((key.strip_prefix(prefix)?, regional));
        if let Some(rest) = without_option(key).or_else(|| Some(key.split_once('/')?.1)) {
            key = rest;
        } else if let Some((rest, regional)) = BEDROCK_PREFIXES.iter().find_map(bedrock) {
            key = rest;
            is_regional = regional;
        } else {
            key = without_version(key)?;
        }
    }
    None
}

/// Removes an option in brackets, such as the context size in `claude-opus-4-6[1m]`.
fn without_option(key: &str) -> Option<&str> {
    Some(key.strip_suffix(']')?.split_once('[')?.0)
}

fn without_version(key: &str) -> Option<&str> {
    let without = |pattern: &str| {
        let (rest, end) = key.split_at_checked(key.len().checked_sub(pattern.len())?)?;
        let fits = |(wanted, byte): (u8, u8)| if wanted == b'#' { byte.is_ascii_digit() } else { wanted == byte };
        pattern.bytes().zip(end.bytes()).all(fits).then_some(rest)
    };
    // In the names of other models, such as `deepseek-v4`, this suffix is the model's own version.
    let claude_version = || without("-v#").filter(|_| key.starts_with("claude-"));
    VERSION_SUFFIXES.into_iter().find_map(without).or_else(claude_version)
}
