//! Generates Codex and OpenCode sessions that are extremely wide, deep or large. Each request in them uses
//! [`REQUEST_TOKENS`] tokens.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use crate::codex::{Rollout, id};

/// The input tokens of every request.
pub const REQUEST_TOKENS: u64 = 100;

/// The totals that a correct reader finds in a generated session.
#[derive(Debug)]
#[non_exhaustive]
pub struct ExpectedTotals {
    /// The session's id.
    pub id: String,
    /// The number of agents, including the root.
    pub agents: usize,
    /// The number of requests.
    pub requests: u64,
}

fn child_rollout(parent: &str, serial: u64) -> Rollout {
    Rollout::child(parent, 0, serial).turn("Work.").spend(REQUEST_TOKENS)
}

/// Writes a session whose root has this many children.
pub fn wide(home: &Path, children: u64) -> io::Result<ExpectedTotals> {
    let mut root = Rollout::root(0, 0).turn("Delegate.").spend(REQUEST_TOKENS);
    for serial in 1..=children {
        root = root.spawn(&format!("call_{serial}"), &id(0, serial));
        child_rollout(&root.id, serial).answer("Done.").save(home);
    }
    root.answer("Done.").save(home);
    Ok(ExpectedTotals { id: id(0, 0), agents: children as usize + 1, requests: children + 1 })
}

/// Writes a session with a chain of this many agents below the root, each the child of the one before.
pub fn deep(home: &Path, depth: u64) -> io::Result<ExpectedTotals> {
    let mut thread = Rollout::root(0, 0).turn("Delegate.").spend(REQUEST_TOKENS);
    for serial in 1..=depth {
        let child = child_rollout(&thread.id, serial);
        thread.spawn("call_1", &id(0, serial)).answer("Done.").save(home);
        thread = child;
    }
    thread.answer("Done.").save(home);
    Ok(ExpectedTotals { id: id(0, 0), agents: depth as usize + 1, requests: depth + 1 })
}

/// Writes one rollout with this many turns. Each turn has a line with an inline image of `image_bytes` bytes.
pub fn images(home: &Path, turns: u64, image_bytes: u64) -> io::Result<ExpectedTotals> {
    let mut root = Rollout::root(0, 0);
    let mut file = BufWriter::with_capacity(1 << 20, File::create(root.save(home))?);
    for _ in 0..turns {
        root = root.turn("What is in this picture?");
        file.write_all(std::mem::take(&mut root.text).as_bytes())?;
        file.write_all(br#"{"type":"response_item","payload":{"type":"message","role":"user","content":["#)?;
        file.write_all(br#"{"type":"input_image","image_url":"data:image/png;base64,"#)?;
        io::copy(&mut io::repeat(b'A').take(image_bytes), &mut file)?;
        file.write_all(b"\"}]}}\n")?;
        root = root.spend(REQUEST_TOKENS).answer("A cat.");
    }
    file.write_all(root.text.as_bytes())?;
    file.flush()?;
    Ok(ExpectedTotals { id: root.id, agents: 1, requests: turns })
}

/// Writes an OpenCode database with a chain of this many agents below the root, each the child of the one before.
pub fn database(home: &Path, depth: u64) -> io::Result<ExpectedTotals> {
    let folder = home.join(".local/share/opencode");
    std::fs::create_dir_all(&folder)?;
    let tokens = serde_json::json!({"input": REQUEST_TOKENS, "output": 0, "reasoning": 0, "cache": {}});
    let reply = serde_json::json!({"role": "assistant", "finish": "stop", "time": {"created": 2, "completed": 3}});
    let step = serde_json::json!({"type": "step-finish", "reason": "stop", "tokens": tokens});
    let statements = format!(
        "CREATE TABLE session (id PRIMARY KEY, parent_id, directory, version, time_created, time_updated);
         CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);
         CREATE TABLE part (id PRIMARY KEY, message_id, time_updated, data);
         CREATE INDEX by_parent ON session (parent_id);
         CREATE INDEX by_session ON message (session_id, time_created, id);
         CREATE INDEX by_message ON part (message_id, id);
         WITH RECURSIVE levels (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM levels WHERE n < {depth})
         INSERT INTO session SELECT 'ses_' || n, iif(n > 0, 'ses_' || (n - 1), NULL), '/work', '1', 1, 3 FROM levels;
         INSERT INTO message SELECT 'msg_' || id, id, 2, 3, '{reply}' FROM session;
         INSERT INTO part SELECT 'prt_' || id, id, 3, '{step}' FROM message;"
    );
    let connection = rusqlite::Connection::open(folder.join("opencode.db")).map_err(io::Error::other)?;
    connection.execute_batch(&statements).map_err(io::Error::other)?;
    Ok(ExpectedTotals { id: "ses_0".to_owned(), agents: depth as usize + 1, requests: depth + 1 })
}
