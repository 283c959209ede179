//! Tests of Gemini CLI's formats. This file has the builder with which they write small transcripts.

mod cache;
mod content;
mod documents;
mod finding;
mod history;
mod hooks;
mod linking;
mod status;
mod stream;
mod tokens;

use offshoot_acp_bridge::{Bridge, Home, Log};
use offshoot_sdk::{Agent, Body, Certainty, Reducer, Scope, Session, Status};
use serde_json::{Value, json};

use crate::support::{Scratch, at, jsonl, outline};

const SESSION: &str = "9e3141aa-0000-4000-8000-000000000001";
const CHATS: &str = ".gemini/tmp/shop/chats";
const ROOT: &str = ".gemini/tmp/shop/chats/session-2026-03-01T10-00-9e3141aa.jsonl";
const CONTEXT: &str = "<session_context>\n- **Workspace Directories:**\n  - /work/shop\n</session_context>";

fn time(seconds: u64) -> String {
    format!("2026-03-01T{:02}:{:02}:{:02}.000Z", 10 + seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// One agent's transcript. Each new message is one second later than the one before, and has the id `m<second>`.
#[derive(Clone)]
struct Transcript {
    id: String,
    kind: &'static str,
    started: u64,
    now: u64,
    records: Vec<Value>,
    last_reply: Value,
}

fn root() -> Transcript {
    Transcript::new(SESSION, "main", 0)
}

/// A child that starts at this second, with its task.
fn child(id: &str, start: u64, task: &str) -> Transcript {
    Transcript::new(id, "subagent", start).prompt(task)
}

impl Transcript {
    fn new(id: &str, kind: &'static str, started: u64) -> Self {
        Self { id: id.into(), kind, started, now: started, records: Vec::new(), last_reply: Value::Null }
    }

    /// Sets the clock, so that the next message is one second after this.
    fn clock(self, now: u64) -> Self {
        Self { now, ..self }
    }

    fn line(mut self, record: Value) -> Self {
        self.records.push(record);
        self
    }

    fn message(mut self, kind: &str, mut fields: Value) -> Self {
        self.now += 1;
        let prefix = if self.kind == "main" { "m" } else { &self.id };
        fields["id"] = format!("{prefix}{}", self.now).into();
        fields["timestamp"] = time(self.now).into();
        fields["type"] = kind.into();
        if kind == "gemini" {
            self.last_reply = fields.clone();
        }
        self.line(fields)
    }

    fn prompt(self, text: &str) -> Self {
        self.message("user", json!({"content": [{"text": text}]}))
    }

    fn info(self, kind: &str, text: &str) -> Self {
        self.message(kind, json!({"content": text}))
    }

    /// A request with 100 input tokens, of which 40 are cached, and this many output tokens.
    fn reply(self, text: &str, output: u64) -> Self {
        let tokens = json!({"input": 100, "output": output, "cached": 40, "thoughts": 0, "tool": 0});
        self.message("gemini", json!({"content": text, "thoughts": [], "tokens": tokens, "model": "gemini-pro"}))
    }

    /// A message that the harness writes in the model's name.
    fn restated(self, text: &str) -> Self {
        let last_reply = self.last_reply.clone();
        Self { last_reply, ..self.message("gemini", json!({"content": [{"text": text}]})) }
    }

    /// Writes the last reply again with these calls, which get the current time.
    fn calls(mut self, calls: impl IntoIterator<Item = Value>) -> Self {
        let calls = calls.into_iter().map(|call| with(call, json!({"timestamp": time(self.now)})));
        self.last_reply["toolCalls"] = calls.collect();
        let reply = self.last_reply.clone();
        self.line(reply)
    }

    fn response(self, id: &str, response: Value) -> Self {
        self.message("user", json!({"content": [{"functionResponse": {"id": id, "response": response}}]}))
    }

    fn set(self, fields: Value) -> Self {
        self.line(json!({"$set": fields}))
    }

    fn resume(self) -> Self {
        self.set(json!({"sessionId": SESSION}))
    }

    /// Ends a child with its report.
    fn report(self, text: &str, output: u64) -> Self {
        let call = call("done", "complete_task", json!({"result": {"response": text}}));
        self.reply("", output)
            .calls([succeeded(call, "Submitted.", Value::Null)])
            .set(json!({"summary": "{\n  \"resp"}))
    }

    /// The header's keys, in the order in which Gemini CLI writes them.
    fn header(&self) -> String {
        let Self { id, kind, .. } = self;
        format!(r#""sessionId":"{id}","projectHash":"ab12","startTime":"{}","kind":"{kind}""#, time(self.started))
    }

    fn log(&self) -> String {
        format!("{{{}}}\n{}", self.header(), jsonl(&self.records))
    }

    /// The older form, which has only the last copy of each message.
    fn document(&self) -> String {
        let mut messages: Vec<Value> = Vec::new();
        let mut summary = String::new();
        for record in &self.records {
            if let Some(set) = record.get("$set") {
                summary = format!(",\n  \"summary\": {}", set["summary"]);
            } else {
                messages.pop_if(|last| last["id"] == record["id"]);
                messages.push(record.clone());
            }
        }
        let messages = format!("{:#}", Value::from(messages)).replace('\n', "\n  ");
        format!("{{\n  {},\n  \"messages\": {messages}{summary}\n}}", self.header())
    }

    fn path(&self) -> String {
        if self.kind == "main" { ROOT.to_owned() } else { format!("{CHATS}/{SESSION}/{}.jsonl", self.id) }
    }

    fn document_path(&self) -> String {
        self.path().replace(".jsonl", ".json")
    }
}

fn with(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

fn call(id: &str, name: &str, args: Value) -> Value {
    json!({"id": id, "name": name, "args": args, "status": "scheduled"})
}

fn launch(id: &str, prompt: &str) -> Value {
    call(id, "invoke_agent", json!({"agent_name": "generalist", "prompt": prompt}))
}

fn ended(call: Value, status: &str, response: Value, display: Value) -> Value {
    let result = json!([{"functionResponse": {"id": call["id"], "name": call["name"], "response": response}}]);
    with(call, json!({"status": status, "result": result, "resultDisplay": display}))
}

fn succeeded(call: Value, output: &str, display: Value) -> Value {
    ended(call, "success", json!({"output": output}), display)
}

fn stopped(call: Value, status: &str, error: &str) -> Value {
    ended(call, status, json!({"error": error}), Value::Null)
}

/// A launch whose child ended for this reason. The result names the child, unless `child` is `None`.
fn returned(launch: Value, reason: &str, child: Option<&str>) -> Value {
    let display = json!({"isSubagentProgress": true, "state": "completed", "terminateReason": reason});
    with(succeeded(launch, "Subagent 'generalist' finished.", display), json!({"agentId": child}))
}

fn home_of(transcripts: &[&Transcript]) -> Scratch {
    let home = Scratch::new();
    for transcript in transcripts {
        home.write(&transcript.path(), transcript.log());
    }
    home
}

/// Reads these transcripts in every way, also while they are written in several orders.
#[track_caller]
fn check(transcripts: &[&Transcript]) -> Session {
    home_of(transcripts).check(SESSION)
}

/// Reads a log from a pipe.
fn decode(text: &str) -> Session {
    let mut log = Log::new(&Bridge::new(Home::at("nowhere")), Scope::full());
    let mut reducer = Reducer::new();
    log.feed(text.as_bytes(), None, &mut reducer);
    log.finish(&mut reducer).unwrap();
    reducer.session()
}

/// One line for each of the agent's blocks.
fn blocks(agent: &Agent) -> Vec<String> {
    let line = |block: &offshoot_sdk::Block| {
        let text = block.text().unwrap_or_default();
        let line = match &block.body {
            Body::User(_) => format!("user: {text}"),
            Body::Assistant(_) => format!("reply: {text}"),
            Body::Thought(_) => format!("thought: {text}"),
            Body::Notice(notice) => format!("notice: {}", notice.text),
            Body::Error(notice) => format!("error: {}", notice.text),
            Body::Tool(tool) => format!("{} {}", tool.tool_call_id, tool.status.as_str()),
            _ => "other".to_owned(),
        };
        format!(
            "{}{}{line}",
            if block.rewound { "(rewound) " } else { "" },
            if block.inherited { "(copy) " } else { "" }
        )
    };
    agent.blocks().iter().map(line).collect()
}

/// Each child's id with the id of its launch, in the order of the tree.
fn links(session: &Session) -> Vec<(&str, &str)> {
    session.agents[1..].iter().map(|agent| (agent.id.as_str(), agent.tool_call_id.as_deref().unwrap_or(""))).collect()
}
