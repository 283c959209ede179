//! Codex's trust entries: `[hooks.state."FILE:event_name:GROUP:HOOK"]`, each with the hash of the hook at that position.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use serde_json::Value;
use sha2::{Digest, Sha256};
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::entries::{Entry, Position};

const HASH: &str = "trusted_hash";

/// What Codex hashes for a hook that has none.
const DEFAULT_TIMEOUT: u32 = 600;

pub struct Retrusted {
    pub text: String,
    /// The user has switched off a hook of ours, or all hooks.
    pub disabled: bool,
}

/// Trusts our hooks, forgets those that are gone, and lets the trust of the user's follow them. The error is a phrase.
pub fn retrust(text: &str, hooks_file: &Path, entries: &[Entry]) -> Result<Retrusted, String> {
    let mut document: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
        let line = error.span().map_or(0, |span| text.bytes().take(span.start).filter(|byte| *byte == b'\n').count());
        format!("is not valid TOML: {} at line {}", error.message(), line + 1)
    })?;
    let switch = ["hooks", "codex_hooks"].into_iter().find_map(|key| document.get("features")?.get(key)?.as_bool());
    let hooks = table_in(document.as_table_mut(), "hooks").ok_or("has a `hooks` that is not a table")?;
    let table = table_in(hooks, "state").ok_or("has a `hooks.state` that is not a table")?;
    let mut state = State { table, hooks_file, changed: false, comments: String::new() };
    state.shift(entries);
    let disabled =
        entries.iter().filter(|entry| entry.is_ours && state.trust(entry)).count() > 0 || switch == Some(false);
    let State { table, changed, comments, .. } = state;
    if !changed {
        return Ok(Retrusted { text: text.to_owned(), disabled });
    }
    if table.is_empty() {
        hooks.remove("state");
    }
    if hooks.is_empty() {
        document.remove("hooks");
    }
    document.set_trailing(comments + document.trailing().as_str().unwrap_or_default());
    // The editor writes neither a byte order mark nor carriage returns.
    let (mark, edited) = (if text.starts_with('\u{feff}') { "\u{feff}" } else { "" }, document.to_string());
    let edited = if text.contains("\r\n") { edited.replace("\r\n", "\n").replace('\n', "\r\n") } else { edited };
    Ok(Retrusted { text: mark.to_owned() + &edited, disabled })
}

fn table_in<'a>(parent: &'a mut dyn TableLike, key: &str) -> Option<&'a mut dyn TableLike> {
    if !parent.contains_key(key) {
        let mut table = Table::new();
        table.set_implicit(true);
        parent.insert(key, table.into());
    }
    parent.get_mut(key)?.as_table_like_mut()
}

struct State<'a> {
    table: &'a mut dyn TableLike,
    hooks_file: &'a Path,
    changed: bool,
    /// What the user wrote above the entries that were removed.
    comments: String,
}

impl State<'_> {
    fn key(&self, entry: &Entry, position: Option<Position>) -> Option<String> {
        let (group, hook) = position?;
        Some(format!("{}:{}:{group}:{hook}", self.hooks_file.display(), snake_case(&entry.event)))
    }

    fn trusts(&self, entry: &Entry, position: Option<Position>) -> bool {
        let stored = self.key(entry, position).and_then(|key| self.table.get(&key)?.get(HASH)?.as_str());
        stored.is_some() && stored == hash(entry).as_deref()
    }

    /// Hooks only ever move towards the front, so in their order each finds its new place free.
    fn shift(&mut self, entries: &[Entry]) {
        // This file is written first, so a run that was killed may have moved some already.
        let is_there = |entry: &&Entry| self.trusts(entry, entry.to) && !self.trusts(entry, entry.from);
        let arrived: HashSet<_> =
            entries.iter().filter(is_there).filter_map(|entry| self.key(entry, entry.to)).collect();
        for entry in entries.iter().filter(|entry| entry.from != entry.to) {
            let Some(from) = self.key(entry, entry.from).filter(|key| !arrived.contains(key)) else { continue };
            let Some(item) = self.table.remove(&from) else { continue };
            self.changed = true;
            match self.key(entry, entry.to) {
                Some(to) => drop(self.table.insert(&to, item)),
                None => {
                    let above = item.as_table().and_then(|table| table.decor().prefix()?.as_str());
                    self.comments.extend(above.filter(|text| text.contains('#')));
                }
            }
        }
    }

    /// Tells whether the user has switched this hook off.
    fn trust(&mut self, entry: &Entry) -> bool {
        let (Some(key), Some(hash)) = (self.key(entry, entry.to), hash(entry)) else { return false };
        if !self.trusts(entry, entry.to) {
            self.changed = true;
            // What stands at the place of a new hook was about an earlier one.
            if entry.from.is_none() || !self.table.get(&key).is_some_and(Item::is_table_like) {
                self.table.insert(&key, toml_edit::table());
            }
            table_in(self.table, &key).and_then(|trust| trust.insert(HASH, toml_edit::value(hash)));
        }
        self.table.get(&key).and_then(|trust| trust.get("enabled")?.as_bool()) == Some(false)
    }
}

/// `None` for a hook with fields whose part in the hash is not known.
fn hash(entry: &Entry) -> Option<String> {
    let mut hook = BTreeMap::from([("async", false.into()), ("timeout", DEFAULT_TIMEOUT.into())]);
    hook.extend(entry.fields.iter().map(|(key, value)| (key.as_str(), value.clone())));
    if !hook.keys().eq(&["async", "command", "timeout", "type"]) {
        return None;
    }
    // A map of `serde_json` may keep its keys in the order given, if another crate asks for that.
    let hook: serde_json::Map<_, _> = hook.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
    let mut identity =
        BTreeMap::from([("event_name", snake_case(&entry.event).into()), ("hooks", Value::from([hook]))]);
    identity.extend(entry.matcher.as_deref().map(|matcher| ("matcher", matcher.into())));
    Some(format!("sha256:{:x}", Sha256::digest(serde_json::to_vec(&identity).ok()?)))
}

fn snake_case(name: &str) -> String {
    let letters = name.char_indices().flat_map(|(index, c)| [(index > 0 && c.is_uppercase()).then_some('_'), Some(c)]);
    letters.flatten().collect::<String>().to_lowercase()
}
