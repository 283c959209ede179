//! Tests of launches, and of the ways in which an OpenCode agent ends.

use offshoot_sdk::{Scope, Status};
use serde_json::json;

use super::*;
use crate::support::outline;

fn asked() -> Script {
    let mut script = Script::new();
    script.prompt(ROOT, "Go").reply(ROOT);
    script
}

#[test]
fn a_child_has_its_launch_its_type_its_files_and_its_tokens() {
    let session = check(&delegation());
    assert_eq!(outline(&session), "root completed\n  ses_count completed\n");
    let child = &session.agents[1];
    let labels = [child.tool_call_id.as_deref(), child.agent_type.as_deref(), child.description.as_deref()];
    assert_eq!(labels, [Some("call_count"), Some("general"), Some("Count")]);
    assert_eq!(child.files_modified, ["stock.csv"]);
    assert_eq!((child.usage.tokens.output, session.root().total_usage.tokens.output), (3, 15));
    assert_eq!((session.title.as_deref(), session.cwd.as_deref()), (Some("Count the stock"), Some("/shop")));
}

#[test]
fn a_launch_is_creating_until_it_names_its_child() {
    let mut script = asked();
    script.call_task(ROOT, "call");
    assert_eq!(outline(&check(&script)), "root running\n  (call) [Creating…]\n");
    script.error("call", "Unknown agent type").finish(ROOT, "tool-calls", 1);
    assert_eq!(outline(&check(&script)), "root running\n  (call) [Failed]\n");
}

#[test]
fn only_the_metadata_tells_identical_launches_apart() {
    let mut script = asked();
    script.call_task(ROOT, "first").call_task(ROOT, "second").child(ROOT, "ses_b").child(ROOT, "ses_a");
    script.state("second", json!({"metadata": {"sessionId": "ses_b"}}));
    script.state("first", json!({"metadata": {"sessionId": "ses_a"}}));
    assert_eq!(outline(&follow(&script, Form::Database).0), "root running\n  ses_a running\n  ses_b running\n");
}

#[test]
fn a_launch_that_lost_its_link_finds_its_child_by_title_and_time() {
    let mut script = asked();
    script.child(ROOT, "ses_count").call_task(ROOT, "call").prompt("ses_count", "Count it").reply("ses_count");
    let running = follow(&script, Form::DatabaseWithoutLog).0;
    assert_eq!(running.agents[1].tool_call_id.as_deref(), Some("call"));
    script.abort("ses_count").error("call", "Tool execution aborted").abort(ROOT);
    assert_eq!(outline(&check(&script)), "root cancelled\n  ses_count cancelled\n");
}

#[test]
fn a_follow_up_gives_the_same_child_another_turn() {
    let mut script = delegation();
    script.prompt(ROOT, "Again").reply(ROOT).call(ROOT, "call_more", "task", json!({"task_id": "ses_count"}));
    script.state("call_more", json!({"metadata": {"sessionId": "ses_count"}})).prompt("ses_count", "More");
    let session = check(&script);
    assert_eq!(outline(&session), "root running\n  ses_count running\n");
    assert_eq!((session.agents[1].tool_call_id.as_deref(), session.agents[1].turns.len()), (Some("call_count"), 2));
}

#[test]
fn a_childs_own_ending_wins_over_its_launchs() {
    let mut script = asked();
    script.launch(ROOT, "a", "ses_failed").reply("ses_failed");
    script.end("ses_failed", json!({"error": {"name": "APIError", "data": {"message": "Overloaded"}}}));
    script.result("a", "", json!({})).launch(ROOT, "b", "ses_refused").reply("ses_refused");
    script.call("ses_refused", "c", "bash", json!({"command": "rm x"}));
    script.error("c", "The user rejected permission to use this specific tool call.");
    script.finish("ses_refused", "tool-calls", 1).error("b", "Subagent failed");
    let session = check(&script);
    assert_eq!(outline(&session), "root running\n  ses_failed failed\n  ses_refused cancelled\n");
    assert_eq!(texts(&session, "ses_failed"), ["Count it", "Overloaded"]);
}

