//! Writes and deletes the short, finished sessions of the turnover test. They have the files that fill the harnesses'
//! shared caches: children, a team, and a project that no other session has.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use offshoot_sdk::Timestamp;
use offshoot_tests::codex::Rollout;
use serde_json::{Value, json};

use crate::Result;

/// One session in this many has a project of its own, as one that works in a worktree does.
const OWN_PROJECT_INTERVAL: u64 = 3;

pub struct ShortSession {
    pub id: String,
    pub harness: &'static str,
    /// The files and folders to delete.
    paths: Vec<PathBuf>,
}

impl ShortSession {
    pub const HARNESSES: usize = 4;

    pub fn write(home: &Path, number: u64) -> Result<Self> {
        let id = format!("{number:08x}-0000-4000-8000-000000000000");
        let has_own_project = number.is_multiple_of(OWN_PROJECT_INTERVAL);
        let (harness, projects) = match number % Self::HARNESSES as u64 {
            0 => ("claude", ".claude/projects"),
            1 => ("qwen", ".qwen/projects"),
            2 => ("gemini", ".gemini/tmp"),
            _ => return Ok(Self::write_codex(home, number)),
        };
        let project =
            home.join(projects).join(if has_own_project { format!("-soak-{number}") } else { "-soak".into() });
        let mut session = Self { id, harness, paths: Vec::new() };
        match harness {
            "claude" => session.write_claude(home, &project)?,
            "qwen" => session.write_qwen(&project)?,
            _ => session.write_gemini(&project)?,
        }
        if has_own_project {
            session.paths.push(project);
        }
        Ok(session)
    }

    pub fn delete(self) -> Result<()> {
        for path in self.paths {
            if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }?;
        }
        Ok(())
    }

    fn write_file(&mut self, path: PathBuf, records: &[Value]) -> Result<()> {
        fs::create_dir_all(path.parent().ok_or("a file has no folder")?)?;
        fs::write(&path, records.iter().map(|record| format!("{record}\n")).collect::<String>())?;
        self.paths.push(path);
        Ok(())
    }

    fn record(&self, kind: &str, uuid: &str, message: Value) -> Value {
        let uuid = format!("{}-{uuid}", self.id);
        json!({"type": kind, "uuid": uuid, "sessionId": self.id, "cwd": "/soak", "timestamp": now(), "message": message})
    }

    fn write_claude(&mut self, home: &Path, project: &Path) -> Result<()> {
        let turn = |agent: &str| {
            let usage = json!({"input_tokens": 900, "output_tokens": 40});
            let id = format!("{}-{agent}", self.id);
            let reply =
                json!({"id": id, "role": "assistant", "content": "Done.", "stop_reason": "end_turn", "usage": usage});
            let prompt = self.record("user", agent, json!({"role": "user", "content": "Go."}));
            [prompt, self.record("assistant", &format!("{agent}-reply"), reply)].map(|mut record| {
                record["version"] = "2.1.358".into();
                record
            })
        };
        let [root, child] = ["root", "child"].map(turn);
        let folder = project.join(&self.id);
        let team = home.join(".claude/teams").join(&self.id);
        self.write_file(folder.with_extension("jsonl"), &root)?;
        self.write_file(folder.join(format!("subagents/agent-a{}.jsonl", &self.id[..8])), &child)?;
        self.write_file(team.join("config.json"), &[json!({"name": self.id, "leadSessionId": self.id})])?;
        self.paths.extend([folder, team]);
        Ok(())
    }

    fn write_qwen(&mut self, project: &Path) -> Result<()> {
        let records = ["user", "assistant"].map(|kind| self.record(kind, kind, json!({"parts": [{"text": "Go."}]})));
        self.write_file(project.join(format!("chats/{}.jsonl", self.id)), &records)
    }

    fn write_gemini(&mut self, project: &Path) -> Result<()> {
        let header = json!({"sessionId": self.id, "projectHash": "soak", "startTime": now(), "lastUpdated": now()});
        let message = |kind: &str| json!({"id": kind, "timestamp": now(), "type": kind, "content": "Go."});
        let name = format!("chats/session-{}-{}.jsonl", now()[..16].replace(':', "-"), &self.id[..8]);
        self.write_file(project.join(name), &[header, message("user"), message("gemini")])
    }

    fn write_codex(home: &Path, number: u64) -> Self {
        // A rollout counts its times from this moment, and each record takes a second.
        let origin: Timestamp = "2026-03-01T10:00:00Z".parse().expect("a valid time");
        let start = Timestamp::from(SystemTime::now() - Duration::from_secs(10)).since(origin).as_secs() as i64;
        let root = Rollout::root(start, 2 * number);
        let child = Rollout::child(&root.id, start, 2 * number + 1).turn("Look.").answer("Done.");
        let root = root.turn("Go.").spawn("launch", &child.id).answer("Done.");
        Self { paths: vec![root.save(home), child.save(home)], id: root.id, harness: "codex" }
    }
}

fn now() -> String {
    Timestamp::from(SystemTime::now()).to_string()
}
