//! Measures how fast Offshoot reads generated sessions. For comparison, it also prints the time needed only to parse
//! the same JSON.
//!
//!     cargo run --release --bin throughput -- [MEGABYTES]

use std::error::Error;
use std::fmt::Write as _;
use std::fs;
use std::hint::black_box;
use std::path::Path;

use cpu_time::ProcessTime;
use offshoot_acp_bridge::produce::LaunchHandle;
use offshoot_acp_bridge::{Bridge, Home};
use offshoot_sdk::{Catalog, Launch, Normalizer, Reducer, Scope, Status, Timestamp};
use serde_json::json;
use serde_json::value::RawValue;

const TURNS_PER_FILE: u64 = 40;

fn main() -> Result<(), Box<dyn Error>> {
    let megabytes: usize = std::env::args().nth(1).map_or(Ok(100), |text| text.parse())?;
    let log = acp_log(100_000);
    let reduce = || {
        let mut normalizer = Normalizer::new();
        let mut reducer = Reducer::new();
        for line in log.lines() {
            reducer.extend(normalizer.push(line));
        }
        reducer.into_session().agents.len()
    };
    measure("reduce 100,000 ACP updates", &log, "agents", reduce);

    let one_session_home = tempfile::tempdir()?;
    let many_sessions_home = tempfile::tempdir()?;
    let mut text = String::new();
    let mut root = String::new();
    let mut number = 0;
    while text.len() < megabytes * 1_000_000 {
        number += 1;
        let child = format!("a{number:016x}");
        let call = format!("launch{number}");
        let records = transcript("big", Some(&child), number);
        write(one_session_home.path(), &format!("big/subagents/agent-{child}.jsonl"), &records)?;
        write(
            one_session_home.path(),
            &format!("big/subagents/agent-{child}.meta.json"),
            &json!({"toolUseId": call}).to_string(),
        )?;
        write(
            many_sessions_home.path(),
            &format!("s{number}.jsonl"),
            &transcript(&format!("s{number}"), None, number),
        )?;
        let content = json!([{"type": "tool_use", "id": call, "name": "Agent", "input": {"description": "Survey"}}]);
        writeln!(
            root,
            "{}",
            json!({"type": "assistant", "uuid": call, "sessionId": "big", "message": {"id": call, "content": content}})
        )?;
        text += &records;
    }
    write(one_session_home.path(), "big.jsonl", &root)?;

    let file = Bridge::new(Home::at(one_session_home.path())).find("big")?;
    measure("tree of one session", &text, "agents", || {
        file.read(Scope::tree()).map_or(0, |session| session.agents.len())
    });
    let bridge = Bridge::new(Home::at(many_sessions_home.path()));
    let usage = || bridge.scan_usage().map(|spending| spending.requests.len()).sum();
    measure("usage of many sessions", &text, "requests", usage);
    measure("first page of the list", "", "rows", || {
        bridge.summarize(bridge.sessions().take(20), &Catalog::english()).len()
    });
    Ok(())
}

/// Runs `work` three times and prints the lowest CPU time, because noise can only add time.
fn measure(name: &str, input: &str, unit: &str, work: impl Fn() -> usize) {
    let timed = |work: &dyn Fn() -> usize| {
        let run = |_| {
            let started_at = ProcessTime::now();
            let result = black_box(work());
            (started_at.elapsed(), result)
        };
        (0..3).map(run).min().unwrap_or_default()
    };
    let (cpu_time, count) = timed(&work);
    print!("{name}: {cpu_time:.0?} for {count} {unit}");
    if !input.is_empty() {
        let (parsing, _) =
            timed(&|| input.lines().filter(|line| serde_json::from_str::<&RawValue>(line).is_ok()).count());
        print!(" from {} MB; only checking that JSON in memory takes {parsing:.0?}", input.len() / 1_000_000);
    }
    println!();
}

fn acp_log(updates: usize) -> String {
    let launch = |number: usize| {
        let task =
            Launch::new().agent_type("Explore").description("Survey the tests").prompt("List every test. ".repeat(8));
        let mut launch = LaunchHandle::new(format!("call{number}"), Launch::new());
        let mut frames = vec![launch.preparing(), launch.started(task), launch.ready()];
        let chunk =
            json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "Some more words. "}});
        frames.extend(std::iter::repeat_n(launch.of_child(chunk), 14));
        frames.push(launch.of_child(json!({"sessionUpdate": "tool_call", "toolCallId": "read", "title": "Read", "rawInput": {"path": "/app/a.rs"}})));
        frames.push(launch.of_child(json!({"sessionUpdate": "tool_call_update", "toolCallId": "read", "status": "completed", "rawOutput": source_code(20)})));
        frames.push(launch.result(Status::Completed, "Twelve tests."));
        frames
    };
    let message =
        |update| json!({"jsonrpc": "2.0", "method": "session/update", "params": {"sessionId": "s", "update": update}});
    (0..).flat_map(launch).take(updates).map(|update| format!("{}\n", message(update))).collect()
}

/// Generates a Claude Code transcript. As in real sessions, tool results are most of the bytes, and each result appears
/// twice.
fn transcript(session: &str, agent: Option<&str>, number: u64) -> String {
    let turn = |turn: u64| {
        let id = format!("{number}-{turn}");
        let output = source_code(60);
        let usage = json!({"input_tokens": 10, "cache_read_input_tokens": 9000, "output_tokens": 200});
        let content = json!([{"type": "tool_use", "id": id, "name": "Read", "input": {"file_path": "/app/a.rs"}}]);
        let reply = json!({"id": id, "role": "assistant", "model": "m", "stop_reason": "tool_use", "usage": usage, "content": content});
        let result =
            json!({"role": "user", "content": [{"type": "tool_result", "tool_use_id": id, "content": output}]});
        let at = Timestamp::from_millis((1_800_000_000 + turn as i64) * 1000).to_string();
        // The keys are in the order that Claude Code uses, because a decoder may stop before the end of a record.
        let head = format!(
            r#""parentUuid":null,"isSidechain":{},"cwd":"/app","sessionId":"{session}","agentId":{}"#,
            agent.is_some(),
            json!(agent)
        );
        let results = json!({"file": {"content": output}});
        format!(
            "{{{head},\"type\":\"assistant\",\"message\":{reply},\"uuid\":\"a{id}\",\"timestamp\":\"{at}\"}}\n\
             {{{head},\"type\":\"user\",\"message\":{result},\"uuid\":\"u{id}\",\"timestamp\":\"{at}\",\"toolUseResult\":{results}}}\n"
        )
    };
    (0..TURNS_PER_FILE).map(turn).collect()
}

fn source_code(lines: usize) -> String {
    "    let total = cart.lines().map(\"price\").sum();\n".repeat(lines)
}

fn write(home: &Path, name: &str, content: &str) -> std::io::Result<()> {
    let path = home.join(".claude/projects/-app").join(name);
    fs::create_dir_all(path.parent().unwrap_or(home))?;
    fs::write(path, content)
}
