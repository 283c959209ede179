//! Remembers the JSON-RPC requests of a connection that have no response yet, and finds the one that a message refers
//! to. Each side numbers its own requests, so the same id can be pending in both directions.

use std::collections::VecDeque;

use super::message::Side;
use super::rpc::{Body, Incoming, Response, id_key};
use super::wire::{Params, RpcResult};
use crate::decode::Lazy;
use crate::limits::MAX_OPEN_REQUESTS;

/// The methods whose responses are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    Initialize,
    New,
    Fork,
    /// `session/load` or `session/resume`.
    Load,
    /// `session/close` or `session/delete`.
    Close,
    Prompt,
    SetMode,
    SetModel,
    Permission,
    Elicitation,
    TerminalOutput,
    TerminalExit,
    Other,
}

impl Method {
    pub fn of(name: &str) -> Self {
        match name {
            "initialize" => Self::Initialize,
            "session/new" => Self::New,
            "session/fork" => Self::Fork,
            "session/load" | "session/resume" => Self::Load,
            "session/close" | "session/delete" => Self::Close,
            "session/prompt" => Self::Prompt,
            "session/set_mode" => Self::SetMode,
            "session/set_model" => Self::SetModel,
            "session/request_permission" => Self::Permission,
            "elicitation/create" => Self::Elicitation,
            "terminal/output" => Self::TerminalOutput,
            "terminal/wait_for_exit" => Self::TerminalExit,
            _ => Self::Other,
        }
    }

    /// Returns the method that a result answers, if the result has a field that only this method's results have. The
    /// result of a fork looks like that of `New`.
    pub fn of_result(result: &RpcResult<'_>) -> Option<Self> {
        let marks = [
            (result.protocol_version, Self::Initialize),
            (result.stop_reason, Self::Prompt),
            (result.outcome, Self::Permission),
            (result.session_id, Self::New),
            (result.message_id, Self::Prompt),
            (result.action, Self::Elicitation),
            (result.output, Self::TerminalOutput),
            (result.exit_code, Self::TerminalExit),
        ];
        marks.into_iter().find(|(field, _)| field.is_some()).map(|(_, method)| method)
    }

    /// Whether the response gives the id of a session that the request created.
    pub fn creates_session(self) -> bool {
        matches!(self, Self::New | Self::Fork)
    }

    /// Whether the request waits for the user.
    pub fn asks_user(self) -> bool {
        matches!(self, Self::Permission | Self::Elicitation)
    }

    /// Whether a valid result always has one of the fields that `of_result` looks for.
    fn has_marked_result(self) -> bool {
        self.creates_session() || self.asks_user() || matches!(self, Self::Initialize | Self::Prompt)
    }
}

/// Returns the side that calls a method, or `None` if either side may.
pub(super) fn caller_of(method: &str) -> Option<Side> {
    match method {
        "session/update" | "session/request_permission" | "auth/status_update" => Some(Side::Agent),
        "initialize" | "authenticate" | "logout" | "terminal/cancel" => Some(Side::Client),
        _ => match method.split_once('/')?.0 {
            "fs" | "terminal" | "elicitation" => Some(Side::Agent),
            "session" | "auth" | "providers" | "tool_call" => Some(Side::Client),
            _ => None,
        },
    }
}

/// A request that has no response yet.
#[derive(Clone, Debug)]
pub(super) struct Request {
    /// `None` for an extension's method in a log without senders.
    pub from: Option<Side>,
    /// The id, as `id_key` gives it.
    pub id: String,
    pub method: Method,
    /// The session that the request is about, which may be a child's. `None` for a request that creates a session.
    pub session: Option<String>,
    /// The one parameter that is needed to read the response: the working directory of a new session, or the id of a
    /// mode, a terminal or an elicitation.
    pub subject: Option<String>,
    /// The number of the message on its connection.
    position: u64,
}

/// What the earlier messages of a connection say about the current one.
#[derive(Debug)]
pub(super) struct Context {
    /// The sender, as given or inferred.
    pub from: Option<Side>,
    /// The request that the message answers or withdraws. For a question that names a request instead of a session, it
    /// is that request.
    pub request: Option<Request>,
    /// Whether any message of the client has been seen. Many logs hold only the agent's.
    pub sees_client: bool,
}

#[derive(Debug, Default)]
pub(super) struct PendingRequests {
    /// The oldest is at the front.
    requests: VecDeque<Request>,
    message_count: u64,
    sees_client: bool,
}

