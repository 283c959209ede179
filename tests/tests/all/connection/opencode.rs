//! Tests of OpenCode's dialect.

use offshoot_sdk::{Certainty, Side, Status};
use serde_json::{Value, json};

use super::{Frontend, text};

fn opencode() -> Frontend {
    Frontend::of_agent("OpenCode", "1.19.5")
}

fn start(frontend: &mut Frontend, id: &str) {
    frontend.update("tool_call", json!({"toolCallId": id, "title": "task", "status": "pending", "rawInput": {}}));
}

fn run(frontend: &mut Frontend, id: &str, title: &str, mut input: Value) {
    input["subagent_type"] = "general".into();
    input["description"] = "Survey".into();
    frontend.call(id, json!({"status": "in_progress", "title": title, "rawInput": input}));
}

fn complete(frontend: &mut Frontend, id: &str, child: &str) {
    let output = format!("<task id=\"{child}\" state=\"completed\">\n<task_result>\nFound.\n</task_result>\n</task>");
    let result = json!({"output": output, "metadata": {"sessionId": child, "model": {"modelID": "m"}}});
    frontend.call(id, json!({"status": "completed", "rawOutput": result}));
}

#[test]
fn a_child_exists_once_the_title_changes_and_gets_its_id_at_the_end() {
    let mut frontend = opencode();
    start(&mut frontend, "a");
    run(&mut frontend, "a", "task", json!({}));
    assert!(frontend.tool("a").is_launch() && frontend.children().is_empty());
    run(&mut frontend, "a", "Survey", json!({}));
    assert_eq!(frontend.children(), ["a Running []"]);
    complete(&mut frontend, "a", "ses_1");
    let session = frontend.session("s");
    let [_, child] = &session.agents[..] else { panic!("{session:?}") };
    assert_eq!((&*child.id, child.status, child.report.as_deref()), ("ses_1", Status::Completed, Some("Found.")));
    assert_eq!((child.description.as_deref(), child.model.as_deref()), (Some("Survey"), Some("m")));
}

#[test]
fn a_follow_up_makes_no_second_child() {
    let mut frontend = opencode();
    for (id, input) in [("a", json!({})), ("b", json!({"task_id": "ses_1"}))] {
        start(&mut frontend, id);
        run(&mut frontend, id, "Survey", input);
        complete(&mut frontend, id, "ses_1");
    }
    assert_eq!(frontend.children(), ["a Completed []"]);
}

#[test]
fn a_stopped_launch_is_cancelled_and_another_failure_is_not() {
    let mut frontend = opencode();
    for (id, error) in [("a", "Task cancelled"), ("b", "Subagent failed (task_id: ses_2): no")] {
        start(&mut frontend, id);
        run(&mut frontend, id, "Survey", json!({}));
        frontend.call(id, json!({"status": "failed", "title": "task", "rawOutput": {"error": error}}));
    }
    assert_eq!(frontend.children(), ["a Cancelled []", "b Failed []"]);
}

#[test]
fn a_replay_ends_a_background_child_with_a_notice() {
    let mut frontend = Frontend::loading("OpenCode", "1.19.5");
    start(&mut frontend, "a");
    run(&mut frontend, "a", "Survey", json!({"background": true}));
    complete(&mut frontend, "a", "ses_1");
    let end =
        "<task id=\"ses_1\" state=\"error\">\n<summary>It failed</summary>\n<task_error>\nNo.\n</task_error>\n</task>";
    for words in [end, "Continue if you have next steps"] {
        let content = json!({"type": "text", "text": words, "annotations": {"audience": ["assistant"]}});
        frontend.update("user_message_chunk", json!({"content": content}));
    }
    frontend.update("user_message_chunk", json!({"content": text("Mine")}));
    frontend.answer(Side::Agent, 1, json!({}));
    assert_eq!(frontend.children(), ["a Failed []"]);
    assert_eq!(frontend.texts("s"), ["It failed", "Mine"]);
}

#[test]
fn the_usage_of_the_last_request_is_a_lower_bound() {
    let usage = json!({"inputTokens": 100, "cachedReadTokens": 30, "outputTokens": 10, "thoughtTokens": 5});
    assert_eq!(opencode().stop_with_usage(2, usage.clone()), ([100, 30, 15], Certainty::LowerBound));
    let mut old = Frontend::of_agent("OpenCode", "1.2.27");
    assert_eq!(old.stop_with_usage(2, usage), ([100, 30, 10], Certainty::LowerBound));
    let cancelled = json!({"inputTokens": 0, "outputTokens": 0});
    assert_eq!(opencode().stop_with_usage(2, cancelled), ([0; 3], Certainty::Unknown));
}
