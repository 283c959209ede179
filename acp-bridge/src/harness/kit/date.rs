//! Finds the date of a session from the last records of its JSON Lines file.

use std::path::Path;
use std::time::{Duration, SystemTime};

use offshoot_sdk::Timestamp;
use offshoot_sdk::decode::repair;

use crate::disk::{inputs, last_record};
use crate::harness::SessionDate;

/// A record that is further in the future comes from a clock that was ahead, and is passed over.
const MAX_CLOCK_SKEW: Duration = Duration::from_secs(300);

/// The date of a JSON Lines transcript, which is read backwards from its end.
///
/// `date_of` is asked about each record until it gives [`SessionDate::At`] or [`SessionDate::Unknown`]. For a record
/// that is only bookkeeping, such as a title, it gives [`SessionDate::NoConversation`]. If a file has only damaged
/// records, its date is unknown, so that it stays in the list and the user can see what is wrong with it.
pub fn conversation_date(
    transcript: &Path,
    mut date_of: impl FnMut(&[u8]) -> serde_json::Result<SessionDate>,
) -> SessionDate {
    let now = Timestamp::from(SystemTime::now());
    let mut has_doubt = false;
    let found = last_record(transcript, |record| {
        let date = date_of(record).ok().or_else(|| date_of(repair(record)?.as_bytes()).ok());
        let is_future = matches!(date, Some(SessionDate::At(at)) if at.since(now) > MAX_CLOCK_SKEW);
        if is_future {
            inputs::note_volatile();
        }
        has_doubt |= is_future || (date.is_none() && record.starts_with(b"{"));
        date.filter(|date| !is_future && *date != SessionDate::NoConversation)
    });
    match found {
        Ok(Some(date)) => date,
        Ok(None) if !has_doubt => SessionDate::NoConversation,
        _ => SessionDate::Unknown,
    }
}
