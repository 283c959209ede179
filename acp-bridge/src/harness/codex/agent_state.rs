//! What a parent is told of a child.

use std::borrow::Cow;

use offshoot_sdk::Status;
use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::StatusReport;

use super::records::{Payload, State, embedded};

#[derive(Debug, PartialEq, Eq)]
pub(super) enum AgentState {
    Working,
    Answered(String),
    Errored(String),
    Interrupted,
    /// Its turn is over, and nothing says how.
    Gone,
}

impl AgentState {
    /// From a word, `{"completed": text}`, `{"errored": text}`, or the stream's `{"status": word, "message": text}`.
    pub fn of(state: Lazy<'_>) -> Option<Self> {
        let State { completed, errored, status, message } = state.object();
        let keyed =
            [("completed", completed), ("errored", errored)].into_iter().find(|(_, text)| !text.json().is_empty());
        let (word, text) = match keyed {
            Some((word, text)) => (word.into(), text.str()),
            None => (state.str().or_else(|| status.str())?, message.str()),
        };
        Some(match (&*word, text.as_deref()) {
            ("pending_init" | "running", _) => Self::Working,
            ("interrupted", _) | ("errored", Some("Interrupted")) => Self::Interrupted,
            ("errored", text) => Self::Errored(explain(text.unwrap_or_default())),
            ("completed", Some(answer)) => Self::Answered(answer.to_owned()),
            // Early releases report a failure as completed with no answer.
            ("completed" | "shutdown" | "not_found", _) => Self::Gone,
            _ => return None,
        })
    }

    pub fn outcome(&self) -> Option<StatusReport> {
        match self {
            Self::Answered(_) => Some(Status::Completed.into()),
            Self::Errored(error) => Some(StatusReport::new(Status::Failed).message(error.as_str())),
            Self::Interrupted => Some(Status::Cancelled.into()),
            Self::Working | Self::Gone => None,
        }
    }
}

/// The sentence in an error, which is often the API's JSON body.
pub(super) fn explain(error: &str) -> String {
    let body: Payload<'_> = embedded(error).object();
    let inner = body.error.object::<State<'_>>().message.filled();
    inner.or_else(|| body.message.filled()).map_or_else(|| error.to_owned(), Cow::into_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_state_is_read() {
        let cases = [
            (r#""pending_init""#, Some(AgentState::Working)),
            (r#"{"completed": "Yes."}"#, Some(AgentState::Answered("Yes.".into()))),
            (r#"{"completed": null}"#, Some(AgentState::Gone)),
            (r#"{"errored": "Interrupted"}"#, Some(AgentState::Interrupted)),
            (r#"{"errored": "{\"error\": {\"message\": \"No.\"}}"}"#, Some(AgentState::Errored("No.".into()))),
            (r#"{"status": "errored", "message": "No."}"#, Some(AgentState::Errored("No.".into()))),
            (r#""dreaming""#, None),
        ];
        for (json, expected) in cases {
            assert_eq!(AgentState::of(embedded(json)), expected, "{json}");
        }
    }
}
