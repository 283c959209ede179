//! Edits Codex's trust entries in its TOML configuration. Codex runs a hook only if the table
//! `[hooks.state."FILE:event_name:GROUP:HOOK"]` holds the hash of the hook at that position.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use serde_json::Value;
use sha2::{Digest, Sha256};
use toml_edit::{DocumentMut, Item, Table, TableLike};

const HASH_KEY: &str = "trusted_hash";

/// The timeout, in seconds, that Codex puts into the hash of a hook that sets none.
const DEFAULT_TIMEOUT: u32 = 600;

/// The index of a group in its event's list, and of a hook in that group.
pub type HookPosition = (usize, usize);

/// What the hook installer did to one hook: it added, changed or removed an own hook, or moved one of the user's. An
/// "own" hook is one that the installing application added.
pub struct HookChange {
    pub event: String,
    pub is_own: bool,
    /// The old position, or `None` if the hook was added.
    pub from: Option<HookPosition>,
    /// The new position, or `None` if the hook was removed.
    pub to: Option<HookPosition>,
    /// The hook's JSON fields after the edit.
    pub fields: BTreeMap<String, Value>,
    /// The `matcher` of the hook's group.
    pub matcher: Option<String>,
}

pub struct UpdatedTrust {
    pub text: String,
    /// The user has disabled one of the own hooks, or all hooks.
    pub disabled: bool,
}

/// Trusts the own hooks, removes the entries of removed hooks, and moves the entries of hooks that moved.
///
/// For example, when an own hook in group 0 is removed, the user's hook in group 1 moves to group 0, so its entry
/// `…:stop:1:0` is renamed to `…:stop:0:0`. The error is a phrase that follows the file's name in a message.
pub fn update_trust(text: &str, hooks_file: &Path, hook_changes: &[HookChange]) -> Result<UpdatedTrust, String> {
    let mut document: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
        let line = error.span().map_or(0, |span| text.bytes().take(span.start).filter(|byte| *byte == b'\n').count());
        format!("is not valid TOML: {} at line {}", error.message(), line + 1)
    })?;
    let feature_flag =
        ["hooks", "codex_hooks"].into_iter().find_map(|key| document.get("features")?.get(key)?.as_bool());
    let hooks = get_or_insert_table(document.as_table_mut(), "hooks").ok_or("has a `hooks` that is not a table")?;
    let table = get_or_insert_table(hooks, "state").ok_or("has a `hooks.state` that is not a table")?;
    let mut state = TrustTable { table, hooks_file, changed: false, comments: String::new() };
    state.move_entries(hook_changes);
    let mut disabled = feature_flag == Some(false);
    for change in hook_changes.iter().filter(|change| change.is_own) {
        disabled |= state.add_trust(change);
    }
    let TrustTable { table, changed, comments, .. } = state;
    if !changed {
        return Ok(UpdatedTrust { text: text.to_owned(), disabled });
    }
    if table.is_empty() {
        hooks.remove("state");
    }
    if hooks.is_empty() {
        document.remove("hooks");
    }
    document.set_trailing(comments + document.trailing().as_str().unwrap_or_default());
    // `toml_edit` writes neither a byte order mark nor carriage returns, so restore them.
    let bom = if text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let edited = document.to_string();
    let edited = if text.contains("\r\n") { edited.replace("\r\n", "\n").replace('\n', "\r\n") } else { edited };
    Ok(UpdatedTrust { text: bom.to_owned() + &edited, disabled })
}

fn get_or_insert_table<'a>(parent: &'a mut dyn TableLike, key: &str) -> Option<&'a mut dyn TableLike> {
    if !parent.contains_key(key) {
        let mut table = Table::new();
        table.set_implicit(true);
        parent.insert(key, table.into());
    }
    parent.get_mut(key)?.as_table_like_mut()
}

/// The `hooks.state` table while it is being edited.
struct TrustTable<'a> {
    table: &'a mut dyn TableLike,
    hooks_file: &'a Path,
    changed: bool,
    /// The user's comments above removed entries. They are moved to the end of the file.
    comments: String,
}

