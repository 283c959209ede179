//! Tests of teams while their files change, and of the list of a home's teams.

use futures::{FutureExt, StreamExt};
use offshoot_acp_bridge::follow::HomeFollower;
use offshoot_sdk::{Scope, Team};
use serde_json::json;

use super::home::{DAY, age, finished, start};
use super::scripted::{ScriptedHome, prompt};
use super::{CHAT, Client, QwenLines, eventually, follow};
use crate::support::Scratch;

fn write_task(home: &Scratch, id: u32, status: &str) {
    let task = json!({"id": id, "subject": "Dig", "status": status});
    home.write(&format!(".qwen/tasks/crew/{id}.json"), task.to_string());
}

fn remove_task(home: &Scratch, id: u32) {
    std::fs::remove_file(home.path().join(format!(".qwen/tasks/crew/{id}.json"))).unwrap();
}

fn board(team: &Team) -> String {
    team.tasks.iter().map(|task| format!("{} {}", task.id, task.status)).collect::<Vec<_>>().join(", ")
}

/// Writes the session `s1`, which created the team `crew` this many days ago.
fn write_lead(home: &Scratch, days: u32) {
    let mut qwen = QwenLines { age: DAY * days, ..QwenLines::new("r") };
    age(home.write(CHAT, qwen.user("Go") + &qwen.team_created("crew") + &qwen.reply("Done")), DAY * days);
}

#[track_caller]
fn until_told_of_board(follower: &HomeFollower, change: impl FnOnce(), expected: &str) {
    let mut changes = follower.changes();
    changes.next().now_or_never();
    change();
    eventually(|| changes.next().now_or_never().is_some() && board(&follower.teams()[0].team) == expected);
}

#[test]
fn a_task_leaves_the_board_with_its_file() {
    let home = Scratch::new();
    write_lead(&home, 0);
    write_task(&home, 1, "pending");
    write_task(&home, 2, "completed");
    let follower = follow(&home);
    let mut client = Client::new(&follower, Scope::tree());
    let mut until_board = |expected: &str| client.until(|session| session.teams.iter().map(board).eq([expected]));
    until_board("1 pending, 2 completed");
    remove_task(&home, 1);
    until_board("2 completed");
    write_task(&home, 1, "in_progress");
    until_board("1 in_progress, 2 completed");
    remove_task(&home, 1);
    remove_task(&home, 2);
    until_board("");
}

#[test]
fn a_quiet_team_follows_its_files_with_or_without_a_session() {
    for has_session in [true, false] {
        let home = Scratch::new();
        if has_session {
            write_lead(&home, 3);
        }
        home.write(".qwen/teams/crew/config.json", json!({"leadSessionId": "s1"}).to_string());
        write_task(&home, 1, "pending");
        let follower = start(&home);
        assert_eq!(board(&follower.teams()[0].team), "1 pending");
        until_told_of_board(&follower, || write_task(&home, 1, "completed"), "1 completed");
        until_told_of_board(&follower, || write_task(&home, 2, "pending"), "1 completed, 2 pending");
        until_told_of_board(&follower, || remove_task(&home, 1), "2 pending");
    }
}

#[test]
fn an_ended_team_is_listed_behind_any_number_of_newer_sessions() {
    let home = Scratch::new();
    write_lead(&home, 3);
    for number in 0..30 {
        finished(&home, &format!("newer{number}"), r#"What is a "team_result"?"#, 1);
    }
    let follower = start(&home);
    for _ in 0..2 {
        let teams = follower.teams();
        let facts: Vec<_> =
            teams.iter().map(|led| (&*led.team.name, led.session_id.as_deref(), led.team.active)).collect();
        assert_eq!(facts, [("crew", Some("s1"), false)]);
    }
}

#[test]
fn a_list_of_teams_does_not_decode_the_older_sessions_that_have_none() {
    let home = ScriptedHome::new();
    for number in 0..30 {
        home.write(&format!("s{number}"), &[prompt("Go")]);
    }
    home.advance(86_400);
    let monitor = home.monitor();
    for _ in 0..2 {
        assert!(monitor.teams().is_empty());
        assert_eq!(home.script.records_read(), 20);
    }
}
