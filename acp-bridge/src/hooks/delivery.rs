//! Defines [`Delivery`], the unit that a sender passes to a listener, and its encoding on the local socket. An encoded
//! delivery is called a frame: one line of JSON as a header, followed by the bytes of the payload.

use std::fmt;
use std::io::{BufRead, Read};

use offshoot_sdk::limits::{MAX_DELIVERY_ID_BYTES, MAX_LINE_BYTES};
use offshoot_sdk::{Diagnostic, Side, Timestamp};
use serde::{Deserialize, Serialize};

use super::loss::{LossReason, short_fields};

/// The environment variable that holds a terminal's id.
///
/// An application that hosts terminals sets it to a different value in each one. Hooks forward the value, so the
/// application learns which terminal a session runs in.
pub const TERMINAL_VARIABLE: &str = "OFFSHOOT_TERMINAL_ID";

/// The version of the frame format. A listener closes a connection that sends any other version.
const FRAME_VERSION: u32 = 1;

/// Large enough for a header with three ids in which every character is escaped.
const MAX_HEADER_BYTES: u64 = 20 * MAX_DELIVERY_ID_BYTES as u64;

/// One item sent to listeners: a hook's payload, or an ACP message that an [`AcpTap`](super::AcpTap) has seen.
#[derive(Clone, PartialEq, Eq)]
#[doc(alias("payload", "message"))]
pub struct Delivery {
    pub(super) origin: DeliveryOrigin,
    pub(super) terminal: Option<String>,
    /// When the delivery was sent, which may be long before a busy listener reads it.
    pub(super) sent_at: Option<Timestamp>,
    pub(super) payload: Vec<u8>,
}

/// What produced a delivery: a hook, a message on an ACP connection, the end of a session on that connection, or the
/// loss of one of these.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum DeliveryOrigin {
    Hook {
        harness: String,
    },
    Acp {
        connection: String,
        session: String,
        /// The proxy of release 0.1 does not say who sent a message.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        sender: Option<Side>,
    },
    AcpClosed {
        connection: String,
        session: String,
    },
    /// The payload of this notice has the short fields of a lost hook's payload.
    Lost {
        /// The origin of what was lost, if that is known.
        of: Option<Box<DeliveryOrigin>>,
        reason: LossReason,
        count: u64,
    },
}

#[derive(Serialize, Deserialize)]
struct FrameHeader {
    /// The version of the frame format.
    offshoot: u32,
    from: DeliveryOrigin,
    terminal: Option<String>,
    at: Timestamp,
    /// The length of the payload that follows the header.
    bytes: usize,
}

impl Delivery {
    /// Creates a delivery from the JSON that the named harness passed to a hook.
    pub fn hook(harness: impl Into<String>, payload: impl Into<Vec<u8>>) -> Self {
        Self::new(DeliveryOrigin::Hook { harness: harness.into() }, payload.into())
    }

    pub(super) fn new(origin: DeliveryOrigin, payload: Vec<u8>) -> Self {
        Self { origin, terminal: None, sent_at: None, payload }
    }

    /// Sets the id of the terminal that the agent runs in. An empty or too long id leaves the delivery without one.
    #[must_use]
    pub fn in_terminal(mut self, id: impl Into<String>) -> Self {
        self.terminal = Some(id.into()).filter(|id| is_valid_id(id));
        self
    }

    /// The id of the terminal that the agent runs in, if one was set.
    pub fn terminal_id(&self) -> Option<&str> {
        self.terminal.as_deref()
    }

    /// The bytes of the hook's payload, or of the ACP message as the tap passed it on. A
    /// [notice of loss](Self::loss) has none.
    pub fn payload(&self) -> &[u8] {
        if matches!(self.origin, DeliveryOrigin::Lost { .. }) { &[] } else { &self.payload }
    }

    /// Says that the payload is only the beginning of what the harness meant to send. The delivery becomes a
    /// [notice of loss](Self::loss) for the session that this beginning names.
    #[must_use]
    pub fn incomplete(self) -> Self {
        self.as_lost(LossReason::Incomplete)
    }

    /// If this is a notice that stands for lost deliveries, returns the diagnostic to show.
    ///
    /// A [`Router`](super::Router) gives the same diagnostic as an event of the session. Call this for a delivery that
    /// the router returns nothing for, because the session of a loss is not always known.
    pub fn loss(&self) -> Option<Diagnostic> {
        let DeliveryOrigin::Lost { of, reason, count } = &self.origin else { return None };
        let mut diagnostic = reason.diagnostic(match of.as_deref() {
            Some(DeliveryOrigin::Hook { .. }) => "a hook's payload",
            Some(_) => "a message from a proxy",
            None => "a message from a hook or a proxy",
        });
        diagnostic.count = *count;
        Some(diagnostic)
    }

