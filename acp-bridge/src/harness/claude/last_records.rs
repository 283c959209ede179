//! Reads the facts that a transcript's last records state, without reading the whole file: the date of its
//! conversation, the directory that it has moved to, and the session in which it continues.

use std::path::Path;

use memchr::memmem;
use offshoot_sdk::decode::parse;

use super::layout;
use super::user_text::is_local_command;
use crate::harness::SessionDate;
use crate::harness::kit::{conversation_date, first_record, is_safe_name, last_record};

/// How far from the end a `relocated` record is looked for. Claude Code repeats it at exit. The longer search is for a
/// transcript that is not in the project of its first directory, and so has probably moved.
const NEAR_END_BYTES: usize = 4 << 10;
const MOVED_SEARCH_BYTES: usize = 256 << 10;

/// If this many of the last messages have no time, the transcript probably has none, and is not read to its start.
const MAX_UNDATED_MESSAGES: usize = 4;

records! {
    LastRecordFields { r#type, timestamp, is_meta, message, cwd, relocated_cwd, continued_in_session_id }
}

impl LastRecordFields<'_> {
    fn is_conversation(&self) -> bool {
        // The search spares a tool's result, which can be large, from being parsed.
        let may_be_command = || ["command-", "Caveat: "].into_iter().any(|part| self.message.json().contains(part));
        let is_command = || may_be_command() && is_local_command(&self.message.object());
        self.is_meta.bool() != Some(true) && (self.r#type.is("assistant") || (self.r#type.is("user") && !is_command()))
    }

    /// The session that a `continued-in` record names.
    pub fn next_session(&self) -> Option<String> {
        let next = self.continued_in_session_id.str().filter(|id| self.r#type.is("continued-in") && is_safe_name(id));
        next.map(String::from)
    }
}

/// The time of the last prompt, reply or result, and the session in which the conversation continues after it.
///
/// Other records do not count, even if they have a time: Claude Code writes some when a session is only opened.
/// Nor do local commands, such as the `/exit` with which a user leaves it again.
pub(super) fn conversation_end(transcript: &Path) -> (SessionDate, Option<String>) {
    let mut names_next = false;
    let mut message_count = 0;
    let date = conversation_date(transcript, |record| {
        let record: LastRecordFields<'_> = parse(record)?;
        names_next |= record.next_session().is_some();
        if !record.is_conversation() {
            return Ok(SessionDate::NoConversation);
        }
        message_count += 1;
        let undated =
            if message_count < MAX_UNDATED_MESSAGES { SessionDate::NoConversation } else { SessionDate::Unknown };
        Ok(record.timestamp.time().map_or(undated, SessionDate::At))
    });
    let has_no_times = message_count > 0 && date == SessionDate::NoConversation;
    (if has_no_times { SessionDate::Unknown } else { date }, if names_next { next_session(transcript) } else { None })
}

/// The session that the last `continued-in` record names, unless the conversation went on in this file after it.
fn next_session(transcript: &Path) -> Option<String> {
    let decisive = |record: &[u8]| {
        let record: LastRecordFields<'_> = parse(record).ok()?;
        if record.is_conversation() { Some(None) } else { record.next_session().map(Some) }
    };
    last_record(transcript, decisive).ok()??
}

/// The session's working directory: the last one that it moved to with `/cd` or a worktree, or else its first.
pub(super) fn project_of(transcript: &Path) -> Option<String> {
    let cwd_of = |record: &[u8]| Some(parse::<LastRecordFields<'_>>(record).ok()?.cwd.filled()?.into_owned());
    let first = first_record(transcript, cwd_of).ok().flatten();
    let project = transcript.parent().and_then(Path::file_name).and_then(|name| name.to_str());
    let is_project = |cwd: &str| project == Some(&layout::project_name(cwd));
    let has_stayed = first.as_deref().is_some_and(is_project);
    let mut bytes_left = if has_stayed { NEAR_END_BYTES } else { MOVED_SEARCH_BYTES };
    let relocated = last_record(transcript, |record| {
        if memmem::find(record, b"\"relocated\"").is_some()
            && let Ok(fields) = parse::<LastRecordFields<'_>>(record)
            && let Some(cwd) = fields.relocated_cwd.filled()
        {
            return Some(Some(cwd.into_owned()));
        }
        bytes_left = bytes_left.saturating_sub(record.len());
        (bytes_left == 0).then_some(None)
    });
    // If the move is further back, the directory that gave the project its name is the current one or above it.
    let from_latest = || {
        let latest = if has_stayed { None } else { last_record(transcript, cwd_of).ok()? }?;
        Path::new(&latest).ancestors().filter_map(Path::to_str).find(|cwd| is_project(cwd)).map(String::from)
    };
    relocated.ok().flatten().flatten().or_else(from_latest).or(first)
}
