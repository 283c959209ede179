//! Tests of conversation text in a trace.

use offshoot_otlp::Options;
use offshoot_sdk::event::{AgentInfo, StatusReport, TextUpdate, ToolUpdate};
use offshoot_sdk::{EventKind, Status};
use serde_json::{Value, json};

use super::{attribute, fact, json_of, named, spans, trace, trace_with, two_turns};

fn messages(span: &Value, key: &str) -> Value {
    serde_json::from_str(attribute(span, key).as_str().unwrap()).unwrap()
}

#[test]
fn there_is_no_text_unless_it_is_asked_for() {
    let more = vec![
        fact("a", 9, AgentInfo::new().name("PRIVATE").agent_type("PRIVATE")),
        fact("root", 22, EventKind::TurnStarted),
        fact("root", 23, ToolUpdate::new("c3").name("cat PRIVATE").title("PRIVATE")),
        fact("root", 24, StatusReport::new(Status::Failed).message("PRIVATE reason")),
    ];
    let events = [two_turns(), more].concat();
    assert!(!json_of(&trace(events.clone())).to_string().contains("PRIVATE"));
    let spans = spans(&trace_with(events, &Options::new().content(true)));
    assert!(spans.iter().any(|span| span["status"]["message"] == "PRIVATE reason"));
}

#[test]
fn text_is_in_the_attributes_of_the_conventions() {
    let spans = spans(&trace_with(two_turns(), &Options::new().content(true)));
    let turn = named(&spans, "invoke_agent acp");
    let text = |content| json!({"type": "text", "content": content});
    assert_eq!(messages(turn, "gen_ai.input.messages"), json!([{"role": "user", "parts": [text("PRIVATE question")]}]));
    let replies = [text("PRIVATE plan"), text("PRIVATE answer")];
    let output = json!([{"role": "assistant", "parts": replies, "finish_reason": "stop"}]);
    assert_eq!(messages(turn, "gen_ai.output.messages"), output);
    let call = named(&spans, "execute_tool Bash");
    assert_eq!(attribute(call, "gen_ai.tool.call.arguments"), r#"{"command":"PRIVATE"}"#);
    assert_eq!(attribute(call, "gen_ai.tool.call.result"), "PRIVATE error");
    assert_eq!(call["status"]["message"], "PRIVATE error");
}

#[test]
fn long_messages_stay_valid_json_within_the_limit_and_keep_the_last_reply() {
    let mut events = vec![fact("root", 0, EventKind::TurnStarted)];
    for index in 0..100 {
        let reply = TextUpdate::assistant(format!("{index} {}", "\"语\n".repeat(700)));
        events.push(fact("root", index, reply.key(index.to_string())));
    }
    for (options, limit) in [(Options::new(), 16_384), (Options::new().length_limit(150), 150)] {
        let spans = spans(&trace_with(events.clone(), &options.content(true)));
        let turn = named(&spans, "invoke_agent acp");
        assert!(attribute(turn, "gen_ai.output.messages").as_str().unwrap().chars().count() <= limit);
        let output = messages(turn, "gen_ai.output.messages");
        let last = output[0]["parts"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap();
        assert!(last.starts_with("99 ") && last.ends_with('…'), "{last}");
    }
}
