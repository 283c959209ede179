//! `SessionDate`: when a session's conversation last went on, as far as a store can tell without reading all of it.

use offshoot_sdk::Timestamp;

/// The date by which a session is listed. See [`Store::date`](super::Store::date).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SessionDate {
    /// The time of the conversation's last record.
    At(Timestamp),
    /// The file has only bookkeeping, so it is not listed. It can still be opened by its id or path.
    NoConversation,
    /// The records do not tell, so the time at which the file was written is used.
    Unknown,
}
