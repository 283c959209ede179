//! Tests of the Claude Code harness. This file has the helpers that build records and files in Claude Code's formats.

mod accounting;
mod cache;
mod content;
mod continued;
mod cursors;
mod damage;
mod endings;
mod hooks;
mod interleaving;
mod linking;
mod own_words;
mod places;
mod process;
mod recognition;
mod requests;
mod results;
mod status;
mod stopping;
mod stream;
mod teams;
mod turns;

use std::path::PathBuf;

use offshoot_acp_bridge::{Bridge, Log};
use offshoot_sdk::{Agent, Reducer, Scope, Session};
use serde_json::{Value, json};

use crate::support::{Scratch, at, jsonl};

const SESSION: &str = "5e551011-0000-4000-8000-000000000001";
const OTHER: &str = "07e40000-0000-4000-8000-000000000002";
const PROJECT: &str = ".claude/projects/-work-app";

trait With {
    /// The same object with more fields, or other values.
    fn with(self, fields: Value) -> Value;
    /// The same record with other fields in its message.
    fn with_message(self, fields: Value) -> Value;
}

impl With for Value {
    fn with(mut self, fields: Value) -> Value {
        self.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self
    }

    fn with_message(mut self, fields: Value) -> Value {
        self["message"] = self["message"].take().with(fields);
        self
    }
}

/// Builds a record. Within a test, each record needs a different `second`, because its ids are derived from it.
fn record(kind: &str, second: u64) -> Value {
    json!({
        "type": kind, "uuid": format!("u{second}"), "timestamp": at(second).to_string(), "sessionId": SESSION,
        "cwd": "/work/app", "version": "2.1.358",
    })
}

fn user(second: u64, content: impl Into<Value>) -> Value {
    record("user", second).with(json!({"message": {"role": "user", "content": content.into()}}))
}

fn tokens(output: u64) -> Value {
    json!({"input_tokens": 1, "cache_creation_input_tokens": 2, "cache_read_input_tokens": 3, "output_tokens": output})
}

fn reply(second: u64, text: &str) -> Value {
    let message = json!({
        "id": format!("msg{second}"), "role": "assistant", "model": "opus", "stop_reason": "end_turn",
        "content": [{"type": "text", "text": text}], "usage": tokens(10),
    });
    record("assistant", second).with(json!({"message": message}))
}

fn call(second: u64, id: &str, tool: &str, input: Value) -> Value {
    let content = json!([{"type": "tool_use", "id": id, "name": tool, "input": input}]);
    reply(second, "").with_message(json!({"content": content, "stop_reason": "tool_use"}))
}

fn launch(second: u64, id: &str) -> Value {
    call(second, id, "Agent", json!({"description": "Look", "prompt": format!("Do {id}"), "subagent_type": "Explore"}))
}

fn result(second: u64, id: &str, content: impl Into<Value>) -> Value {
    user(second, json!([{"tool_use_id": id, "type": "tool_result", "content": content.into()}]))
}

fn error(second: u64, id: &str, text: &str) -> Value {
    user(second, json!([{"type": "tool_result", "content": text, "is_error": true, "tool_use_id": id}]))
}

fn answer(second: u64, id: &str, answer: Value) -> Value {
    result(second, id, "ok").with(json!({"toolUseResult": answer}))
}

fn launched(second: u64, id: &str, agent: &str, status: &str) -> Value {
    answer(second, id, json!({"status": status, "agentId": agent}))
}

fn notification(agent: &str, status: &str) -> String {
    format!(
        "<task-notification>\n<task-id>{agent}</task-id>\n<status>{status}</status>\n<summary>It {status}</summary>\n\
         <result><status>failed</status></result>\n</task-notification>"
    )
}

fn all_with(records: &[Value], fields: Value) -> Vec<Value> {
    records.iter().map(|record| record.clone().with(fields.clone())).collect()
}

fn write_root(home: &Scratch, records: &[Value]) -> PathBuf {
    home.append(&format!("{PROJECT}/{SESSION}.jsonl"), jsonl(records))
}

fn write_agent(home: &Scratch, folder: &str, agent: &str, records: &[Value]) -> PathBuf {
    let records = all_with(records, json!({"isSidechain": true, "agentId": agent}));
    home.append(&format!("{PROJECT}/{folder}agent-{agent}.jsonl"), jsonl(&records))
}

fn write_child(home: &Scratch, agent: &str, records: &[Value]) -> PathBuf {
    write_agent(home, &format!("{SESSION}/subagents/"), agent, records)
}

fn write_sidecar(home: &Scratch, agent: &str, fields: Value) {
    home.write(&format!("{PROJECT}/{SESSION}/subagents/agent-{agent}.meta.json"), fields.to_string());
}

/// The ids that a list of the home's sessions has, newest first.
fn listed(home: &Scratch) -> Vec<String> {
    home.bridge().sessions().map(|file| file.id().to_owned()).collect()
}

/// The output tokens and the number of requests that the usage scan finds in the whole home.
fn scanned(home: &Scratch) -> (u64, usize) {
    let requests: Vec<_> = home.bridge().scan_usage().flat_map(|spending| spending.requests).collect();
    (requests.iter().map(|request| request.tokens.output).sum(), requests.len())
}

/// Writes the transcript of [`OTHER`] in this project.
fn write_other(home: &Scratch, project: &str, records: &[Value]) -> PathBuf {
    home.append(&format!("{project}/{OTHER}.jsonl"), jsonl(&all_with(records, json!({"sessionId": OTHER}))))
}

/// The record that Claude Code writes at exit, with the total of this many replies.
fn exit(replies: u64) -> Value {
    json!({"type": "cost-state", "sessionId": SESSION, "modelUsage": model_usage(replies)})
}

fn model_usage(replies: u64) -> Value {
    json!({"opus": {"inputTokens": replies, "cacheCreationInputTokens": 2 * replies,
        "cacheReadInputTokens": 3 * replies, "outputTokens": 10 * replies}})
}

fn agent<'a>(session: &'a Session, id: &str) -> &'a Agent {
    session.agent(id).unwrap_or_else(|| panic!("no agent {id}"))
}

fn call_of<'a>(session: &'a Session, id: &str) -> Option<&'a str> {
    agent(session, id).tool_call_id.as_deref()
}

/// Each block that has text, as `kind: text`.
fn texts(agent: &Agent) -> Vec<String> {
    let line = |block: &offshoot_sdk::Block| {
        Some(format!("{}: {}", serde_json::to_value(block).unwrap()["kind"].as_str()?, block.text()?))
    };
    agent.blocks().iter().filter(|block| !block.inherited).filter_map(line).collect()
}

fn feed(reducer: &mut Reducer, records: &[Value]) -> Session {
    let mut log = Log::new(&Scratch::new().bridge(), Scope::full());
    log.feed(jsonl(records).as_bytes(), None, reducer);
    log.finish(reducer).unwrap();
    reducer.session()
}

fn decode(records: &[Value]) -> Session {
    feed(&mut Reducer::new(), records)
}
