//! What a parent is told of a child.

use std::borrow::Cow;

use offshoot_sdk::Status;
use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::StatusReport;

use super::records::{Payload, StateFields, parse_embedded};

#[derive(Debug, PartialEq, Eq)]
pub(super) enum ChildState {
    Running,
    Completed(String),
    Errored(String),
    Interrupted,
    /// Its turn is over, and nothing says how.
    EndedUnknown,
}

impl ChildState {
    /// From a word, `{"completed": text}`, `{"errored": text}`, or the stream's `{"status": word, "message": text}`.
    pub fn parse(state: Lazy<'_>) -> Option<Self> {
        let StateFields { completed, errored, status, message } = state.object();
        let keyed =
            [("completed", completed), ("errored", errored)].into_iter().find(|(_, text)| !text.json().is_empty());
        let (name, text) = match keyed {
            Some((name, text)) => (name.into(), text.str()),
            None => (state.str().or_else(|| status.str())?, message.str()),
        };
        Some(match (&*name, text.as_deref()) {
            ("pending_init" | "running", _) => Self::Running,
            ("interrupted", _) | ("errored", Some("Interrupted")) => Self::Interrupted,
            ("errored", text) => Self::Errored(error_message(text.unwrap_or_default())),
            ("completed", Some(answer)) => Self::Completed(answer.to_owned()),
            // Early releases report a failure as completed with no answer.
            ("completed" | "shutdown" | "not_found", _) => Self::EndedUnknown,
            _ => return None,
        })
    }

    pub fn outcome(&self) -> Option<StatusReport> {
        match self {
            Self::Completed(_) => Some(Status::Completed.into()),
            Self::Errored(error) => Some(StatusReport::new(Status::Failed).message(error.as_str())),
            Self::Interrupted => Some(Status::Cancelled.into()),
            Self::Running | Self::EndedUnknown => None,
        }
    }
}

/// The sentence in an error, which is often the API's JSON body.
pub(super) fn error_message(error: &str) -> String {
    let body: Payload<'_> = parse_embedded(error).object();
    let inner = body.error.object::<StateFields<'_>>().message.filled();
    inner.or_else(|| body.message.filled()).map_or_else(|| error.to_owned(), Cow::into_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_a_state_is_parsed() {
        let cases = [
            (r#""pending_init""#, Some(ChildState::Running)),
            (r#"{"completed": "Yes."}"#, Some(ChildState::Completed("Yes.".into()))),
            (r#"{"completed": null}"#, Some(ChildState::EndedUnknown)),
            (r#"{"errored": "Interrupted"}"#, Some(ChildState::Interrupted)),
            (r#"{"errored": "{\"error\": {\"message\": \"No.\"}}"}"#, Some(ChildState::Errored("No.".into()))),
            (r#"{"status": "errored", "message": "No."}"#, Some(ChildState::Errored("No.".into()))),
            (r#""dreaming""#, None),
        ];
        for (json, expected) in cases {
            assert_eq!(ChildState::parse(parse_embedded(json)), expected, "{json}");
        }
    }
}
