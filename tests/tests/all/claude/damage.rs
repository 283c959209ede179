//! Tests of corrupt, missing and unreadable Claude Code files. The rest of the session must still be read.

use offshoot_sdk::DiagnosticKind;

use super::*;
use crate::support::outline;

fn diagnostics(session: &Session) -> Vec<(DiagnosticKind, u64)> {
    session.diagnostics.iter().map(|problem| (problem.kind, problem.count)).collect()
}

#[test]
fn damage_costs_only_itself() {
    let lone = jsonl(&[user(1, "half HALF")]).replace("HALF", r"\ud83d");
    let unknown = jsonl(&[json!({"type": "new", "message": 1}), json!({"type": "new"})]);
    let reshaped = jsonl(&[reply(1, "").with_message(json!({"content": {"new": 1}}))]);
    for (damage, said, expected) in [
        ("\0".repeat(4096) + "\n", None, vec![(DiagnosticKind::Damaged, 1)]),
        ("{\"type\":\"assistant\",\"mess\n".to_owned(), None, vec![(DiagnosticKind::Damaged, 1)]),
        (unknown, None, vec![(DiagnosticKind::Newer, 2)]),
        (reshaped, None, vec![(DiagnosticKind::Damaged, 1)]),
        (lone, Some("user: half \u{fffd}"), vec![]),
    ] {
        let home = Scratch::new();
        home.write(
            &format!("{PROJECT}/{SESSION}.jsonl"),
            jsonl(&[user(0, "Go")]) + &damage + &jsonl(&[reply(2, "Done")]),
        );
        let session = home.check(SESSION);
        assert_eq!(
            texts(session.root()),
            ["user: Go"].into_iter().chain(said).chain(["assistant: Done"]).collect::<Vec<_>>()
        );
        assert_eq!(diagnostics(&session), expected);
    }
}

#[test]
fn a_session_that_ends_in_nul_is_listed() {
    let home = Scratch::new();
    home.write(&format!("{PROJECT}/{SESSION}.jsonl"), format!("{}{}\n\0\0\0", user(0, "Go"), "\0".repeat(4096)));
    let session = home.bridge().sessions().next().unwrap().read(Scope::full()).unwrap();
    assert_eq!((session.title.as_deref(), diagnostics(&session)), (Some("Go"), vec![(DiagnosticKind::Damaged, 2)]));
}

#[test]
fn a_loop_of_uuids_keeps_its_messages_and_a_repeated_record_counts_once() {
    let home = Scratch::new();
    let chained = |record: Value, own, parent| record.with(json!({"uuid": own, "parentUuid": parent}));
    let records =
        [chained(user(0, "One"), "a", "b"), chained(reply(1, "Two"), "b", "a"), chained(user(2, "Six"), "a", "b")];
    write_root(&home, &[&records[..], &records[..]].concat());
    let session = home.check(SESSION);
    assert_eq!(texts(session.root()), ["user: One", "assistant: Two", "user: Six"]);
    assert_eq!(session.root().usage.tokens.api_calls, 1);
}

#[test]
fn a_child_s_file_may_be_missing_empty_or_unreadable() {
    let home = Scratch::new();
    write_root(&home, &[user(0, "Go")]);
    for (second, id) in [(1, "a1"), (3, "a2"), (5, "a3")] {
        write_root(&home, &[launch(second, id), launched(second + 1, id, id, "completed")]);
    }
    write_child(&home, "a2", &[]);
    home.write(&format!("{PROJECT}/{SESSION}/subagents/agent-a3.jsonl/in-the-way"), "");
    let session = home.check(SESSION);
    assert_eq!(outline(&session), "root running\n  a1 completed\n  a2 completed\n  a3 completed\n");
    assert!(session.agents[1..].iter().all(|child| child.transcript_missing));
    assert_eq!(diagnostics(&session), [(DiagnosticKind::Missing, 1); 3]);
}

#[test]
fn an_id_never_leads_out_of_the_folder() {
    let home = Scratch::new();
    home.write("secret.jsonl", jsonl(&[reply(9, "Secret")]));
    write_root(&home, &[user(0, "Go")]);
    for (second, id) in (1..).zip(["", "root", "x/../../../../../../secret", r"..\secret"]) {
        let call = format!("c{second}");
        write_root(&home, &[launch(2 * second, &call), launched(2 * second + 1, &call, id, "completed")]);
    }
    let session = home.check(SESSION);
    assert_eq!((session.agents.len(), diagnostics(&session)), (1, vec![]));
}
