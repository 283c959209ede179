//! Builds Codex transcripts, called rollouts, for tests and benchmarks. The keys are in the order that Codex uses.

use std::path::{Path, PathBuf};

use offshoot_sdk::Timestamp;
use serde_json::{Value, json};

/// 2026-03-01T10:00:00Z, when every fixture begins.
const START_MILLIS: i64 = 1_772_359_200_000;

/// Returns a UUIDv7 whose timestamp is this many seconds after the start of the fixture.
pub fn id(seconds: i64, serial: u64) -> String {
    let millis = START_MILLIS + seconds * 1000;
    format!("{:08x}-{:04x}-7000-8000-{serial:012x}", millis >> 16, millis & 0xffff)
}

/// Returns token counts in Codex's format, with no cached tokens.
pub fn counts(input: u64, output: u64) -> Value {
    json!({"input_tokens": input, "cached_input_tokens": 0, "output_tokens": output, "total_tokens": input + output})
}

/// A builder for the rollout of one thread, which is Codex's word for an agent. Each record's time is one second later
/// than that of the record before it.
#[derive(Clone, Debug)]
pub struct Rollout {
    /// The thread's id.
    pub id: String,
    /// The lines so far.
    pub text: String,
    started_at: i64,
    now: i64,
    turn: String,
}

impl Rollout {
    /// Creates a root thread that started this many seconds after the start of the fixture.
    pub fn root(seconds: i64, serial: u64) -> Self {
        Self::with_meta(seconds, serial, json!({"source": "cli"}))
    }

    /// Creates a child of the thread `parent`, with the role `scout`.
    pub fn child(parent: &str, seconds: i64, serial: u64) -> Self {
        Self::with_meta(seconds, serial, json!({"source": Self::spawned_by(parent)}))
    }

    /// Returns the `source` field of a child of `parent`.
    pub fn spawned_by(parent: &str) -> Value {
        json!({"subagent": {"thread_spawn": {"parent_thread_id": parent, "agent_role": "scout", "agent_nickname": "Ada"}}})
    }

    /// Creates a thread whose `session_meta` record also has the keys of `meta`.
    pub fn with_meta(seconds: i64, serial: u64, mut meta: Value) -> Self {
        let id = id(seconds, serial);
        meta["id"] = json!(id);
        meta["cwd"] = json!("/p/app");
        Self { id, text: String::new(), started_at: seconds, now: seconds, turn: String::new() }
            .record("session_meta", meta)
    }

    /// Sets the time of the next record, in seconds after the start of the fixture.
    pub fn at(self, seconds: i64) -> Self {
        Self { now: seconds, ..self }
    }

    /// Adds any record.
    pub fn record(mut self, kind: &str, mut payload: Value) -> Self {
        let payload = match payload.as_object_mut().and_then(|keys| keys.remove("type")) {
            Some(kind) if payload == json!({}) => format!(r#"{{"type":{kind}}}"#),
            Some(kind) => format!(r#"{{"type":{kind},{}"#, &payload.to_string()[1..]),
            None => payload.to_string(),
        };
        let time = Timestamp::from_millis(START_MILLIS + self.now * 1000);
        self.text += &format!("{{\"timestamp\":\"{time}\",\"type\":\"{kind}\",\"payload\":{payload}}}\n");
        self.now += 1;
        self
    }

    /// Adds an event.
    pub fn event(self, payload: Value) -> Self {
        self.record("event_msg", payload)
    }

    /// Adds a response item.
    pub fn response(self, payload: Value) -> Self {
        self.record("response_item", payload)
    }

    /// Adds an item of a paginated history.
    pub fn item(self, item: Value) -> Self {
        self.event(json!({"type": "item_completed", "item": item}))
    }

    /// Begins a turn with this prompt.
    pub fn turn(self, prompt: &str) -> Self {
        let turn = id(self.now, 0);
        Self { turn: turn.clone(), ..self }
            .event(json!({"type": "task_started", "turn_id": turn}))
            .record("turn_context", json!({"turn_id": turn, "model": "gpt-test"}))
            .event(json!({"type": "user_message", "message": prompt}))
    }

    /// Ends the turn with this answer.
    pub fn answer(self, text: &str) -> Self {
        self.event(json!({"type": "agent_message", "message": text}))
            .event(json!({"type": "task_complete", "last_agent_message": text}))
    }

    /// Adds a function call.
    pub fn call(self, call: &str, name: &str, arguments: Value) -> Self {
        self.response(
            json!({"type": "function_call", "name": name, "call_id": call, "arguments": arguments.to_string()}),
        )
    }

    /// Adds the output of a function call.
    pub fn output(self, call: &str, output: impl ToString) -> Self {
        self.response(json!({"type": "function_call_output", "call_id": call, "output": output.to_string()}))
    }

    /// Launches a child with the first version of Codex's multi-agent tools.
    pub fn spawn(self, call: &str, child: &str) -> Self {
        self.call(call, "spawn_agent", json!({"message": "Look around."})).output(call, json!({"agent_id": child}))
    }

    /// Adds a `token_count` event with the running total of input tokens and the count of the last request.
    pub fn total(self, total: u64, last: u64) -> Self {
        let info = json!({"total_token_usage": counts(total, 0), "last_token_usage": counts(last, 0)});
        self.event(json!({"type": "token_count", "info": info}))
    }

    /// Adds the usage record of a request with this many input tokens.
    pub fn spend(self, input: u64) -> Self {
        let response = format!("resp_{}_{}", self.id, self.now);
        let record = json!({"turn_id": self.turn, "response_id": response, "usage": counts(input, 0)});
        self.record("token_usage_record", record)
    }

    /// Adds a completed change to a file of the project.
    pub fn edit(self, call: &str, path: &str) -> Self {
        let changes = json!({format!("/p/app/{path}"): {"type": "add", "content": "new\n"}});
        self.item(json!({"type": "FileChange", "id": call, "status": "completed", "changes": changes}))
    }

    /// Adds a copy of all the records of another rollout.
    pub fn copy(mut self, other: &Self) -> Self {
        self.text += &other.text;
        self
    }

    /// Returns the path at which Codex stores this rollout under `home`.
    pub fn path(&self, home: &Path) -> PathBuf {
        let time = Timestamp::from_millis(START_MILLIS + self.started_at * 1000).to_string();
        let day = time[..10].split('-').fold(home.join(".codex").join("sessions"), |path, part| path.join(part));
        day.join(format!("rollout-{}-{}.jsonl", time[..19].replace(':', "-"), self.id))
    }

    /// Writes the rollout to its [`path`](Self::path) under `home`, and returns that path.
    pub fn save(&self, home: &Path) -> PathBuf {
        let path = self.path(home);
        std::fs::create_dir_all(path.parent().expect("a day's folder")).expect("a writable home");
        std::fs::write(&path, &self.text).expect("a writable home");
        path
    }
}