impl TrustTable<'_> {
    fn key(&self, change: &HookChange, position: Option<HookPosition>) -> Option<String> {
        let (group, hook) = position?;
        Some(format!("{}:{}:{group}:{hook}", self.hooks_file.display(), snake_case(&change.event)))
    }

    fn is_trusted_at(&self, change: &HookChange, position: Option<HookPosition>) -> bool {
        let stored = self.key(change, position).and_then(|key| self.table.get(&key)?.get(HASH_KEY)?.as_str());
        stored.is_some() && stored == hook_hash(change).as_deref()
    }

    /// Renames or removes the entries of hooks that moved or were removed. Hooks only move toward the front, so when
    /// they are handled in order, each new key is already free.
    fn move_entries(&mut self, hook_changes: &[HookChange]) {
        // The trust file is written before the settings, so an interrupted run may have moved some entries already.
        let is_already_moved =
            |change: &&HookChange| self.is_trusted_at(change, change.to) && !self.is_trusted_at(change, change.from);
        let already_moved: HashSet<_> =
            hook_changes.iter().filter(is_already_moved).filter_map(|change| self.key(change, change.to)).collect();
        for change in hook_changes.iter().filter(|change| change.from != change.to) {
            let Some(from) = self.key(change, change.from).filter(|key| !already_moved.contains(key)) else { continue };
            let Some(item) = self.table.remove(&from) else { continue };
            self.changed = true;
            match self.key(change, change.to) {
                Some(to) => drop(self.table.insert(&to, item)),
                None => {
                    let above = item.as_table().and_then(|table| table.decor().prefix()?.as_str());
                    if let Some(text) = above
                        && text.contains('#')
                    {
                        self.comments.push_str(text);
                    }
                }
            }
        }
    }

    /// Stores the hook's hash at its new position. Returns whether the user has disabled this hook.
    fn add_trust(&mut self, change: &HookChange) -> bool {
        let (Some(key), Some(hash)) = (self.key(change, change.to), hook_hash(change)) else { return false };
        if !self.is_trusted_at(change, change.to) {
            self.changed = true;
            // An entry at the position of a newly added hook belongs to an earlier hook, so replace all of it.
            if change.from.is_none() || !self.table.get(&key).is_some_and(Item::is_table_like) {
                self.table.insert(&key, toml_edit::table());
            }
            if let Some(trust) = get_or_insert_table(self.table, &key) {
                trust.insert(HASH_KEY, toml_edit::value(hash));
            }
        }
        self.table.get(&key).and_then(|trust| trust.get("enabled")?.as_bool()) == Some(false)
    }
}

/// Computes the hash that Codex expects for a hook. Returns `None` if the hook has other fields than the four whose
/// effect on the hash is known.
fn hook_hash(change: &HookChange) -> Option<String> {
    let mut hook = BTreeMap::from([("async", false.into()), ("timeout", DEFAULT_TIMEOUT.into())]);
    hook.extend(change.fields.iter().map(|(key, value)| (key.as_str(), value.clone())));
    if !hook.keys().eq(&["async", "command", "timeout", "type"]) {
        return None;
    }
    // Insert the keys in sorted order, because another crate may enable `serde_json`'s `preserve_order` feature.
    let hook: serde_json::Map<_, _> = hook.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
    let mut identity =
        BTreeMap::from([("event_name", snake_case(&change.event).into()), ("hooks", Value::from([hook]))]);
    if let Some(matcher) = change.matcher.as_deref() {
        identity.insert("matcher", matcher.into());
    }
    Some(format!("sha256:{:x}", Sha256::digest(serde_json::to_vec(&identity).ok()?)))
}

fn snake_case(name: &str) -> String {
    let mut separated = String::new();
    for (index, c) in name.char_indices() {
        if index > 0 && c.is_uppercase() {
            separated.push('_');
        }
        separated.push(c);
    }
    separated.to_lowercase()
}
