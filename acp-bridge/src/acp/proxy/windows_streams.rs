//! The streams of the proxied connection on Windows. The standard library cannot close a standard stream there, so the
//! editor sees a stream that the agent has closed only when the agent exits.

use std::io;
use std::process::{ChildStdin, ChildStdout};

use super::forwarder::Forwarder;

/// The proxy's standard input and output, which lead to the editor.
#[derive(Clone)]
pub(super) struct EditorStreams;

impl EditorStreams {
    pub fn take() -> io::Result<Self> {
        Ok(Self)
    }

    pub fn forward_to_agent(&self, forwarder: &Forwarder, agent: ChildStdin) {
        forwarder.run(io::stdin().lock(), agent);
    }

    pub fn forward_from_agent(&self, forwarder: &Forwarder, agent: ChildStdout) {
        forwarder.run(agent, io::stdout().lock());
    }
}
