//! Finds text in the conversations of all sessions.
