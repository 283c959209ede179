//! Tests of Claude Code's agent teams: members, tasks, messages and the transcripts of teammates.

use offshoot_sdk::{AgentKind, Team};

use super::*;
use crate::support::outline;

fn mail(second: u64, from: &str, text: &str) -> Value {
    user(second, format!("<teammate-message teammate_id=\"{from}\" color=\"red\">\n{text}\n</teammate-message>"))
}

fn spawn(second: u64, name: &str, fields: Value) -> [Value; 2] {
    let input = json!({"name": name, "team_name": "crew", "prompt": format!("Be {name}")});
    let spawned = json!({"status": "teammate_spawned", "name": name, "team_name": "crew", "agent_type": "writer"});
    [call(second, name, "Agent", input), answer(second + 1, name, spawned.with(fields))]
}

fn write_config(home: &Scratch, members: &[&str], fields: Value) {
    let members: Vec<_> = members.iter().map(|name| json!({"name": name})).collect();
    let config =
        json!({"leadAgentId": "team-lead@crew", "leadSessionId": SESSION, "createdAt": at(0), "members": members});
    home.write(".claude/teams/crew/config.json", config.with(fields).to_string());
}

fn messages(team: &Team) -> Vec<String> {
    team.messages.iter().map(|message| format!("{} > {}: {}", message.from, message.to, message.text)).collect()
}

fn with_ann() -> Scratch {
    let home = Scratch::new();
    write_root(&home, &[user(0, "Go")]);
    write_root(&home, &spawn(3, "ann", json!({"agentId": "aann-1", "tmux_pane_id": "in-process"})));
    write_child(&home, "aann-1", &[mail(5, "team-lead", "Be ann")]);
    home
}

#[test]
fn a_message_is_listed_once_however_many_saw_it() {
    let home = with_ann();
    let send = call(6, "c1", "SendMessage", json!({"to": "team-lead", "message": "Ready"}));
    write_child(&home, "aann-1", &[send, answer(7, "c1", json!({"success": true})), reply(8, "Idle")]);
    let idle = json!({"type": "idle_notification", "timestamp": "now"}).to_string();
    write_root(&home, &[mail(9, "ann", "Ready"), mail(10, "ann", &idle)]);
    let inbox = json!([{"from": "ann", "text": "Ready"}, {"from": "ann", "text": idle}]);
    home.write(".claude/teams/crew/inboxes/team-lead.json", inbox.to_string());
    let session = home.read(SESSION);
    assert_eq!(messages(&session.teams[0]), ["team-lead > ann: Be ann", "ann > team-lead: Ready"]);
    assert_eq!(texts(session.root()), ["user: Go", "notice: ann: Ready", "notice: ann: idle notification"]);
    let ann = agent(&session, "ann@crew");
    assert_eq!((ann.id.as_str(), ann.kind, ann.agent_type.as_deref()), ("aann-1", AgentKind::Teammate, Some("writer")));
}

#[test]
fn a_member_who_left_stays_and_a_dead_lead_s_team_is_not_active() {
    let home = with_ann();
    write_config(&home, &["team-lead"], json!({}));
    let team = home.read(SESSION).teams.remove(0);
    let roster: Vec<_> = team.members.iter().map(|member| (member.name.as_str(), member.left)).collect();
    assert_eq!((roster, team.active), (vec![("team-lead", false), ("ann", true)], true));
    assert!(!home.read_at(SESSION, Scope::tree(), at(5000)).teams[0].active);
}

#[test]
fn tasks_outlive_their_files_and_are_in_numeric_order() {
    let home = with_ann();
    write_root(
        &home,
        &[call(6, "c1", "TaskCreate", json!({"subject": "Draft"})), answer(7, "c1", json!({"task": {"id": "9"}}))],
    );
    let update = json!({"taskId": "9", "status": "completed", "owner": "ann"});
    write_child(&home, "aann-1", &[call(8, "c2", "TaskUpdate", update), result(9, "c2", "ok")]);
    home.write(".claude/tasks/crew/10.json", json!({"id": "10", "subject": "Review", "blockedBy": ["9"]}).to_string());
    home.write(".claude/tasks/crew/11.json", json!({"id": "11", "metadata": {"_internal": true}}).to_string());
    let expected = json!([
        {"id": "9", "subject": "Draft", "status": "completed", "owner": "ann", "blockedBy": []},
        {"id": "10", "subject": "Review", "status": "pending", "blockedBy": ["9"]},
    ]);
    assert_eq!(json!(home.read(SESSION).teams[0].tasks), expected);
}

#[test]
fn a_later_team_of_the_same_name_does_not_leak_in() {
    let home = with_ann();
    home.write(".claude/tasks/crew/1.json", json!({"id": "1", "subject": "Theirs"}).to_string());
    home.write(".claude/teams/crew/inboxes/zoe.json", json!([{"from": "team-lead", "text": "Theirs"}]).to_string());
    for (created, expected) in [(100, (2, 0, 1, false)), (0, (3, 1, 2, true))] {
        write_config(&home, &["team-lead", "zoe"], json!({"leadSessionId": OTHER, "createdAt": at(created)}));
        let team = home.read(SESSION).teams.remove(0);
        assert_eq!((team.members.len(), team.tasks.len(), team.messages.len(), team.active), expected);
    }
}

#[test]
fn a_tmux_teammate_s_session_hangs_under_its_lead() {
    let home = Scratch::new();
    let root = write_root(&home, &[user(0, "Go")]);
    write_root(&home, &spawn(1, "ann", json!({"agentId": "ann@crew", "tmux_pane_id": "%1"})));
    let own = json!({"sessionId": OTHER, "teamName": "crew", "agentName": "ann"});
    let records = all_with(&[mail(3, "team-lead", "Be ann"), launch(4, "c1"), reply(7, "Idle")], own);
    let teammate = home.write(&format!("{PROJECT}/{OTHER}.jsonl"), jsonl(&records));
    write_agent(&home, &format!("{OTHER}/subagents/"), "a1", &[user(5, "x"), reply(6, "Done")]);
    let session = home.read(&teammate);
    assert_eq!(outline(&session), "root running\n  ann@crew completed\n    (c1) [Lost]\n    a1 completed\n");
    assert_eq!(
        (agent(&session, OTHER).id.as_str(), session.teams[0].members[1].backend.as_deref()),
        ("ann@crew", Some("tmux"))
    );
    assert_eq!(home.bridge().sessions().count(), 1);
    std::fs::remove_file(root).unwrap();
    assert_eq!(home.check(OTHER).id, OTHER);
}

#[test]
fn a_teammate_with_a_file_for_each_turn_is_one_agent() {
    let home = Scratch::new();
    write_root(&home, &[user(0, "Go")]);
    write_root(&home, &spawn(1, "ann", json!({"tmux_pane_id": "in-process"})));
    let unended = |second, text| reply(second, text).with_message(json!({"stop_reason": null}));
    write_child(&home, "a9", &[mail(3, "team-lead", "Be ann"), unended(4, "One")]);
    write_child(&home, "a1", &[mail(5, "team-lead", "More").with(json!({"parentUuid": "u4"})), unended(6, "Two")]);
    let session = home.read(SESSION);
    assert_eq!(outline(&session), "root running\n  ann@crew completed\n");
    assert_eq!(texts(agent(&session, "a1")), ["user: Be ann", "assistant: One", "user: More", "assistant: Two"]);
}
