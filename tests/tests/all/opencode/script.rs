//! `Script`: the writes that OpenCode makes during a session, in their order.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::support::at;

pub const ROOT: &str = "ses_root";

#[derive(Clone, Debug)]
pub enum Write {
    /// A table's name, and the whole object with its ids.
    Put(&'static str, Value),
    RemoveMessage(Value),
}

#[derive(Clone)]
pub struct Script {
    pub writes: Vec<Write>,
    /// The writes after which a follower rightly holds something back.
    pub unsettled: Vec<usize>,
    /// In milliseconds. Each new object moves it on by 100.
    pub now: i64,
    /// How much older than its id a message is, as in a fork's copies.
    pub message_age: i64,
    sessions: HashMap<String, Value>,
    /// Each session's latest message.
    pub messages: HashMap<String, Value>,
    calls: HashMap<String, Value>,
}

impl Script {
    pub fn new() -> Self {
        let (sessions, messages, calls) = Default::default();
        let now = at(0).millis();
        let mut script = Self { writes: vec![], unsettled: vec![], now, message_age: 0, sessions, messages, calls };
        script.session(ROOT, json!({"title": "New session - 2026-03-01T09:00:00.000Z"}));
        script
    }

    fn id(&mut self, prefix: &str) -> String {
        self.now += 100;
        format!("{prefix}_{:012x}abc", (self.now % (1 << 36)) * 4096 + 1)
    }

    pub fn put(&mut self, table: &'static str, object: Value) -> &mut Self {
        self.writes.push(Write::Put(table, object));
        self
    }

    /// Creates a session, or changes these of its fields.
    pub fn session(&mut self, id: &str, fields: Value) -> &mut Self {
        self.now += 100;
        let time = json!({"created": self.now, "updated": self.now});
        let new = json!({"id": id, "directory": "/shop", "version": "1.19.5", "time": time});
        let session = merged(self.sessions.get(id).unwrap_or(&new), fields);
        self.sessions.insert(id.into(), session.clone());
        self.put("session", session)
    }

    pub fn message(&mut self, session: &str, fields: Value) -> &mut Self {
        let base =
            json!({"id": self.id("msg"), "sessionID": session, "time": {"created": self.now - self.message_age}});
        self.messages.insert(session.into(), merged(&base, fields));
        self.put("message", self.messages[session].clone())
    }

    /// Adds a part to the session's latest message, and returns it.
    pub fn part(&mut self, session: &str, fields: Value) -> Value {
        let base = json!({"id": self.id("prt"), "sessionID": session, "messageID": self.messages[session]["id"]});
        let part = merged(&base, fields);
        self.put("part", part.clone());
        part
    }

    pub fn user_part(&mut self, session: &str, part: Value) -> &mut Self {
        self.message(session, json!({"role": "user"})).part(session, part);
        self
    }

    pub fn prompt(&mut self, session: &str, text: &str) -> &mut Self {
        self.user_part(session, json!({"type": "text", "text": text}))
    }

    pub fn reply(&mut self, session: &str) -> &mut Self {
        let latest = &self.messages[session];
        let prompt = latest.get("parentID").unwrap_or(&latest["id"]).clone();
        self.message(session, json!({"role": "assistant", "modelID": "coder", "parentID": prompt}))
            .part(session, json!({"type": "step-start"}));
        self
    }

    /// Stores a text empty, as OpenCode does when it begins, and returns the whole part for later.
    pub fn begin_text(&mut self, session: &str, text: &str) -> Value {
        let part = self.part(session, json!({"type": "text", "text": "", "time": {"start": self.now}}));
        merged(&part, json!({"text": text, "time": {"start": self.now, "end": self.now + 50}}))
    }

    pub fn say(&mut self, session: &str, text: &str) -> &mut Self {
        let whole = self.begin_text(session, text);
        self.put("part", whole)
    }

    pub fn call(&mut self, session: &str, call: &str, tool: &str, input: Value) -> &mut Self {
        let pending =
            json!({"type": "tool", "tool": tool, "callID": call, "state": {"status": "pending", "input": {}}});
        let part = self.part(session, pending);
        self.calls.insert(call.into(), part);
        self.state(call, json!({"status": "running", "input": input, "time": {"start": self.now}}))
    }

    /// Changes these fields of a call's state.
    pub fn state(&mut self, call: &str, fields: Value) -> &mut Self {
        let part = self.calls.get_mut(call).unwrap();
        part["state"] = merged(&part["state"], fields);
        let part = part.clone();
        self.put("part", part)
    }

    pub fn result(&mut self, call: &str, output: &str, metadata: Value) -> &mut Self {
        self.now += 100;
        let metadata = merged(&self.calls[call]["state"]["metadata"], metadata);
        self.state(
            call,
            json!({"status": "completed", "output": output, "metadata": metadata, "time": {"end": self.now}}),
        )
    }

    pub fn error(&mut self, call: &str, error: &str) -> &mut Self {
        self.now += 100;
        self.state(call, json!({"status": "error", "error": error, "time": {"end": self.now}}))
    }

    pub fn call_task(&mut self, parent: &str, call: &str) -> &mut Self {
        self.call(
            parent,
            call,
            "task",
            json!({"description": "Count", "prompt": "Count it", "subagent_type": "general"}),
        )
    }

    pub fn child(&mut self, parent: &str, child: &str) -> &mut Self {
        self.session(child, json!({"parentID": parent, "title": "Count (@general subagent)"}))
    }

    pub fn launch(&mut self, parent: &str, call: &str, child: &str) -> &mut Self {
        self.call_task(parent, call).child(parent, child);
        self.state(call, json!({"metadata": {"sessionId": child}})).prompt(child, "Count it")
    }

    /// Ends the session's latest reply with a request of 100 input tokens.
    pub fn finish(&mut self, session: &str, reason: &str, output: u64) -> &mut Self {
        let tokens = json!({"total": 100 + output, "input": 100, "output": output, "reasoning": 0, "cache": {}});
        self.finish_with(session, reason, tokens)
    }

    pub fn finish_with(&mut self, session: &str, reason: &str, tokens: Value) -> &mut Self {
        self.part(session, json!({"type": "step-finish", "reason": reason, "tokens": tokens}));
        self.end(session, json!({"finish": reason, "tokens": tokens}))
    }

    pub fn end(&mut self, session: &str, fields: Value) -> &mut Self {
        self.now += 100;
        let mut message = merged(&self.messages[session], fields);
        message["time"]["completed"] = json!(self.now - self.message_age);
        self.messages.insert(session.into(), message.clone());
        self.put("message", message)
    }

    pub fn abort(&mut self, session: &str) -> &mut Self {
        self.end(session, json!({"error": {"name": "MessageAbortedError", "data": {"message": "Aborted"}}}))
    }
}

fn merged(base: &Value, fields: Value) -> Value {
    let mut object = base.as_object().cloned().unwrap_or_default();
    object.extend(fields.as_object().unwrap().clone());
    object.into()
}
