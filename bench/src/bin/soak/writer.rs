//! Writes a Claude Code session that keeps growing during the soak test. The transcript file stays open between writes.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use offshoot_sdk::Timestamp;
use serde_json::{Value, json};

use crate::Result;

/// The text of a session's last block.
pub const FINAL_TEXT: &str = "That is all.";
const STEPS_PER_CHILD: usize = 60;

pub struct SessionWriter {
    pub id: String,
    pub bytes: usize,
    /// The number of blocks in the root's conversation.
    pub blocks: usize,
    file: File,
    subagents_dir: PathBuf,
}

impl SessionWriter {
    pub fn create(home: &Path, number: usize) -> Result<Self> {
        let id = format!("soak-{number}");
        let project = home.join(".claude/projects/-soak");
        let subagents_dir = project.join(&id).join("subagents");
        fs::create_dir_all(&subagents_dir)?;
        let file = File::create(project.join(format!("{id}.jsonl")))?;
        let mut writer = Self { id, bytes: 0, blocks: 1, file, subagents_dir };
        writer.append("user", "Keep going.".into())?;
        Ok(writer)
    }

    pub fn step(&mut self) -> Result<()> {
        let call = format!("{}-call-{}", self.id, self.blocks);
        let is_launch = self.blocks.is_multiple_of(STEPS_PER_CHILD);
        let (name, input) = match is_launch {
            true => ("Agent", json!({"description": "Look around", "prompt": "Look."})),
            false => ("Bash", json!({"command": "make check"})),
        };
        self.append("assistant", json!([{"type": "tool_use", "id": call, "name": name, "input": input}]))?;
        if is_launch {
            let stem = self.subagents_dir.join(format!("agent-a{:016x}", self.blocks));
            fs::write(stem.with_extension("meta.json"), json!({"toolUseId": call}).to_string())?;
            fs::write(stem.with_extension("jsonl"), self.record("user", "Look.".into()))?;
        }
        self.blocks += 1;
        self.append(
            "user",
            json!([{"type": "tool_result", "tool_use_id": call, "content": "check passed\n".repeat(20)}]),
        )
    }

    pub fn finish(&mut self) -> Result<()> {
        self.blocks += 1;
        self.append("user", FINAL_TEXT.into())
    }

    fn record(&mut self, role: &str, content: Value) -> String {
        let id = format!("{}-{}", self.id, self.bytes);
        let now = Timestamp::from(SystemTime::now()).to_string();
        let message =
            json!({"id": id, "role": role, "content": content, "usage": {"input_tokens": 900, "output_tokens": 40}});
        let record = json!({"type": role, "uuid": id, "sessionId": self.id, "cwd": "/soak", "timestamp": now, "message": message});
        let line = format!("{record}\n");
        self.bytes += line.len();
        line
    }

    fn append(&mut self, role: &str, content: Value) -> Result<()> {
        let line = self.record(role, content);
        Ok(self.file.write_all(line.as_bytes())?)
    }
}
