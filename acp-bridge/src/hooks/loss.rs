//! Describes deliveries that could not be passed on. A small notice takes the place of each, and the router turns the
//! notice into a diagnostic.

use std::collections::BTreeMap;
use std::fmt;

use offshoot_sdk::limits::MAX_LINE_BYTES;
use offshoot_sdk::{Diagnostic, DiagnosticKind};
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

/// The longest field that a notice keeps. This is enough for the path of a transcript.
const MAX_FIELD_BYTES: usize = 4096;

/// The number of fields that a notice keeps. Real payloads have about ten.
const MAX_FIELDS: usize = 64;

/// Why a delivery was lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum LossReason {
    TooLarge,
    FellBehind,
    #[serde(other)]
    Incomplete,
}

impl LossReason {
    /// `what` is the subject of the message, such as "a hook's payload".
    pub fn diagnostic(self, what: &str) -> Diagnostic {
        let reason = match self {
            Self::TooLarge => format!("it was larger than {} MiB", MAX_LINE_BYTES >> 20),
            Self::FellBehind => "too much was waiting to be read".to_owned(),
            Self::Incomplete => "only a part of it arrived".to_owned(),
        };
        Diagnostic::new(DiagnosticKind::Limit, format!("{what} was lost, because {reason}"))
    }
}

/// Returns a JSON object with the short top-level fields of a payload that may be cut off. A harness finds the session
/// in it as it would in the whole payload.
///
/// For example, `{"session_id": "s", "output": "xx` gives `{"session_id":"s"}`.
pub(super) fn short_fields(payload: &[u8]) -> Vec<u8> {
    let payload = payload.strip_prefix(b"\xef\xbb\xbf").unwrap_or(payload);
    let mut fields = BTreeMap::new();
    // The error at the place of the cut is expected. The fields before it have been collected by then.
    let _ = serde_json::Deserializer::from_slice(payload).deserialize_map(ShortFields(&mut fields));
    serde_json::to_vec(&fields).unwrap_or_default()
}

struct ShortFields<'a, 'de>(&'a mut BTreeMap<String, &'de RawValue>);

impl<'de> Visitor<'de> for ShortFields<'_, 'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while self.0.len() < MAX_FIELDS
            && let Some((key, value)) = map.next_entry::<String, &RawValue>()?
        {
            if key.len() + value.get().len() <= MAX_FIELD_BYTES {
                self.0.insert(key, value);
            }
        }
        Ok(())
    }
}
