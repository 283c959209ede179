//! Forwards the messages of an ACP connection to listeners, so that they can show its sessions live. A bounded history
//! of the messages is kept for listeners that start later.

mod filter;

use std::collections::VecDeque;
use std::fmt;
use std::time::{Duration, Instant};

use offshoot_sdk::Side;
use offshoot_sdk::limits::{MAX_LINE_BYTES, MAX_TAP_HISTORY_BYTES};

use self::filter::{MessageFilter, Outgoing};
use super::channel::Sender;
use super::delivery::{Delivery, DeliveryOrigin, TERMINAL_VARIABLE};
use super::loss::LossReason;
use crate::Home;

/// How often a busy connection checks for new listeners.
const FLUSH_INTERVAL: Duration = Duration::from_millis(200);

/// Sends the messages of one ACP connection to every [`Listener`](super::Listener), each labelled with its session.
///
/// Pass it the messages of both directions in the order in which they were seen. It may block briefly, as a [`Sender`]
/// does, so do not call it on the thread that forwards messages between the editor and the agent.
///
/// Listeners get only what they show. In particular, the MCP servers in a request that opens a session are removed,
/// because they may hold credentials.
///
/// A listener that starts later first receives the most recent messages, and each older message that opened a session
/// or announced a child. Dropping the tap notifies listeners that the agent has exited.
///
/// ```
/// use offshoot_acp_bridge::hooks::{AcpTap, Listener, Router};
/// use offshoot_acp_bridge::{Bridge, Home};
///
/// # let folder = tempfile::tempdir()?;
/// let home = Home::at(folder.path());
/// let mut deliveries = futures::executor::block_on_stream(Listener::bind(&home)?);
/// AcpTap::new(&home).client_sent(br#"{"id": 1, "method": "session/prompt", "params": {"sessionId": "s1"}}"#);
/// let now = std::time::SystemTime::now().into();
/// let routed = Router::new(&Bridge::new(home)).route(&deliveries.next().unwrap(), now);
/// assert_eq!(routed.unwrap().session_id, "s1");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias("mirror", "tee"))]
pub struct AcpTap {
    sender: Sender,
    connection: String,
    terminal: String,
    filter: MessageFilter,
    history: FrameHistory,
    flushed_at: Option<Instant>,
}

impl AcpTap {
    /// Creates a tap for a connection that is just starting. Like a hook, it forwards the value of
    /// [`TERMINAL_VARIABLE`] from the home's environment.
    pub fn new(home: &Home) -> Self {
        Self {
            sender: Sender::new(home),
            connection: uuid::Uuid::new_v4().simple().to_string(),
            terminal: home.variable(TERMINAL_VARIABLE).unwrap_or_default().to_string_lossy().into_owned(),
            filter: MessageFilter::default(),
            history: FrameHistory::default(),
            flushed_at: None,
        }
    }

    /// Forwards one message that the editor sent.
    pub fn client_sent(&mut self, message: &[u8]) {
        self.forward(Side::Client, message);
    }

    /// Forwards one message that the agent sent.
    pub fn agent_sent(&mut self, message: &[u8]) {
        self.forward(Side::Agent, message);
    }

    /// Sends new and slow listeners what they have missed. Call it about once a second while the connection is idle.
    pub fn flush(&mut self) {
        self.flushed_at = Some(Instant::now());
        if !self.history.recent.is_empty() {
            self.sender.connect_new(self.history.frames());
            self.sender.flush();
        }
    }

    /// Tells listeners that the proxy has missed some traffic.
    #[cfg(feature = "acp")]
    pub(crate) fn report_gap(&mut self) {
        self.report_loss(LossReason::Incomplete);
    }

    /// A message that was not read may have belonged to any open session, so each gets the notice.
    fn report_loss(&mut self, reason: LossReason) {
        for session in self.filter.sessions() {
            let origin = DeliveryOrigin::Acp { connection: self.connection.clone(), session, sender: None };
            self.sender.write(&Delivery::new(origin, Vec::new()).in_terminal(&self.terminal).as_lost(reason));
        }
    }

    fn forward(&mut self, from: Side, message: &[u8]) {
        if message.len() > MAX_LINE_BYTES {
            return self.report_loss(LossReason::TooLarge);
        }
        let outgoing = self.filter.filter(from, message);
        self.send_all(outgoing);
    }

    fn send_all(&mut self, outgoing: Vec<Outgoing>) {
        for item in outgoing {
            let connection = self.connection.clone();
            match item {
                Outgoing::Message { session, from, bytes, is_essential } => {
                    let origin = DeliveryOrigin::Acp { connection, session, sender: Some(from) };
                    self.send(Delivery::new(origin, bytes), is_essential);
                }
                // Without this, a late listener would take a session that was closed long ago for an open one.
                Outgoing::Closed { session } => {
                    self.send(Delivery::new(DeliveryOrigin::AcpClosed { connection, session }, Vec::new()), true);
                }
            }
        }
    }

    fn send(&mut self, delivery: Delivery, is_essential: bool) {
        let Some(frame) = self.sender.write(&delivery.in_terminal(&self.terminal)) else { return };
        self.history.push(frame, is_essential);
        if self.flushed_at.is_none_or(|then| then.elapsed() >= FLUSH_INTERVAL) {
            self.flush();
        }
    }
}

impl Drop for AcpTap {
    fn drop(&mut self) {
        let outgoing = self.filter.close();
        self.send_all(outgoing);
        self.flush();
    }
}

impl fmt::Debug for AcpTap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AcpTap").field("connection", &self.connection).finish_non_exhaustive()
    }
}

/// The frames to replay to a listener that starts late.
#[derive(Default)]
struct FrameHistory {
    /// The latest frames, oldest first, each with a flag that says whether it is essential.
    recent: VecDeque<(Vec<u8>, bool)>,
    recent_bytes: usize,
    /// The essential frames that were evicted from `recent`, concatenated.
    older_essential: Vec<u8>,
}

impl FrameHistory {
    fn push(&mut self, frame: Vec<u8>, is_essential: bool) {
        while self.recent_bytes + frame.len() > MAX_TAP_HISTORY_BYTES
            && let Some((oldest, is_essential)) = self.recent.pop_front()
        {
            self.recent_bytes -= oldest.len();
            if is_essential && self.older_essential.len() + oldest.len() <= MAX_TAP_HISTORY_BYTES {
                self.older_essential.extend(oldest);
            }
        }
        self.recent_bytes += frame.len();
        self.recent.push_back((frame, is_essential));
    }

    fn frames(&self) -> impl Iterator<Item = &[u8]> + Clone {
        std::iter::once(&self.older_essential[..]).chain(self.recent.iter().map(|(frame, _)| &frame[..]))
    }
}
