//! Tests that a reply which cannot be read makes tokens and cost a lower bound, and that other damage does not.

use offshoot_acp_bridge::Cursor;
use offshoot_sdk::Scope;
use serde_json::Value;

use super::*;
use crate::support::Scratch;

const TIME: &str = "2026-03-01T10:00:00Z";

/// For each harness: the transcript's path, what comes before its replies, and a reply with this id.
fn transcripts(id: &str) -> [(&'static str, String, Value); 3] {
    let message = json!({"id": id, "role": "assistant", "model": "flat", "stop_reason": "end_turn", "content": [],
        "usage": {"input_tokens": 10, "output_tokens": 1}});
    let claude = json!({"type": "assistant", "uuid": id, "timestamp": TIME, "message": message, "version": "2.1.0"});
    let qwen = json!({"type": "assistant", "uuid": id, "timestamp": TIME, "model": "flat", "version": "0.24.4",
        "usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": 1}, "message": {"parts": [{"text": "Hi"}]}});
    let gemini = json!({"type": "gemini", "id": id, "timestamp": TIME, "model": "flat", "content": "Hi", "version": 1,
        "tokens": {"input": 10, "output": 1, "cached": 0, "thoughts": 0, "tool": 0, "total": 11}});
    let heading = json!({"sessionId": "s1", "projectHash": "p", "startTime": TIME, "lastUpdated": TIME});
    [
        (".claude/projects/p/s1.jsonl", String::new(), claude),
        (".qwen/projects/p/chats/s1.jsonl", String::new(), qwen),
        (".gemini/tmp/p/chats/session-2026-03-01T10-00-s1.jsonl", format!("{heading}\n"), gemini),
    ]
}

#[test]
fn a_torn_reply_is_a_gap_also_if_the_next_record_is_on_its_line() {
    for harness in 0..3 {
        let [(path, heading, first), (.., torn), (.., last)] =
            ["a", "b", "c"].map(|id| transcripts(id)[harness].clone());
        let torn = torn.to_string();
        let torn_reply = &torn[..torn.len() - 6];
        for (damage, expected) in [
            (format!("{torn_reply}\n"), Certainty::LowerBound),
            (torn_reply.to_owned(), Certainty::LowerBound),
            ("{\"type\":\"user\",\"mess\n".to_owned(), Certainty::Exact),
            ("a banner that says \"assistant\" and \"gemini\"\n".to_owned(), Certainty::Exact),
        ] {
            let home = Scratch::new();
            let path = home.write(path, format!("{heading}{first}\n{damage}{last}\n"));
            let file = home.bridge().with_prices(prices()).find(path).unwrap();
            for scope in [Scope::full(), Scope::usage()] {
                let usage = file.read(scope).unwrap().root().usage.clone();
                assert_eq!(
                    (usage.tokens.api_calls, usage.certainty, usage.cost.certainty),
                    (2, expected, expected),
                    "{damage}"
                );
            }
        }
    }
}

#[test]
fn a_torn_reply_before_the_cursor_leaves_later_checkpoints_exact() {
    let [(path, _, first), (.., last)] = ["a", "b"].map(|id| transcripts(id)[0].clone());
    let home = Scratch::new();
    let path = home.write(path, format!("{{\"type\":\"assistant\",\"mess\n{first}\n"));
    let checkpoint = |since: Option<Cursor>| home.bridge().find(&path).unwrap().checkpoint(since).unwrap();
    let (session, cursor) = checkpoint(None);
    assert_eq!(session.root().usage.certainty, Certainty::LowerBound);
    home.append(".claude/projects/p/s1.jsonl", format!("{last}\n"));
    assert_eq!(checkpoint(Some(cursor)).0.root().usage.certainty, Certainty::Exact);
}
