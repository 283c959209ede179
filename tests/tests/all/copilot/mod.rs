//! Tests of the Copilot CLI harness. This file has `Events`, which writes a session's events as Copilot does.

mod cache;
mod content;
mod finding;
mod hooks;
mod status;
mod stream;
mod tokens;
mod tree;

use offshoot_acp_bridge::Log;
use offshoot_sdk::{Agent, Block, Reducer, Scope, Session};
use serde_json::{Value, json};

use crate::support::{Scratch, at, jsonl};

/// The id with which the methods of `Events` name the root.
const ROOT: &str = "";

fn file_of(session: &str) -> String {
    format!(".copilot/session-state/{session}/events.jsonl")
}

/// The events of one session. Each is a second later than the one before.
#[derive(Clone)]
struct Events {
    session: String,
    records: Vec<Value>,
    seconds: u64,
}

impl Events {
    fn started(session: &str, seconds: u64) -> Self {
        let start = json!({"sessionId": session, "copilotVersion": "1.0.102", "context": {"cwd": "/p/app"}});
        Self { session: session.to_owned(), records: Vec::new(), seconds }.add(ROOT, "session.start", start)
    }

    /// The session `s1`, in which the user has said "Go".
    fn prompted() -> Self {
        Self::started("s1", 0).prompt(ROOT, "Go")
    }

    fn add(mut self, agent: &str, kind: &str, data: Value) -> Self {
        self.seconds += 1;
        let id = format!("{}-{}-{}", self.session, self.seconds, self.records.len());
        let mut record = json!({"type": kind, "data": data, "id": id, "timestamp": at(self.seconds), "parentId": null});
        if agent != ROOT {
            record["agentId"] = agent.into();
        }
        self.records.push(record);
        self
    }

    fn prompt(self, agent: &str, text: &str) -> Self {
        let source = (agent != ROOT).then_some("agent-s1");
        self.add(agent, "user.message", json!({"content": text, "source": source, "delivery": "idle"}))
    }

    /// A request of 100 input tokens, 30 of them read from the cache and 20 written to it, and 5 of output.
    fn usage(self, agent: &str) -> Self {
        self.add(agent, "session.usage_record", json!({"usage": counts(1)}))
    }

    /// A reply without a usage record. Each call is its id, its tool and its arguments.
    fn bare_reply(mut self, agent: &str, text: &str, calls: &[(&str, &str, Value)]) -> Self {
        let request = |(id, name, input): &(_, _, Value)| json!({"toolCallId": id, "name": name, "arguments": input});
        let requests: Vec<_> = calls.iter().map(request).collect();
        self = self.add(agent, "assistant.message", json!({"model": "m", "content": text, "toolRequests": requests}));
        for (id, name, input) in calls {
            self = self.add(
                agent,
                "tool.execution_start",
                json!({"toolCallId": id, "toolName": name, "arguments": input}),
            );
        }
        self.add(agent, "assistant.turn_end", json!({}))
    }

    fn reply(self, agent: &str, text: &str, calls: &[(&str, &str, Value)]) -> Self {
        self.add(agent, "assistant.turn_start", json!({})).usage(agent).bare_reply(agent, text, calls)
    }

    fn result(self, agent: &str, call: &str, text: &str) -> Self {
        self.add(
            agent,
            "tool.execution_complete",
            json!({"toolCallId": call, "success": true, "result": {"content": text}}),
        )
    }

    fn failure(self, agent: &str, call: &str, code: &str) -> Self {
        let error = json!({"message": "It failed", "code": code});
        self.add(agent, "tool.execution_complete", json!({"toolCallId": call, "success": false, "error": error}))
    }

    /// The start of a child, and its prompt.
    fn child(self, id: &str, parent: &str, call: &str, mode: &str) -> Self {
        let parent = (parent != ROOT).then_some(parent);
        let data = json!({"toolCallId": call, "agentName": "explore", "agentDisplayName": id,
            "agentDescription": "Survey", "executionMode": mode, "parentId": parent});
        self.add(id, "subagent.started", data).prompt(id, "Look")
    }

    /// A reply with one launch, and the start of its child. The launch's id is `to-` and the child's.
    fn launch(self, parent: &str, id: &str, mode: &str) -> Self {
        let call = format!("to-{id}");
        let events = self.reply(parent, "", &[(&call, "task", task(mode))]).child(id, parent, &call, mode);
        if mode == "background" { events.result(parent, &call, "Agent started in background") } else { events }
    }

    /// A child's last reply, and its end.
    fn finish(self, id: &str) -> Self {
        let end = json!({"toolCallId": format!("to-{id}"), "durationMs": 5});
        self.reply(id, "Found.", &[]).add(id, "subagent.completed", end)
    }

    fn save(&self, home: &Scratch) {
        home.write(&file_of(&self.session), jsonl(&self.records));
    }

    /// Reads the session from its file, and checks that every way to read it gives the same result.
    #[track_caller]
    fn read(&self) -> Session {
        let home = Scratch::new();
        self.save(&home);
        let session = home.check(&self.session);
        assert_eq!(session.diagnostics, []);
        session
    }
}

fn task(mode: &str) -> Value {
    json!({"agent_type": "explore", "description": "Survey", "prompt": "Look", "mode": mode})
}

/// The counts of this many requests like the one of `Events::usage`.
fn counts(requests: u64) -> Value {
    json!({"model": "m", "inputTokens": 100 * requests, "cacheReadTokens": 30 * requests,
        "cacheWriteTokens": 20 * requests, "outputTokens": 5 * requests, "reasoningTokens": 2 * requests})
}

/// Reads hook payloads or headless output from a pipe.
fn read_log(records: &[Value]) -> Session {
    let mut reducer = Reducer::new();
    let mut log = Log::new(&Scratch::new().bridge(), Scope::full());
    log.feed(jsonl(records).as_bytes(), None, &mut reducer);
    log.finish(&mut reducer).unwrap();
    let session = reducer.session();
    assert_eq!((session.harness.as_str(), &session.diagnostics[..]), ("copilot", &[][..]));
    session
}

/// Each text of an agent, after the kind of its block.
fn texts(agent: &Agent) -> Vec<String> {
    let describe = |block: &Block| Some(format!("{}: {}", json!(block)["kind"].as_str()?, block.text()?));
    agent.blocks().iter().filter_map(describe).collect()
}
