//! Tests of a monitor with many sessions or very many events: nothing is dropped in silence, and what is listed opens.

use offshoot_sdk::event::TextUpdate;
use offshoot_sdk::limits::{MAX_ACTIVE_SESSIONS, MAX_INBOX_BYTES};
use offshoot_sdk::{AgentId, DiagnosticKind, Event, Scope, Status};

use super::scripted::*;
use super::{eventually, texts_of};

fn count(rows: &[offshoot_acp_bridge::follow::SessionRow], status: Status) -> usize {
    rows.iter().filter(|row| row.summary.status == status).count()
}

#[test]
fn hundreds_of_sessions_known_only_from_hooks_are_all_listed() {
    let home = ScriptedHome::new();
    let monitor = home.monitor();
    for number in 0..200 {
        monitor.deliver(&home.hook(&format!("s{number}"), &[prompt("Go")]));
    }
    home.advance(1);
    monitor.deliver(&home.hook("s199", &[root(Status::Waiting)]));
    eventually(|| {
        let rows = rows(&monitor);
        (count(&rows, Status::Running), count(&rows, Status::Waiting)) == (199, 1)
    });
    assert_eq!(monitor.sessions("", 0, 1).diagnostics, []);
}

#[test]
fn hundreds_of_sessions_with_files_are_all_followed() {
    let home = ScriptedHome::new();
    let ids: Vec<_> = (0..300).map(|number| format!("s{number}")).collect();
    for id in &ids {
        home.write(id, &[prompt("Go")]);
    }
    let monitor = home.monitor();
    eventually(|| count(&rows(&monitor), Status::Running) == 300);
    home.advance(1);
    for id in &ids {
        home.append(id, &[root(Status::Waiting)]);
    }
    // No list is asked for here, so only following can read the new records.
    eventually(|| home.script.records_read() >= 600);
    eventually(|| count(&rows(&monitor), Status::Waiting) == 300);
    assert_eq!(home.script.records_read(), 600);
}

#[test]
fn past_the_limit_the_oldest_sessions_are_dropped_with_a_diagnostic_and_all_others_open() {
    let home = ScriptedHome::new();
    let monitor = home.monitor();
    for number in 0..MAX_ACTIVE_SESSIONS + 10 {
        if number == 10 {
            home.advance(1);
        }
        monitor.deliver(&home.hook(&format!("s{number:04}"), &[prompt("Go")]));
    }
    eventually(|| rows(&monitor).len() == MAX_ACTIVE_SESSIONS);
    let page = monitor.sessions("", 0, usize::MAX);
    let diagnostics: Vec<_> = page.diagnostics.iter().map(|diagnostic| (diagnostic.kind, diagnostic.count)).collect();
    assert_eq!(diagnostics, [(DiagnosticKind::Limit, 10)]);
    for row in page.sessions {
        assert!(row.summary.id.as_str() >= "s0010");
        assert_eq!(opened(&monitor, &row.summary.id).title.as_deref(), Some("Go"));
    }
}

#[test]
fn past_the_limit_stored_sessions_are_still_listed_and_open() {
    let home = ScriptedHome::new();
    let total = MAX_ACTIVE_SESSIONS + 10;
    for number in 0..total {
        home.write(&format!("s{number:04}"), &[prompt("Go")]);
    }
    let monitor = home.monitor();
    eventually(|| count(&rows(&monitor), Status::Running) == total);
    eventually(|| home.script.loaded() <= MAX_ACTIVE_SESSIONS);
    for number in (0..20).chain(total - 20..total) {
        assert_eq!(opened(&monitor, &format!("s{number:04}")).root().status, Status::Running);
    }
    assert_eq!(monitor.sessions("", 0, 1).diagnostics, [], "their files have everything, so nothing was lost");
}

#[test]
fn deleted_sessions_make_room_for_others_and_are_not_reported_as_lost() {
    let home = ScriptedHome::new();
    let monitor = home.monitor();
    monitor.deliver(&home.hook("oldest", &[prompt("Go"), root(Status::Completed)]));
    until_row(&monitor, "oldest", |row| row.summary.status == Status::Completed);
    home.advance(1);
    let ids: Vec<_> = (0..10).map(|number| format!("deleted{number}")).collect();
    for id in &ids {
        home.write(id, &[prompt("Go")]);
    }
    eventually(|| count(&rows(&monitor), Status::Running) == ids.len());
    for id in &ids {
        home.delete(id);
    }
    eventually(|| rows(&monitor).len() == 1 && home.script.loaded() == 0);

    for number in 1..MAX_ACTIVE_SESSIONS {
        monitor.deliver(&home.hook(&format!("s{number}"), &[prompt("Go")]));
    }
    // Only the list thread notifies, and it applies the limit right after. So a later notice shows that it has.
    let mut changes = futures::executor::block_on_stream(monitor.changes()).skip(1);
    for _ in 0..3 {
        home.advance(1);
        monitor.deliver(&home.hook("s1", &[prompt("Again"), child(&home.now().to_string(), Status::Running)]));
        changes.next();
    }
    assert_eq!(rows(&monitor).len(), MAX_ACTIVE_SESSIONS);
    assert!(row(&monitor, "oldest").is_some());
    assert_eq!(monitor.sessions("", 0, 1).diagnostics, []);
}

#[test]
fn noisy_sessions_do_not_push_out_the_events_of_a_quiet_one() {
    let home = ScriptedHome::new();
    let monitor = home.monitor();
    monitor.deliver(&home.hook("quiet", &[prompt("Go"), child("a", Status::Waiting)]));
    let megabyte = Event::new(AgentId::root(), TextUpdate::assistant("x".repeat(1 << 20)));
    for id in ["noisy-1", "noisy-2"] {
        monitor.deliver(&home.hook(id, &[prompt("Shout"), child("a", Status::Waiting)]));
        for _ in 0..(MAX_INBOX_BYTES >> 20) + 4 {
            monitor.inject("scripted", id, vec![megabyte.clone()]);
        }
    }
    eventually(|| rows(&monitor).iter().filter(|row| working(row) == "a waiting").count() == 3);

    let quiet = monitor.open("quiet").unwrap().session(&Scope::conversation());
    assert_eq!((texts_of(&quiet, "quiet"), &quiet.diagnostics[..]), (vec!["Go"], &[][..]));
    assert_eq!(quiet.agents[1].status, Status::Waiting);
    let noisy = opened(&monitor, "noisy-1");
    assert_eq!((noisy.agents[1].status, noisy.diagnostics[0].kind), (Status::Waiting, DiagnosticKind::Limit));
}

#[test]
fn a_listed_id_opens_its_own_session_also_if_it_is_a_prefix_of_others() {
    let home = ScriptedHome::new();
    home.write("s11", &[prompt("s11")]);
    home.write("s12", &[prompt("s12")]);
    let monitor = home.monitor();
    for id in ["s1", "s111", "../s11"] {
        monitor.deliver(&home.hook(id, &[prompt(id)]));
    }
    monitor.inject("scripted", "", vec![Event::new(AgentId::root(), Status::Running)]);
    eventually(|| rows(&monitor).len() == 5);
    for row in rows(&monitor) {
        assert_eq!(opened(&monitor, &row.summary.id).title, Some(row.summary.id));
    }
}
