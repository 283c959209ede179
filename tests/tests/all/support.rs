//! Helpers that all tests share: a temporary home directory, fixture times, and a text outline of a session.

#![allow(dead_code)]

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};

use offshoot_acp_bridge::testing::Fixture;
use offshoot_acp_bridge::{Bridge, Home, Reader};
use offshoot_sdk::{Reducer, Scope, Session, Timestamp};
use serde_json::Value;

/// The time this many seconds into every fixture.
pub fn at(seconds: u64) -> Timestamp {
    "2026-03-01T10:00:00Z".parse::<Timestamp>().unwrap().plus(std::time::Duration::from_secs(seconds))
}

/// The home of a fixture, such as `claude/nested`.
pub fn fixture_folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name)
}

pub fn jsonl(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// Waits until another thread makes the condition true. The timeout only ends a failing test; it does not test speed.
#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let began = std::time::Instant::now();
    while !holds() {
        assert!(began.elapsed() < std::time::Duration::from_secs(30), "it never happened");
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
}

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn bridge(&self) -> Bridge {
        Bridge::new(Home::at(self.path()))
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    pub fn append(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::File::options().create(true).append(true).open(&path).unwrap().write_all(content.as_ref()).unwrap();
        path
    }

    /// Reads the session as of five minutes into the fixture, before inactivity makes any agent `lost`.
    pub fn read(&self, target: impl AsRef<Path>) -> Session {
        self.read_at(target, Scope::full(), at(300))
    }

    /// Like [`read`](Self::read), but first checks that every strategy of the test helper gives the same session.
    ///
    /// Use `read` if the result depends on which file is written first, as when a child is linked only by its prompt.
    #[track_caller]
    pub fn check(&self, id: &str) -> Session {
        Fixture::from_folder(self.path()).unwrap().at(at(300)).check(id).unwrap();
        self.read(id)
    }

    pub fn read_at(&self, target: impl AsRef<Path>, scope: Scope, now: Timestamp) -> Session {
        let mut reducer = Reducer::with_scope(scope.clone());
        Reader::new(&self.bridge().find(target).unwrap(), scope).read_to_end(&mut reducer).unwrap();
        reducer.set_now(now);
        reducer.session()
    }
}

/// The start and the end of each of the agent's turns, in seconds into the fixture. Every turn must have ended.
pub fn turn_times(agent: &offshoot_sdk::Agent) -> Vec<(u64, u64)> {
    let seconds = |time: Option<Timestamp>| time.unwrap().since(at(0)).as_secs();
    agent.turns.iter().map(|turn| (seconds(turn.started_at), seconds(turn.ended_at))).collect()
}

/// Formats one line per agent as `id status`, with a label if it cannot be opened. Its childless launches follow.
pub fn outline(session: &Session) -> String {
    let mut text = String::new();
    for (depth, agent) in session.walk() {
        let indent = "  ".repeat(depth);
        let name = if depth == 0 { "root" } else { agent.id.as_str() };
        let label = agent.detail.iter().filter(|detail| !detail.enabled).map(|detail| format!(" [{}]", detail.label));
        writeln!(text, "{indent}{name} {}{}", agent.status.as_str(), label.collect::<String>()).unwrap();
        for launch in &agent.launches {
            writeln!(text, "{indent}  ({}) [{}]", launch.tool_call_id, launch.detail.label).unwrap();
        }
    }
    text
}
