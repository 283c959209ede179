//! Tests of the cost that commands show, and the user's prices.

use serde_json::{Value, json};

use crate::support::Sandbox;

const SESSION: &str = "c0570000-0000-4000-8000-000000000001";

/// A home with one session, whose only request has a million input tokens of a model that no public table has.
fn home() -> Sandbox {
    let sandbox = Sandbox::new();
    let record = |kind: &str, message: Value| {
        json!({
            "type": kind, "uuid": kind, "timestamp": "2026-03-01T10:00:00Z", "sessionId": SESSION, "cwd": "/work",
            "version": "2.1.358", "message": message,
        })
    };
    let prompt = record("user", json!({"role": "user", "content": "Go"}));
    let reply = json!({
        "id": "msg1", "role": "assistant", "model": "our-coder", "stop_reason": "end_turn",
        "content": [{"type": "text", "text": "Done"}], "usage": {"input_tokens": 1_000_000, "output_tokens": 0},
    });
    let reply = record("assistant", reply);
    sandbox.write(&format!(".claude/projects/-work/{SESSION}.jsonl"), format!("{prompt}\n{reply}\n"));
    sandbox
}

/// The commands that show a cost, each with the place of the session's cost in its JSON.
const COMMANDS: [(&[&str], &str); 4] = [
    (&["tree", SESSION], "/agents/0/totalUsage/cost"),
    (&["show", SESSION], "/agents/0/usage/cost"),
    (&["ls"], "/sessions/0/totalUsage/cost"),
    (&["usage"], "/total/cost"),
];

#[test]
fn a_model_is_unpriced_until_the_user_gives_it_a_price() {
    let sandbox = home();
    let file = sandbox.write("prices.json", r#"{"models": {"our-coder": {"input": 1.5, "output": 4}}}"#);
    for (args, pointer) in COMMANDS {
        let unpriced = json!({"usd": 0.0, "certainty": "unknown", "unpriced": ["our-coder"]});
        assert_eq!(sandbox.json(args, "").pointer(pointer), Some(&unpriced), "{args:?}");
        let output = sandbox.command(args).arg("--json").env("OFFSHOOT_PRICES", &file).output().unwrap();
        let priced: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(priced.pointer(pointer), Some(&json!({"usd": 1.5, "certainty": "exact", "unpriced": []})));
    }
}

#[test]
fn a_bad_file_of_prices_is_one_error_that_names_it_and_the_cause() {
    let sandbox = home();
    let file = sandbox.write("prices.json", r#"{"models": {"our-coder": {"inpt": 1.5}}}"#);
    for args in [&["tree", SESSION][..], &["ls"], &["usage"]] {
        let output = sandbox.command(args).env("OFFSHOOT_PRICES", &file).output().unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), output.stdout.len(), error.lines().count()), (Some(1), 0, 1), "{error}");
        assert!(error.contains("prices.json") && error.contains("unknown field `inpt`"), "{error}");
    }
}
