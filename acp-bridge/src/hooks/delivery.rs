//! What crosses the channel: a line of JSON that describes a payload, and then the payload's bytes.

use std::fmt;
use std::io::{BufRead, Read};

use offshoot_sdk::Timestamp;
use offshoot_sdk::limits::{MAX_DELIVERY_ID_BYTES, MAX_LINE_BYTES};
use serde::{Deserialize, Serialize};

/// The environment variable in which a host gives each of its terminals an id, for hooks to forward.
pub const TERMINAL_VARIABLE: &str = "OFFSHOOT_TERMINAL_ID";

/// A listener closes a connection that speaks any other.
const FRAME_VERSION: u32 = 1;

/// Room for three ids with every character escaped.
const MAX_HEADER_BYTES: u64 = 20 * MAX_DELIVERY_ID_BYTES as u64;

/// A hook's payload, or one message of a connection that an [`AcpTap`](super::AcpTap) sees.
#[derive(Clone, PartialEq, Eq)]
pub struct Delivery {
    pub(super) origin: DeliveryOrigin,
    pub(super) terminal: Option<String>,
    /// When it was sent, which may be long before a busy listener reads it.
    pub(super) sent_at: Option<Timestamp>,
    pub(super) payload: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum DeliveryOrigin {
    Hook { harness: String },
    Acp { connection: String, session: String },
    AcpClosed { connection: String, session: String },
}

#[derive(Serialize, Deserialize)]
struct FrameHeader {
    offshoot: u32,
    from: DeliveryOrigin,
    terminal: Option<String>,
    at: Timestamp,
    bytes: usize,
}

impl Delivery {
    /// The JSON that this harness gave to a hook.
    pub fn hook(harness: impl Into<String>, payload: impl Into<Vec<u8>>) -> Self {
        Self::new(DeliveryOrigin::Hook { harness: harness.into() }, payload.into())
    }

    pub(super) fn new(origin: DeliveryOrigin, payload: Vec<u8>) -> Self {
        Self { origin, terminal: None, sent_at: None, payload }
    }

    /// Names the terminal that the agent runs in. An empty or overlong id names none.
    #[must_use]
    pub fn in_terminal(mut self, id: impl Into<String>) -> Self {
        self.terminal = Some(id.into()).filter(|id| is_valid_id(id));
        self
    }

    /// The terminal that the agent runs in, if it was named.
    pub fn terminal_id(&self) -> Option<&str> {
        self.terminal.as_deref()
    }

    /// The payload or message, as it was given.
    pub fn payload(&self) -> &[u8] {
        &self.payload
    }

    pub(super) fn is_hook(&self) -> bool {
        matches!(self.origin, DeliveryOrigin::Hook { .. })
    }

    pub(super) fn event_time(&self, now: Timestamp) -> Timestamp {
        self.sent_at.map_or(now, |sent| sent.min(now))
    }

    /// `None` if it is too long for a listener to take.
    pub(super) fn encode(&self, now: Timestamp) -> Option<Vec<u8>> {
        let (from, terminal, bytes) = (self.origin.clone(), self.terminal.clone(), self.payload.len());
        let header = FrameHeader { offshoot: FRAME_VERSION, from, terminal, at: self.sent_at.unwrap_or(now), bytes };
        let header = serde_json::to_vec(&header).ok().filter(|_| bytes <= MAX_LINE_BYTES)?;
        Some([&header, &b"\n"[..], &self.payload].concat())
    }

    /// `None` at the end of the input, and for anything but a whole delivery.
    pub(super) fn read(input: &mut impl BufRead) -> Option<Self> {
        let (mut line, mut payload) = (Vec::new(), Vec::new());
        input.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line).ok()?;
        let header: FrameHeader = serde_json::from_slice(&line).ok()?;
        if header.offshoot != FRAME_VERSION || header.bytes > MAX_LINE_BYTES {
            return None;
        }
        let is_complete = input.take(header.bytes as u64).read_to_end(&mut payload).ok()? == header.bytes;
        is_complete.then_some(Self {
            origin: header.from,
            terminal: header.terminal,
            sent_at: Some(header.at),
            payload,
        })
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

    /// A hook of one release may call a listener of another.
    const FRAME: &str =
        concat!(r#"{"offshoot":1,"from":{"hook":{"harness":"claude"}},"terminal":"t1","at":1000,"bytes":3}"#, "\n{\n}");

    #[test]
    fn the_bytes_on_the_channel_stay_as_they_are() {
        let (delivery, at) = (Delivery::hook("claude", "{\n}").in_terminal("t1"), Timestamp::from_millis(1000));
        assert_eq!(String::from_utf8(delivery.encode(at).unwrap()).unwrap(), FRAME);
        assert_eq!(Delivery::read(&mut FRAME.as_bytes()), Some(Delivery { sent_at: Some(at), ..delivery }));
    }

    #[test]
    fn a_cut_newer_or_overlong_delivery_is_refused() {
        let cuts = (0..FRAME.len()).map(|length| FRAME[..length].to_owned());
        for frame in cuts.chain([FRAME.replace(":1,", ":2,"), FRAME.replace(":3}", ":99999999999}")]) {
            assert_eq!(Delivery::read(&mut frame.as_bytes()), None, "{frame}");
        }
    }
}
