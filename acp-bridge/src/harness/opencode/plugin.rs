//! Installs the plugin that stands in for hooks, which OpenCode does not have, and finds the session of what it sends.

use std::path::Path;

use offshoot_sdk::decode::parse;
use serde_json::json;

use super::records::{BusEvent, Delivery, Properties, SessionObject};
use crate::harness::{HookEnvelope, HookInvocation, HookSettings};

const EVENTS: [&str; 8] = [
    "session.created",
    "session.updated",
    "session.status",
    "message.updated",
    "message.part.updated",
    "message.part.delta",
    "permission.asked",
    "permission.replied",
];

pub(super) fn hook_settings(config_folder: &Path) -> HookSettings {
    HookSettings::own_file(config_folder.join("plugin"), "js", plugin_text).events(EVENTS, 10)
}

fn plugin_text(hook: &HookInvocation) -> String {
    let events: Vec<_> = hook.events.iter().map(|(name, _)| name).collect();
    let source = include_str!("plugin.js")
        .replace("\r\n", "\n")
        .replace("const EVENTS = [];", &format!("const EVENTS = {};", json!(events)))
        .replace("const COMMAND = [];", &format!("const COMMAND = {};", json!(hook.words)));
    // As a JSON string, the command line cannot end the comment. Only these two line breaks are not escaped in one.
    let line = json!(hook.posix_line).to_string().replace(['\u{2028}', '\u{2029}'], " ");
    format!(
        "// Runs {line}\n// This file is replaced when the hooks are installed again, and removed with them.\n\n{source}"
    )
}

pub(super) fn envelope(payload: &[u8]) -> Option<HookEnvelope> {
    let delivery: Delivery<'_> = parse(payload).ok()?;
    let root = delivery.opencode_session.filled()?;
    let events = delivery.events();
    let properties = |kind: &'static str| {
        let of_kind = events.iter().filter(move |event| event.r#type.is(kind));
        of_kind.map(|event: &BusEvent<'_>| event.properties.object::<Properties<'_>>())
    };
    let is_busy =
        |event: Properties<'_>| event.session_id.is(&root) && event.status.object::<Properties<'_>>().r#type.is("busy");
    let envelope = HookEnvelope::new(&*root);
    Some(if delivery.exited.bool() == Some(true) {
        envelope.ends_session()
    } else if properties("session.created").any(|event| event.info.object::<SessionObject<'_>>().id.is(&root)) {
        envelope.starts_session()
    } else if properties("session.status").any(is_busy) {
        envelope.prompts_session()
    } else {
        envelope
    })
}
