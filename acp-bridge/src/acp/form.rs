//! Defines [`Form`], the variant of ACP that is sent to a client, and chooses it from the client's `initialize`
//! request.

use serde_json::Value;

/// The variant of ACP that a client understands: the protocol version, and how subagents and notices are sent.
///
/// ```
/// use offshoot_acp_bridge::acp::Form;
/// use serde_json::json;
///
/// let params = json!({"protocolVersion": 1, "clientCapabilities": {"subagents": {}}});
/// assert_eq!(Form::negotiate(&params), Some(Form::NATIVE));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias("capabilities", "dialect"))]
pub struct Form {
    pub(super) v2: bool,
    /// Each child has an ACP session of its own.
    pub(super) native: bool,
    /// The client accepts `notice` updates.
    pub(super) notices: bool,
}

impl Form {
    /// Version 1, with all updates on the root's session. A child's updates carry the id of the tool call that launched
    /// it.
    pub const FLAT: Self = Self { v2: false, native: false, notices: false };
    /// Version 1, with a separate session for each child.
    pub const NATIVE: Self = Self { native: true, ..Self::FLAT };
    /// Version 2. The output follows the protocol's preview, and may change with it.
    pub const V2: Self = Self { v2: true, native: true, notices: true };

    /// Chooses the best form for the client that sent these `initialize` parameters. Returns `None` if
    /// `protocolVersion` is missing or is not a whole number of at least 1.
    pub fn negotiate(params: &Value) -> Option<Self> {
        let declares = |capability| params["clientCapabilities"].pointer(capability).is_some_and(Value::is_object);
        match params["protocolVersion"].as_u64()? {
            0 => None,
            1 => Some(Self { v2: false, native: declares("/subagents"), notices: declares("/session/notices") }),
            _ => Some(Self::V2),
        }
    }

    /// The `protocolVersion` to put in the response to `initialize`.
    pub fn protocol_version(self) -> u16 {
        if self.v2 { 2 } else { 1 }
    }
}
