//! Which session, and which request, each message belongs to.

use offshoot_sdk::limits::{MAX_LINE_BYTES, MAX_OPEN_REQUESTS, MAX_ROUTED_SESSIONS};
use offshoot_sdk::{Connection, DiagnosticKind, EventKind, Scope, Serialized, Side, Status};
use serde_json::json;

use super::{Frontend, text};
use crate::normalizer::reduce;
use crate::support::{at, outline};

#[test]
fn a_response_ends_the_turn_of_its_own_session() {
    let mut frontend = Frontend::prompted(1);
    frontend.create(3, "b");
    frontend.prompt(4, "b", "Other");
    frontend.say("b", "Two");
    frontend.say("s", "One");
    frontend.stop(4, "end_turn");
    assert_eq!(frontend.session_ids(), ["s", "b"]);
    assert_eq!([frontend.texts("s"), frontend.texts("b")], [["Go", "One"], ["Other", "Two"]]);
    let other = frontend.session("b");
    assert_eq!((frontend.root().status, other.root().status), (Status::Running, Status::Completed));
    assert_eq!(other.cwd.as_deref(), Some("/b"));
}

#[test]
fn each_side_numbers_its_own_requests() {
    let mut frontend = Frontend::prompted(1);
    frontend.request(Side::Agent, 2, "fs/read_text_file", json!({"sessionId": "s"}));
    frontend.fail(Side::Client, 2);
    frontend.request(Side::Client, 3, "session/set_mode", json!({"sessionId": "s", "modeId": "x"}));
    frontend.fail(Side::Agent, 3);
    assert_eq!(frontend.root().status, Status::Running);
    frontend.request(Side::Agent, 2, "fs/read_text_file", json!({"sessionId": "s"}));
    frontend.fail(Side::Agent, 2);
    assert_eq!((frontend.root().status, frontend.texts("s")), (Status::Failed, vec!["Go".into(), "It broke".into()]));
}

#[test]
fn without_senders_a_response_answers_the_request_that_it_fits() {
    let prompt = json!({"id": 2, "method": "session/prompt", "params": {"sessionId": "s", "prompt": []}});
    let read = json!({"id": 2, "method": "fs/read_text_file", "params": {"sessionId": "s"}});
    let say = json!({"sessionId": "s", "update": {"sessionUpdate": "agent_message_chunk", "content": text("Hi")}});
    let error = json!({"id": 2, "error": {"code": -32002, "message": "No"}});
    let stop = json!({"id": 2, "result": {"stopReason": "end_turn"}});
    for (messages, status) in [
        (vec![&prompt, &read, &say, &error], Status::Running),
        (vec![&prompt, &read, &error, &error], Status::Failed),
        (vec![&prompt, &read, &stop], Status::Completed),
        // The agent's side alone.
        (vec![&say, &read, &stop], Status::Completed),
        (vec![&say, &read, &say, &error], Status::Failed),
    ] {
        assert_eq!(reduce(&messages.into_iter().cloned().collect::<Vec<_>>()).root().status, status);
    }
}

#[test]
fn a_prompt_outlasts_a_flood_of_unanswered_requests() {
    let mut frontend = Frontend::prompted(1);
    frontend.create(3, "b");
    for id in 0..=MAX_OPEN_REQUESTS as u64 {
        frontend.request(Side::Agent, id, "_vendor/ping", json!({"sessionId": "b"}));
    }
    frontend.stop(2, "end_turn");
    assert_eq!(frontend.root().status, Status::Completed);
}

#[test]
fn a_prompt_to_a_child_is_the_childs_turn() {
    let mut frontend = Frontend::prompted(1);
    frontend.update("subagent_update", json!({"sessionId": "kid"}));
    frontend.prompt(3, "kid", "More");
    frontend.stop(3, "end_turn");
    assert_eq!(outline(&frontend.session("s")), "root running\n  kid completed\n");
    assert_eq!(frontend.session_ids(), ["s"]);
}

#[test]
fn the_late_response_to_a_cancelled_prompt_does_not_end_the_next_turn() {
    let mut frontend = Frontend::prompted(1);
    frontend.cancel();
    frontend.prompt(3, "s", "Instead");
    frontend.stop(2, "cancelled");
    assert_eq!(frontend.root().status, Status::Running);
    frontend.stop(3, "end_turn");
    assert_eq!((frontend.root().status, frontend.root().turns.len()), (Status::Completed, 2));
}

#[test]
fn a_batch_may_mix_sessions_and_a_bad_message_costs_only_itself() {
    let mut frontend = Frontend::prompted(2);
    frontend.create(3, "b");
    let say = |session, words| {
        let update = json!({"sessionUpdate": "agent_message_chunk", "content": text(words)});
        json!({"method": "session/update", "params": {"sessionId": session, "update": update}})
    };
    let batch = json!([say("s", "a"), say("b", "x"), say("s", "b"), 7, say("s", "c")]);
    frontend.apply(|connection, now| connection.push(Side::Agent, &batch, now));
    assert_eq!((frontend.texts("s").pop(), frontend.texts("b").pop()), (Some("abc".into()), Some("x".into())));
    assert_eq!(frontend.session("s").diagnostics[0].kind, DiagnosticKind::Damaged);
}

#[test]
fn a_blank_message_is_ignored_and_one_over_the_limit_is_reported() {
    let mut frontend = Frontend::prompted(1);
    for message in ["".to_owned(), "\u{feff} \r\n".to_owned(), " ".repeat(MAX_LINE_BYTES + 1)] {
        frontend.apply(|connection, now| connection.push(Side::Agent, message, now));
    }
    let kinds: Vec<_> = frontend.session("s").diagnostics.iter().map(|diagnostic| diagnostic.kind).collect();
    assert_eq!(kinds, [DiagnosticKind::Limit]);
}

