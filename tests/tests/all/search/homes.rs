//! Writes one small session of each harness, with the given text in every kind of block.

use offshoot_tests::codex::Rollout;
use serde_json::{Value, json};

use crate::support::{Scratch, at};

/// How a writer of JSON spells characters that need no escape.
#[derive(Clone, Copy, Debug)]
pub enum Spelling {
    Plain,
    /// `\uXXXX` for all that is not ASCII, and `\/`.
    Ascii,
    /// `\uXXXX` with capital digits, also for `<`, `'` and the letter `q`, which no key has.
    Capitals,
}

impl Spelling {
    pub fn write(self, value: &Value) -> String {
        let mut json = String::new();
        for character in value.to_string().chars() {
            let units = character.encode_utf16(&mut [0; 2]).to_vec().into_iter();
            match (self, character) {
                (Self::Ascii, '/') => json += r"\/",
                (Self::Ascii, '\u{80}'..) => json.extend(units.map(|unit| format!(r"\u{unit:04x}"))),
                (Self::Capitals, '\u{80}'.. | '<' | '\'' | 'q') => {
                    json.extend(units.map(|unit| format!(r"\u{unit:04X}")));
                }
                _ => json.push(character),
            }
        }
        json
    }

    fn lines(self, records: &[Value]) -> String {
        records.iter().map(|record| self.write(record) + "\n").collect()
    }
}

/// A Claude Code transcript with these messages, the first of which is at `start`.
pub fn claude_records(session: &str, start: u64, messages: &[(&str, Value)]) -> Vec<Value> {
    let record = |(number, (role, content)): (u64, &(&str, Value))| {
        let id = format!("{session}-{number}");
        json!({"type": role, "uuid": id, "sessionId": session, "cwd": "/shop", "timestamp": at(number).to_string(),
            "message": {"id": id, "role": role, "content": content}})
    };
    (start..).zip(messages).map(record).collect()
}

pub fn says(text: &str) -> (&'static str, Value) {
    ("assistant", json!([{"type": "text", "text": text}]))
}

/// Writes the sessions. Each has `pieces` as one text, stored in the most awkward way that its harness allows.
pub fn write_all(home: &Scratch, pieces: &[String], spelling: Spelling) {
    let text = pieces.concat();
    let parts: Vec<_> = pieces.iter().map(|piece| json!({"text": piece})).collect();
    let time = at(1).to_string();

    let coloured = pieces.join("\x1b[1;31m");
    let pasted = format!("{}<pasted_content id=\"1\">{}</pasted_content id=\"1\">", pieces[0], pieces[1..].concat());
    let call =
        ("assistant", json!([{"type": "tool_use", "id": "c1", "name": "Ask", "input": {"list": [{"of": text}]}}]));
    let output = ("user", json!([{"type": "tool_result", "tool_use_id": "c1", "content": coloured}]));
    let messages = [("reply", says(&text)), ("colour", ("user", json!(coloured))), ("paste", ("user", json!(pasted)))];
    for (id, message) in messages.into_iter().chain([("input", call), ("output", output)]) {
        let first_call = ("assistant", json!([{"type": "tool_use", "id": "c1", "name": "Ask", "input": {}}]));
        let messages = if id == "output" { vec![first_call, message] } else { vec![message] };
        home.write(&format!(".claude/projects/-shop/{id}.jsonl"), spelling.lines(&claude_records(id, 1, &messages)));
    }

    let arguments = spelling.write(&json!({"note": text}));
    let call = json!({"type": "function_call", "call_id": "c1", "name": "remember", "arguments": arguments});
    let rollout = Rollout::root(0, 1).turn("Go").response(call);
    let records: Vec<Value> = rollout.text.lines().map(|line| line.parse().unwrap()).collect();
    let path = rollout.path(home.path()).with_extension("jsonl.zst");
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, zstd::encode_all(spelling.lines(&records).as_bytes(), 1).unwrap()).unwrap();

    let reply = json!({"uuid": "u1", "sessionId": "parts", "timestamp": time, "type": "assistant", "cwd": "/shop",
        "message": {"role": "model", "parts": parts}});
    home.write(".qwen/projects/-shop/chats/parts.jsonl", spelling.lines(&[reply]));

    let reply = json!({"id": "m1", "timestamp": time, "type": "gemini", "model": "coder", "content": parts});
    let header = json!({"sessionId": "lines", "projectHash": "0", "startTime": time});
    home.write(".gemini/tmp/shop/chats/session-2026-03-01T10-00-lines.jsonl", spelling.lines(&[header, reply.clone()]));
    let document = json!({"sessionId": "document", "projectHash": "0", "startTime": time, "messages": [reply]});
    home.write(".gemini/tmp/shop/chats/session-2026-03-01T10-00-document.json", format!("{document:#}"));

    let event = |(number, piece): (usize, &String)| {
        json!({"type": "assistant.message_delta", "id": number.to_string(), "timestamp": time,
            "data": {"messageId": "m1", "deltaContent": piece}})
    };
    let prompt = json!({"type": "user.message", "id": "p1", "timestamp": time, "data": {"content": "Go"}});
    let deltas: Vec<_> = [prompt].into_iter().chain(pieces.iter().enumerate().map(event)).collect();
    home.write(".copilot/session-state/deltas/events.jsonl", spelling.lines(&deltas));

    write_opencode(home, &json!({"type": "text", "text": text}), spelling);
}

/// The sessions that `write_all` writes.
pub const SESSION_COUNT: usize = 12;

/// Writes a prompt with this part into the database, and into the JSON files of earlier releases.
fn write_opencode(home: &Scratch, part: &Value, spelling: Spelling) {
    let now = at(1).millis();
    let message = json!({"role": "user", "time": {"created": now}}).to_string();
    let database = rusqlite::Connection::open(home.write(".local/share/opencode/opencode.db", "")).unwrap();
    let statements = format!(
        "PRAGMA synchronous = OFF;
         CREATE TABLE session (id, parent_id, directory, version, time_created, time_updated);
         CREATE TABLE message (id, session_id, time_created, time_updated, data);
         CREATE TABLE part (id, message_id, session_id, time_updated, data);
         INSERT INTO session VALUES ('ses_rows', NULL, '/shop', '1', {now}, {now});
         INSERT INTO message VALUES ('msg_1', 'ses_rows', {now}, {now}, '{message}');"
    );
    database.execute_batch(&statements).unwrap();
    database.execute("INSERT INTO part VALUES ('prt_1', 'msg_1', 'ses_rows', 0, ?)", [spelling.write(part)]).unwrap();

    let session = json!({"id": "ses_files", "directory": "/shop", "time": {"created": now, "updated": now}});
    home.write(".local/share/opencode/storage/session/shop/ses_files.json", session.to_string());
    home.write(".local/share/opencode/storage/message/ses_files/msg_2.json", message);
    home.write(".local/share/opencode/storage/part/msg_2/prt_2.json", spelling.write(part));
}