impl PendingRequests {
    /// Takes note of a message. Call it once for each message, in order.
    pub fn track(&mut self, from: Option<Side>, message: &Incoming<'_>) -> Context {
        self.message_count += 1;
        let (from, request) = match &message.body {
            Body::Call { method, id, params } => {
                let from = from.or_else(|| caller_of(method));
                let referenced = self.find_referenced(from, method, params).cloned();
                if id.is_some() {
                    self.add(from, Method::of(method), *id, params, referenced.as_ref());
                }
                (from, referenced)
            }
            Body::Response(response) => (from, self.take_answered(from, response)),
            _ => (from, None),
        };
        self.sees_client |= from == Some(Side::Client);
        Context { from, request, sees_client: self.sees_client }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Request> {
        self.requests.iter()
    }

    /// Forgets the requests of an earlier connection, when the current message is the `initialize` that starts the next
    /// one.
    pub fn restart(&mut self) {
        self.requests.retain(|request| request.position == self.message_count);
        // If the request is not seen but only its response, the log goes on with the agent's side alone.
        self.sees_client = !self.requests.is_empty();
    }

    fn add(&mut self, from: Option<Side>, method: Method, id: Lazy<'_>, params: &Params<'_>, scope: Option<&Request>) {
        let id = id_key(id);
        self.requests.retain(|request| request.from != from || request.id != id);
        if self.requests.len() >= MAX_OPEN_REQUESTS {
            let unimportant = self.requests.iter().position(|request| request.method == Method::Other);
            self.requests.remove(unimportant.unwrap_or(0));
        }
        let subject = match method {
            Method::New | Method::Fork => params.cwd,
            Method::SetMode => params.mode_id,
            Method::SetModel => params.model_id,
            Method::Elicitation => params.elicitation_id,
            Method::TerminalOutput | Method::TerminalExit => params.terminal_id,
            _ => Lazy::default(),
        };
        let session = match params.session_id.filled() {
            _ if method.creates_session() => None,
            Some(session) => Some(session.into()),
            None => scope.and_then(|request| request.session.clone()),
        };
        let subject = subject.filled().map(Into::into);
        self.requests.push_back(Request { from, id, method, session, subject, position: self.message_count });
    }

    /// Finds the request that the parameters of a call name. The request stays pending, because even a withdrawn
    /// request gets a response.
    fn find_referenced(&self, from: Option<Side>, method: &str, params: &Params<'_>) -> Option<&Request> {
        let mut newest_first = self.requests.iter().rev();
        match method {
            // A side can cancel only its own requests.
            "$/cancel_request" => {
                let id = id_key(params.request_id);
                newest_first.find(|request| request.id == id && from.is_none_or(|from| request.from == Some(from)))
            }
            "elicitation/create" if params.request_id.is_some() => {
                let id = id_key(params.request_id);
                newest_first.find(|request| request.id == id && request.from == Some(Side::Client))
            }
            "elicitation/complete" => {
                let id = params.elicitation_id.filled()?;
                newest_first
                    .find(|request| request.method == Method::Elicitation && request.subject.as_deref() == Some(&id))
            }
            _ => None,
        }
    }

    fn take_answered(&mut self, from: Option<Side>, response: &Response<'_>) -> Option<Request> {
        let id = id_key(response.id);
        let index = match from {
            Some(_) => self.requests.iter().rposition(|request| request.id == id && request.from != from),
            None => self.infer_answered(&id, response),
        };
        self.requests.remove(index?)
    }

    /// Finds the request that a response with no sender answers: the one with its id that fits the result's fields, or
    /// else the most recent one with its id.
    ///
    /// In a log of the agent's side alone, the agent's requests stay pending for ever, and their ids meet those of the
    /// client's unseen requests. For example, `fs/read_text_file` with id 3 is not answered by a later `stopReason`
    /// with id 3. So there, a response that does not fit answers such a request only if it directly follows it.
    fn infer_answered(&self, id: &str, response: &Response<'_>) -> Option<usize> {
        let newest = |fits: &dyn Fn(&Request) -> bool| {
            self.requests.iter().rposition(|request| request.id == id && fits(request))
        };
        let is_plausible = |request: &Request| self.sees_client || request.position + 1 == self.message_count;
        if response.error.is_some() {
            return newest(&|request| is_plausible(request) || request.method.asks_user());
        }
        let result = &response.result;
        match Method::of_result(result) {
            Some(Method::New) => newest(&|request| request.method.creates_session())
                .or_else(|| newest(&|request| request.from != Some(Side::Agent) && self.sees_client)),
            Some(method) => newest(&|request| request.method == method).or_else(|| {
                let is_extension = |request: &Request| request.from.is_none() && self.sees_client;
                newest(&is_extension).filter(|_| method != Method::Prompt)
            }),
            None if result.modes.is_some() || result.config_options.is_some() => {
                newest(&|request| request.from == Some(Side::Client))
            }
            None => newest(&|request| is_plausible(request) && !request.method.has_marked_result())
                .or_else(|| newest(&is_plausible)),
        }
    }
}
