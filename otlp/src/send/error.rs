//! Defines the error of configuring an exporter or sending a trace.

use std::time::Duration;

/// Why a trace cannot be sent. The message has no header's value, and no part of a URL that may hold a secret.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub(super) kind: ErrorKind,
    message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ErrorKind {
    /// The same request would fail again.
    Permanent,
    /// The same request may succeed later. The endpoint may have said how much later.
    Temporary { retry_after: Option<Duration> },
    /// A smaller request may succeed.
    TooLarge,
}

impl Error {
    pub(super) fn new(kind: ErrorKind, message: String) -> Self {
        Self { kind, message }
    }

    pub(super) fn permanent(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Permanent, message.into())
    }

    /// Adds how far the sending got, if any span has arrived.
    pub(super) fn after(mut self, sent: usize, total: usize) -> Self {
        if sent > 0 {
            self.message = format!("after {sent} of {total} spans, {}", self.message);
        }
        self
    }
}
