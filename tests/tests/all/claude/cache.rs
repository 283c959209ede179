//! Tests of the cache with the files of a session that no record of that session points to.

use super::*;
use crate::cache::check_cache;

#[test]
fn children_beside_the_session() {
    let home = Scratch::new();
    let old = |records: &[Value]| all_with(records, json!({"version": "2.0.60"}));
    write_root(&home, &old(&[user(1, "Go"), launch(2, "c1"), launched(4, "c1", "11", "completed"), launch(5, "c2")]));
    write_agent(&home, "", "11", &old(&[reply(3, "Done")]));
    write_agent(&home, "", "22", &old(&[call(6, "c9", "Bash", json!({}))]));
    write_agent(&home, "", "33", &old(&[reply(0, "Ready")]));
    check_cache(&home);
}

#[test]
fn a_child_in_a_worktree_and_one_that_continues_in_another_session() {
    let home = Scratch::new();
    write_root(&home, &[user(0, "Go"), launch(1, "c1"), launched(2, "c1", "a1", "async_launched"), reply(3, "Wait")]);
    write_child(&home, "a1", &[user(4, "Do c1"), call(5, "c2", "Bash", json!({}))]);
    write_agent(&home, &format!("{OTHER}/subagents/"), "a1", &[result(6, "c2", "ok"), reply(7, "Found")]);
    let child = all_with(&[user(8, "Look"), reply(9, "Seen")], json!({"isSidechain": true, "agentId": "a2"}));
    home.write(&format!("{PROJECT}--claude-worktrees-w/{SESSION}/subagents/agent-a2.jsonl"), jsonl(&child));
    check_cache(&home);
}

#[test]
fn a_session_that_continues_under_another_id_and_in_another_project() {
    let home = Scratch::new();
    let history = [user(0, "Go"), reply(1, "Done")];
    write_root(&home, &history);
    write_root(&home, &[json!({"type": "continued-in", "sessionId": SESSION, "continuedInSessionId": OTHER})]);
    write_other(&home, PROJECT, &all_with(&history, json!({"sessionKind": "bg"})));
    write_other(&home, PROJECT, &[user(2, "Go on"), reply(3, "More")]);
    let moved = [user(4, "And on").with(json!({"parentUuid": "u3"})), reply(5, "All done")];
    write_other(&home, ".claude/projects/-work-elsewhere", &moved);
    check_cache(&home);
}

#[cfg(target_os = "linux")]
#[test]
fn a_process_that_opens_a_cached_session_again() {
    use offshoot_acp_bridge::{Cache, Home};
    use offshoot_sdk::{Catalog, Status};

    let (home, folder) = (Scratch::new(), Scratch::new());
    let root = write_root(&home, &[user(0, "Go"), call(1, "c1", "Bash", json!({}))]);
    let written = std::time::SystemTime::now() - std::time::Duration::from_secs(3600);
    std::fs::File::open(root).unwrap().set_modified(written).unwrap();
    let status = || {
        let bridge = Bridge::new(Home::at(home.path()).with_cache(Cache::at(folder.path())));
        bridge.summarize(bridge.sessions(), &Catalog::english())[0].status
    };
    assert_eq!(status(), Status::Lost);
    assert_eq!(folder.path().read_dir().unwrap().count(), 2, "the row and the date are stored");
    let process = super::process::write_process(&home, json!({}));
    assert_eq!(status(), Status::Running);
    std::fs::remove_file(process).unwrap();
    assert_eq!(status(), Status::Lost);
}
