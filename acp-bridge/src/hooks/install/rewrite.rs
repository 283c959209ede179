//! Adds, updates and removes the application's own hooks in the text of a JSON settings file. It also records how hooks
//! moved, because the entries of a trust file are keyed by position.
//!
//! The file's structure is `{"hooks": {EVENT: [GROUP]}}`, where a group is `{"matcher": …, "hooks": [HOOK]}`.

use std::collections::HashSet;

use serde_json::Value;
use serde_json::value::RawValue;

use super::HookCommand;
use super::json::{JsonContainer, JsonStyle, blank_comments};
use crate::harness::{HookChange, HookPosition, HookSettings};

pub struct RewrittenSettings {
    pub text: String,
    pub hook_changes: Vec<HookChange>,
    /// The settings have `"disableAllHooks": true`.
    pub all_disabled: bool,
}

/// Rewrites the settings so that each of `events` has exactly one own hook, which runs `line`, and no other event has
/// any. An empty `events` therefore uninstalls.
///
/// The error is a phrase that follows the file's name in a message, such as "has `hooks` twice".
pub fn rewrite(
    text: &str,
    command: &HookCommand,
    line: &str,
    events: &[(String, u32)],
    settings: &HookSettings,
) -> Result<RewrittenSettings, String> {
    let body = text.trim_start_matches('\u{feff}');
    let json = if settings.allows_comments { blank_comments(body) } else { body.to_owned() };
    // The text before and after the object may hold a byte order mark and comments.
    let (before_root, document, after_root) = if json.trim_ascii().is_empty() {
        let newline = if body.contains('\r') { "\r\n" } else { "\n" };
        let has_comments = !body.trim_ascii().is_empty();
        let start = if has_comments { [text.trim_ascii_end(), newline].concat() } else { text.replace(body, "") };
        (start, "{}", newline)
    } else {
        let _: &RawValue = serde_json::from_str(&json).map_err(|error| format!("is not valid JSON: {error}"))?;
        let start = text.len() - json.trim_ascii_start().len();
        let end = start + json.trim_ascii().len();
        (text[..start].to_owned(), &text[start..end], &text[end..])
    };
    let mut root = JsonContainer::object(document, 0).ok_or("does not hold a JSON object")?;
    let timeout_unit = if settings.timeouts_in_milliseconds { 1000 } else { 1 };
    let mut rewriter =
        HookRewriter { command, line, timeout_unit, style: JsonStyle::of(&json), hook_changes: Vec::new() };
    let all_disabled = root.get("disableAllHooks") == Some("true");
    let before = root.get("hooks").filter(|hooks| *hooks != "null").unwrap_or("{}");
    let mut hooks = JsonContainer::object(before, 1).ok_or("has a `hooks` that is not an object")?;
    let mut seen = HashSet::new();
    for item in &hooks.items {
        let key = item.key();
        if !seen.insert(key.clone()) {
            return Err(format!("has `hooks.{key}` twice"));
        }
    }
    if root.items.iter().filter(|item| item.key() == "hooks").count() > 1 {
        return Err("has `hooks` twice".to_owned());
    }
    if !rewriter.rewrite_events(&mut hooks, events)? {
        return Ok(RewrittenSettings { text: text.to_owned(), hook_changes: rewriter.hook_changes, all_disabled });
    }
    if hooks.is_empty() {
        root.retain(|item| item.key() != "hooks");
    } else {
        root.set("hooks", hooks, rewriter.style);
    }
    let text = format!("{before_root}{root}{after_root}");
    Ok(RewrittenSettings { text, hook_changes: rewriter.hook_changes, all_disabled })
}

struct HookRewriter<'a> {
    command: &'a HookCommand,
    line: &'a str,
    /// What one second is in the file's `timeout`.
    timeout_unit: u32,
    style: JsonStyle<'a>,
    hook_changes: Vec<HookChange>,
}

