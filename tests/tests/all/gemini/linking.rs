//! Tests of how a child finds its launch, before the harness links the two and where it never does.

use offshoot_acp_bridge::{Progress, Reader};

use super::*;

fn launching(calls: impl IntoIterator<Item = Value>) -> Transcript {
    root().prompt("Go").reply("Delegating.", 1).calls(calls)
}

#[test]
fn a_launch_is_creating_until_its_child_has_a_prompt_and_is_linked_without_a_restart() {
    let parent = launching([launch("c1", "Count")]);
    let home = home_of(&[&parent]);
    let mut reader = Reader::new(&home.bridge().find(SESSION).unwrap(), Scope::full());
    let mut reducer = Reducer::new();
    let mut poll = || {
        assert_eq!(reader.poll(&mut reducer).unwrap(), Progress::CaughtUp);
        reducer.session()
    };
    assert_eq!(outline(&poll()), "root running\n  (c1) [Creating…]\n");

    let worker = child("a", 3, "Count");
    home.write(&worker.path(), format!("{{{}}}\n", worker.header()));
    assert_eq!(outline(&poll()), "root running\n  (c1) [Creating…]\n");
    home.append(&worker.path(), jsonl(&worker.records));
    let session = poll();
    assert_eq!((outline(&session).as_str(), links(&session)), ("root running\n  a running\n", vec![("a", "c1")]));
    assert!(session.root().tool("c1").unwrap().subagent_session_ready.is_ready());

    let parent = parent.clock(9).calls([returned(launch("c1", "Count"), "GOAL", Some("a"))]);
    home.append(ROOT, jsonl(&parent.records[3..]));
    assert_eq!(outline(&poll()), "root running\n  a completed\n");
}

#[test]
fn children_with_the_same_prompt_start_in_launch_order() {
    let parent = launching([launch("c1", "Count"), launch("c2", "Count"), launch("c3", "Sort")]);
    let session = check(&[&parent, &child("z", 3, "Count"), &child("b", 4, "Count"), &child("a", 5, "Sort")]);
    assert_eq!(links(&session), [("z", "c1"), ("b", "c2"), ("a", "c3")]);
    assert_eq!(session.agents[1].agent_type.as_deref(), Some("generalist"));
}

#[test]
fn the_harness_s_own_link_corrects_a_match() {
    let [first, second] = [launch("c1", "Count"), launch("c2", "Count")];
    let results = [returned(first.clone(), "GOAL", Some("b")), returned(second.clone(), "MAX_TURNS", Some("a"))];
    let parent = launching([first, second]).clock(9).calls(results);
    let session = check(&[&parent, &child("a", 3, "Count"), &child("b", 4, "Count")]);
    assert_eq!(links(&session), [("b", "c1"), ("a", "c2")]);
    assert_eq!(outline(&session), "root running\n  b completed\n  a failed\n");
}

#[test]
fn memory_and_a_template_around_the_prompt_are_not_the_task() {
    let wrapped = "Your task is to look into this objective:\n<objective>\nCount\n</objective>";
    let first =
        Transcript::new("a", "subagent", 4).message("user", json!({"content": [{"text": "Sort"}, {"text": wrapped}]}));
    let parent = launching([launch("c1", "Sort"), launch("c2", "Count")]);
    let session = check(&[&parent, &first, &child("b", 5, "Please do this: Sort, and report.")]);
    assert_eq!(links(&session), [("b", "c1"), ("a", "c2")]);
    assert_eq!(blocks(session.agent("a").unwrap()), ["user: Count"]);
}

#[test]
fn a_second_try_with_the_same_prompt_gets_the_child() {
    for first in [
        launch("c1", "Count"),
        stopped(launch("c1", "Count"), "error", "Subagent 'x' not found."),
        stopped(launch("c1", "Count"), "cancelled", "[Operation Cancelled] Reason: User cancelled operation"),
    ] {
        let parent = launching([first]).prompt("Again").reply("Retrying.", 2).calls([launch("c2", "Count")]);
        let session = check(&[&parent, &child("a", 5, "Count")]);
        assert_eq!(links(&session), [("a", "c2")]);
        assert!(!session.root().launches[0].detail.enabled);
    }
}

#[test]
fn a_refused_launch_does_not_take_the_child_of_its_neighbour() {
    let [first, second] = [launch("c1", "Count"), launch("c2", "Count")];
    let results = [stopped(first.clone(), "error", "Subagent 'x' not found."), returned(second.clone(), "GOAL", None)];
    let session = check(&[&launching([first, second]).clock(9).calls(results), &child("a", 3, "Count")]);
    assert_eq!(outline(&session), "root running\n  (c1) [Failed]\n  a completed\n");
}

#[test]
fn a_child_is_matched_although_the_clock_stepped_back() {
    let parent = root().clock(100).prompt("Go").reply("Delegating.", 1).calls([launch("c1", "Count")]);
    assert_eq!(links(&check(&[&parent, &child("a", 3, "Count")])), [("a", "c1")]);
}

#[test]
fn a_child_may_not_launch_another() {
    let error = json!({"error": "Unauthorized tool call"});
    let worker = child("a", 3, "Count").reply("Handing on.", 2).calls([launch("c2", "Count")]).response("c2", error);
    let session = check(&[&launching([launch("c1", "Count")]), &worker]);
    assert_eq!(outline(&session), "root running\n  a running\n    (c2) [Failed]\n");
}

#[test]
fn a_child_without_a_file_is_shown_and_the_total_is_not_exact() {
    for named in [Some("a"), None] {
        let parent = launching([returned(launch("c1", "Count"), "GOAL", named)]).reply("Done.", 2);
        let session = home_of(&[&parent]).read(SESSION);
        assert_eq!(links(&session), [(named.unwrap_or("child-of-c1"), "c1")]);
        assert_eq!(session.agents[1].status, Status::Completed);
        assert_eq!(session.root().usage.certainty, Certainty::Exact);
        assert_eq!(session.root().total_usage.certainty, Certainty::LowerBound);
        assert_eq!(session.diagnostics.len(), usize::from(named.is_some()));
    }
}

#[test]
fn the_agent_that_extracts_skills_is_housekeeping() {
    let extractor = child("a", 9, "Sessions: none\n\nAnalyze the session index above.").reply("Nothing.", 2);
    let session = check(&[&root().prompt("Go").reply("Done.", 1), &extractor]);
    assert_eq!(session.agents[1].kind, offshoot_sdk::AgentKind::Housekeeping);
    assert_eq!(session.root().status, Status::Completed);
}
