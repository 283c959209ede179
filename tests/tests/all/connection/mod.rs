//! Tests of `Connection`, which turns the traffic of one ACP connection into the events of its sessions.

mod call_status;
mod content;
mod copilot;
mod files;
mod gemini;
mod opencode;
mod replay;
mod routing;
mod turns;
mod waits;

use std::collections::BTreeMap;

use offshoot_sdk::{
    Agent, Block, Certainty, Connection, Event, Reducer, Session, SessionEvents, Side, Timestamp, Tool,
};
use serde_json::{Value, json};

use crate::support::at;

/// A frontend with one connection, and a reducer for each session. Each message arrives a second after the last.
#[derive(Default)]
struct Frontend {
    connection: Connection,
    reducers: BTreeMap<String, Reducer>,
    events: Vec<Event>,
    seconds: u64,
}

impl Frontend {
    /// Connects with this protocol version, and creates the session `s`.
    fn new(version: u64) -> Self {
        let mut frontend = Self::default();
        frontend.initialize(version);
        frontend.create(1, "s");
        frontend
    }

    /// Like `new`, and sends the prompt "Go" with the id 2.
    fn prompted(version: u64) -> Self {
        let mut frontend = Self::new(version);
        frontend.prompt(2, "s", "Go");
        frontend
    }

    /// Like `prompted`, with an agent that gives this name and version.
    fn of_agent(name: &str, version: &str) -> Self {
        let mut frontend = Self::connected_to(name, version);
        frontend.create(1, "s");
        frontend.prompt(2, "s", "Go");
        frontend
    }

    /// Connects to an agent that gives this name and version, and asks it to load the session `s`, with the id 1.
    fn loading(name: &str, version: &str) -> Self {
        let mut frontend = Self::connected_to(name, version);
        frontend.request(Side::Client, 1, "session/load", json!({"sessionId": "s"}));
        frontend
    }

    fn connected_to(name: &str, version: &str) -> Self {
        let mut frontend = Self::default();
        frontend.request(Side::Client, 0, "initialize", json!({"protocolVersion": 1}));
        frontend.answer(Side::Agent, 0, json!({"protocolVersion": 1, "agentInfo": {"name": name, "version": version}}));
        frontend
    }

    fn initialize(&mut self, version: u64) {
        self.request(Side::Client, 0, "initialize", json!({"protocolVersion": version}));
        self.answer(Side::Agent, 0, json!({"protocolVersion": version}));
    }

    fn create(&mut self, id: u64, session: &str) {
        self.request(Side::Client, id, "session/new", json!({"cwd": format!("/{session}")}));
        self.answer(Side::Agent, id, json!({"sessionId": session}));
    }

    /// Lets the agent exit, and starts another.
    fn reconnect(&mut self) {
        self.close();
        self.connection = Connection::new();
        self.initialize(1);
    }

    fn close(&mut self) {
        self.apply(|connection, now| connection.close(now));
    }

    fn apply(&mut self, push: impl FnOnce(&mut Connection, Timestamp) -> Vec<SessionEvents>) {
        self.seconds += 1;
        for session in push(&mut self.connection, at(self.seconds)) {
            self.events.extend(session.events.clone());
            self.reducers.entry(session.session_id).or_default().extend(session.events);
        }
    }

    fn request(&mut self, from: Side, id: u64, method: &str, params: Value) {
        self.apply(|connection, now| connection.push_request(from, id, method, params, now));
    }

    fn notify(&mut self, from: Side, method: &str, params: Value) {
        self.apply(|connection, now| connection.push_notification(from, method, params, now));
    }

    fn answer(&mut self, from: Side, id: u64, result: Value) {
        self.apply(|connection, now| connection.push_result(from, id, result, now));
    }

    fn fail(&mut self, from: Side, id: u64) {
        let outcome = Err::<(), _>(json!({"code": -32603, "message": "It broke"}));
        self.apply(|connection, now| connection.push_response(from, id, outcome, now));
    }

    fn prompt(&mut self, id: u64, session: &str, words: &str) {
        self.request(Side::Client, id, "session/prompt", json!({"sessionId": session, "prompt": [text(words)]}));
    }

    fn stop(&mut self, id: u64, reason: &str) {
        self.answer(Side::Agent, id, json!({"stopReason": reason}));
    }

    fn cancel(&mut self) {
        self.notify(Side::Client, "session/cancel", json!({"sessionId": "s"}));
    }

    fn update_of(&mut self, session: &str, kind: &str, mut fields: Value) {
        fields["sessionUpdate"] = kind.into();
        self.notify(Side::Agent, "session/update", json!({"sessionId": session, "update": fields}));
    }

    fn update(&mut self, kind: &str, fields: Value) {
        self.update_of("s", kind, fields);
    }

    fn say(&mut self, session: &str, words: &str) {
        self.update_of(session, "agent_message_chunk", json!({"content": text(words)}));
    }

    /// Sends an update of the call `id`.
    fn call(&mut self, id: &str, mut fields: Value) {
        fields["toolCallId"] = id.into();
        self.update("tool_call_update", fields);
    }

    fn session(&mut self, id: &str) -> Session {
        let reducer = self.reducers.get_mut(id).unwrap();
        reducer.set_now(at(self.seconds));
        reducer.session()
    }

    /// The root of the session `s`.
    fn root(&mut self) -> Agent {
        self.session("s").root().clone()
    }

    fn tool(&mut self, id: &str) -> Tool {
        self.root().tool(id).unwrap().clone()
    }

    fn texts(&mut self, session: &str) -> Vec<String> {
        self.session(session).root().blocks().iter().filter_map(Block::text).map(String::from).collect()
    }

    /// The children of the session `s`, each as its launch (or a dash), its status and its texts.
    fn children(&mut self) -> Vec<String> {
        let describe = |agent: &Agent| {
            let texts: Vec<_> = agent.blocks().iter().filter_map(Block::text).collect();
            format!("{} {:?} {texts:?}", agent.tool_call_id.as_deref().unwrap_or("-"), agent.status)
        };
        self.session("s").agents[1..].iter().map(describe).collect()
    }

    /// Ends the turn of the prompt `id` with this usage. Returns the root's input, cache read and output.
    fn stop_with_usage(&mut self, id: u64, usage: Value) -> ([u64; 3], Certainty) {
        self.answer(Side::Agent, id, json!({"stopReason": "end_turn", "usage": usage}));
        let usage = self.root().usage;
        ([usage.tokens.input, usage.tokens.cache_read, usage.tokens.output], usage.certainty)
    }

    fn session_ids(&self) -> Vec<&str> {
        self.connection.session_ids().collect()
    }
}

fn text(words: &str) -> Value {
    json!({"type": "text", "text": words})
}
