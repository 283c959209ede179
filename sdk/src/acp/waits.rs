//! Tracks the requests in which an agent waits for the user: permission requests and questions. A request lasts until
//! it is answered or withdrawn, or until its call, its agent's turn or the connection ends.

use serde_json::Value;

use super::Normalizer;
use super::dialect::UpdateReader;
use super::forms;
use super::rpc::id_key;
use super::updates::ParsedUpdate;
use super::wire::{Params, RpcResult, Update, WireOption, wire};
use crate::decode::Lazy;
use crate::ids::{AgentId, ToolCallId};
use crate::model::{DiagnosticKind, Permission, PermissionOption, Question, Status};

/// The most requests that can be pending, which bounds memory. An agent normally asks about only a few calls at a time.
/// At this limit, the normalizer assumes that the oldest request got an answer that it did not see.
const MAX_WAITS: usize = 256;

wire! {
    /// What a permission request of protocol version 2 is about: a tool call, or a command.
    Subject { tool_call, tool_call_id, command }
}

/// A request that has no answer yet.
#[derive(Debug)]
pub(super) struct Wait {
    /// The id of the request, as `id_key` gives it.
    id: String,
    request: UserRequest,
}

#[derive(Clone, Debug)]
enum UserRequest {
    Permission(Permission),
    Question(Question),
}

impl Wait {
    pub fn agent(&self) -> &AgentId {
        match &self.request {
            UserRequest::Permission(permission) => &permission.agent_id,
            UserRequest::Question(question) => &question.agent_id,
        }
    }

    fn call(&self) -> Option<&ToolCallId> {
        match &self.request {
            UserRequest::Permission(permission) => permission.tool_call_id.as_ref(),
            UserRequest::Question(question) => question.tool_call_id.as_ref(),
        }
    }
}

