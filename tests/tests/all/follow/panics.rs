//! Tests that a panic in a harness's decoder costs only the session that it was decoding.

use offshoot_acp_bridge::hooks::Sender;
use offshoot_sdk::{Catalog, Certainty, DiagnosticKind, Scope, Session, Status};

use super::Client;
use super::scripted::*;

fn home_with_a_bad_session() -> ScriptedHome {
    let home = ScriptedHome::new();
    home.write("bad", &[prompt("Bad"), request("r1"), PANIC.into(), request("unread")]);
    home.write("good", &[prompt("Good"), request("r2")]);
    home
}

fn reports_panic(session: &Session) -> bool {
    let mut damaged = session.diagnostics.iter().filter(|diagnostic| diagnostic.kind == DiagnosticKind::Damaged);
    damaged.any(|diagnostic| diagnostic.message.contains("panicked"))
}

#[test]
fn summaries_and_the_usage_scan_keep_what_was_read_before_the_panic() {
    let home = home_with_a_bad_session();
    let summaries = home.bridge.summarize(home.bridge.sessions(), &Catalog::english());
    let facts: Vec<_> = summaries.iter().map(|row| (row.title.as_deref(), row.total_usage.certainty)).collect();
    assert_eq!(facts, [(Some("Bad"), Certainty::LowerBound), (Some("Good"), Certainty::Exact)]);

    let scan = home.bridge.scan_usage();
    let mut facts: Vec<_> =
        scan.map(|spent| (spent.file.id().to_owned(), spent.requests.len(), spent.complete)).collect();
    facts.sort();
    assert_eq!(facts, [("bad".into(), 1, false), ("good".into(), 1, true)]);
}

#[test]
fn a_session_whose_transcript_causes_a_panic_is_listed_opens_and_takes_hooks() {
    let home = home_with_a_bad_session();
    let monitor = home.monitor();
    until_row(&monitor, "bad", |row| row.summary.total_usage.certainty == Certainty::LowerBound);
    let mut client = Client::new(&monitor.open("bad").unwrap(), Scope::tree());
    client.until(reports_panic);
    monitor.deliver(&home.hook("bad", &[child("a", Status::Waiting)]));
    client.until(|session| session.agents.len() == 2);
    home.append("good", &[child("b", Status::Running)]);
    until_row(&monitor, "good", |row| working(row) == "b running");
    assert!(!reports_panic(&opened(&monitor, "good")));

    home.rewrite_without("bad", PANIC);
    client.until(|session| !reports_panic(session) && session.root().usage.tokens.api_calls == 2);
    assert_eq!(client.session.agents[1].status, Status::Waiting);
}

#[test]
fn a_panic_while_following_stops_no_other_session() {
    let home = ScriptedHome::new();
    for id in ["listed", "open", "good"] {
        home.write(id, &[prompt("Go"), request(id)]);
    }
    let monitor = home.monitor();
    let _follower = monitor.open("open").unwrap();
    for id in ["listed", "open"] {
        until_row(&monitor, id, |row| row.summary.total_usage.certainty == Certainty::Exact);
        home.append(id, &[PANIC.into()]);
        until_row(&monitor, id, |row| row.summary.total_usage.certainty == Certainty::LowerBound);
    }
    home.append("good", &[child("a", Status::Running)]);
    until_row(&monitor, "good", |row| working(row) == "a running");
}

#[test]
fn the_listener_goes_on_after_a_panic_on_a_hook() {
    let home = ScriptedHome::new();
    let monitor = home.monitor();
    monitor.listen().unwrap();
    let send = |id, record| Sender::new(home.bridge.home()).send(&home.hook(id, &[record]));
    home.script.fail_next_hook_decoder();
    send("no-decoder", prompt("Go"));
    send("bad", PANIC.into());
    for id in ["good", "bad"] {
        send(id, child("a", Status::Running));
        until_row(&monitor, id, |row| working(row) == "a running");
    }
    assert_eq!(["good", "bad"].map(|id| reports_panic(&opened(&monitor, id))), [false, true]);
}
