//! Tests of Gemini CLI's dialect.

use offshoot_sdk::{Certainty, Side, ToolStatus};
use serde_json::{Value, json};

use super::{Frontend, text};

fn gemini() -> Frontend {
    Frontend::of_agent("gemini-cli", "0.72.0")
}

fn launch(frontend: &mut Frontend, id: &str) {
    let title = "Delegating to agent 'helper'";
    frontend.update("tool_call", json!({"toolCallId": id, "status": "in_progress", "title": title, "kind": "think"}));
}

fn failure(reason: &str) -> Value {
    json!({"status": "failed", "content": [{"type": "content", "content": text(reason)}]})
}

#[test]
fn a_launch_has_a_child_unless_it_was_refused() {
    let mut frontend = gemini();
    launch(&mut frontend, "invoke_agent__a");
    assert_eq!(frontend.children(), ["invoke_agent__a Running []"]);
    frontend.call("invoke_agent__a", json!({"status": "completed", "content": []}));
    frontend.call("invoke_agent__b", failure("Subagent 'nobody' not found."));
    assert_eq!(frontend.children(), ["invoke_agent__a Completed []"]);
    let session = frontend.session("s");
    assert_eq!((session.harness.as_str(), session.agents[1].agent_type.as_deref()), ("gemini", Some("helper")));
    assert!(!frontend.tool("invoke_agent__b").detail.unwrap().enabled);
}

#[test]
fn an_aborted_launch_is_cancelled() {
    let mut frontend = gemini();
    launch(&mut frontend, "invoke_agent__a");
    frontend.call("invoke_agent__a", failure("Aborted"));
    assert_eq!(frontend.tool("invoke_agent__a").status, ToolStatus::Cancelled);
    assert_eq!(frontend.children(), ["invoke_agent__a Cancelled []"]);
}

#[test]
fn the_harness_s_own_messages_are_nobody_s_words() {
    let mut frontend = Frontend::loading("gemini-cli", "0.72.0");
    for words in ["<session_context>\nIt is Monday.\n</session_context>", "Go", "[Function Response: read_file]"] {
        frontend.update("user_message_chunk", json!({"content": text(words)}));
    }
    frontend.answer(Side::Agent, 1, json!({}));
    frontend.say("s", "[MODE_UPDATE] yolo");
    assert_eq!(frontend.texts("s"), ["Go"]);
    assert_eq!(frontend.root().mode.as_deref(), Some("yolo"));
}

#[test]
fn cached_tokens_leave_the_input_and_thoughts_join_the_output() {
    let usage = json!({"inputTokens": 100, "cachedReadTokens": 30, "outputTokens": 10, "thoughtTokens": 5});
    assert_eq!(gemini().stop_with_usage(2, usage), ([70, 30, 15], Certainty::LowerBound));
}
