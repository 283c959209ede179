//! `CachedDate`: the date of a session's conversation, in a form that the cache can store.

use offshoot_sdk::Timestamp;
use serde::{Deserialize, Serialize};

use crate::SessionFile;
use crate::harness::SessionDate;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum CachedDate {
    Millis(i64),
    NoConversation,
    Unknown,
}

impl CachedDate {
    pub fn read(file: &SessionFile) -> Self {
        match file.stored_date() {
            SessionDate::At(at) => Self::Millis(at.millis()),
            SessionDate::NoConversation => Self::NoConversation,
            SessionDate::Unknown => Self::Unknown,
        }
    }

    /// Sets the file's date, so that it does not have to be read from disk.
    pub fn give_to(self, file: &SessionFile) {
        file.date_from(|| match self {
            Self::Millis(millis) => SessionDate::At(Timestamp::from_millis(millis)),
            Self::NoConversation => SessionDate::NoConversation,
            Self::Unknown => SessionDate::Unknown,
        });
    }
}
