//! Finds the date of a Codex thread's conversation, from the last records of its rollouts.

use std::path::PathBuf;

use offshoot_sdk::decode::{self, Lazy};

use super::prompt::typed_text;
use super::records::{Payload, text_of};
use crate::harness::SessionDate;
use crate::harness::kit::conversation_date;

/// `rollouts` are those of one thread, oldest first. The latest one may have no conversation yet.
pub(super) fn date_of_thread(rollouts: &[PathBuf]) -> SessionDate {
    let mut dates = rollouts.iter().rev().map(|rollout| conversation_date(rollout, date_of_record));
    dates.find(|date| *date != SessionDate::NoConversation).unwrap_or(SessionDate::NoConversation)
}

fn date_of_record(record: &[u8]) -> serde_json::Result<SessionDate> {
    records! { DatedRecord { timestamp, r#type, payload } }
    let record: DatedRecord<'_> = decode::parse(record)?;
    let kind = record.r#type.str().unwrap_or_default();
    let payload = if matches!(&*kind, "response_item" | "event_msg") { record.payload } else { Lazy::default() };
    if !is_conversation(&kind, &payload.object()) {
        return Ok(SessionDate::NoConversation);
    }
    Ok(record.timestamp.time().map_or(SessionDate::Unknown, SessionDate::At))
}

/// Whether a record is part of the conversation, and not bookkeeping.
pub(super) fn is_conversation(kind: &str, payload: &Payload<'_>) -> bool {
    match kind {
        "response_item" => is_conversation_item(payload),
        "event_msg" => is_conversation_event(payload),
        "token_usage_record" | "inter_agent_communication" => true,
        _ => false,
    }
}

/// Codex writes instructions and settings when it opens a thread, even if the user then says nothing.
fn is_conversation_item(item: &Payload<'_>) -> bool {
    match &*item.r#type.str().unwrap_or_default() {
        "message" if item.role.is("user") => !typed_text(&text_of(item.content)).is_empty(),
        "message" => item.role.is("assistant"),
        "agent_message" | "reasoning" => true,
        other => other.ends_with("_call") || other.ends_with("_output"),
    }
}

fn is_conversation_event(event: &Payload<'_>) -> bool {
    const EVENTS: &str = "task_started turn_started task_complete turn_complete turn_aborted item_completed \
        user_message agent_message agent_reasoning error";
    let kind = event.r#type.str().unwrap_or_default();
    kind.ends_with("_end") || EVENTS.split(' ').any(|known| known == kind)
}
