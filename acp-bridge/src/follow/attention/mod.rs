//! Tells when a session needs input, is done or has failed.
//!
//! | file | job |
//! | --- | --- |
//! | `request`, `progress` | what a session waits for, and how far its work has come |
//! | `tracker` | compares each new row of a session with what has been announced |
//! | `event`, `feed` | the events, and their way from the list thread to the streams |

mod event;
mod feed;
mod progress;
mod request;
mod tracker;

use std::time::Duration;

pub use event::{AttentionEvent, AttentionKind};
pub use feed::AttentionEvents;
pub(super) use feed::AttentionFeed;
pub(super) use progress::Progress;
pub use request::{InputKind, InputRequest};

/// How long a session must stay at rest before that counts as its end. Its files and hooks are not read at one moment,
/// so the end of one agent can be seen just before the start of the next.
pub(super) const SETTLE_TIME: Duration = Duration::from_millis(300);

/// The most characters of a conversation's text that an event or a request carries in one field.
const MAX_TEXT_CHARS: usize = 500;

/// Cuts a text to [`MAX_TEXT_CHARS`]. `None` if it is blank.
fn excerpt(text: &str) -> Option<String> {
    let text = text.trim();
    match text.char_indices().nth(MAX_TEXT_CHARS) {
        Some((end, _)) => Some(format!("{}…", &text[..end])),
        None if text.is_empty() => None,
        None => Some(text.to_owned()),
    }
}
