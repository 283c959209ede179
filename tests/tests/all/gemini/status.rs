//! Tests of how turns and children end. No record states the root's status, and a launch's own status misleads.

use offshoot_acp_bridge::Reader;

use super::*;

const CANCELLED: &str = "[Operation Cancelled] Reason: User cancelled operation";

fn working_child() -> Transcript {
    child("a", 3, "Count").reply("Counting.", 2)
}

fn after_launch(result: Value) -> Transcript {
    root().prompt("Go").reply("Delegating.", 1).calls([launch("c1", "Count")]).clock(8).calls([result])
}

fn read_call() -> Value {
    call("r1", "read_file", json!({"file_path": "a.md"}))
}

#[test]
fn only_the_reason_goal_means_that_the_child_succeeded() {
    let error = r#"Subagent 'generalist' failed. Error: {"error":{"code":429,"message":"Out of quota."}}"#;
    let model_error = succeeded(launch("c1", "Count"), error, json!({"isSubagentProgress": true, "state": "error"}));
    let without_display = "Subagent 'generalist' finished.\nTermination Reason: TIMEOUT\nResult:";
    for (result, status, message) in [
        (returned(launch("c1", "Count"), "GOAL", Some("a")), Status::Completed, None),
        (returned(launch("c1", "Count"), "MAX_TURNS", Some("a")), Status::Failed, Some("MAX_TURNS")),
        (succeeded(launch("c1", "Count"), without_display, Value::Null), Status::Failed, Some("TIMEOUT")),
        (model_error, Status::Failed, Some("Out of quota.")),
    ] {
        let session = check(&[&after_launch(result).reply("Done.", 4), &working_child()]);
        let child = &session.agents[1];
        assert_eq!((child.status, child.evidence.as_ref().unwrap().message.as_deref()), (status, message));
        assert_eq!(session.root().status, Status::Completed);
    }
}

#[test]
fn each_way_to_cancel_ends_the_root_and_the_child() {
    let still_running = json!({"isSubagentProgress": true, "state": "running"});
    for result in [
        ended(launch("c1", "Count"), "cancelled", json!({"error": CANCELLED}), still_running),
        stopped(launch("c1", "Count"), "error", "Aborted"),
    ] {
        let parent = after_launch(result).response("c1", json!({"error": CANCELLED}));
        assert_eq!(outline(&check(&[&parent, &working_child()])), "root cancelled\n  a cancelled\n");
    }
}

#[test]
fn a_child_that_has_reported_is_completed_whatever_its_launch_says() {
    let worker = working_child().report("Seven.", 4);
    let killed = root().prompt("Go").reply("Delegating.", 1).calls([launch("c1", "Count")]);
    let session = home_of(&[&killed, &worker]).read_at(SESSION, Scope::full(), at(7200));
    assert_eq!(outline(&session), "root lost\n  a completed\n");
    assert_eq!(session.agents[1].report.as_deref(), Some("Seven."));
    assert_eq!(session.title.as_deref(), Some("Go"));

    let cancelled = after_launch(stopped(launch("c1", "Count"), "cancelled", CANCELLED));
    assert_eq!(outline(&check(&[&cancelled, &worker])), "root cancelled\n  a completed\n");
}

#[test]
fn a_child_s_reply_without_calls_is_no_ending() {
    let warning = "You have stopped calling tools without finishing. You have one final chance to complete the task.";
    let parent = root().prompt("Go").reply("Delegating.", 1).calls([launch("c1", "Count")]);
    let session = check(&[&parent, &working_child().prompt(warning)]);
    assert_eq!(outline(&session), "root running\n  a running\n");
    assert_eq!(blocks(&session.agents[1])[2], format!("notice: {warning}"));
    assert_eq!(session.agents[1].turns.len(), 1);
}

#[test]
fn the_result_that_a_resume_invents_is_no_outcome() {
    let invented =
        json!({"output": "Command execution was interrupted.", "error": "Operation interrupted or cancelled."});
    let parent = root().prompt("Go").reply("Delegating.", 1).calls([launch("c1", "Count")]).clock(60).resume();
    let parent =
        parent.response("c1", invented).restated("[The previous response was interrupted before it completed.]");
    let session = check(&[&parent.prompt("Go on").reply("Done.", 4), &working_child()]);
    assert_eq!(outline(&session), "root completed\n  a lost\n");
    assert_eq!(
        blocks(session.root()),
        ["user: Go", "reply: Delegating.", "c1 in_progress", "user: Go on", "reply: Done."]
    );
}

