//! Finds the root session that each message of an ACP connection belongs to. One connection can carry many sessions,
//! and a response has only a request id, so pending requests and announced children are tracked.

use std::collections::{HashMap, HashSet, VecDeque};

use offshoot_sdk::decode::{Lazy, repair};
use offshoot_sdk::limits::{MAX_AGENTS, MAX_OPEN_REQUESTS};
use serde_json::json;

use crate::hooks::delivery::is_valid_id;
use crate::session::recording::Side;

/// A message, and the id of the root session that it belongs to.
pub struct SessionMessage {
    pub session: String,
    pub message: Vec<u8>,
    /// The message opens a session or announces a child, so later messages cannot be interpreted without it.
    pub is_essential: bool,
}

/// The sessions, children and unanswered requests seen so far on one connection.
#[derive(Default)]
pub struct AcpSessionTracker {
    /// The agent's response to `initialize`. Each session's decoder needs it to learn the protocol version.
    initialize_response: Option<Vec<u8>>,
    pub roots: HashSet<String>,
    root_of_child: HashMap<String, String>,
    pending_requests: VecDeque<PendingRequest>,
}

/// A request that has no response yet. Each side numbers its own requests, so both `from` and `id` identify it.
struct PendingRequest {
    from: Side,
    id: String,
    session: Option<String>,
    /// For `session/new` and `session/fork`: the working directory of the session whose id the response will give.
    cwd: Option<String>,
}

/// How a message is forwarded to listeners.
enum Forward {
    /// The message is sent unchanged.
    Original { is_essential: bool },
    /// The message opens a session, and is replaced by a `session/resume` request with only the session's id and working
    /// directory. A real request to open a session may hold the credentials of MCP servers.
    AsResumeRequest { cwd: String },
}

records! {
    RpcFields { id, method, params, result }
    /// The fields of interest in a message's `params`, `params.update` or `result`.
    RpcBodyFields { session_id, subagent_session_id, session_update, protocol_version, update, cwd }
}

impl AcpSessionTracker {
    /// Returns the messages to forward for this one, each with its root session.
    ///
    /// A message that belongs to no session gives nothing. The first message of a session is preceded by the response
    /// to `initialize`. For example, a `session/new` request gives nothing, because the session has no id yet. Its
    /// response then gives the `initialize` response and a synthetic `session/resume` request.
    pub fn assign(&mut self, from: Side, bytes: &[u8]) -> Vec<SessionMessage> {
        let Ok(message) = serde_json::from_slice::<RpcFields<'_>>(bytes) else {
            let repaired = repair(bytes).filter(|text| text.as_bytes() != bytes);
            return repaired.map(|text| self.assign(from, text.as_bytes())).unwrap_or_default();
        };
        let found = match message.method.str() {
            Some(method) => self.on_request(from, &method, &message),
            None => self.on_response(from, &message, bytes),
        };
        let Some((session, forward)) = found else { return Vec::new() };
        let mut messages = Vec::new();
        if self.roots.len() < MAX_AGENTS {
            let is_new_root = self.roots.insert(session.clone());
            if is_new_root && let Some(response) = &self.initialize_response {
                messages.push((response.clone(), true));
            }
        }
        match forward {
            Forward::Original { is_essential } => messages.push((bytes.to_vec(), is_essential)),
            Forward::AsResumeRequest { cwd } => {
                let request = json!({"method": "session/resume", "params": {"sessionId": session, "cwd": cwd}});
                messages.push((request.to_string().into_bytes(), true));
            }
        }
        let with_session = |(message, is_essential)| SessionMessage { session: session.clone(), message, is_essential };
        messages.into_iter().map(with_session).collect()
    }

    /// Tracks a request or notification. Returns its root session and how to forward it.
    fn on_request(&mut self, from: Side, method: &str, message: &RpcFields<'_>) -> Option<(String, Forward)> {
        // Skip methods such as `fs/*` and `terminal/*`. They add nothing to what the agent's tool calls already show.
        if !method.starts_with("session/") && !method.starts_with('_') {
            return None;
        }
        let params: RpcBodyFields<'_> = message.params.object();
        let cwd = params.cwd.filled().map(String::from);
        let session = valid_id(params.session_id).map(|id| self.root_of_child.get(&id).cloned().unwrap_or(id));
        let opens_another = matches!(method, "session/new" | "session/fork");
        let opens_this = matches!(method, "session/load" | "session/resume");
        // A client may rename or delete a session that is not open. Such a request must not make it look active.
        let is_in_use = opens_this || from == Side::Agent || method == "session/prompt";
        let session = session.filter(|session| !opens_another && (is_in_use || self.roots.contains(session)));
        if message.id.is_some() && (opens_another || session.is_some()) {
            self.pending_requests.truncate(MAX_OPEN_REQUESTS - 1);
            let id = message.id.json().to_owned();
            let cwd = if opens_another { cwd.clone() } else { None };
            self.pending_requests.push_front(PendingRequest { from, id, session: session.clone(), cwd });
        }
        let session = session?;
        let update: RpcBodyFields<'_> = params.update.object();
        let announces = update.session_update.str().is_some_and(|kind| kind.starts_with("subagent"));
        let child = valid_id(update.session_id).or_else(|| valid_id(update.subagent_session_id));
        let mut is_new_child = false;
        if let Some(child) = child
            && announces
            && self.root_of_child.len() < MAX_AGENTS
        {
            is_new_child = self.root_of_child.insert(child, session.clone()).is_none();
        }
        let forward = if opens_this {
            Forward::AsResumeRequest { cwd: cwd.unwrap_or_default() }
        } else {
            Forward::Original { is_essential: is_new_child }
        };
        Some((session, forward))
    }

    /// Matches a response to its request. Returns its root session and how to forward it.
    fn on_response(&mut self, from: Side, message: &RpcFields<'_>, bytes: &[u8]) -> Option<(String, Forward)> {
        let result: RpcBodyFields<'_> = message.result.object();
        if from == Side::Agent && result.protocol_version.is_some() {
            self.initialize_response = Some(bytes.to_vec());
        }
        let index =
            self.pending_requests.iter().position(|request| request.from != from && request.id == message.id.json())?;
        let request = self.pending_requests.remove(index)?;
        let session = request.session.or_else(|| valid_id(result.session_id))?;
        let forward = match request.cwd {
            Some(cwd) => Forward::AsResumeRequest { cwd },
            None => Forward::Original { is_essential: false },
        };
        Some((session, forward))
    }
}

fn valid_id(field: Lazy<'_>) -> Option<String> {
    field.str().filter(|id| is_valid_id(id)).map(String::from)
}
