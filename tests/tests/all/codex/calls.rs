//! Calls that Codex records as items: each is shown once, with its true outcome.

use offshoot_sdk::{Session, ToolStatus};
use offshoot_tests::codex::Rollout;
use serde_json::{Value, json};

use super::{read, with_log};
use ToolStatus::{Completed, Failed};

fn calls(session: &Session) -> Vec<(&str, ToolStatus, &str)> {
    let tools = session.root().blocks().iter().filter_map(|block| block.tool());
    tools
        .map(|tool| (tool.name.as_deref().unwrap(), tool.status.clone(), tool.output.as_deref().unwrap_or("")))
        .collect()
}

fn mcp(id: &str, text: &str, is_error: bool) -> Value {
    let result = json!({"content": [{"type": "text", "text": text}], "isError": is_error});
    let status = if is_error { "failed" } else { "completed" };
    json!({"type": "McpToolCall", "id": id, "server": "docs", "tool": "find", "status": status, "result": result})
}

fn started() -> Rollout {
    Rollout::root(0, 1).turn("Go")
}

#[test]
fn every_kind_of_item_inside_a_script_is_a_call() {
    let refusal = [json!({"type": "inputText", "text": "No."})];
    let items = [
        mcp("exec-1", "Found.", false),
        mcp("exec-2", "Broken.", true),
        json!({"type": "McpToolCall", "id": "exec-3", "tool": "find", "error": {"message": "Timed out."}}),
        json!({"type": "DynamicToolCall", "id": "exec-4", "tool": "deploy", "success": false, "content_items": refusal}),
        json!({"type": "WebSearch", "id": "exec-5", "query": "prices"}),
        json!({"type": "ImageView", "id": "exec-6", "path": "file:///p/app/a.png"}),
        json!({"type": "ImageGeneration", "id": "exec-7", "status": "failed", "result": ""}),
        json!({"type": "Extension", "kind": "web.search", "id": "exec-8", "query": "taxes"}),
        json!({"type": "CollabAgentToolCall", "id": "exec-9", "tool": "close_agent", "status": "failed"}),
    ];
    let script = started().response(json!({"type": "custom_tool_call", "call_id": "s", "name": "exec", "input": "x"}));
    let rollout = items.into_iter().fold(script, Rollout::item).output("s", "").spend(1).answer("Done.");
    let expected = [
        ("exec", Completed, ""),
        ("find", Completed, "Found."),
        ("find", Failed, "Broken."),
        ("find", Failed, "Timed out."),
        ("deploy", Failed, "No."),
        ("web_search", Completed, ""),
        ("view_image", Completed, ""),
        ("image_generation", Failed, ""),
        ("web_search", Completed, ""),
        ("close_agent", Failed, ""),
    ];
    assert_eq!(calls(&read(&[&rollout])), expected);
}

#[test]
fn a_direct_call_takes_its_outcome_from_its_item_or_legacy_event() {
    let legacy = |id, result| json!({"type": "mcp_tool_call_end", "call_id": id, "invocation": {"tool": "find"}, "result": result});
    let rollout = started().call("a", "find", json!({})).item(mcp("a", "Broken.", true)).output("a", "Broken.");
    let rollout = rollout.call("b", "find", json!({})).event(legacy("b", json!({"Err": "Gone."}))).output("b", "Gone.");
    let rollout = rollout.event(legacy("exec-1", json!({"Ok": {"content": [{"text": "No."}], "isError": true}})));
    let expected = [("find", Failed, "Broken."), ("find", Failed, "Gone."), ("find", Failed, "No.")];
    assert_eq!(calls(&read(&[&rollout.spend(1).answer("Done.")])), expected);
}

#[test]
fn a_web_search_has_two_records_and_is_one_call() {
    let response = |id: Option<&str>| json!({"type": "web_search_call", "id": id, "status": "completed"});
    let event = |id| json!({"type": "web_search_end", "call_id": id, "query": "prices"});
    let rollout = started().item(json!({"type": "WebSearch", "id": "w1"})).response(response(Some("w1")));
    let rollout = rollout.event(event("w2")).response(response(None)).response(response(None)).event(event("w3"));
    assert_eq!(calls(&read(&[&rollout.spend(1).answer("Done.")])), vec![("web_search", Completed, ""); 3]);
}

#[test]
fn internal_records_of_any_shape_give_no_diagnostic() {
    let rollout = started().record("security_risk_score", json!(0.5)).record("realtime_item", json!({}));
    let rollout = rollout.record("dynamic_tools_updated", json!([])).record("retained_context", json!({"id": 1}));
    let session = read(&[&rollout.item(json!({"type": "FunctionCallOutput", "id": "f"})).answer("Done.")]);
    assert_eq!((calls(&session), &session.diagnostics[..]), (vec![], &[][..]));
}

#[test]
fn in_hooks_an_mcp_call_without_a_result_has_failed_when_the_turn_ends() {
    let hook = |event, call: &str| {
        let result = json!({"content": [{"type": "text", "text": "Found."}]});
        json!({"hook_event_name": event, "session_id": "s", "turn_id": "t", "tool_name": "mcp__docs__find", "tool_use_id": call, "tool_response": result})
    };
    let hooks = [hook("PreToolUse", "a"), hook("PreToolUse", "b"), hook("PostToolUse", "a"), hook("Stop", "")];
    let expected = [("mcp__docs__find", Completed, "Found."), ("mcp__docs__find", Failed, "")];
    assert_eq!(calls(&with_log(&[], &hooks)), expected);
}
