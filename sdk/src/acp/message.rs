//! The public types in which a caller passes ACP messages: who sent one, and the forms that it can have.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The side of an ACP connection that sent a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[doc(alias("sender", "direction", "peer"))]
#[expect(clippy::exhaustive_enums, reason = "a connection has two ends")]
pub enum Side {
    /// The editor or frontend.
    Client,
    /// The coding agent.
    Agent,
}

/// A value that holds one ACP message: JSON text, its bytes, a parsed [`Value`], or any value inside [`Serialized`].
pub trait AcpMessage {
    /// Returns the message as JSON text.
    fn to_json(&self) -> Cow<'_, [u8]>;
}

impl AcpMessage for [u8] {
    fn to_json(&self) -> Cow<'_, [u8]> {
        self.into()
    }
}

impl<const N: usize> AcpMessage for [u8; N] {
    fn to_json(&self) -> Cow<'_, [u8]> {
        self.as_slice().into()
    }
}

impl AcpMessage for Vec<u8> {
    fn to_json(&self) -> Cow<'_, [u8]> {
        self.into()
    }
}

impl AcpMessage for str {
    fn to_json(&self) -> Cow<'_, [u8]> {
        self.as_bytes().into()
    }
}

impl AcpMessage for String {
    fn to_json(&self) -> Cow<'_, [u8]> {
        self.as_bytes().into()
    }
}

impl AcpMessage for Value {
    fn to_json(&self) -> Cow<'_, [u8]> {
        self.to_string().into_bytes().into()
    }
}

impl<T: AcpMessage + ?Sized> AcpMessage for &T {
    fn to_json(&self) -> Cow<'_, [u8]> {
        T::to_json(self)
    }
}

/// Makes an [`AcpMessage`] of any value that serializes as one, such as a JSON-RPC message or a `SessionNotification`
/// of the `agent-client-protocol` crate. A value that fails to serialize gives a diagnostic.
#[derive(Clone, Copy, Debug)]
#[expect(clippy::exhaustive_structs, reason = "callers construct this wrapper")]
pub struct Serialized<T>(pub T);

impl<T: Serialize> AcpMessage for Serialized<T> {
    fn to_json(&self) -> Cow<'_, [u8]> {
        // Null is no message, so the reader reports it.
        serde_json::to_vec(&self.0).map_or(Cow::Borrowed(b"null"), Cow::Owned)
    }
}
