//! Reads the table `event`, in which newer releases log each change to a session, numbered from zero.

use std::collections::{HashMap, HashSet};
use std::io;

use offshoot_sdk::decode::parse;

use super::super::super::records::{Message, Part, Properties};
use super::super::LogPosition;
use super::connection::{ReadOnlyConnection, bytes, text};
use crate::harness::kit::fast_hash;

/// The end of a session's log. `None` if nothing was logged for it.
pub(super) fn end(connection: &mut ReadOnlyConnection, session: &str) -> io::Result<Option<LogPosition>> {
    let query = "SELECT seq FROM event_sequence WHERE aggregate_id = ?";
    let last = connection.rows(query, [session], |row| row.get(0).ok())?.pop();
    last.map(|number| position(connection, session, number)).transpose()
}

fn position(connection: &mut ReadOnlyConnection, session: &str, number: i64) -> io::Result<LogPosition> {
    let query = "SELECT id FROM event WHERE aggregate_id = ? AND seq = ?";
    let ids = connection.rows(query, (session, number), |row| bytes(row, "id").map(fast_hash))?;
    Ok(LogPosition { number, event: ids.first().copied().unwrap_or(0) })
}

/// The messages that were written to between two positions, in the order of their first writes. `None` if the log
/// cannot tell: it has a gap, it has begun again, or something was removed.
pub(super) fn changed_messages(
    connection: &mut ReadOnlyConnection,
    session: &str,
    (from, to): (LogPosition, LogPosition),
) -> io::Result<Option<Vec<String>>> {
    if from == to {
        return Ok(Some(Vec::new()));
    } else if position(connection, session, from.number)? != from {
        return Ok(None);
    }
    let query = "SELECT type, data FROM event WHERE aggregate_id = ? AND seq > ? AND seq <= ? ORDER BY seq";
    let events = connection.rows(query, (session, from.number, to.number), |row| {
        let (kind, data) = (text(row, "type")?, bytes(row, "data")?);
        let properties: Properties<'_> = parse(data).ok()?;
        match kind.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
            "message.updated" => Some(Some(properties.info.object::<Message<'_>>().id.filled()?.into())),
            "message.part.updated" => Some(Some(properties.part.object::<Part<'_>>().message_id.filled()?.into())),
            other => (!other.starts_with("message.")).then_some(None),
        }
    })?;
    let is_complete = to.number.checked_sub(from.number) == i64::try_from(events.len()).ok();
    let mut seen = HashSet::new();
    Ok(is_complete.then(|| events.into_iter().flatten().filter(|id: &String| seen.insert(id.clone())).collect()))
}

/// The ids of a session's messages, in the order in which they were made.
///
/// Usually the times and the row numbers give the same order. They differ after the clock was set back, or after an
/// import. Then the log gives the order, and messages that are older than the log come first.
pub(super) fn messages_in_order(connection: &mut ReadOnlyConnection, session: &str) -> io::Result<Vec<String>> {
    let query = "SELECT id, rowid FROM message WHERE session_id = ? ORDER BY time_created, id";
    let mut messages = connection.rows(query, [session], |row| Some((text(row, "id")?, row.get::<_, i64>(1).ok()?)))?;
    if !messages.is_sorted_by_key(|(_, row)| *row) {
        let query = "SELECT data ->> '$.info.id' AS message, min(seq) FROM event
                     WHERE aggregate_id = ? AND type LIKE 'message.updated%' AND json_valid(data) GROUP BY message";
        let first_writes = connection.rows(query, [session], |row| Some((text(row, "message")?, row.get(1).ok()?)))?;
        let first_writes: HashMap<String, i64> = first_writes.into_iter().collect();
        messages.sort_by_key(|(id, _)| first_writes.get(id).copied());
    }
    Ok(messages.into_iter().map(|(id, _)| id).collect())
}
