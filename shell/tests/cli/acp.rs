//! Tests how `offshoot acp` answers invalid JSON-RPC messages. The tests in `tests/acp` check its sessions with the
//! official ACP SDK.

use serde_json::{Value, json};

use crate::support::Sandbox;

fn request(id: &str, method: &str, params: Value) -> String {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string()
}

#[test]
fn each_bad_message_gets_its_error_and_the_connection_lives_on() {
    let lines = [
        request("early", "session/list", json!({})),
        request("zero", "initialize", json!({"protocolVersion": 0})),
        request("later", "initialize", json!({"protocolVersion": 9})),
        "{\"cut".into(),
        "[".repeat(100_000),
        "7".into(),
        "[]".into(),
        r#"{"id": "old", "method": "session/list"}"#.into(),
        r#"{"jsonrpc": "2.0", "method": "session/cancel", "params": {}}"#.into(),
        r#"{"jsonrpc": "2.0", "id": 1, "result": {}}"#.into(),
        request("unknown", "session/load", json!({})),
        request("nameless", "session/resume", json!([])),
        request("path", "session/resume", json!({"sessionId": "../log.jsonl"})),
        request("replay", "session/resume", json!({"sessionId": "s", "replayFrom": {"type": "_later"}})),
        request("cursor", "session/list", json!({"cursor": "page two"})),
        request("prompt", "session/prompt", json!({})),
        format!("[{}]", request("batch", "session/list", json!({}))),
    ];
    let output = Sandbox::new().text(&["acp"], &lines.join("\r\n\n"));
    let answers: Vec<Value> = output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let ids_and_codes: Vec<_> = answers.iter().map(|answer| json!([answer["id"], answer["error"]["code"]])).collect();
    let expected = json!([
        ["early", -32600],
        ["zero", -32022],
        ["later", null],
        [null, -32700],
        [null, -32700],
        [null, -32600],
        [null, -32600],
        ["old", -32600],
        ["unknown", -32601],
        ["nameless", -32602],
        ["path", -32002],
        ["replay", -32602],
        ["cursor", -32602],
        ["prompt", -32600],
        [null, null],
    ]);
    assert_eq!(json!(ids_and_codes), expected);
    assert_eq!(answers[2]["result"]["protocolVersion"], 2);
    assert!(answers[13]["error"]["message"].as_str().unwrap().contains("read-only"));
    assert_eq!(answers[14], json!([{"jsonrpc": "2.0", "id": "batch", "result": {"sessions": []}}]));
}