impl HookRewriter<'_> {
    /// Rewrites every event's list of groups, and removes a list that this empties. Returns whether anything changed.
    fn rewrite_events(&mut self, hooks: &mut JsonContainer, wanted: &[(String, u32)]) -> Result<bool, String> {
        for (event, _) in wanted {
            match hooks.get(event) {
                None | Some("null") => hooks.set(event, "[]", self.style),
                Some(groups) if groups.starts_with('[') => {}
                Some(_) => return Err(format!("has a `hooks.{event}` that is not a list")),
            }
        }
        let mut changed = false;
        hooks.retain(|item| {
            let event = item.key();
            let Some(mut groups) = JsonContainer::list(&item.value, 2) else { return true };
            let timeout = wanted.iter().find(|(name, _)| *name == event).map(|(_, timeout)| *timeout);
            if !self.rewrite_groups(&event, &mut groups, timeout) {
                return true;
            }
            changed = true;
            item.value = groups.to_string();
            !groups.is_empty()
        });
        Ok(changed)
    }

    /// Rewrites one event's groups, and returns whether anything changed. `wanted` holds the timeout if the event
    /// should have an own hook.
    ///
    /// An existing own hook stays in its position, because moving it would shift the user's hooks. If there is none, a
    /// new group is appended. For example, `[own, user]` keeps its order, and `[user]` becomes `[user, own]`.
    fn rewrite_groups(&mut self, event: &str, groups: &mut JsonContainer, mut wanted: Option<u32>) -> bool {
        let mut changed = false;
        let mut indices = 0..;
        let mut removed = 0;
        groups.retain(|item| {
            let index = indices.next().unwrap_or_default();
            let Some(mut group) = JsonContainer::object(&item.value, 3) else { return true };
            let Some(mut hooks) = group.get("hooks").and_then(|hooks| JsonContainer::list(hooks, 4)) else {
                return true;
            };
            if !self.rewrite_hooks(event, (index, index - removed), group.string("matcher"), &mut hooks, &mut wanted) {
                return true;
            }
            group.set("hooks", &hooks, self.style);
            changed = true;
            item.value = group.to_string();
            removed += usize::from(hooks.items.is_empty());
            !hooks.items.is_empty()
        });
        if let Some(timeout) = wanted {
            changed |= self.append_own_hook(event, groups, timeout).is_some();
        }
        changed
    }

    /// Rewrites one group's hooks, and returns whether anything changed. The first own hook takes `wanted` and is kept
    /// with its command updated. Any own hook that finds `wanted` empty is removed.
    fn rewrite_hooks(
        &mut self,
        event: &str,
        (group_from, group_to): (usize, usize),
        matcher: Option<String>,
        hooks: &mut JsonContainer,
        wanted: &mut Option<u32>,
    ) -> bool {
        let mut changed = false;
        let mut index = 0;
        let mut kept = 0;
        hooks.retain(|item| {
            let hook = JsonContainer::object(&item.value, 5);
            let line = hook.as_ref().and_then(|hook| hook.string("command")).filter(|line| self.command.owns(line));
            let stays = if line.is_some() { wanted.take().is_some() } else { true };
            let is_outdated = line.as_ref().is_some_and(|line| line != self.line);
            if stays
                && is_outdated
                && let Some(mut hook) = hook
            {
                hook.set("command", Value::from(self.line), self.style);
                changed = true;
                item.value = hook.to_string();
            }
            let from = Some((group_from, index));
            let to = stays.then_some((group_to, kept));
            self.record_change(event, line.is_some(), (from, to), &item.value, matcher.clone());
            index += 1;
            if stays {
                kept += 1;
            } else {
                changed = true;
            }
            stays
        });
        changed
    }

    fn append_own_hook(&mut self, event: &str, groups: &mut JsonContainer, seconds: u32) -> Option<()> {
        let timeout = seconds.saturating_mul(self.timeout_unit);
        let mut hook = JsonContainer::object("{}", 5)?;
        for (key, value) in
            [("type", Value::from("command")), ("command", self.line.into()), ("timeout", timeout.into())]
        {
            hook.set(key, value, self.style);
        }
        self.record_change(event, true, (None, Some((groups.items.len(), 0))), &hook.to_string(), None);
        let mut group = JsonContainer::object("{}", 3)?;
        let mut hooks = JsonContainer::list("[]", 4)?;
        hooks.push(hook, self.style);
        group.set("hooks", hooks, self.style);
        groups.push(group, self.style);
        Some(())
    }

    fn record_change(
        &mut self,
        event: &str,
        is_own: bool,
        (from, to): (Option<HookPosition>, Option<HookPosition>),
        hook: &str,
        matcher: Option<String>,
    ) {
        // A user's hook that did not move needs no change in the trust file.
        if is_own || from != to {
            let fields = serde_json::from_str(hook).unwrap_or_default();
            self.hook_changes.push(HookChange { event: event.to_owned(), is_own, from, to, fields, matcher });
        }
    }
}