#[test]
fn a_reply_is_not_the_end_while_a_child_that_started_after_it_has_no_launch() {
    let parent = root().prompt("Go").reply("Delegating.", 1);
    assert_eq!(outline(&check(&[&parent, &working_child()])), "root running\n  a running\n");
    let resumed = parent.clock(60).resume().prompt("Go on").reply("Done.", 4);
    assert_eq!(check(&[&resumed, &working_child()]).root().status, Status::Completed);
}

#[test]
fn a_reply_that_has_no_text_has_calls_to_come() {
    assert_eq!(check(&[&root().prompt("Go").reply("", 1)]).root().status, Status::Running);
}

#[test]
fn a_follower_does_not_end_the_turn_between_a_reply_and_its_calls() {
    let parent = root().prompt("Go").reply("Reading.", 1).calls([read_call()]);
    let home = home_of(&[&root().prompt("Go")]);
    let mut reader = Reader::new(&home.bridge().find(SESSION).unwrap(), Scope::tree());
    let mut reducer = Reducer::new();
    for line in [&parent.records[..0], &parent.records[1..2], &parent.records[2..]] {
        home.append(ROOT, jsonl(line));
        reader.poll(&mut reducer).unwrap();
        assert_eq!(reducer.session().root().status, Status::Running);
    }
}

#[test]
fn an_error_fails_only_a_turn_that_is_running() {
    let error = r#"[API Error: {"error":{"message":"Out of quota."}}]"#;
    let session = check(&[&root().prompt("Go").line(json!({"$patch": {"removeIds": ["m1"]}})).info("error", error)]);
    assert_eq!(session.root().status, Status::Failed);
    assert_eq!(blocks(session.root()), ["user: Go", "error: Out of quota."]);
    let idle = root().prompt("Go").reply("Done.", 1).info("error", "Unknown command: /x");
    assert_eq!(check(&[&idle]).root().status, Status::Completed);
}

#[test]
fn the_removal_of_the_running_turn_is_its_end_and_no_rewind() {
    let working = root().prompt("Go").reply("Reading.", 1).calls([succeeded(read_call(), "", Value::Null)]);
    for removal in [json!({"$rewindTo": "m1"}), json!({"$patch": {"removeIds": ["m1", "m2"]}})] {
        let session = check(&[&working.clone().line(removal.clone())]);
        assert_eq!(session.root().status, Status::Cancelled);
        assert_eq!(blocks(session.root()), ["user: Go", "reply: Reading.", "r1 completed"]);

        let unanswered = root().prompt("Go").line(removal);
        assert_eq!(check(&[&unanswered]).root().status, Status::Failed);
        assert_eq!(check(&[&unanswered.info("info", "Request cancelled.")]).root().status, Status::Cancelled);
    }
}

#[test]
fn a_denied_call_stops_the_turn_only_if_no_other_call_ran() {
    let denied = stopped(call("s1", "run_shell_command", json!({})), "cancelled", "Reason: User denied execution.");
    let reply = root().prompt("Go").reply("Running.", 1);
    assert_eq!(check(&[&reply.clone().calls([denied.clone()])]).root().status, Status::Cancelled);
    let mixed = reply.calls([denied, succeeded(read_call(), "", Value::Null)]);
    assert_eq!(check(&[&mixed]).root().status, Status::Running);
}

#[test]
fn a_clock_that_steps_back_changes_no_status() {
    let parent = root().clock(200).prompt("Go").reply("Reading.", 1).calls([read_call()]).clock(10);
    let parent = parent.calls([succeeded(read_call(), "", Value::Null)]).reply("Done.", 2);
    assert_eq!(check(&[&parent]).root().status, Status::Completed);
}

#[test]
fn a_child_whose_launch_was_never_written_is_lost_at_the_next_turn() {
    let killed = root().prompt("Go").reply("Delegating.", 1);
    let worker = child("a", 3, "Count").reply("Counting.", 1);
    assert_eq!(outline(&check(&[&killed, &worker])), "root running\n  a running\n");
    let resumed = killed.clock(20).resume().prompt("Go on").reply("Done.", 1);
    assert_eq!(outline(&check(&[&resumed, &worker])), "root completed\n  a lost\n");
    assert_eq!(outline(&check(&[&resumed, &worker.report("Seven.", 1)])), "root completed\n  a completed\n");
}