    /// The notice that this delivery was lost. A notice stays as it is.
    pub(super) fn as_lost(&self, reason: LossReason) -> Self {
        if matches!(self.origin, DeliveryOrigin::Lost { .. }) {
            return self.clone();
        }
        Self {
            origin: DeliveryOrigin::Lost { of: Some(Box::new(self.origin.clone())), reason, count: 1 },
            terminal: self.terminal.clone(),
            sent_at: self.sent_at,
            payload: if self.is_hook() { short_fields(&self.payload) } else { Vec::new() },
        }
    }

    /// The notice that a listener had no room for this many senders, of which nothing else is known.
    pub(super) fn unknown_losses(count: u64) -> Self {
        Self::new(DeliveryOrigin::Lost { of: None, reason: LossReason::FellBehind, count }, Vec::new())
    }

    /// The payload without a byte order mark and the white space around it.
    pub(super) fn trimmed_payload(&self) -> &[u8] {
        self.payload.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&self.payload).trim_ascii()
    }

    pub(super) fn starts_as_object(&self) -> bool {
        self.trimmed_payload().starts_with(b"{")
    }

    pub(super) fn is_hook(&self) -> bool {
        matches!(self.origin, DeliveryOrigin::Hook { .. })
    }

    /// The time to give this delivery's events: the time of sending if that is known, but never later than `now`.
    pub(super) fn event_time(&self, now: Timestamp) -> Timestamp {
        self.sent_at.map_or(now, |sent| sent.min(now))
    }

    /// Encodes the delivery as a frame. Returns `None` if the payload is longer than a listener accepts.
    pub(super) fn encode(&self, now: Timestamp) -> Option<Vec<u8>> {
        let from = self.origin.clone();
        let terminal = self.terminal.clone();
        let bytes = self.payload.len();
        let header = FrameHeader { offshoot: FRAME_VERSION, from, terminal, at: self.sent_at.unwrap_or(now), bytes };
        let header = serde_json::to_vec(&header).ok()?;
        if bytes > MAX_LINE_BYTES {
            return None;
        }
        Some([&header, &b"\n"[..], &self.payload].concat())
    }

    /// Reads one frame. Returns `None` at the end of the input, and for a frame that is invalid, too long or of
    /// another version. A frame whose payload is cut off gives a notice of loss.
    pub(super) fn read(input: &mut impl BufRead) -> Option<Self> {
        let mut line = Vec::new();
        let mut payload = Vec::new();
        input.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line).ok()?;
        let header: FrameHeader = serde_json::from_slice(&line).ok()?;
        if header.offshoot != FRAME_VERSION || header.bytes > MAX_LINE_BYTES {
            return None;
        }
        let is_complete = input.take(header.bytes as u64).read_to_end(&mut payload).ok() == Some(header.bytes);
        let delivery = Self { origin: header.from, terminal: header.terminal, sent_at: Some(header.at), payload };
        Some(if is_complete { delivery } else { delivery.incomplete() })
    }
}

pub(super) fn is_valid_id(id: &str) -> bool {
    (1..=MAX_DELIVERY_ID_BYTES).contains(&id.len())
}

impl fmt::Debug for Delivery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Delivery").field("origin", &self.origin).field("bytes", &self.payload.len()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// These bytes must not change, because a hook of one release may send to a listener of another.
    const FRAME: &str =
        concat!(r#"{"offshoot":1,"from":{"hook":{"harness":"claude"}},"terminal":"t1","at":1000,"bytes":3}"#, "\n{\n}");

    #[test]
    fn the_bytes_on_the_channel_stay_as_they_are() {
        let delivery = Delivery::hook("claude", "{\n}").in_terminal("t1");
        let at = Timestamp::from_millis(1000);
        assert_eq!(String::from_utf8(delivery.encode(at).unwrap()).unwrap(), FRAME);
        assert_eq!(Delivery::read(&mut FRAME.as_bytes()), Some(Delivery { sent_at: Some(at), ..delivery }));
    }

    #[test]
    fn a_frame_of_the_first_proxy_has_no_sender() {
        let frame =
            r#"{"offshoot":1,"from":{"acp":{"connection":"c","session":"s"}},"terminal":null,"at":1,"bytes":0}"#;
        let origin = DeliveryOrigin::Acp { connection: "c".into(), session: "s".into(), sender: None };
        assert_eq!(Delivery::read(&mut format!("{frame}\n").as_bytes()).unwrap().origin, origin);
    }

    #[test]
    fn a_cut_payload_is_a_loss() {
        for length in FRAME.len() - 4..FRAME.len() {
            let notice = Delivery::read(&mut &FRAME.as_bytes()[..length]).unwrap();
            assert_eq!((notice.loss().is_some(), notice.payload()), (true, &b""[..]));
        }
    }

    #[test]
    fn a_cut_header_and_a_newer_or_overlong_delivery_are_refused() {
        let cuts = (0..FRAME.len() - 4).map(|length| FRAME[..length].to_owned());
        for frame in cuts.chain([FRAME.replace(":1,", ":2,"), FRAME.replace(":3}", ":99999999999}")]) {
            assert_eq!(Delivery::read(&mut frame.as_bytes()), None, "{frame}");
        }
    }
}
