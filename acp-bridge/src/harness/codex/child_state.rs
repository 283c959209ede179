//! Parses a child's state as Codex gives it to the parent, for example in the result of `wait`, and maps it to a
//! status. Also extracts the message from Codex's error strings.

use std::borrow::Cow;

use offshoot_sdk::Status;
use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::StatusReport;

use super::records::{Payload, StateFields, parse_embedded};

#[derive(Debug, PartialEq, Eq)]
pub(super) enum ChildState {
    Running,
    /// Holds the child's final answer.
    Completed(String),
    Errored(String),
    Interrupted,
    /// The child's turn has ended, but the outcome is not known.
    EndedUnknown,
}

impl ChildState {
    /// Parses any of the forms of a state: a string such as `"running"`, `{"completed": text}`, `{"errored": text}`, or
    /// `{"status": name, "message": text}` from `codex exec --json`. An unknown state gives `None`.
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

    /// The final status, or `None` if the child is running or its outcome is not known.
    pub fn outcome(&self) -> Option<StatusReport> {
        match self {
            Self::Completed(_) => Some(Status::Completed.into()),
            Self::Errored(error) => Some(StatusReport::new(Status::Failed).message(error.as_str())),
            Self::Interrupted => Some(Status::Cancelled.into()),
            Self::Running | Self::EndedUnknown => None,
        }
    }
}

/// Extracts the readable message from an error string, which is often the API's JSON body. For example, `{"error":
/// {"message": "No."}}` gives `No.`. Any other text is returned unchanged.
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