#[test]
fn a_session_that_turns_out_to_be_a_child_says_where_it_has_moved() {
    let mut frontend = Frontend::prompted(1);
    frontend.say("kid", "Early");
    let params = json!({"sessionId": "s", "update": {"sessionUpdate": "subagent_update", "sessionId": "kid"}});
    let sessions = frontend.connection.push_notification(Side::Agent, "session/update", params, at(9));
    let moves: Vec<_> =
        sessions.iter().filter_map(|session| Some((&*session.session_id, session.moved_to.as_deref()?))).collect();
    assert_eq!(moves, [("kid", "s")]);
}

#[test]
fn text_bytes_values_and_serializable_types_read_alike() {
    let message = json!({"sessionId": "s", "update": {"sessionUpdate": "agent_message_chunk", "content": text("Hi")}});
    let log = || Connection::for_log(Scope::full());
    let expected = log().push(Side::Agent, &message, at(1));
    assert!(expected[0].events.iter().any(|event| matches!(event.kind, EventKind::Text(_))));
    assert_eq!(log().push(Side::Agent, message.to_string(), at(1)), expected);
    assert_eq!(log().push(None, message.to_string().into_bytes(), Some(at(1))), expected);
    assert_eq!(log().push(Side::Agent, Serialized(&message), at(1)), expected);
    assert_eq!(log().push_notification(Side::Agent, "session/update", &message, at(1)), expected);

    let unserializable = Serialized(std::collections::BTreeMap::from([((1, 2), 3)]));
    assert!(matches!(log().push(Side::Agent, unserializable, None)[0].events[0].kind, EventKind::Diagnostic(_)));
}

#[test]
fn updates_may_come_before_the_response_that_creates_their_session() {
    let mut frontend = Frontend::prompted(1);
    frontend.request(Side::Client, 3, "session/new", json!({"cwd": "/b"}));
    frontend.request(Side::Client, 4, "session/new", json!({"cwd": "/c"}));
    frontend.say("c", "Welcome");
    frontend.answer(Side::Agent, 4, json!({"sessionId": "c"}));
    assert_eq!((frontend.texts("c"), frontend.session("c").cwd), (vec!["Welcome".into()], Some("/c".into())));
    assert_eq!(frontend.texts("s"), ["Go"]);
}

#[test]
fn a_child_that_is_announced_late_keeps_its_first_updates() {
    let mut frontend = Frontend::prompted(1);
    frontend.say("kid", "Ear");
    frontend.update("subagent_update", json!({"sessionId": "kid"}));
    frontend.say("kid", "ly");
    assert_eq!(frontend.session("s").agents[1].blocks()[0].text(), Some("Early"));
    assert_eq!(frontend.session_ids(), ["s"]);
}

#[test]
fn a_closed_session_is_freed_until_the_client_opens_it_again() {
    for method in ["session/close", "session/delete"] {
        let mut frontend = Frontend::prompted(1);
        frontend.update("subagent_update", json!({"sessionId": "kid"}));
        frontend.request(Side::Client, 3, method, json!({"sessionId": "s"}));
        frontend.fail(Side::Agent, 3);
        assert_eq!(frontend.session_ids(), ["s"]);
        frontend.request(Side::Client, 4, method, json!({"sessionId": "s"}));
        frontend.answer(Side::Agent, 4, json!({}));
        frontend.say("s", "Late");
        frontend.say("kid", "Late");
        frontend.request(Side::Client, 5, method, json!({"sessionId": "never opened"}));
        assert!(frontend.session_ids().is_empty());
        assert_eq!((frontend.root().status, frontend.texts("s")), (Status::Cancelled, vec!["Go".into()]));
        frontend.prompt(6, "s", "Again");
        frontend.say("s", "Back");
        assert_eq!(frontend.texts("s"), ["Go", "Again", "Back"]);
    }
}

#[test]
fn the_caller_can_free_a_session_and_their_number_is_bounded() {
    let mut frontend = Frontend::prompted(1);
    assert!(frontend.connection.close_session("s", None)[0].closed);
    frontend.say("s", "Late");
    assert!(frontend.session_ids().is_empty());
    for number in 0..=MAX_ROUTED_SESSIONS {
        frontend.connection.open_session(&number.to_string(), None);
    }
    assert_eq!((frontend.session_ids().len(), frontend.session_ids()[0]), (MAX_ROUTED_SESSIONS, "1"));
}

#[test]
fn an_agent_is_alive_for_as_long_as_its_connection_is_open() {
    let mut frontend = Frontend::prompted(1);
    frontend.seconds += 3600;
    assert_eq!(frontend.root().status, Status::Running);
    frontend.close();
    assert_eq!(frontend.root().status, Status::Lost);

    let sessions = Connection::for_log(Scope::full()).open_session("s", at(1));
    assert!(sessions[0].events.iter().all(|event| !matches!(event.kind, EventKind::Process(_))));
}

#[test]
fn the_end_of_one_connection_does_not_end_another_to_the_same_session() {
    let mut frontend = Frontend::new(1);
    let mut first = std::mem::take(&mut frontend.connection);
    frontend.prompt(1, "s", "Go");
    frontend.apply(|_, now| first.close(now));
    assert_eq!(frontend.root().status, Status::Running);
}
