//! A test helper that writes the files of a Claude Code session one record at a time.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::PathBuf;
use std::time::SystemTime;

use offshoot_sdk::Timestamp;
use serde_json::{Value, json};

use crate::support::Sandbox;

pub struct SessionWriter<'a> {
    sandbox: &'a Sandbox,
    id: &'a str,
    pub path: PathBuf,
    records: usize,
}

impl<'a> SessionWriter<'a> {
    pub fn create(sandbox: &'a Sandbox, id: &'a str, prompt: &str) -> Self {
        let path = sandbox.write(&format!(".claude/projects/-shop/{id}.jsonl"), "");
        let mut writer = Self { sandbox, id, path, records: 0 };
        writer.prompt(prompt);
        writer
    }

    fn record(&mut self, mut record: Value) -> String {
        self.records += 1;
        record["uuid"] = format!("{}-{}", self.id, self.records).into();
        record["timestamp"] = Timestamp::from(SystemTime::now()).to_string().into();
        record["sessionId"] = self.id.into();
        record["cwd"] = "/shop".into();
        format!("{record}\n")
    }

    fn append(&mut self, role: &str, content: Value) {
        let message = json!({"id": format!("m{}", self.records), "role": role, "content": content});
        self.write(json!({"type": role, "message": message}));
    }

    fn write(&mut self, record: Value) {
        let line = self.record(record);
        OpenOptions::new().append(true).open(&self.path).unwrap().write_all(line.as_bytes()).unwrap();
    }

    pub fn prompt(&mut self, text: &str) {
        self.append("user", text.into());
    }

    pub fn launch(&mut self, call: &str) {
        let input = json!({"description": "Count stock", "prompt": "Count it."});
        self.append("assistant", json!([{"type": "tool_use", "id": call, "name": "Agent", "input": input}]));
    }

    pub fn fail_launch(&mut self, call: &str) {
        self.append("user", json!([{"type": "tool_result", "tool_use_id": call, "content": "No.", "is_error": true}]));
    }

    /// Starts a teammate in a pane, which has a session of its own.
    pub fn start_pane(&mut self, call: &str, session: &str) {
        self.launch(call);
        let message = json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": call, "content": ""}]});
        let answer = json!({"status": "teammate_spawned", "agent_id": "ann@crew", "teammate_id": "ann@crew",
            "name": "ann", "team_name": "crew", "tmux_pane_id": "%1"});
        self.write(json!({"type": "user", "message": message, "toolUseResult": answer}));
        let message = json!({"role": "user", "content": "Count it."});
        let line = self.record(json!({"type": "user", "teamName": "crew", "agentName": "ann", "message": message}));
        self.sandbox.write(&format!(".claude/projects/-shop/{session}.jsonl"), line.replace(self.id, session));
    }

    pub fn start_child(&mut self, call: &str, agent: &str) {
        let stem = format!(".claude/projects/-shop/{}/subagents/agent-{agent}", self.id);
        self.sandbox
            .write(&format!("{stem}.meta.json"), json!({"agentType": "Explore", "toolUseId": call}).to_string());
        let message = json!({"role": "user", "content": "Count it."});
        let line = self.record(json!({"type": "user", "isSidechain": true, "agentId": agent, "message": message}));
        self.sandbox.write(&format!("{stem}.jsonl"), line);
    }
}
