//! Tests of Gemini CLI's headless output.

use offshoot_sdk::Tokens;

use super::*;

fn line(kind: &str, fields: Value) -> Value {
    with(fields, json!({"type": kind, "timestamp": time(1)}))
}

fn run(middle: &[Value], end: Value) -> String {
    let start = [
        line("init", json!({"session_id": SESSION, "model": "auto"})),
        line("message", json!({"role": "user", "content": "Go"})),
    ];
    let counts = json!({"total_tokens": 130, "input_tokens": 100, "output_tokens": 10, "cached": 40});
    let stats = with(counts.clone(), json!({"models": {"gemini-pro": counts}}));
    jsonl(&[&start, middle, &[line("result", with(end, json!({"stats": stats})))]].concat())
}

fn tool(id: &str, name: &str, parameters: Value, status: &str) -> [Value; 2] {
    [
        line("tool_use", json!({"tool_id": id, "tool_name": name, "parameters": parameters})),
        line("tool_result", json!({"tool_id": id, "status": status})),
    ]
}

fn success() -> Value {
    json!({"status": "success"})
}

fn counts(tokens: Tokens) -> [u64; 3] {
    [tokens.input, tokens.cache_read, tokens.output]
}

#[test]
fn a_run_gives_its_text_its_files_and_its_tokens_with_the_thoughts() {
    let chunks =
        ["Wri", "ting."].map(|text| line("message", json!({"role": "assistant", "content": text, "delta": true})));
    let written = tool("w1", "write_file", json!({"file_path": "a.md"}), "success");
    let failed = tool("w2", "write_file", json!({"file_path": "b.md"}), "error");
    let session = decode(&run(&[chunks, written, failed].concat(), success()));
    assert_eq!((session.harness.as_str(), session.id.as_str()), ("gemini", SESSION));
    let root = session.root();
    assert_eq!(blocks(root), ["user: Go", "reply: Writing.", "w1 completed", "w2 failed"]);
    assert_eq!((root.status, &root.files_modified[..]), (Status::Completed, &["a.md".to_owned()][..]));
    assert_eq!(counts(root.usage.tokens), [60, 40, 30]);
}

#[test]
fn the_total_of_a_run_with_a_launch_is_not_the_root_s() {
    let parameters = json!({"agent_name": "generalist", "prompt": "Count"});
    let launches =
        [tool("c1", "invoke_agent", parameters.clone(), "success"), tool("c2", "invoke_agent", parameters, "error")];
    let session = decode(&run(&launches.concat(), success()));
    let root = session.root();
    assert_eq!((root.usage.certainty, root.unrecorded_usage.map(counts)), (Certainty::Unknown, Some([60, 40, 30])));
    // The result says `success` also when the child failed.
    assert_eq!(root.tool("c1").unwrap().outcome, None);
    assert!(!root.tool("c2").unwrap().detail.as_ref().unwrap().enabled);
}

#[test]
fn the_result_tells_a_failure_from_a_cancellation_and_runs_add_up() {
    let end = |kind| json!({"status": "error", "error": {"type": kind, "message": "[API Error: No quota.]"}});
    let cancelled = run(&[], end("FatalCancellationError"));
    assert_eq!(decode(&cancelled).root().status, Status::Cancelled);
    let session = decode(&(cancelled + &run(&[], end("Error")) + "Hook execution has ended\n"));
    assert_eq!((session.root().status, session.root().usage.tokens.output), (Status::Failed, 60));
    assert_eq!(blocks(session.root()).last().unwrap(), "error: No quota.");
}

#[test]
fn the_output_that_is_one_object_is_read() {
    let tokens = json!({"input": 60, "prompt": 100, "candidates": 10, "total": 130, "cached": 40, "thoughts": 20});
    let stats = json!({"models": {"gemini-pro": {"tokens": tokens}}, "tools": {"byName": {}}});
    let session = decode(&format!("{:#}", json!({"session_id": SESSION, "response": "Done.", "stats": stats})));
    assert_eq!((session.harness.as_str(), blocks(session.root())), ("gemini", vec!["reply: Done.".to_owned()]));
    assert_eq!((session.root().status, counts(session.root().usage.tokens)), (Status::Completed, [60, 40, 30]));

    let main = json!({"tokens": {"prompt": 30, "candidates": 4, "total": 34, "cached": 0}});
    let model = json!({"tokens": tokens, "roles": {"main": main}});
    let stats = json!({"models": {"gemini-pro": model}, "tools": {"byName": {"invoke_agent": {}}}});
    let session = decode(&format!("{:#}", json!({"session_id": SESSION, "stats": stats})));
    let root = session.root();
    assert_eq!((counts(root.usage.tokens), root.unrecorded_usage.map(counts)), ([30, 0, 4], Some([30, 40, 26])));

    let failed = json!({"session_id": SESSION, "error": {"type": "Error", "message": "No quota.", "code": 1}});
    assert_eq!(decode(&format!("{failed:#}")).root().status, Status::Failed);
}
