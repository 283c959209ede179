//! Finds the date of a session: the time of its last prompt, reply or result.
//!
//! The harness also writes to a session that nobody works in, for example to add a title. And it leaves files that have
//! nothing but the description of the working folder. Neither counts.

use std::path::{Path, PathBuf};

use offshoot_sdk::Timestamp;
use offshoot_sdk::decode::{Lazy, parse};

use crate::harness::SessionDate;
use crate::harness::gemini::layout;
use crate::harness::gemini::records::{Call, Record, parts_of};
use crate::harness::gemini::transcript::read_document;
use crate::harness::gemini::user_text::{UserText, classify, joined_text};
use crate::harness::kit::conversation_date;

/// The date of a session that has these root files.
pub(super) fn date_of(root_files: &[PathBuf]) -> SessionDate {
    let dates: Vec<_> = root_files.iter().map(|path| date_of_file(path)).collect();
    let latest =
        dates.iter().filter_map(|date| if let SessionDate::At(time) = date { Some(*time) } else { None }).max();
    match latest {
        Some(time) => SessionDate::At(time),
        None if dates.contains(&SessionDate::Unknown) => SessionDate::Unknown,
        None => SessionDate::NoConversation,
    }
}

fn date_of_file(path: &Path) -> SessionDate {
    if layout::is_document(path) {
        let document = read_document(path).unwrap_or_default();
        return parse::<Record<'_>>(&document).map_or(SessionDate::Unknown, |record| date_of_list(record.messages));
    }
    // A resume may restate the history with new times. Such a list gives the date only if no line before it does.
    let mut restated = SessionDate::NoConversation;
    let date = conversation_date(path, |line| {
        let record: Record<'_> = parse(line)?;
        let list = if record.set.is_some() { record.set.object::<Record<'_>>().messages } else { record.messages };
        if restated == SessionDate::NoConversation {
            restated = date_of_list(list);
        }
        Ok(date_of_message(&record))
    });
    if date == SessionDate::NoConversation { restated } else { date }
}

fn date_of_list(messages: Lazy<'_>) -> SessionDate {
    let mut dates = messages.items().into_iter().rev().map(|message| date_of_message(&message.object()));
    dates.find(|date| *date != SessionDate::NoConversation).unwrap_or(SessionDate::NoConversation)
}

fn date_of_message(message: &Record<'_>) -> SessionDate {
    let is_reply = message.r#type.is("gemini") && message.is_from_model();
    if !(is_reply || (message.r#type.is("user") && is_prompt(message))) {
        return SessionDate::NoConversation;
    }
    let call_times = message.tool_calls.items().into_iter().map(|call| call.object::<Call<'_>>().timestamp.time());
    let time: Option<Timestamp> = call_times.fold(message.timestamp.time(), Option::max);
    time.map_or(SessionDate::Unknown, SessionDate::At)
}

fn is_prompt(message: &Record<'_>) -> bool {
    let parts = parts_of(message.content);
    let has_results = parts.iter().any(|part| part.function_response.is_some());
    matches!(classify(&joined_text(&parts), "", has_results), UserText::Prompt(_) | UserText::Hint(_))
}
