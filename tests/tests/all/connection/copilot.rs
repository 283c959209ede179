//! Tests of Copilot CLI's dialect, with and without a subscription to its events.

use offshoot_sdk::{Certainty, Side, Status};
use serde_json::{Value, json};

use super::{Frontend, text};

fn copilot() -> Frontend {
    Frontend::of_agent("Copilot", "1.0.102")
}

impl Frontend {
    /// Sends an update of a call of `agent`. An empty id stands for the root.
    fn call_of(&mut self, agent: &str, kind: &str, id: &str, mut fields: Value) {
        fields["toolCallId"] = id.into();
        if !agent.is_empty() {
            fields["_meta"] = json!({"github.com/copilot": {"agentId": agent}});
        }
        self.update(kind, fields);
    }

    fn launch(&mut self, agent: &str, id: &str, mode: &str) {
        let input = json!({"agent_type": "explore", "description": "Survey", "prompt": "Look", "mode": mode});
        self.call_of(agent, "tool_call", id, json!({"title": "Survey", "kind": "other", "rawInput": input}));
    }

    fn finish(&mut self, agent: &str, id: &str, status: &str, result: &str) {
        self.call_of(agent, "tool_call_update", id, json!({"status": status, "rawOutput": {"content": result}}));
    }

    fn view(&mut self, agent: &str, id: &str) {
        self.call_of(agent, "tool_call", id, json!({"title": "Viewing", "kind": "read", "status": "completed"}));
    }

    fn event(&mut self, agent: Option<&str>, kind: &str, data: Value) {
        let params = json!({"sessionId": "s", "type": kind, "agentId": agent, "data": data});
        self.notify(Side::Agent, "github.com/copilot/sessionEvent", params);
    }
}

#[test]
fn subscribed_events_give_the_tree_the_speakers_and_the_tokens() {
    let mut frontend = copilot();
    frontend.launch("", "a", "sync");
    frontend.launch("", "b", "sync");
    frontend.event(Some("y"), "subagent.started", json!({"toolCallId": "b"}));
    frontend.event(Some("x"), "subagent.started", json!({"toolCallId": "a"}));
    for (agent, words) in [("x", "One "), ("y", "Two"), ("x", "more")] {
        frontend.event(Some(agent), "assistant.message_delta", json!({}));
        frontend.say("s", words);
    }
    let usage = json!({"inputTokens": 100, "cacheReadTokens": 30, "cacheWriteTokens": 20, "outputTokens": 5});
    frontend.event(Some("x"), "assistant.usage", usage.clone());
    frontend.event(None, "assistant.usage", usage);
    frontend.event(Some("x"), "subagent.completed", json!({"toolCallId": "a", "cancelled": true}));
    frontend.event(Some("y"), "subagent.failed", json!({"toolCallId": "b", "error": "No"}));
    assert_eq!(frontend.children(), [r#"a Cancelled ["One more"]"#, r#"b Failed ["Two"]"#]);
    let total = json!({"inputTokens": 200, "outputTokens": 10});
    assert_eq!(frontend.stop_with_usage(2, total), ([50, 30, 5], Certainty::Exact));
    assert_eq!(frontend.texts("s"), ["Go"]);
}

#[test]
fn requests_after_a_load_are_a_lower_bound() {
    let mut frontend = Frontend::loading("Copilot", "1.0.102");
    frontend.answer(Side::Agent, 1, json!({}));
    frontend.prompt(2, "s", "Go");
    frontend.event(None, "assistant.usage", json!({"inputTokens": 9, "outputTokens": 1}));
    assert_eq!(frontend.stop_with_usage(2, json!({})), ([9, 0, 1], Certainty::LowerBound));
}

#[test]
fn the_only_working_child_is_the_speaker() {
    let mut frontend = copilot();
    frontend.launch("", "a", "sync");
    frontend.say("s", "Outer");
    frontend.launch("x", "b", "sync");
    frontend.say("s", "Inner");
    frontend.update("usage_update", json!({"used": 1, "size": 2}));
    frontend.finish("x", "b", "completed", "Inner");
    frontend.finish("", "a", "completed", "Outer");
    frontend.say("s", "Done");
    assert_eq!(frontend.children(), [r#"a Completed ["Outer"]"#, r#"b Completed ["Inner"]"#]);
    assert_eq!(frontend.session("s").agents[2].parent_id.as_deref(), Some("x"));
    assert_eq!(frontend.texts("s"), ["Go", "Done"]);
    assert_eq!(frontend.root().context_window, None);
}

#[test]
fn parallel_children_find_their_launches_by_elimination() {
    let mut frontend = copilot();
    frontend.launch("", "a", "sync");
    frontend.launch("", "b", "sync");
    frontend.say("s", "Whose?");
    frontend.view("y", "1");
    frontend.view("x", "2");
    assert_eq!(frontend.children(), ["- Running []", "- Running []"]);
    frontend.finish("", "b", "failed", "");
    frontend.view("x", "3");
    frontend.finish("", "a", "completed", "Found.");
    assert_eq!(frontend.children(), ["a Completed []", "b Failed []"]);
    assert_eq!(frontend.texts("s"), ["Go"]);
}

#[test]
fn a_cancelled_launch_does_not_take_the_next_turn_s_text() {
    let mut frontend = Frontend::loading("Copilot", "1.0.102");
    frontend.launch("", "a", "sync");
    frontend.update("user_message_chunk", json!({"content": text("Again")}));
    frontend.say("s", "Done");
    assert_eq!(frontend.texts("s"), ["Again", "Done"]);
}

#[test]
fn a_background_child_ends_when_its_answer_is_fetched() {
    let mut frontend = copilot();
    frontend.launch("", "a", "background");
    frontend.finish("", "a", "completed", "Agent started in background with agent_id: x. You'll be notified.");
    frontend.view("x", "1");
    assert_eq!(frontend.children(), ["a Running []"]);
    frontend.call_of("", "tool_call", "r", json!({"title": "read_agent", "kind": "read"}));
    frontend.finish("", "r", "completed", "Agent is idle. agent_id: x, agent_type: explore, status: idle, elapsed: 3s");
    assert_eq!(frontend.children(), ["a Completed []"]);
}

#[test]
fn an_error_fails_the_turn_that_it_ends() {
    let mut frontend = copilot();
    frontend.say("s", "Error: 400 Refused.");
    frontend.stop(2, "end_turn");
    assert_eq!(frontend.root().status, Status::Failed);
    assert_eq!(frontend.texts("s"), ["Go", "400 Refused."]);
}

#[test]
fn the_running_total_counts_once_and_only_without_children() {
    let total = |input: u64| json!({"inputTokens": input, "cachedReadTokens": 10, "outputTokens": 5});
    let mut frontend = copilot();
    frontend.stop_with_usage(2, total(100));
    frontend.prompt(3, "s", "More");
    assert_eq!(frontend.stop_with_usage(3, total(250)), ([240, 10, 5], Certainty::LowerBound));
    frontend.prompt(4, "s", "Delegate");
    frontend.launch("", "a", "sync");
    frontend.finish("", "a", "completed", "Found.");
    assert_eq!(frontend.stop_with_usage(4, total(900)), ([240, 10, 5], Certainty::LowerBound));
    assert_eq!(frontend.root().unrecorded_usage.map(|tokens| tokens.input), Some(650));
}
