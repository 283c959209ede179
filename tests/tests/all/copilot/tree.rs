//! Tests of how the events of one file become a tree.

use serde_json::json;

use super::{Events, ROOT, task, texts};
use crate::support::outline;

#[test]
fn children_are_in_launch_order_at_any_depth() {
    let launches = [("to-a", "task", task("sync")), ("to-x", "task", task("sync")), ("to-b", "task", task("sync"))];
    let events = Events::prompted().reply(ROOT, "", &launches).child("b", ROOT, "to-b", "sync");
    assert_eq!(outline(&events.read()), "root running\n  (to-a) [Creating…]\n  (to-x) [Creating…]\n  b running\n");
    let events = events.failure(ROOT, "to-x", "failure").child("a", ROOT, "to-a", "sync").launch("a", "c", "sync");
    let session = events.finish("b").result(ROOT, "to-b", "Found.").read();
    assert_eq!(outline(&session), "root running\n  (to-x) [Failed]\n  a running\n    c running\n  b completed\n");
    let child = session.agent("b").unwrap();
    assert_eq!((child.agent_type.as_deref(), child.description.as_deref()), (Some("explore"), Some("Survey")));
    assert_eq!(texts(child), ["user: Look", "assistant: Found."]);
    assert_eq!(texts(session.root()), ["user: Go"]);
}

#[test]
fn old_releases_name_a_child_after_its_launch_and_write_no_prompt() {
    let started = |call| json!({"toolCallId": call, "agentName": "explore", "agentDescription": "The type's text"});
    // The earliest have no `agentId` at all.
    for agent_ids in [["c1", "c2"], [ROOT, ROOT]] {
        let request = json!({"toolCallId": "c2", "name": "task", "arguments": task("sync")});
        let reply = json!({"content": "On.", "parentToolCallId": "c1", "toolRequests": [request]});
        let events = Events::prompted().bare_reply(ROOT, "", &[("c1", "task", task("sync"))]);
        let events =
            events.add(agent_ids[0], "subagent.started", started("c1")).add(agent_ids[0], "assistant.message", reply);
        let session = events.add(agent_ids[1], "subagent.started", started("c2")).read();
        assert_eq!(outline(&session), "root running\n  c1 running\n    c2 running\n");
        assert_eq!(session.agents[1].description.as_deref(), Some("Survey"));
        assert_eq!(texts(&session.agents[1]), ["user: Look", "assistant: On."]);
    }
}

#[test]
fn a_call_id_may_be_used_again() {
    let launch = [("0", "task", task("sync"))];
    let events = Events::prompted().reply(ROOT, "", &launch).child("a", ROOT, "0", "sync");
    let events = events.reply("a", "", &launch).child("b", "a", "0", "sync").finish("b").result("a", "0", "");
    let session =
        events.finish("a").result(ROOT, "0", "").reply(ROOT, "", &launch).child("c", ROOT, "0", "sync").read();
    assert_eq!(outline(&session), "root running\n  a completed\n    b completed\n  c running\n");
    assert_eq!(session.agent("c").unwrap().tool_call_id.as_deref(), Some("0:2"));
}

#[test]
fn a_child_whose_start_is_missing_is_linked_by_a_later_event() {
    let events = Events::prompted().reply(ROOT, "", &[("to-a", "task", task("sync"))]).prompt("a", "Look");
    let session = events.finish("a").read();
    assert_eq!(outline(&session), "root running\n  a completed\n");
    assert_eq!(session.agents[1].tool_call_id.as_deref(), Some("to-a"));
}

#[test]
fn an_event_that_is_written_twice_counts_once() {
    let mut events = Events::prompted().launch(ROOT, "a", "sync").finish("a").result(ROOT, "to-a", "");
    let once = events.read();
    events.records.extend(events.records.clone());
    assert_eq!(events.read(), once);
}
