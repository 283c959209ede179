//! [`ReplayAgent`], a read-only ACP agent that lets an editor list and view the sessions of a home. This file has the
//! loop that reads the client's messages, and `connection` handles them.

mod connection;
mod listing;
mod live;
mod rpc;

use std::io::{self, Read, Write};

use offshoot_sdk::Catalog;
use offshoot_sdk::decode::LineSplitter;

use self::connection::ClientConnection;
use self::rpc::MessageWriter;
use crate::Bridge;

/// An ACP agent that lists the sessions of every harness, replays one with all its subagents, and then streams its
/// changes.
///
/// It supports ACP versions 1 and 2. It rejects prompts and new sessions. An error response never ends the connection.
///
/// ```
/// use offshoot_acp_bridge::acp::ReplayAgent;
/// use offshoot_acp_bridge::{Bridge, Home};
///
/// let input = br#"{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": 1}}"#;
/// let mut output = Vec::new();
/// ReplayAgent::new(Bridge::new(Home::at("nowhere"))).serve(&input[..], &mut output)?;
/// let answer: serde_json::Value = serde_json::from_slice(&output)?;
/// assert_eq!(answer["result"]["agentCapabilities"]["loadSession"], true);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ReplayAgent {
    bridge: Bridge,
    catalog: Catalog,
}

impl ReplayAgent {
    /// Creates an agent for this bridge's sessions, with English labels.
    pub fn new(bridge: Bridge) -> Self {
        Self { bridge, catalog: Catalog::english() }
    }

    /// Sets the language of labels.
    #[must_use]
    pub fn catalog(mut self, catalog: Catalog) -> Self {
        self.catalog = catalog;
        self
    }

    /// Serves one client until its input ends, and answers requests in order. Returns an error only if reading or
    /// writing fails.
    pub fn serve(&self, mut input: impl Read, output: impl Write + Send) -> io::Result<()> {
        let writer = MessageWriter::new(output);
        std::thread::scope(|threads| {
            let mut connection = ClientConnection::new(&self.bridge, &self.catalog, &writer, threads);
            let mut splitter = LineSplitter::new();
            let mut buffer = vec![0; 64 << 10];
            loop {
                match input.read(&mut buffer) {
                    Ok(0) => break splitter.finish(|line| connection.receive(line)),
                    Ok(count) => splitter.feed(&buffer[..count], |line| connection.receive(line)),
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    Err(error) => return Err(error),
                }
                writer.flush()?;
            }
            writer.flush()
        })
    }
}