impl Normalizer {
    /// Emits a permission request and its tool call. Protocol version 1 has the call in `toolCall`. Version 2 has a
    /// title of its own, and the call or a command in `subject`.
    pub(super) fn on_permission_request(&mut self, session: &AgentId, id: Lazy<'_>, params: &Params<'_>) {
        let subject: Subject<'_> = params.subject.object();
        let sent: Update<'_> = if subject.tool_call.is_some() { subject.tool_call } else { params.tool_call }.object();
        let parsed = ParsedUpdate::from(&sent);
        let call = sent.tool_call_id.filled().or(subject.tool_call_id.filled()).map(ToolCallId::from);
        let named_agent = self.target_agent(session, &parsed);
        let agent = self.asking_agent(named_agent, call.as_ref());
        if sent.tool_call_id.filled().is_some() {
            // A request does not start a turn: it may come from a background child that it does not name.
            self.on_tool_update(session, &agent, &parsed, false);
        }
        let option = |option: Lazy<'_>| {
            let option: WireOption<'_> = option.object();
            Some(PermissionOption::new(
                option.option_id.str()?,
                option.name.str().unwrap_or_default(),
                option.kind.str().unwrap_or_default(),
            ))
        };
        let options = params.options.items().into_iter().filter_map(option).collect();
        let call_title = || self.calls.open_call(&agent, call.as_ref()?)?.title.clone();
        let title = params.title.filled().or(sent.title.filled()).map(String::from).or_else(call_title);
        let description = match (params.description.filled(), subject.command.filled()) {
            (Some(text), Some(command)) if !text.contains(&*command) => Some(format!("{text}\n{command}").into()),
            (text, command) => text.or(command),
        };
        let mut request = Permission::new(request_id(id), &agent, options).tool_call_id(call).description(description);
        request.fields = parsed.meta.dialects.permission_fields().unwrap_or_default();
        self.start_wait(id, UserRequest::Permission(request.title(title.clone())), title);
    }

    /// Emits the question in an `elicitation/create` request.
    pub(super) fn on_question(&mut self, session: &AgentId, id: Lazy<'_>, params: &Params<'_>) {
        let call = params.tool_call_id.filled().map(ToolCallId::from);
        let agent = self.asking_agent(session.clone(), call.as_ref());
        let message = params.message.filled().map(String::from);
        let question = Question::new(request_id(id), agent, forms::fields(params.requested_schema));
        let question = question.tool_call_id(call).message(message.clone()).url(params.url.filled());
        self.start_wait(id, UserRequest::Question(question), message);
    }

    /// Returns the agent that a request comes from. Some agents, such as Qwen Code, ask about a child's call on the
    /// root's session, and do not name the child. So a request that seems to be the root's belongs to the agent that
    /// has that call open.
    fn asking_agent(&self, named: AgentId, call: Option<&ToolCallId>) -> AgentId {
        match call.and_then(|call| self.calls.latest_owner(call)) {
            Some(owner) if named == AgentId::root() => owner.clone(),
            _ => named,
        }
    }

    fn start_wait(&mut self, id: Lazy<'_>, request: UserRequest, message: Option<String>) {
        let wait = Wait { id: id_key(id), request };
        // An id is used again only after its request was answered.
        if id.is_some() {
            self.withdraw_wait(&wait.id);
        }
        if self.waits.len() == MAX_WAITS {
            let message = format!("more than {MAX_WAITS} requests waited for the user, so the oldest were dropped");
            self.emit_diagnostic(DiagnosticKind::Limit, message);
            self.resolve_wait(0, &RpcResult::default());
        }
        let agent = wait.agent().clone();
        self.emit_request(&agent, wait.request.clone());
        self.waits.push(wait);
        let turn = self.turn(&agent);
        if turn.status != Some(Status::Waiting) {
            turn.status_after_wait = Some(turn.status.unwrap_or(Status::Running));
        }
        self.set_status(&agent, Status::Waiting, message.map(Into::into));
    }

    /// Handles the client's answer to a request, or its error, for which `result` is empty. Returns whether the request
    /// was still open.
    pub(super) fn on_wait_response(&mut self, id: &str, result: &RpcResult<'_>) -> bool {
        let Some(index) = self.waits.iter().position(|wait| wait.id == id) else { return false };
        self.resolve_wait(index, result);
        true
    }

    pub(super) fn withdraw_wait(&mut self, id: &str) {
        self.on_wait_response(id, &RpcResult::default());
    }

    /// Resolves the requests about a call that has ended, or that has started to run.
    ///
    /// If the client's answers are not seen, a call that runs must have been allowed. Otherwise only the answer counts,
    /// because some agents report a call as `in_progress` while they still wait.
    pub(super) fn resolve_waits_of_call(&mut self, agent: &AgentId, call: &ToolCallId, has_ended: bool) {
        let infers_answer = !self.sees_client;
        self.resolve_waits(|wait| {
            let is_permission = matches!(wait.request, UserRequest::Permission(_));
            wait.agent() == agent && wait.call() == Some(call) && (has_ended || (infers_answer && is_permission))
        });
    }

    /// Resolves requests without an answer.
    pub(super) fn resolve_waits(&mut self, has_ended: impl Fn(&Wait) -> bool) {
        while let Some(index) = self.waits.iter().position(&has_ended) {
            self.resolve_wait(index, &RpcResult::default());
        }
    }

    /// Emits the request at `index` as resolved. After its last request, the agent returns to its earlier status,
    /// unless it has reported a state of its own since.
    fn resolve_wait(&mut self, index: usize, answer: &RpcResult<'_>) {
        let mut wait = self.waits.remove(index);
        let agent = wait.agent().clone();
        match &mut wait.request {
            UserRequest::Permission(permission) => {
                permission.pending = false;
                permission.selected_option_id =
                    answer.outcome.object::<WireOption<'_>>().option_id.str().map(Into::into);
                forms::add_answers(&mut permission.fields, answer.answers);
            }
            UserRequest::Question(question) => {
                question.pending = false;
                question.action = answer.action.filled().map(Into::into);
                forms::add_answers(&mut question.fields, answer.content);
            }
        }
        self.emit_request(&agent, wait.request);
        if self.waits.iter().all(|wait| *wait.agent() != agent)
            && let Some(status) = self.turn(&agent).status_after_wait.take()
            && self.turn(&agent).status == Some(Status::Waiting)
        {
            self.set_status(&agent, status, None);
        }
    }

    /// Requests are never replayed, so one that arrives during a replay is live.
    fn emit_request(&mut self, agent: &AgentId, request: UserRequest) {
        match request {
            UserRequest::Permission(permission) => self.emit_at(agent, permission, self.at),
            UserRequest::Question(question) => self.emit_at(agent, question, self.at),
        }
    }
}

/// Returns a request's id as it was sent. JSON-RPC allows only a number or a string.
fn request_id(id: Lazy<'_>) -> Value {
    id.parse::<Value>().filter(|id| id.is_number() || id.is_string()).unwrap_or_default()
}
