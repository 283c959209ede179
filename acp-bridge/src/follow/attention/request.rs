//! `InputRequest`: one thing for which a session waits on a person, whichever source has reported it.

use offshoot_sdk::{Agent, AgentId, Session, Source, Status, Timestamp, ToolCallId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::excerpt;

/// Who asks a person for input, and what for. The agent's `pendingPermissions` and `pendingQuestions` have the details.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct InputRequest {
    /// The agent that asks.
    pub agent_id: AgentId,
    /// That agent's title. Absent if the root asks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent_title: Option<String>,
    /// What kind of input is needed.
    pub kind: InputKind,
    /// What needs permission, or the question. It is cut after 500 characters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    /// The tool call that the request is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_call_id: Option<ToolCallId>,
    /// When the agent began to wait, if its source says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub since: Option<Timestamp>,
}

/// The kind of input that an agent waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum InputKind {
    /// Permission for a tool call.
    Permission,
    /// The answer to a question.
    Question,
    /// The harness shows that the agent waits, but not for which kind of input.
    #[serde(other)]
    Unknown,
}

/// A request, with what else helps to recognize it in the session's next row.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::follow) struct OpenRequest {
    pub request: InputRequest,
    /// The request's id on a connection.
    id: Option<Value>,
    /// When the dialog opened, if only the harness's process has reported it.
    dialog_at: Option<Timestamp>,
}

impl OpenRequest {
    /// All open requests of a session, in tree order.
    pub fn all(session: &Session) -> Vec<Self> {
        let waiting = session.agents.iter().filter(|agent| agent.status == Status::Waiting);
        let mut requests: Vec<_> = waiting.flat_map(Self::of_agent).collect();
        // A process does not say which agent its dialog is for. If that is guessed wrongly, a request that a hook has
        // described would be listed twice.
        if requests.iter().any(|open| open.dialog_at.is_none()) {
            requests.retain(|open| open.dialog_at.is_none());
        }
        requests
    }

    fn of_agent(agent: &Agent) -> Vec<Self> {
        let open = |kind, subject: Option<&String>, call: &Option<ToolCallId>, id: &Value| Self {
            request: InputRequest {
                agent_id: agent.id.clone(),
                agent_title: agent.parent_id.as_ref().map(|_| agent.title.clone()),
                kind,
                subject: subject.and_then(|text| excerpt(text)),
                tool_call_id: call.clone(),
                since: agent.evidence.as_ref().and_then(|evidence| evidence.at),
            },
            id: Some(id).filter(|id| !id.is_null()).cloned(),
            dialog_at: None,
        };
        let mut requests = Vec::new();
        for permission in &agent.pending_permissions {
            let subject = permission.title.as_ref().or(permission.description.as_ref()).or(agent.activity.as_ref());
            requests.push(open(InputKind::Permission, subject, &permission.tool_call_id, &permission.request_id));
        }
        for question in &agent.pending_questions {
            let first = question.fields.first().and_then(|field| field.text.as_ref().or(field.title.as_ref()));
            let subject = question.message.as_ref().or(first);
            requests.push(open(InputKind::Question, subject, &question.tool_call_id, &question.request_id));
        }
        if requests.is_empty() {
            let evidence = agent.evidence.as_ref();
            let subject = agent.activity.as_ref().or(evidence.and_then(|evidence| evidence.message.as_ref()));
            let dialog = evidence.filter(|evidence| evidence.source == Source::Process);
            let dialog_at = dialog.and_then(|evidence| evidence.at);
            requests.push(Self { dialog_at, ..open(InputKind::Unknown, subject, &None, &Value::Null) });
        }
        requests
    }

    /// Whether these may be two reports of one request. Sources describe a request in different words and with
    /// different ids. For example, a process says only that a dialog is open, and a hook then names the call.
    pub fn may_be(&self, other: &Self) -> bool {
        let (this, that) = (&self.request, &other.request);
        if let (Some(id), Some(other_id)) = (&self.id, &other.id) {
            id == other_id
        } else if let (Some(at), Some(other_at)) = (self.dialog_at, other.dialog_at) {
            // A process may state a new time for the dialog that is already open.
            at == other_at || this.subject == that.subject
        } else if let (Some(call), Some(other_call)) = (&this.tool_call_id, &that.tool_call_id) {
            call == other_call
        } else if self.dialog_at.is_some() || other.dialog_at.is_some() {
            true
        } else {
            let is_from_another_source = this.kind != that.kind || self.id.is_some() != other.id.is_some();
            this.agent_id == that.agent_id
                && (this.subject == that.subject || this.kind == InputKind::Unknown || is_from_another_source)
        }
    }
}
