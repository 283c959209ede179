//! Tests of where a Claude Code session's files may be, and of the project and the date under which it is listed.

use offshoot_acp_bridge::{Home, Reader};

use super::*;
use crate::support::{eventually, outline};

const WORKTREE: &str = ".claude/projects/-work-app--claude-worktrees-w";
const ELSEWHERE: &str = ".claude/projects/-other";

fn write_session(home: &Scratch, project: &str, records: &[Value]) -> PathBuf {
    home.append(&format!("{project}/{SESSION}.jsonl"), jsonl(records))
}

fn write_child_in(home: &Scratch, project: &str) -> PathBuf {
    let records = all_with(&[user(2, "Do c1"), reply(3, "Found")], json!({"isSidechain": true, "agentId": "a1"}));
    home.write(&format!("{project}/{SESSION}/subagents/agent-a1.jsonl"), jsonl(&records))
}

#[test]
fn children_are_found_under_another_project() {
    for (own, other) in [(PROJECT, WORKTREE), (WORKTREE, PROJECT), (PROJECT, ELSEWHERE)] {
        let home = Scratch::new();
        write_session(&home, own, &[user(0, "Go"), launch(1, "c1")]);
        let child = write_child_in(&home, other);
        assert_eq!(outline(&home.read(SESSION)), "root running\n  a1 completed\n");
        write_session(&home, own, &[launched(4, "c1", "a1", "completed"), reply(5, "Done")]);
        let session = home.read(child);
        assert_eq!((session.id.as_str(), session.root().total_usage.tokens.output), (SESSION, 30));
        assert_eq!((session.diagnostics.len(), home.bridge().scan_usage().count()), (0, 1));
    }
}

fn assert_follower_finds_later_child_in(project: &str) {
    let home = Scratch::new();
    write_root(&home, &[user(0, "Go"), launch(1, "c1")]);
    let mut reader = Reader::new(&home.bridge().find(SESSION).unwrap(), Scope::tree());
    let mut reducer = Reducer::with_scope(Scope::tree());
    reader.poll(&mut reducer).unwrap();
    write_child_in(&home, project);
    eventually(|| reader.poll(&mut reducer).is_ok() && reducer.session().agent("a1").is_some());
}

#[test]
fn a_follower_finds_a_worktree_that_is_made_later() {
    assert_follower_finds_later_child_in(WORKTREE);
}

#[test]
fn a_title_in_the_old_place_does_not_hide_the_moved_session() {
    for project in [WORKTREE, ELSEWHERE] {
        let home = Scratch::new();
        let moved = write_session(&home, project, &[user(0, "Go"), reply(1, "Done")]);
        let left = write_root(&home, &[json!({"type": "ai-title", "aiTitle": "Old", "sessionId": SESSION})]);
        assert_eq!(home.bridge().find(left).unwrap().path(), moved);
        assert_eq!(listed(&home), [SESSION]);
    }
}

#[test]
fn a_session_belongs_to_the_directory_that_it_moved_to() {
    let moved = |cwd: &str| json!({"type": "relocated", "sessionId": SESSION, "relocatedCwd": cwd});
    // The second session has written so much since its move that the record is not near the file's end.
    for length in [1, 300_000] {
        let home = Scratch::new();
        let later = all_with(&[user(2, "x".repeat(length)), reply(3, "Done")], json!({"cwd": "/other/src"}));
        write_session(&home, ELSEWHERE, &[user(0, "Go"), reply(1, "Done"), moved("/first"), moved("/other")]);
        write_session(&home, ELSEWHERE, &later);
        let bridge = home.bridge();
        assert_eq!(bridge.find(SESSION).unwrap().project().as_deref(), Some("/other"));
        assert_eq!(home.read(SESSION).cwd.as_deref(), Some("/other"));
        assert_eq!(bridge.scan_usage().next().unwrap().project.as_deref(), Some("/other"));
    }
}

#[test]
fn the_desktop_app_s_tasks_are_listed_on_every_system() {
    let packaged = "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming";
    for app_data in [".config", "Library/Application Support", "AppData/Roaming", packaged, "moved"] {
        for task in ["local_1", "agent/local_2"] {
            let home = Scratch::new();
            let project = format!("{app_data}/Claude/local-agent-mode-sessions/org/account/{task}/{PROJECT}");
            write_session(&home, &project, &[user(0, "Go"), launch(1, "c1")]);
            write_child_in(&home, &project);
            let bridge = Bridge::new(Home::at(home.path()).with_variable("XDG_CONFIG_HOME", home.path().join("moved")));
            let bridge = if app_data == "moved" { bridge } else { home.bridge() };
            assert_eq!((bridge.sessions().count(), bridge.read(SESSION).unwrap().agents.len()), (1, 2));
        }
    }
}

#[test]
fn only_the_conversation_gives_a_session_its_date() {
    let home = Scratch::new();
    let date_after = |records: &[Value]| {
        write_root(&home, records);
        home.bridge().sessions().next().map(|file| file.updated_at())
    };
    let bookkeeping = [
        json!({"type": "ai-title", "aiTitle": "Old", "sessionId": SESSION}),
        record("attachment", 90).with(json!({"attachment": {"type": "hook_success"}})),
        record("system", 91).with(json!({"subtype": "away_summary"})),
        user(92, "<system-reminder>x</system-reminder>").with(json!({"isMeta": true})),
        user(93, "<command-name>/exit</command-name>"),
        user(94, "<local-command-stdout>Bye</local-command-stdout>"),
    ];
    assert_eq!(date_after(&bookkeeping), None);
    let without_time = date_after(&[user(0, "Go").with(json!({"timestamp": null}))]);
    assert_eq!(without_time, Some(home.bridge().find(SESSION).unwrap().modified()));
    assert_eq!(date_after(&[reply(1, "Done")]), Some(at(1)));
    assert_eq!(date_after(&bookkeeping), Some(at(1)));
    write_other(&home, PROJECT, &[user(50, "Go on")]);
    let continued = json!({"type": "continued-in", "continuedInSessionId": OTHER});
    assert_eq!(date_after(&[continued]), Some(at(50)));
}

#[test]
fn a_transcript_that_goes_on_in_another_project_is_one_session() {
    let home = Scratch::new();
    write_root(&home, &[user(0, "Go"), reply(1, "Done")]);
    write_session(&home, ELSEWHERE, &[user(2, "More").with(json!({"parentUuid": "u1"})), reply(3, "Also done")]);
    assert_eq!(texts(home.read(SESSION).root()), ["user: Go", "assistant: Done", "user: More", "assistant: Also done"]);
    let dates: Vec<_> = home.bridge().sessions().map(|file| file.updated_at()).collect();
    assert_eq!((dates, home.bridge().scan_usage().count()), (vec![at(3)], 1));
}

#[test]
fn a_grandchild_that_no_result_names_is_found_under_another_project() {
    let home = Scratch::new();
    write_root(&home, &[user(0, "Go")]);
    write_child(&home, "a0", &[user(0, "Look"), launch(1, "c1"), result(4, "c1", "Found")]);
    write_child_in(&home, ELSEWHERE);
    assert_eq!(call_of(&home.read(SESSION), "a1"), Some("c1"));
}

#[test]
fn a_follower_finds_a_child_under_an_unrelated_project() {
    assert_follower_finds_later_child_in(ELSEWHERE);
}
