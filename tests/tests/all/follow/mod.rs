//! Tests of following sessions and home directories while they are being written. This file has the shared helpers.

mod agreement;
mod blocked_reads;
mod capacity;
mod clock;
mod files;
mod home;
mod languages;
mod lazy;
mod panics;
mod passing_errors;
mod patch_versions;
mod proxied;
mod rereading;
pub mod scripted;
mod sharing;
mod subscribers;
mod teams;

use std::time::{Duration, SystemTime};

use futures::{FutureExt, StreamExt};
use offshoot_acp_bridge::follow::{Follower, Subscription};
use offshoot_sdk::{Change, Patch, Reducer, Scope, Session, Timestamp};
use serde_json::{Value, json};

use crate::support::{Scratch, eventually, jsonl};

pub const CHAT: &str = ".qwen/projects/-app/chats/s1.jsonl";

fn child_file(id: &str, extension: &str) -> String {
    format!(".qwen/projects/-app/subagents/s1/agent-{id}.{extension}")
}

/// Makes the lines of one transcript in Qwen Code's format.
pub struct QwenLines {
    name: &'static str,
    lines: u32,
    /// How far in the past the timestamps of the records are.
    pub age: Duration,
}

impl QwenLines {
    pub fn new(name: &'static str) -> Self {
        Self { name, lines: 0, age: Duration::ZERO }
    }

    fn record(&mut self, kind: &str, part: Value) -> String {
        let name = self.name;
        let before = self.lines.checked_sub(1);
        let record = json!({
            "uuid": format!("{name}{}", self.lines), "parentUuid": before.map(|line| format!("{name}{line}")),
            "cwd": "/app", "timestamp": Timestamp::from(SystemTime::now() - self.age).to_string(),
            "type": kind, "message": {"parts": [part]},
            "usageMetadata": (kind == "assistant").then(|| json!({"promptTokenCount": 9, "candidatesTokenCount": 2})),
        });
        self.lines += 1;
        jsonl(&[record])
    }

    pub fn user(&mut self, text: &str) -> String {
        self.record("user", json!({"text": text}))
    }

    pub fn reply(&mut self, text: &str) -> String {
        self.record("assistant", json!({"text": text}))
    }

    fn call(&mut self, id: &str, name: &str, args: Value) -> String {
        self.record("assistant", json!({"functionCall": {"id": id, "name": name, "args": args}}))
    }

    fn team_created(&mut self, team: &str) -> String {
        let mut record: Value = serde_json::from_str(&self.result("create")).unwrap();
        record["toolCallResult"] = json!({"resultDisplay": {"type": "team_result", "teamName": team}});
        jsonl(&[record])
    }

    fn result(&mut self, id: &str) -> String {
        self.record("tool_result", json!({"functionResponse": {"id": id, "response": {"output": "ok"}}}))
    }
}

fn follow(home: &Scratch) -> Follower {
    Follower::start(&home.bridge(), home.bridge().find("s1").unwrap(), Reducer::new()).unwrap()
}

/// A subscriber that applies each patch to its own copy of the session.
pub struct Client {
    subscription: Subscription,
    session: Session,
    seq: u64,
    pub snapshots: usize,
}

impl Client {
    pub fn new(follower: &Follower, scope: Scope) -> Self {
        Self { subscription: follower.subscribe(scope, None), session: Reducer::new().session(), seq: 0, snapshots: 0 }
    }

    fn take(&mut self, patch: Patch) {
        if !matches!(patch.change, Change::Heartbeat(_)) {
            assert!(patch.seq > std::mem::replace(&mut self.seq, patch.seq));
        }
        self.snapshots += usize::from(matches!(patch.change, Change::Snapshot { .. }));
        self.session.apply(patch).unwrap();
    }

    #[track_caller]
    pub fn until(&mut self, holds: impl Fn(&Session) -> bool) {
        eventually(|| {
            while let Some(Some(patch)) = self.subscription.next().now_or_never() {
                self.take(patch);
            }
            self.snapshots > 0 && holds(&self.session)
        });
    }

    #[track_caller]
    fn until_texts(&mut self, agent: &str, texts: &[&str]) {
        self.until(|session| texts_of(session, agent) == texts);
    }
}

fn texts_of<'a>(session: &'a Session, agent: &str) -> Vec<&'a str> {
    session.agent(agent).iter().flat_map(|agent| agent.blocks()).filter_map(|block| block.text()).collect()
}
