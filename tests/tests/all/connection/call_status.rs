//! A call's status, its outcome and its `detail` agree, whatever the agent sends after a cancel.

use offshoot_sdk::{DisabledReason, Status, ToolStatus};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::Frontend;

const STATUSES: [&str; 5] = ["pending", "in_progress", "completed", "failed", "cancelled"];

#[test]
fn after_the_clients_cancel_only_an_end_changes_a_call() {
    let mut frontend = Frontend::prompted(1);
    frontend.call("c", json!({"title": "Agent", "_meta": {"subagentSessionReady": true}}));
    frontend.cancel();
    frontend.call("c", json!({"status": "in_progress", "title": "Still here"}));
    frontend.stop(2, "cancelled");
    frontend.call("c", json!({"status": "in_progress", "title": "Still here"}));
    assert_eq!((frontend.tool("c").status, frontend.root().status), (ToolStatus::Cancelled, Status::Cancelled));
    frontend.call("c", json!({"status": "completed"}));
    assert_eq!((frontend.tool("c").status, frontend.tool("c").outcome), (ToolStatus::Completed, None));
}

#[test]
fn a_child_that_failed_just_before_a_cancel_stays_failed() {
    let mut frontend = Frontend::prompted(1);
    frontend.call("c", json!({"title": "Agent", "_meta": {"subagentSessionReady": true}}));
    frontend.call("c", json!({"status": "failed"}));
    // Setting the clock back makes the following messages arrive in the same second.
    frontend.seconds -= 1;
    frontend.say("s", "It failed.");
    frontend.seconds -= 1;
    frontend.cancel();
    frontend.seconds -= 1;
    frontend.stop(2, "cancelled");
    let statuses: Vec<_> = frontend.session("s").agents.iter().map(|agent| agent.status).collect();
    assert_eq!(statuses, [Status::Cancelled, Status::Failed]);
}

#[test]
fn an_agent_can_reopen_a_call_that_it_cancelled_itself() {
    let mut frontend = Frontend::prompted(2);
    frontend.call("c", json!({"status": "cancelled", "_meta": {"subagentSessionReady": false}}));
    frontend.call("c", json!({"status": "in_progress"}));
    let tool = frontend.tool("c");
    assert_eq!((tool.status, tool.detail.unwrap().reason), (ToolStatus::InProgress, Some(DisabledReason::Creating)));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(11), failure_persistence: None, ..ProptestConfig::with_cases(400) })]

    #[test]
    fn status_and_detail_never_contradict(steps in prop::collection::vec((0..12_u8, 0..2_u8, 0..6_usize), 1..16)) {
        let mut frontend = Frontend::prompted(1);
        let mut prompt = 2;
        for (action, call, status) in steps {
            match action {
                0 => frontend.cancel(),
                1 => frontend.stop(prompt, ["cancelled", "end_turn", "refusal"][status % 3]),
                2 => {
                    prompt += 1;
                    frontend.prompt(prompt, "s", "Again");
                }
                _ => {
                    let meta = json!({"subagentSessionReady": action == 3});
                    let title = (action > 8).then_some("Agent");
                    let fields = json!({"toolCallId": call.to_string(), "status": STATUSES.get(status), "title": title, "_meta": meta});
                    frontend.update(if action == 11 { "tool_call" } else { "tool_call_update" }, fields);
                }
            }
            for tool in frontend.root().tools() {
                prop_assert!(tool.outcome.is_none() || tool.status == ToolStatus::Cancelled, "{tool:?}");
                let agrees = match tool.detail.as_ref().unwrap().reason {
                    Some(DisabledReason::Cancelled) => tool.status == ToolStatus::Cancelled,
                    Some(DisabledReason::Failed) => tool.status == ToolStatus::Failed,
                    Some(_) => !tool.status.is_terminal(),
                    None => tool.status == ToolStatus::Completed || tool.subagent_session_ready.is_ready(),
                };
                prop_assert!(agrees, "{tool:?}");
            }
        }
    }
}
