//! Handles the ACP requests of one client of the replay agent, and keeps track of the sessions that the client has
//! open.

use std::io::Write;
use std::thread::Scope;

use offshoot_sdk::decode::{Line, repair};
use offshoot_sdk::limits::MAX_FOLLOWED_SESSIONS;
use offshoot_sdk::{Catalog, Reducer};
use serde_json::{Value, json};

use super::listing::list;
use super::live::{OpenedSession, StreamingSession};
use super::rpc::{self, MessageWriter, RpcError, required_string, response};
use crate::Bridge;
use crate::acp::Form;
use crate::follow::Follower;

const READ_ONLY_MESSAGE: &str =
    "Offshoot is read-only: it replays the sessions of other agents. Open one from the list of earlier sessions.";

pub(super) struct ClientConnection<'scope, 'env, W: Write> {
    bridge: &'env Bridge,
    catalog: &'env Catalog,
    writer: &'env MessageWriter<W>,
    threads: &'scope Scope<'scope, 'env>,
    /// The negotiated form, or `None` before `initialize`.
    form: Option<Form>,
    /// Sessions that were just opened. They start streaming after the response has been sent.
    opened: Vec<OpenedSession>,
    /// The sessions that are streaming, oldest first.
    streaming: Vec<StreamingSession<'scope>>,
}

impl<'scope, 'env, W: Write + Send> ClientConnection<'scope, 'env, W> {
    pub fn new(
        bridge: &'env Bridge,
        catalog: &'env Catalog,
        writer: &'env MessageWriter<W>,
        threads: &'scope Scope<'scope, 'env>,
    ) -> Self {
        Self { bridge, catalog, writer, threads, form: None, opened: Vec::new(), streaming: Vec::new() }
    }

    /// Handles one line from the client, which is a single message or a batch, and sends the response.
    pub fn receive(&mut self, line: Line<'_>) {
        let mut answer = |message: &Value| rpc::dispatch(message, |method, params| self.handle(method, params));
        let reply = match line.record.map_err(|problem| problem.message).and_then(parse) {
            Ok(Value::Array(batch)) if !batch.is_empty() => {
                let responses: Vec<_> = batch.iter().filter_map(answer).collect();
                if responses.is_empty() { None } else { Some(Value::from(responses)) }
            }
            Ok(message) => answer(&message),
            Err(problem) => {
                Some(response(&Value::Null, Err(RpcError::new(rpc::PARSE_ERROR, format!("Parse error: {problem}")))))
            }
        };
        if let Some(reply) = &reply {
            self.writer.send(reply);
        }
        // The writer keeps its error, and returns it again when the caller flushes.
        let _ = self.writer.flush();
        for opened in self.opened.drain(..) {
            self.streaming.push(opened.start_streaming(self.writer, self.threads));
        }
    }

    fn handle(&mut self, method: &str, params: &Value) -> Result<Value, RpcError> {
        let form =
            self.form.ok_or_else(|| RpcError::new(rpc::INVALID_REQUEST, "Invalid request: initialize must come first"));
        match method {
            "initialize" => self.initialize(params),
            "session/list" => form.and_then(|_| list(self.bridge, self.catalog, params)),
            "session/load" if !self.form.is_some_and(|form| form.v2) => self.open(form?, params, true),
            "session/resume" => {
                let form = form?;
                self.open(form, params, form.v2 && asks_for_replay(params)?)
            }
            "session/close" => {
                self.close(form.and_then(|_| required_string(params, "sessionId"))?);
                Ok(json!({}))
            }
            "session/new"
            | "session/prompt"
            | "session/fork"
            | "session/delete"
            | "session/set_mode"
            | "session/set_config_option" => Err(RpcError::new(rpc::INVALID_REQUEST, READ_ONLY_MESSAGE)),
            _ => Err(RpcError::new(rpc::METHOD_NOT_FOUND, format!("Method not found: {method}"))),
        }
    }

    fn initialize(&mut self, params: &Value) -> Result<Value, RpcError> {
        let form = Form::negotiate(params).ok_or_else(|| match params["protocolVersion"].as_u64() {
            Some(requested) => RpcError {
                data: json!({"requested": requested, "supported": [1, 2]}),
                ..RpcError::new(rpc::UNSUPPORTED_VERSION, "Unsupported protocol version")
            },
            None => RpcError::new(rpc::INVALID_PARAMS, "Invalid params: `protocolVersion` must be a whole number"),
        })?;
        self.form = Some(form);
        let info = json!({"name": "offshoot", "title": "Offshoot", "version": env!("CARGO_PKG_VERSION")});
        let mut result = if form.v2 {
            json!({"info": info, "capabilities": {"session": {}}})
        } else {
            let sessions = json!({"list": {}, "resume": {}, "close": {}});
            let capabilities = json!({"loadSession": true, "sessionCapabilities": sessions});
            json!({"agentInfo": info, "agentCapabilities": capabilities, "authMethods": []})
        };
        result["protocolVersion"] = form.protocol_version().into();
        Ok(result)
    }

    /// Opens a session by its id or a prefix of it, and sends its history if `replay` is set. A subagent's id is
    /// rejected. If the limit of open sessions is reached, the oldest one is closed.
    fn open(&mut self, form: Form, params: &Value, replay: bool) -> Result<Value, RpcError> {
        let id = required_string(params, "sessionId")?;
        let not_found =
            |problem: String| RpcError::new(rpc::RESOURCE_NOT_FOUND, format!("Session not found: {problem}"));
        let file = self.bridge.find_id(id).map_err(|error| not_found(error.to_string()))?;
        if !file.id().starts_with(id) {
            let problem = format!("Invalid params: `{id}` is a subagent, which is replayed with session {}", file.id());
            return Err(RpcError::new(rpc::INVALID_PARAMS, problem));
        }
        let follower = Follower::start(self.bridge, file, Reducer::new().catalog(self.catalog.clone()));
        let follower = follower.map_err(|error| not_found(error.to_string()))?;
        self.close(id);
        if self.streaming.len() + self.opened.len() >= MAX_FOLLOWED_SESSIONS {
            if self.streaming.is_empty() { drop(self.opened.remove(0)) } else { drop(self.streaming.remove(0)) }
        }
        self.opened.push(OpenedSession::new(id, form, &follower, replay, self.writer));
        Ok(json!({}))
    }

    fn close(&mut self, id: &str) {
        self.opened.retain(|opened| opened.id != id);
        self.streaming.retain(|streaming| streaming.id != id);
    }
}

/// Parses a line as JSON. If that fails, tries again with the text repaired.
fn parse(record: &[u8]) -> Result<Value, String> {
    let repaired = || serde_json::from_str(&repair(record)?).ok();
    serde_json::from_slice(record).or_else(|error| repaired().ok_or_else(|| error.to_string()))
}

fn asks_for_replay(params: &Value) -> Result<bool, RpcError> {
    match &params["replayFrom"] {
        Value::Null => Ok(false),
        from if from["type"] == "start" => Ok(true),
        _ => Err(RpcError::new(rpc::INVALID_PARAMS, "Invalid params: `replayFrom` can only be of type `start`")),
    }
}
