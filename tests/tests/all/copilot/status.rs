//! Tests of how turns end, and of the lock files as evidence of a process.

use std::time::SystemTime;

use offshoot_sdk::{Scope, Status, Timestamp, ToolStatus};
use serde_json::{Value, json};

use super::{Events, ROOT};
use crate::support::{Scratch, outline, turn_times};

fn cancelled(child: &str) -> Value {
    json!({"toolCallId": format!("to-{child}"), "cancelled": true})
}

#[test]
fn only_the_last_part_of_a_reply_without_calls_ends_a_turn() {
    let part = |index, calls| json!({"content": "x", "chunkIndex": index, "chunkCount": 2, "toolRequests": calls});
    let status = |first_calls: Value, parts: usize| {
        let mut events = Events::prompted().usage(ROOT).add(ROOT, "assistant.message", part(0, first_calls));
        if parts == 2 {
            events = events.add(ROOT, "assistant.message", part(1, json!([])));
        }
        events.add(ROOT, "assistant.turn_end", json!({})).read().root().status
    };
    assert_eq!(status(json!([]), 1), Status::Running);
    assert_eq!(status(json!([]), 2), Status::Completed);
    assert_eq!(status(json!([{"toolCallId": "c", "name": "view"}]), 2), Status::Running);
}

#[test]
fn an_error_fails_its_own_agent() {
    let events = Events::prompted().launch(ROOT, "a", "sync").add("a", "session.error", json!({"message": "No"}));
    let events = events.add("a", "subagent.failed", json!({"toolCallId": "to-a", "error": "No"}));
    let events = events.failure(ROOT, "to-a", "failure");
    assert_eq!(outline(&events.read()), "root running\n  a failed\n");
    assert_eq!(outline(&events.clone().add(ROOT, "abort", json!({})).read()), "root cancelled\n  a failed\n");
    let session = events.add(ROOT, "session.error", json!({"message": "Quota"})).read();
    assert_eq!(outline(&session), "root failed\n  a failed\n");
}

#[test]
fn an_abort_cancels_the_children_that_are_waited_for() {
    let events = Events::prompted().launch(ROOT, "z", "background").launch(ROOT, "a", "sync").launch("a", "b", "sync");
    let events = events.add(ROOT, "abort", json!({})).prompt(ROOT, "Again").reply(ROOT, "Done.", &[]);
    let session = events.add("a", "subagent.completed", cancelled("a")).read();
    assert_eq!(outline(&session), "root completed\n  z running\n  a cancelled\n    b cancelled\n");
    assert_eq!(session.root().tool("to-a").unwrap().status, ToolStatus::Cancelled);
}

#[test]
fn an_exit_cancels_only_the_agents_that_work() {
    let events = Events::prompted().launch(ROOT, "a", "background").reply(ROOT, "Done.", &[]);
    let session = events.add(ROOT, "abort", json!({})).add(ROOT, "session.shutdown", json!({})).read();
    assert_eq!(outline(&session), "root completed\n  a cancelled\n");
    let crash = json!({"shutdownType": "error", "errorReason": "Out of memory"});
    assert_eq!(Events::prompted().add(ROOT, "session.shutdown", crash).read().root().status, Status::Failed);
}

#[test]
fn a_child_that_died_with_its_process_stays_lost_after_a_resume() {
    let killed = Events::prompted().launch(ROOT, "a", "sync");
    let events = killed.clone().add(ROOT, "session.resume", json!({})).failure(ROOT, "to-a", "interrupted");
    let events = events.add("a", "subagent.completed", cancelled("a"));
    assert_eq!(outline(&events.read()), "root lost\n  a lost\n");
    assert_eq!(outline(&events.prompt(ROOT, "On").reply(ROOT, "Done.", &[]).read()), "root completed\n  a lost\n");
    let joined = killed.add(ROOT, "session.resume", json!({"sessionWasActive": true}));
    assert_eq!(outline(&joined.read()), "root running\n  a running\n");
}