#[test]
fn a_background_child_outlives_its_launch_and_its_end_is_a_notice() {
    let mut script = asked();
    script.launch(ROOT, "call", "ses_count").result("call", "Started", json!({"background": true}));
    script.finish(ROOT, "tool-calls", 1).reply(ROOT).finish(ROOT, "stop", 2).reply("ses_count");
    assert_eq!(outline(&check(&script)), "root completed\n  ses_count running\n");
    let text = "<task id=\"ses_count\" state=\"completed\">\n<summary>Counted</summary>\n</task>";
    script.finish("ses_count", "stop", 4).user_part(ROOT, json!({"type": "text", "synthetic": true, "text": text}));
    let session = check(&script);
    assert_eq!(outline(&session), "root running\n  ses_count completed\n");
    assert_eq!(texts(&session, ROOT), ["Go", "Counted"]);
}

#[test]
fn a_killed_child_stays_lost_when_its_session_is_continued() {
    let mut script = asked();
    script.launch(ROOT, "call", "ses_count").reply("ses_count").now += 60_000;
    script.prompt(ROOT, "Go on").reply(ROOT).finish(ROOT, "stop", 1);
    assert_eq!(outline(&check(&script)), "root completed\n  ses_count lost\n");
}

#[test]
fn a_prompt_that_is_typed_during_a_reply_waits_for_its_end() {
    let mut script = asked();
    let reply = script.launch(ROOT, "call", "ses_count").messages[ROOT].clone();
    script.prompt(ROOT, "Then this");
    assert_eq!(outline(&check(&script)), "root running\n  ses_count running\n");
    script.messages.insert(ROOT.into(), reply);
    script.result("call", "", json!({})).say(ROOT, "Done").finish(ROOT, "tool-calls", 1);
    assert_eq!(texts(&check(&script), ROOT), ["Go", "Done", "Then this"]);
}

#[test]
fn a_silent_session_is_lost_and_a_child_without_its_parent_is_listed() {
    let mut script = asked();
    script.child("ses_gone", "ses_orphan").prompt("ses_orphan", "Alone");
    script.child("ses_y", "ses_x").child("ses_x", "ses_y").prompt("ses_x", "In a circle");
    let storage = Storage::of(&script, Form::Database);
    assert_eq!(storage.home.read_at(ROOT, Scope::tree(), at(3600)).root().status, Status::Lost);
    let ids: Vec<_> = storage.home.bridge().sessions().map(|file| file.id().to_owned()).collect();
    assert_eq!(ids, ["ses_x", "ses_orphan", ROOT]);
    assert_eq!(storage.home.read("ses_x").agents.len(), 2);
}

#[test]
fn a_clock_that_is_set_back_changes_neither_order_nor_status() {
    let mut script = asked();
    script.say(ROOT, "First").now -= 100_000;
    script.finish(ROOT, "tool-calls", 1).reply(ROOT).say(ROOT, "Second").finish(ROOT, "stop", 2);
    let (session, restarts) = follow(&script, Form::Database);
    assert_eq!((texts(&session, ROOT).join(" "), restarts), ("Go First Second".to_owned(), 0));
    let root = session.root();
    assert_eq!((root.status, root.usage.tokens.output, root.usage.tokens.api_calls), (Status::Completed, 3, 2));
}

#[test]
fn a_message_from_the_future_does_not_date_its_session() {
    let mut script = Script::new();
    script.now += 100 * 365 * 86_400_000;
    let storage = Storage::of(script.prompt(ROOT, "Go"), Form::Database);
    assert_eq!(storage.home.bridge().find(ROOT).unwrap().updated_at().since(at(0)).as_secs(), 0);
}

#[test]
fn each_agent_of_a_deep_chain_or_of_a_cycle_is_counted_once() {
    for has_cycle in [false, true] {
        let ids: Vec<_> = (0..300).map(|level| format!("ses_{level:03}")).collect();
        let mut script = Script::new();
        script.session(&ids[0], if has_cycle { json!({"parentID": ids[2]}) } else { json!({}) });
        for pair in ids.windows(2) {
            script.child(&pair[0], &pair[1]).prompt(&pair[1], "Go").reply(&pair[1]).finish(&pair[1], "stop", 1);
        }
        let storage = Storage::of(&script, Form::DatabaseWithoutLog);
        let sessions: Vec<_> = storage.home.bridge().sessions().map(|file| file.id().to_owned()).collect();
        assert_eq!(sessions, ["ses_000"]);
        assert_eq!(storage.home.bridge().scan_usage().flat_map(|spending| spending.requests).count(), 299);
    }
}
