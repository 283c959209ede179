//! `HookEnvelope`: the few facts in a hook's payload that are needed to find its session, before the payload is
//! decoded.

use std::path::PathBuf;

use offshoot_sdk::decode::Lazy;
use serde::Deserialize;

/// Which session a hook's payload is about. See [`Harness::hook_envelope`](super::Harness::hook_envelope).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HookEnvelope {
    pub(crate) session_id: String,
    pub(crate) transcript: Option<PathBuf>,
    pub(crate) is_from_child: bool,
    pub(crate) moment: Option<SessionMoment>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SessionMoment {
    Start,
    Prompt,
    End,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct CommonFields<'a> {
    session_id: Lazy<'a>,
    hook_event_name: Lazy<'a>,
    agent_id: Lazy<'a>,
    transcript_path: Lazy<'a>,
}

impl HookEnvelope {
    /// A payload of the root session with this id.
    pub fn new(session_id: impl Into<String>) -> Self {
        Self { session_id: session_id.into(), transcript: None, is_from_child: false, moment: None }
    }

    /// Reads the form that several harnesses share: `session_id`, `transcript_path`, `agent_id` in a child's payloads,
    /// and a `hook_event_name` of `SessionStart`, `UserPromptSubmit` or `SessionEnd`. `None` if there is no
    /// `session_id`.
    pub fn from_common_form(payload: &[u8]) -> Option<Self> {
        let fields: CommonFields<'_> = serde_json::from_slice(payload).ok()?;
        let moment = match fields.hook_event_name.str().as_deref() {
            Some("SessionStart") => Some(SessionMoment::Start),
            Some("UserPromptSubmit") => Some(SessionMoment::Prompt),
            Some("SessionEnd") => Some(SessionMoment::End),
            _ => None,
        };
        Some(Self {
            session_id: fields.session_id.str()?.into_owned(),
            transcript: fields.transcript_path.str().map(|path| path.into_owned().into()),
            is_from_child: fields.agent_id.filled().is_some(),
            moment,
        })
    }

    /// Names the transcript that the payload mentions. In a child's payload it may be the child's own. The path is
    /// checked before anything opens it.
    #[must_use]
    pub fn transcript(mut self, path: impl Into<PathBuf>) -> Self {
        self.transcript = Some(path.into());
        self
    }

    /// Says that the hook ran inside a child. Such a payload never starts, prompts or ends the session.
    #[must_use]
    pub fn in_child(mut self) -> Self {
        self.is_from_child = true;
        self
    }

    /// Says that the session was started or resumed.
    #[must_use]
    pub fn starts_session(self) -> Self {
        Self { moment: Some(SessionMoment::Start), ..self }
    }

    /// Says that the root was given a prompt.
    #[must_use]
    pub fn prompts_session(self) -> Self {
        Self { moment: Some(SessionMoment::Prompt), ..self }
    }

    /// Says that the session was closed.
    #[must_use]
    pub fn ends_session(self) -> Self {
        Self { moment: Some(SessionMoment::End), ..self }
    }
}
