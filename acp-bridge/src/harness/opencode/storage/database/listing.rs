//! Lists the sessions of a database, each with the time of its last message and a number that changes with it.

use std::io;

use offshoot_sdk::Timestamp;
use rusqlite::Row;

use super::super::{ListedRow, SessionRow};
use super::connection::{ReadOnlyConnection, number, text, time, unless_damaged};
use super::session_row;

/// The query whose rows [`listed_row`] reads. A `WHERE` clause can be added, in which the sessions' table is `s`.
pub(super) fn query(has_event_log: bool) -> String {
    let log_position =
        if has_event_log { "(SELECT seq FROM event_sequence WHERE aggregate_id = s.id)" } else { "NULL" };
    format!(
        "SELECT s.id, s.parent_id, s.directory, s.version, s.time_created, s.time_updated,
                m.time_created AS message_created, m.time_updated AS message_updated,
                CASE WHEN json_valid(m.data) THEN m.data ->> '$.time.completed' END AS message_completed,
                coalesce({log_position}, (SELECT max(time_updated) FROM part WHERE message_id = m.id)) AS position
         FROM session s LEFT JOIN message m
           ON m.id = (SELECT id FROM message WHERE session_id = s.id ORDER BY time_created DESC, id DESC LIMIT 1)"
    )
}

/// Every root and child.
pub(super) fn sessions(connection: &mut ReadOnlyConnection, has_event_log: bool) -> io::Result<Vec<ListedRow>> {
    let query = query(has_event_log);
    if let Some(rows) = unless_damaged(connection.rows(&query, (), listed_row))? {
        return Ok(rows);
    }
    // A damaged page fails every query that touches it. Asking for one session at a time saves all the others.
    let query = format!("{query} WHERE s.id = ?");
    let mut rows = Vec::new();
    for id in connection.rows("SELECT id FROM session", (), |row| text(row, "id"))? {
        match unless_damaged(connection.rows(&query, [&id], listed_row))? {
            Some(found) => rows.extend(found),
            None => rows.push(damaged_row(connection, id)?),
        }
    }
    Ok(rows)
}

pub(super) fn listed_row(row: &Row<'_>) -> Option<ListedRow> {
    let versions = ["time_updated", "message_updated", "position"].map(|name| number(row, name).unwrap_or(0));
    Some(ListedRow {
        session: session_row(row)?,
        last_message_at: time(row, "message_completed").or_else(|| time(row, "message_created")),
        revision: versions.into_iter().fold(0, u64::wrapping_add),
    })
}

/// Lists a damaged session with what is known of it, so that reading it reports the damage.
fn damaged_row(connection: &mut ReadOnlyConnection, id: String) -> io::Result<ListedRow> {
    let rows = unless_damaged(connection.rows("SELECT * FROM session WHERE id = ?", [&id], session_row))?;
    let session = rows.unwrap_or_default().pop().unwrap_or(SessionRow { id, ..SessionRow::default() });
    let last_message_at = Some(session.created.unwrap_or(Timestamp::from_millis(0)));
    Ok(ListedRow { session, last_message_at, revision: 0 })
}
