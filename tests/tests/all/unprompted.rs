//! A session that was opened but never prompted is completed, except for a follower while it starts.

use std::path::Path;

use offshoot_acp_bridge::{Bridge, Home, ManualClock, Reader};
use offshoot_sdk::{Reducer, Scope, Status};
use offshoot_tests::codex::Rollout;
use serde_json::json;

use crate::support::{Scratch, at, jsonl};

/// For each harness: a session's id, its file, the record that opens it, and a prompt.
fn sessions() -> [(String, String, String, String); 4] {
    let rollout = Rollout::root(0, 1);
    let turn = rollout.clone().at(9).turn("Go").text.split_off(rollout.text.len());
    let codex = (rollout.id.clone(), rollout.path(Path::new("")).display().to_string(), rollout.text, turn);
    let session =
        |path: &str, start, prompt| ("9e3141aa".to_owned(), path.to_owned(), jsonl(&[start]), jsonl(&[prompt]));
    let qwen = session(
        ".qwen/projects/-app/chats/9e3141aa.jsonl",
        json!({"type": "system", "subtype": "custom_title", "sessionId": "9e3141aa", "timestamp": at(0)}),
        json!({"type": "user", "message": {"parts": [{"text": "Go"}]}, "timestamp": at(9)}),
    );
    let gemini = session(
        ".gemini/tmp/app/chats/session-2026-03-01T10-00-9e3141aa.jsonl",
        json!({"sessionId": "9e3141aa", "projectHash": "ab12", "startTime": at(0), "kind": "main"}),
        json!({"id": "m1", "type": "user", "content": [{"text": "Go"}], "timestamp": at(9)}),
    );
    let copilot = session(
        ".copilot/session-state/9e3141aa/events.jsonl",
        json!({"type": "session.start", "data": {"sessionId": "9e3141aa"}, "id": "e1", "timestamp": at(0)}),
        json!({"type": "user.message", "data": {"content": "Go"}, "id": "e2", "timestamp": at(9)}),
    );
    [codex, qwen, gemini, copilot]
}

#[test]
fn a_session_is_completed_until_its_first_prompt_but_not_while_it_starts() {
    for (id, path, start, prompt) in sessions() {
        for (seconds, expected) in [(1, Status::Running), (60, Status::Completed)] {
            let home = Scratch::new();
            home.write(&path, &start);
            assert_eq!(home.read_at(&id, Scope::tree(), at(seconds)).root().status, Status::Completed, "{path}");

            let bridge = Bridge::new(Home::at(home.path()).with_clock(&ManualClock::new(at(seconds))));
            let mut reader = Reader::new(&bridge.find(&id).unwrap(), Scope::tree());
            let mut reducer = Reducer::with_scope(Scope::tree());
            reader.poll(&mut reducer).unwrap();
            assert_eq!(reducer.session().root().status, expected, "{path}");

            home.append(&path, &prompt);
            reader.poll(&mut reducer).unwrap();
            let stored = home.read_at(&id, Scope::tree(), at(60));
            assert_eq!(stored.root().status, Status::Running, "{path}");
            assert_eq!(reducer.session().root(), stored.root(), "{path}");
        }
    }
}
