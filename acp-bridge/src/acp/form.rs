use serde_json::Value;

/// Which updates a client understands.
///
/// ```
/// use offshoot_acp_bridge::acp::Form;
/// use serde_json::json;
///
/// let params = json!({"protocolVersion": 1, "clientCapabilities": {"subagents": {}}});
/// assert_eq!(Form::negotiate(&params), Some(Form::NATIVE));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Form {
    pub(super) v2: bool,
    pub(super) native: bool,
    pub(super) notices: bool,
}

impl Form {
    /// Version 1 with everything on the root's session, and each child's updates tagged with its launch.
    pub const FLAT: Self = Self { v2: false, native: false, notices: false };
    /// Version 1 with a session for each child.
    pub const NATIVE: Self = Self { native: true, ..Self::FLAT };
    /// Version 2. The output follows the protocol's preview, and may change with it.
    pub const V2: Self = Self { v2: true, native: true, notices: true };

    /// The best form for the client that sent these `initialize` parameters. `None` if they ask for no version from 1 up.
    pub fn negotiate(params: &Value) -> Option<Self> {
        let declares = |capability| params["clientCapabilities"].pointer(capability).is_some_and(Value::is_object);
        match params["protocolVersion"].as_u64()? {
            0 => None,
            1 => Some(Self { v2: false, native: declares("/subagents"), notices: declares("/session/notices") }),
            _ => Some(Self::V2),
        }
    }

    /// The `protocolVersion` to answer with.
    pub fn protocol_version(self) -> u16 {
        if self.v2 { 2 } else { 1 }
    }
}
