//! Reads OpenCode's objects from either form of its storage, as rows that look the same for both.

#[cfg(feature = "sqlite")]
pub(super) mod database;
pub(super) mod files;
mod stamp;

use std::io;

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::{Timestamp, Tokens};

pub(super) use self::stamp::Stamp;
use super::records::{PermissionRule, Revert, SessionObject, Times};

/// A root or a child.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct SessionRow {
    pub id: String,
    pub parent: Option<String>,
    pub directory: Option<String>,
    pub title: Option<String>,
    pub release: Option<String>,
    pub created: Option<Timestamp>,
    /// Whether `opencode run` made the session.
    pub is_headless: bool,
    /// The first message that the user has undone. Such messages stay until the next prompt.
    pub undone_from: Option<String>,
    /// OpenCode's own sum of this session's requests.
    pub stated_tokens: Option<Tokens>,
}

impl SessionRow {
    pub fn of_object(object: &SessionObject<'_>) -> Option<Self> {
        let text = |field: Lazy<'_>| field.filled().map(String::from);
        // `opencode run` has nobody to ask, so it denies the tool for questions.
        let denies_questions = |rule: PermissionRule<'_>| rule.permission.is("question") && rule.action.is("deny");
        Some(Self {
            id: text(object.id)?,
            parent: text(object.parent_id),
            directory: text(object.directory),
            title: text(object.title),
            release: text(object.version),
            created: object.time.object::<Times<'_>>().created.time(),
            is_headless: object.permission.items().into_iter().map(Lazy::object).any(denies_questions),
            undone_from: text(object.revert.object::<Revert<'_>>().message_id),
            stated_tokens: None,
        })
    }
}

/// What a list needs to know of a root or a child.
#[derive(Clone, Debug)]
pub(super) struct ListedRow {
    pub session: SessionRow,
    /// The time of the last message. `None` if there is no message.
    pub last_message_at: Option<Timestamp>,
    /// A number that changes when the session does.
    pub revision: u64,
}

/// A message with its parts, in no particular order. Each object is JSON text.
#[derive(Debug)]
pub(super) struct MessageRows {
    pub id: String,
    pub data: Vec<u8>,
    /// Each part's id and object.
    pub parts: Vec<(String, Vec<u8>)>,
}

/// A place in a session's log of changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "sqlite"), allow(dead_code))]
pub(super) struct LogPosition {
    pub number: i64,
    /// A hash of that event's id. It differs if the log was emptied and has grown again.
    pub event: u64,
}

/// What may have changed among one session's messages.
pub(super) enum Changes {
    /// Every message's id, oldest first, with a number that changes when the message does.
    All(Vec<(String, u64)>),
    /// The ids of the messages that were written to, with new ones in the order in which they were made.
    #[cfg_attr(not(feature = "sqlite"), allow(dead_code))]
    Only(Vec<String>),
}

/// One form of storage, opened for one root session. No method leaves a transaction open.
pub(super) trait Storage: Send {
    /// Prepares a round of reading. Returns false if nothing has changed since the last round.
    fn begin(&mut self) -> io::Result<bool>;

    /// Makes a cached result depend on this storage without reading it.
    fn note_files(&self) {}

    /// Ends a round, which is repeated unless it `succeeded`. Returns true if the storage has just been written to, so
    /// that another round should follow soon.
    fn end(&mut self, succeeded: bool) -> bool;

    fn session(&mut self, id: &str) -> io::Result<Option<SessionRow>>;

    fn children(&mut self, parent: &str) -> io::Result<Vec<SessionRow>>;

    /// `log_position` is where the last call stopped in the session's log of changes, and is moved to its end.
    fn changes(&mut self, session: &str, log_position: &mut Option<LogPosition>) -> io::Result<Changes>;

    /// Whether [`changes`](Self::changes) can miss a change to the parts of a message that has not ended.
    fn hides_changed_parts(&self) -> bool {
        false
    }

    fn message(&mut self, session: &str, id: &str) -> io::Result<Option<MessageRows>>;

    /// Whether `is_wanted` is true for the JSON of any of the session's messages and parts.
    fn any_object(&mut self, session: &str, is_wanted: &dyn Fn(&[u8]) -> bool) -> io::Result<bool> {
        let Changes::All(messages) = self.changes(session, &mut None)? else { return Ok(true) };
        for (id, _) in messages {
            let Some(message) = self.message(session, &id)? else { continue };
            if is_wanted(&message.data) || message.parts.iter().any(|(_, part)| is_wanted(part)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
