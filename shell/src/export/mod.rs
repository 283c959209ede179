//! Writes a session as a file, for the command and for the host.