#[test]
fn an_idle_child_can_take_another_turn() {
    let events = Events::prompted().launch(ROOT, "a", "background").reply(ROOT, "Later.", &[]).finish("a");
    let events = events.prompt("a", "More");
    assert_eq!(outline(&events.read()), "root completed\n  a running\n");
    assert_eq!(outline(&events.clone().add(ROOT, "session.resume", json!({})).read()), "root completed\n  a lost\n");
    let session = events.reply("a", "Done.", &[]).read();
    assert_eq!((session.agents[1].status, turn_times(&session.agents[1]).len()), (Status::Completed, 2));
}

#[test]
fn autopilot_ends_its_turn_with_a_call() {
    let events = Events::prompted().reply(ROOT, "", &[("c", "task_complete", json!({}))]).result(ROOT, "c", "");
    let session = events.add(ROOT, "session.task_complete", json!({"summary": "Done.", "success": true})).read();
    assert_eq!(session.root().status, Status::Completed);
}

#[test]
fn a_request_for_permission_makes_its_agent_wait() {
    let request = json!({"requestId": "r", "permissionRequest": {"toolCallId": "c", "fullCommandText": "rm x"}});
    let events =
        Events::prompted().launch(ROOT, "a", "sync").reply("a", "", &[("c", "bash", json!({"command": "rm x"}))]);
    let events = events.add("a", "permission.requested", request);
    let session = events.read();
    assert_eq!(outline(&session), "root running\n  a waiting\n");
    assert_eq!(session.agents[1].pending_permissions[0].title.as_deref(), Some("rm x"));
    let answer =
        |kind| events.clone().add("a", "permission.completed", json!({"requestId": "r", "result": {"kind": kind}}));
    assert_eq!(outline(&answer("approved").read()), "root running\n  a running\n");
    let refused = answer("denied-interactively-by-user").failure("a", "c", "denied").read();
    assert_eq!(refused.agents[1].tool("c").unwrap().status, ToolStatus::Cancelled);
}

#[test]
fn a_child_s_events_can_be_written_late() {
    let call = [("c", "bash", json!({"command": "ls"}))];
    let request = json!({"requestId": "r", "permissionRequest": {"toolCallId": "c", "intention": "List"}});
    let launched = Events::prompted().launch(ROOT, "a", "sync");
    let session = launched.clone().add("a", "permission.requested", request).reply("a", "", &call).read();
    assert_eq!(outline(&session), "root running\n  a waiting\n");

    let session = launched.add(ROOT, "abort", json!({})).reply("a", "", &call).read();
    assert_eq!(outline(&session), "root cancelled\n  a cancelled\n");
    assert_eq!(session.agents[1].tool("c").unwrap().status, ToolStatus::Cancelled);
}

/// The status of an unfinished session an hour after its last event, which is now, and with a lock file of this pid.
fn status_with_lock(home: &Scratch, pid: u32) -> Status {
    let now = Timestamp::from(SystemTime::now());
    let mut events = Events::prompted();
    events.records.iter_mut().for_each(|record| record["timestamp"] = json!(now));
    events.save(home);
    home.write(&format!(".copilot/session-state/s1/inuse.{pid}.lock"), pid.to_string());
    home.read_at("s1", Scope::tree(), now.plus(std::time::Duration::from_secs(3600))).root().status
}

#[test]
fn a_live_process_keeps_a_silent_session_running() {
    let home = Scratch::new();
    assert_eq!(status_with_lock(&home, u32::MAX >> 1), Status::Lost);
    assert_eq!(status_with_lock(&home, std::process::id()), Status::Running);
}

#[cfg(target_os = "linux")]
#[test]
fn the_held_lock_decides_where_there_is_one() {
    let home = Scratch::new();
    let pid = std::process::id();
    let hold = std::fs::File::open(home.write(&format!(".copilot/session-state/s1/inuse.{pid}.hold"), "")).unwrap();
    assert_eq!(status_with_lock(&home, pid), Status::Lost);
    hold.lock().unwrap();
    assert_eq!(status_with_lock(&home, pid), Status::Running);
}
